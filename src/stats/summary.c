#include "stats/summary.h"

double mean_of(const double *values, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    return count ? sum / count : NAN;
}

double variance_of(const double *values, size_t count) {
    double mean = mean_of(values, count), squares = 0;
    for (size_t i = 0; i < count; i++)
        squares += (values[i] - mean) * (values[i] - mean);
    return count > 1 ? squares / (count - 1) : NAN;
}

static int compare_numbers(const void *a, const void *b) {
    double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

void sort_numbers(double *values, size_t count) {
    if (count > 1)
        qsort(values, count, sizeof *values, compare_numbers);
}

double median_of(const double *values, size_t count) {
    if (count == 0)
        return NAN;
    g_autofree double *sorted = g_memdup2(values, count * sizeof *values);
    sort_numbers(sorted, count);
    return sorted[(count - 1) / 2] / 2 + sorted[count / 2] / 2;
}

double robust_deviation_of(const double *values, size_t count) {
    if (count < 2)
        return NAN;
    double median = median_of(values, count);
    g_autofree double *distances = g_new(double, count);
    for (size_t i = 0; i < count; i++)
        distances[i] = fabs(values[i] - median);
    return 1.4826 * median_of(distances, count);
}

bool find_two_groups(const double *values, size_t count, double min_gap, double centres[2]) {
    size_t smallest = MAX(4, count / 7), split = 0;
    if (count < 3 * smallest)
        return false;
    g_autofree double *sorted = g_memdup2(values, count * sizeof *values);
    sort_numbers(sorted, count);
    double gap = 0;
    for (size_t i = smallest; i + smallest <= count; i++)
        if (sorted[i] - sorted[i - 1] > gap) {
            gap = sorted[i] - sorted[i - 1];
            split = i;
        }
    if (split == 0 || gap < min_gap)
        return false;
    centres[0] = median_of(sorted, split);
    centres[1] = median_of(sorted + split, count - split);
    return gap >
           3 * fmax(robust_deviation_of(sorted, split), robust_deviation_of(sorted + split, count - split));
}

static size_t count_before(const double *sorted, size_t count, double value, bool with_equals) {
    size_t low = 0, high = count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (sorted[middle] < value || (with_equals && sorted[middle] == value))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Ties share their mean rank. */
static double rank_of(const double *sorted, size_t count, double value) {
    return (count_before(sorted, count, value, false) + count_before(sorted, count, value, true)) / 2.0;
}

double paired_rank_statistic(const double *first, const double *second, size_t count) {
    g_autofree double *sorted = g_new(double, 2 * count);
    memcpy(sorted, first, count * sizeof *first);
    memcpy(sorted + count, second, count * sizeof *second);
    sort_numbers(sorted, 2 * count);
    double sum = 0, squares = 0;
    for (size_t i = 0; i < count; i++) {
        double difference = rank_of(sorted, 2 * count, second[i]) - rank_of(sorted, 2 * count, first[i]);
        sum += difference;
        squares += difference * difference;
    }
    return squares > 0 ? sum / sqrt(squares) : 0;
}

/* A handful of values has none to spare. */
static size_t cut_from_each_end(size_t count) {
    return count < 8 ? 0 : count / 5;
}

double trimmed_degrees(size_t count) {
    return fmax(1, count - 2.0 * cut_from_each_end(count) - 1);
}

Trimmed trimmed_mean_of(const double *values, size_t count) {
    if (count == 0)
        return (Trimmed){NAN, NAN};
    g_autofree double *sorted = g_memdup2(values, count * sizeof *values);
    sort_numbers(sorted, count);
    size_t cut = cut_from_each_end(count), kept = count - 2 * cut;
    for (size_t i = 0; i < cut; i++) {
        sorted[i] = sorted[cut];
        sorted[count - 1 - i] = sorted[count - 1 - cut];
    }
    double squares = variance_of(sorted, count) * (count - 1);
    return (Trimmed){mean_of(sorted + cut, kept), sqrt(squares / (kept * (kept - 1.0)))};
}
