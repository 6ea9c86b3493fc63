/* The sizes of the files that a suite's `size` names. */
#pragma once

#include "measure/round.h"

/* Gives "total" and then each file, with the metrics `size` and `gzip`. Files whose names differ only in a hash
 * share a row, and a row of one file has its path as its selector. They are read once, in the warm-up, and the
 * trace then lists them. */
bool sizes_take(const Runner *runner, Execution *execution, GError **error);

/* The first of the globs that matches no file below `folder`, or NULL. */
const char *sizes_dead_glob(const char *folder, char *const *globs);
