/* One suite's two warm runners, and the rows of the report that they fill. */
#pragma once

#include "measure/runner.h"

typedef struct {
    Runner *runners[SIDE_COUNT]; /* the base's is NULL when only the head can be run */
    size_t first_row, row_count;
    bool is_filtered; /* it gives benchmarks that are not among its rows */
} RunnerPair;

typedef struct {
    const Plan *policy;
    unsigned min_rounds; /* go on to this many, budget allowing, even when a row is settled */
    Progress progress;
} MeasureOptions;

/* Runs rounds until every row is settled or the budget ends, and adds their samples to the report. If the
 * base fails on the way, the report is marked incomplete; if the head does, the error is ERROR_SIDE and the
 * report's `failure` is set. */
bool measure_rounds(const GArray *contests, const MeasureOptions *options, Report *report, GError **error);

/* Runs only the head, `min_rounds` times if the budget allows, for unpaired samples. */
bool measure_head(const GArray *contests, const MeasureOptions *options, Report *report, GError **error);
