/* Runs warm runners for round after round, and fills a report's rows. */
#pragma once

#include "measure/round.h"
#include "model/report.h"

/* One suite's two runners, and the rows of the report that they fill. */
typedef struct {
    Runner *runners[SIDE_COUNT]; /* the base's is NULL when only the head can be run */
    size_t first_row, row_count;
    bool is_filtered; /* it gives benchmarks that are not among its rows */
} RunnerPair;

/* How much to measure. With zeros, both sides run until every row is settled or the policy's limits end it.
 */
typedef struct {
    bool head_only;      /* the head runs alone, `min_rounds` times, for unpaired samples */
    unsigned min_rounds; /* go on to this many, budget allowing, even after a row is settled or has failed */
    unsigned max_rounds; /* this and the next stand in for the policy's */
    double budget;
} Sampling;

typedef struct {
    const Plan *policy;
    Sampling sampling;
    const Executor *executor;
    GRand *random;      /* draws the order of the sides */
    const char *filter; /* the glob that chose the rows, or NULL */
    Progress progress;
} MeasureOptions;

/* `pairs` holds RunnerPair. Adds samples, issues and seconds to the report. A base that fails on the way is
 * an issue, and a head that does is the error. */
bool measure_rows(const GArray *pairs, const MeasureOptions *options, Report *report, GError **error);
