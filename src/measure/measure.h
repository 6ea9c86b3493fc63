/* Runs warm runners for round after round, and fills a report's rows. */
#pragma once

#include "measure/round.h"
#include "model/report.h"

/* A suite's layouts, as in layout/layouts.h. The simulations make them up. */
typedef struct {
    void *self;                    /* NULL if it is to have none */
    bool (*has_moved)(void *self); /* the rest are only for a suite in which some code has */
    bool (*enter)(void *self, unsigned number, bool *is_in, GError **error);
    bool (*leave)(void *self, bool *was_in, GError **error);
    const char *(*doubt)(void *self);
    double (*clock)(void); /* times the links */
} Relinker;

/* One suite's two runners, and the rows of the report that they fill. */
typedef struct {
    Runner *runners[SIDE_COUNT]; /* the base's is NULL when only the head can be run */
    size_t first_row, row_count;
    bool is_filtered; /* it gives benchmarks that are not among its rows */
    Relinker relinker;
} RunnerPair;

/* How much to measure. With zeros, both sides run until every row is settled or the policy's limits end it.
 */
typedef struct {
    bool head_only;      /* the head runs alone, `min_rounds` times, for unpaired samples */
    unsigned min_rounds; /* go on to this many, budget allowing, even after a row is settled or has failed */
    unsigned max_rounds; /* this and the next stand in for the policy's */
    double budget;

    /* Where code moved, every row gets this many layouts. With 0, only suspects get any, and as many as they
     * need. */
    unsigned layouts;
    bool layouts_replace_rounds; /* a benchmark that has them needs only the fewest rounds as built */
    bool relinks_head_alone;     /* even if its code is the base's */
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
