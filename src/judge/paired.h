/* The verdict and figures of a row once measuring has ended. */
#pragma once

#include "judge/sequential.h"
#include "model/report.h"

/* The pooled variance of the rows, for when each has too few rounds to estimate its own noise. */
typedef struct {
    double variance;   /* the mean over inexact gated rows; 0 if there are none */
    size_t benchmarks; /* that have such a row */
    size_t rows;
    size_t counts, wobbling_counts; /* exact rows, and those of them that vary */
    const Series *last_row;
} Pool;

/* Rows come in the report's order. One whose variance is NAN is left out. */
void pool_add(Pool *pool, const Series *series, const RowRules *rules, double variance);

/* Whether a count that has been steady on each side, in that many processes, is unlikely to be one that
 * wobbles, given how many of the others do. */
bool pool_trusts_steady_count(const Pool *pool, double bases, double heads, double rate);

/* Variance of the rounds' log ratios; NAN for a row that does not belong in the pool. */
double paired_variance(const SequentialTest *test);

/* The test's verdict, or failing that the one last look at a row still open. Unchanged also takes slow
 * processes to be ruled out. */
Verdict paired_verdict(const SequentialTest *test, const Pool *pool);

/* For an inconclusive row, which may be unsettled only between unchanged and improved. */
bool paired_could_be_worse(const SequentialTest *test);

/* Fills in the interval, noise and caveats, to agree with the verdict that `row` already has. */
void paired_describe(const SequentialTest *test, const Pool *pool, Comparison *row);

/* The larger of the sides' variances on the log scale; NAN for a row that does not belong in the pool. */
double unpaired_variance(const Series *series, const RowRules *rules);

typedef struct {
    RowRules rules;
    double row_rate;     /* this row's share of the false-alarm rate */
    double gross_change; /* what fails without a test */

} UnpairedTest;

/* Sets the verdict, the interval and CAVEAT_UNTESTED. `row` has its base, head and direction already. */
void unpaired_judge(const UnpairedTest *test, const Pool *pool, Comparison *row);
