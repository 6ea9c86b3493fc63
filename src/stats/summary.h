/* Summaries of lists of numbers, which are left as they were. A mean, median or spread of too few is NAN. */
#pragma once

#include "base/common.h"

double mean_of(const double *values, size_t count);
double median_of(const double *values, size_t count);

/* Unbiased; needs two values. */
double variance_of(const double *values, size_t count);

/* The median absolute deviation, scaled to equal the standard deviation of normal data. */
double robust_deviation_of(const double *values, size_t count);

void sort_numbers(double *values, size_t count);

/* Whether the values form two tight, well-filled groups `min_gap` or more apart; if so, their medians. */
bool find_two_groups(const double *values, size_t count, double min_gap, double centres[2]);

/* Ranks both lists together and sums each pair's difference of ranks, scaled so that it is about standard
 * normal when the two values of a pair are exchangeable. Positive when `second` tends to be larger. Unlike a
 * test on the differences alone, it gives little weight to pairs from a noisy spell. */
double paired_rank_statistic(const double *first, const double *second, size_t count);

/* The mean of the middle 60%, which a few disturbed runs cannot move (Tukey and McLaughlin, 1963). */
typedef struct {
    double mean, error; /* the standard error comes from the winsorized variance, and needs two values */
} Trimmed;

Trimmed trimmed_mean_of(const double *values, size_t count);

/* The degrees of freedom of that error. */
double trimmed_degrees(size_t count);
