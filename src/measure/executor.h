/* The Executor that starts real processes. */
#pragma once

#include "measure/round.h"

extern const Executor process_executor;
