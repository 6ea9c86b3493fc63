#include "stats/strata.h"

#include "stats/summary.h"

static double *values_of_stratum(const double *values, size_t count, size_t strata, size_t stratum) {
    double *own = g_new(double, count / strata);
    for (size_t i = 0; i < count / strata; i++)
        own[i] = values[i * strata + stratum];
    return own;
}

double stratum_median(const double *values, size_t count, size_t strata, size_t stratum) {
    g_autofree double *own = values_of_stratum(values, count, strata, stratum);
    return median_of(own, count / strata);
}

double *cycle_means(const double *values, size_t count, size_t strata) {
    double *means = g_new(double, count / strata);
    for (size_t i = 0; i < count / strata; i++)
        means[i] = mean_of(values + i * strata, strata);
    return means;
}

/* Cycles are the better unit, since what sets the strata apart may itself come and go. While they are few,
 * the spread within each stratum gives more degrees of freedom (Yuen, 1974). */
Stratified stratified_mean_of(const double *values, size_t count, size_t strata) {
    size_t each = count / strata;
    if (each == 1)
        return (Stratified){mean_of(values, count), sqrt(variance_of(values, count) / count), count - 1.0};
    if (each >= ENOUGH_CYCLES) {
        g_autofree double *means = cycle_means(values, count, strata);
        Trimmed trimmed = trimmed_mean_of(means, each);
        return (Stratified){trimmed.mean, trimmed.error, trimmed_degrees(each)};
    }
    double sum = 0, variance = 0, squares = 0, least = INFINITY, most = -INFINITY;
    for (size_t stratum = 0; stratum < strata; stratum++) {
        g_autofree double *own = values_of_stratum(values, count, strata, stratum);
        Trimmed trimmed = trimmed_mean_of(own, each);
        sum += trimmed.mean;
        least = fmin(least, trimmed.mean);
        most = fmax(most, trimmed.mean);
        variance += pow(trimmed.error, 2);
        squares += pow(trimmed.error, 4);
    }
    /* Welch and Satterthwaite's degrees of freedom, since one stratum may be far noisier than the rest. */
    double alike = squares > 0 ? variance * variance / squares : strata;
    return (Stratified){sum / strata, sqrt(variance) / strata, alike * trimmed_degrees(each),
                        (most - least) / 2 / count};
}
