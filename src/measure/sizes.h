/* The sizes of the files that a suite's `size` names. */
#pragma once

#include "measure/round.h"

/* Gives "total" and then each file, with the metrics `size` and `gzip`. They are read once, in the warm-up,
 * and the trace then lists them. A file's rows have its path as their selector.
 *
 * The side's own globs add only files that the other side lacks. So a change can move files, but can neither
 * hide them nor dilute the total. */
bool sizes_take(const Runner *runner, Execution *execution, GError **error);
