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

Stratified stratified_mean_of(const double *values, size_t count, size_t strata) {
    size_t each = count / strata;
    if (each == 1)
        return (Stratified){mean_of(values, count), sqrt(variance_of(values, count) / count), count - 1.0};
    double sum = 0, variance = 0, squares = 0;
    for (size_t stratum = 0; stratum < strata; stratum++) {
        g_autofree double *own = values_of_stratum(values, count, strata, stratum);
        Trimmed trimmed = trimmed_mean_of(own, each);
        sum += trimmed.mean;
        variance += pow(trimmed.error, 2);
        squares += pow(trimmed.error, 4);
    }
    /* Welch and Satterthwaite's degrees of freedom, since one stratum may be far noisier than the rest. */
    double alike = squares > 0 ? variance * variance / squares : strata;
    return (Stratified){sum / strata, sqrt(variance) / strata, alike * trimmed_degrees(each)};
}
