/* Whether a row's values are what they are taken for: fresh measurements, each of its own thing. */
#pragma once

#include "model/series.h"

/* Whether a time or rate repeats itself to more digits than a clock would, as a cached result does. Its
 * samples are then one observation. */
bool values_are_replayed(const Series *series);

/* Whether a time or rate is zero in most processes of both sides. */
bool values_are_zero(const Series *series);

/* Whether the head's time is zero throughout, where the base's never is. */
bool time_fell_to_zero(const Series *series);

/* Whether that side's time is below zero throughout, as it is where -1 stands for a failure. */
bool time_is_negative(const Series *series, Side side);

/* Whether the row's name is that of a time which is rightly zero or less, such as a pause. */
bool time_may_be_zero(const Series *series);

/* Whether one side is printed like 950 and the other like 1.900, which in some countries is 1900. */
bool point_may_group_thousands(const Series *series);

/* Whether some of the head's times are zero, which neither rounding nor the base accounts for. */
bool time_is_zero_at_times(const Series *series);

/* Whether the first rounds show `rate` to be a fixed amount of work divided by `time`. */
bool rate_follows_time(const Series *rate, const Series *time);

/* How many times the base's work an iteration does on the head, by its rate and its time. NAN unless the work
 * is steady on each side. */
double work_ratio(const Series *rate, const Series *time);
