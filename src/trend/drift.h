/* How far a track has moved, whatever machines its jobs ran on. */
#pragma once

#include "trend/timeline.h"

/* A change as a log ratio. `shift` is NAN if it is unknown, and `error` if only that is. */
typedef struct {
    double shift, error, degrees;
} Drift;

/* From the commit with index `pin` to the track's last mark: by the latest direct measurement and the links
 * since, or where there are none, by values from the same machine class. */
Drift drift_of_track(const Timeline *timeline, const Track *track, unsigned pin);

/* One change, and then another. */
Drift drift_extend(Drift drift, Drift more);
Drift drift_of_link(Link link);

/* As fractions, with the 95% interval. */
void drift_describe(Drift drift, double *change, double *low, double *high);

/* Like a regression: past the limit, and past half of it at `rate`. `value` is where the row is now. */
bool drift_is_past(Drift drift, const Terms *terms, double value, double limit, double rate);

/* Each mark's value with the differences between machines taken out, on the scale of the last mark's machine.
 * Free with g_free. */
double *track_levels(const Timeline *timeline, const Track *track);
