/* The one way from a process's results to a row's samples, for rounds, single sides and result files. */
#pragma once

#include "model/issue.h"
#include "model/series.h"

/* Gives the row a sample or a counted miss from each side that has `results`. A paired row gains samples only
 * from both sides at once, and only if `mode` is the row's own, so that no series mixes two methods. */
void samples_add(Series *series, Results *const results[SIDE_COUNT], Mode mode);

/* The same for a sound round in the row's own mode on relinked programs, if the row is taking layouts. */
void samples_add_relinked(Series *series, const Results *base, const Results *head);

/* The same for an uncounted first process. The row keeps the first value that it gets. `results` may be NULL.
 */
void samples_add_warm_up(Series *series, Side side, const Results *results);

/* Gives the row another mode, and forgets the samples of the old one. */
void samples_restart(Series *series, Mode mode);

/* The row's result on that side, if it is a sound value of the row's own kind; otherwise NULL. */
const Result *usable_result(const Series *series, Side side, const Results *results);

/* Every row that any of the processes (Results) gave. A benchmark counts as failed or skipped only if it
 * worked in none. Each process is replaced by one that uses these names. */
Results *results_union(GPtrArray *processes, GError **error);
