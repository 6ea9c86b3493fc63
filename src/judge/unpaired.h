/* Rows whose sides were measured at different moments: result files, and stored baselines. Each sample must
 * be one process or one job, so that the spread between samples is all the noise there is. */
#pragma once

#include "judge/paired.h"

/* The larger of the sides' variances on the log scale; NAN for a row that does not belong in the pool. */
double unpaired_variance(const Series *series, const RowRules *rules);

typedef struct {
    RowRules rules;
    double row_rate;     /* this row's share of the false-alarm rate */
    double gross_change; /* what fails without a test */
    double allowance;    /* a log ratio that has been accepted */
} UnpairedTest;

/* Sets the verdict, the interval and CAVEAT_UNTESTED. `row` has its base, head and direction already. */
void unpaired_judge(const UnpairedTest *test, const Pool *pool, Comparison *row);
