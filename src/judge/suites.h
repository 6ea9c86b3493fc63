/* The test of a whole suite, whose benchmarks may all be a little slower while no one of them is sure. */
#pragma once

#include "judge/sequential.h"
#include "model/report.h"

/* Whether the row takes part. */
bool suite_test_takes(const Series *series, const RowRules *rules);

/* Whether the typical row is past its threshold, at the false-alarm rate `rate`. `tests` holds the
 * SequentialTest of each row of one suite that takes part. */
bool suite_is_slower(const GPtrArray *tests, double rate);

/* By how much the typical gated time or rate of the suite is slower, as a fraction; NAN if it has none. */
double suite_slowdown(const Report *report, const RowId *suite);
