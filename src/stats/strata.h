/* The mean of values that come round several strata in turn, each of which may have a centre of its own. */
#pragma once

#include "base/common.h"

typedef struct {
    double mean, error, degrees; /* the standard error, and its degrees of freedom */
} Stratified;

/* Value i is of stratum i % `strata`, and each stratum has equally many, at least one. Each counts by its
 * trimmed mean, so what sets the strata apart adds nothing to the error (Yuen, 1974). With one value each
 * that cannot be told from noise, and it does. */
Stratified stratified_mean_of(const double *values, size_t count, size_t strata);

/* The median of one stratum. */
double stratum_median(const double *values, size_t count, size_t strata, size_t stratum);
