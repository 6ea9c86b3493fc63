/* How far a series has moved, whatever machines its jobs ran on. */
#pragma once

#include "trend/timeline.h"

/* A change as a log ratio. `log_ratio` is NAN if it is unknown, and `error` if only that is. */
typedef struct {
    double log_ratio, error, degrees;
} Drift;

/* From the commit with index `pin` to the series' last point: by the latest direct measurement and the paired
 * changes since, or where there are none, by values from the same machine class. */
Drift drift_of_recorded(const Timeline *timeline, const RecordedSeries *recorded, unsigned pin);

/* The sum of two changes, one after the other. */
Drift drift_extend(Drift drift, Drift more);
Drift drift_of_change(PairedChange paired);

/* As fractions, with the 95% interval. */
void drift_describe(Drift drift, double *change, double *low, double *high);

/* Like a regression: past the limit, and past half of it at `rate`. `value` is where the row is now. */
bool drift_is_past(Drift drift, const RowRules *rules, double value, double limit, double rate);

/* Each point's value with the differences between machines taken out, on the scale of the last point's
 * machine. Free with g_free. */
double *recorded_levels(const Timeline *timeline, const RecordedSeries *recorded);
