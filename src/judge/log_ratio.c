#include "judge/log_ratio.h"

static double log_ratio(double base, double head) {
    if (base == head)
        return 0;
    if ((base > 0 && head > 0) || (base < 0 && head < 0)) {
        double shift = (log(fabs(head)) - log(fabs(base))) * (base > 0 ? 1 : -1);
        return CLAMP(shift, -SHIFT_INFINITE, SHIFT_INFINITE);
    }
    return head > base ? SHIFT_INFINITE : -SHIFT_INFINITE;
}

Shift shift_between(Sample base, Sample head, const Terms *terms) {
    if (fabs(head.value - base.value) < terms->floor)
        return (Shift){0};
    double sign = worse_sign(terms->better), value = sign * log_ratio(base.value, head.value);
    if (terms->exact || (base.rounding == 0 && head.rounding == 0) || (base.value == 0 && head.value == 0))
        return (Shift){value, value, value};
    double lowered = sign * log_ratio(base.value + base.rounding, head.value - head.rounding);
    double raised = sign * log_ratio(base.value - base.rounding, head.value + head.rounding);
    return (Shift){value, fmin(lowered, raised), fmax(lowered, raised)};
}

double shift_limit(const Terms *terms, double base) {
    double floor_share = base != 0 ? terms->floor / fabs(base) : 0;
    return fmin(log1p(fmax(terms->threshold, floor_share)), SHIFT_INFINITE / 2);
}

double shift_to_change(double shift, Better better) {
    double signed_shift = worse_sign(better) * shift;
    return signed_shift >= SHIFT_INFINITE ? INFINITY : expm1(signed_shift);
}

double shift_of_change(double change, Better better) {
    return worse_sign(better) * log_ratio(1, 1 + change);
}

void shift_set_interval(Comparison *row, double least, double most) {
    double ends[] = {shift_to_change(least, row->better), shift_to_change(most, row->better)};
    row->low = fmin(fmin(ends[0], ends[1]), row->change);
    row->high = fmax(fmax(ends[0], ends[1]), row->change);
}

double typical_value(const Series *series, Side side) {
    size_t count = series_count(series, side);
    if (count == 0)
        return series->warm_up[side];
    if (side_is_constant(series, side))
        return series_sample(series, side, 0).value;
    double mean = 0, mean_log = 0;
    for (size_t i = 0; i < count; i++) {
        double value = series_sample(series, side, i).value;
        mean += value / count;
        mean_log += value > 0 ? log(value) / count : NAN;
    }
    return isnan(mean_log) ? mean : exp(mean_log);
}

bool side_is_constant(const Series *series, Side side) {
    for (size_t i = 1; i < series_count(series, side); i++)
        if (series_sample(series, side, i).value != series_sample(series, side, 0).value)
            return false;
    return true;
}
