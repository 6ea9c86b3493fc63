/* The mean of values that come round several strata in turn, each of which may have a centre of its own. */
#pragma once

#include "base/common.h"

typedef struct {
    double mean, error, degrees; /* the standard error, and its degrees of freedom */
    /* What sets the strata apart may lapse now and then, and a few cycles may not show that in `error`. This
     * is how far one lapse would move the mean; 0 once there are enough. */
    double lapse;
} Stratified;

enum { ENOUGH_CYCLES = 6 };

/* Value i is of stratum i % `strata`, and each stratum has equally many, at least one. What sets the strata
 * apart adds nothing to the error, except with one value each, when it cannot be told from noise. */
Stratified stratified_mean_of(const double *values, size_t count, size_t strata);

/* The mean of each time round the strata. Free with g_free. */
double *cycle_means(const double *values, size_t count, size_t strata);

/* The median of one stratum. */
double stratum_median(const double *values, size_t count, size_t strata, size_t stratum);
