/* One round of some of a contest's benchmarks: two processes, and what they add to the rows. */
#pragma once

#include "judge/sequential.h"
#include "measure/contest.h"
#include "measure/mode.h"

/* Rows that are measured together: one benchmark's, or all of a suite that has no filter. */
typedef struct {
    size_t first_row, row_count;
    const char *selectors[SIDE_COUNT]; /* NULL for a whole suite */
    size_t benchmarks;
} WorkItem;

typedef struct {
    const RunnerPair *contest;
    GPtrArray *entrants; /* WorkItem */
    RoundKind kind;
    double timeout; /* of a lockstep round; 0 is twice the runners' */

    Results *results[SIDE_COUNT];
    RoundFacts facts;
    Side failed_side;
} Heat;

void heat_clear(Heat *heat);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Heat, heat_clear)

/* The order of the sides and the padding are drawn from `random`. A side's fault is ERROR_SIDE. */
bool heat_run(Heat *heat, GRand *random, GError **error);

/* Whether a side gave nothing for a benchmark that it was asked for, or fails whenever it is asked for these.
 * A side that failed is run once more to tell: a crash that comes and goes is not the filter's doing. */
bool heat_could_blame_filter(const Heat *heat, bool has_run, const Report *report);

/* Whether a row failed, or CPU time is nothing like the warm-up's: the sides get in each other's way. */
bool heat_was_disturbed(const Heat *heat, const Report *report);

/* Sets the facts' worst log ratio. */
void heat_find_worst_log_ratio(Heat *heat, const Report *report);

/* Takes new failures into the rows' statuses and, if the round `counts`, adds its samples. */
void heat_record(const Heat *heat, Report *report, bool counts);
