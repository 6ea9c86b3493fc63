/* The sizes of the files that a suite's `size` names. */
#pragma once

#include "measure/round.h"

/* Gives "total" and then each file, with the metrics `size` and `gzip`. Files whose names differ only in a hash have
 * one row, that of the largest, and any other row has its path as its selector. They are read once, in the warm-up, and
 * the trace then lists them. */
bool sizes_take(const Runner *runner, Execution *execution, GError **error);
