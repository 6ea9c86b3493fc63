#include "judge/log_ratio.h"

/* Positive when the head is larger, whichever way is better. */
static double raw_log_ratio(double base, double head) {
    if (base == head)
        return 0;
    if ((base > 0 && head > 0) || (base < 0 && head < 0)) {
        double log_ratio = (log(fabs(head)) - log(fabs(base))) * (base > 0 ? 1 : -1);
        return CLAMP(log_ratio, -LOG_RATIO_INFINITE, LOG_RATIO_INFINITE);
    }
    return head > base ? LOG_RATIO_INFINITE : -LOG_RATIO_INFINITE;
}

LogRatio log_ratio_between(Sample base, Sample head, const RowRules *rules) {
    if (fabs(head.value - base.value) < rules->floor)
        return (LogRatio){0};
    double sign = worse_sign(rules->better), value = sign * raw_log_ratio(base.value, head.value);
    if (rules->exact || (base.rounding == 0 && head.rounding == 0) || (base.value == 0 && head.value == 0))
        return (LogRatio){value, value, value};
    double lowered = sign * raw_log_ratio(base.value + base.rounding, head.value - head.rounding);
    double raised = sign * raw_log_ratio(base.value - base.rounding, head.value + head.rounding);
    return (LogRatio){value, fmin(lowered, raised), fmax(lowered, raised)};
}

double log_ratio_limit(const RowRules *rules, double base) {
    double floor_share = base != 0 ? rules->floor / fabs(base) : 0;
    return fmin(log1p(fmax(rules->threshold, floor_share)), LOG_RATIO_INFINITE / 2);
}

double log_ratio_to_change(double log_ratio, Better better) {
    double raw = worse_sign(better) * log_ratio;
    return raw >= LOG_RATIO_INFINITE ? INFINITY : expm1(raw);
}

double log_ratio_of_change(double change, Better better) {
    return worse_sign(better) * raw_log_ratio(1, 1 + change);
}

void log_ratio_set_interval(Comparison *row, double least, double most) {
    double ends[] = {log_ratio_to_change(least, row->better), log_ratio_to_change(most, row->better)};
    row->low = fmin(fmin(ends[0], ends[1]), row->change);
    row->high = fmax(fmax(ends[0], ends[1]), row->change);
}

double typical_value(const Series *series, Side side) {
    const GArray *samples = series_values(series, side);
    if (samples->len == 0)
        return series->warm_up[side];
    double first = g_array_index(samples, Sample, 0).value, mean = 0, mean_log = 0;
    bool is_constant = true;
    for (size_t i = 0; i < samples->len; i++) {
        double value = g_array_index(samples, Sample, i).value;
        is_constant &= value == first;
        mean += value / samples->len;
        mean_log += value > 0 ? log(value) / samples->len : NAN;
    }
    return is_constant ? first : isnan(mean_log) ? mean : exp(mean_log);
}
