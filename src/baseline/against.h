/* `against: baseline`: only the head is built, and the records are the gate. */
#pragma once

#include "baseline/context.h"

/* Like gate_run; or NULL, with the reason among the context's notes, when the base must be
 * measured after all. */
Report *run_against_baselines(const GateRequest *request, BaselineContext *context, Plan **policy);
