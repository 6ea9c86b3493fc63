/* What a report says of drift, and what it leaves out. */
#pragma once

#include "baseline/context.h"

/* Adds the notes. Before drift fails the gate, whatever was merged after the newest record is measured and
 * counted in, since it may be the cure. */
void drift_settle(const GateRequest *request, const BaselineContext *context, Report *report);
