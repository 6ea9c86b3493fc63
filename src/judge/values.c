#include "judge/values.h"

#include "harness/keys.h"
#include "judge/log_ratio.h"

/* Trailing zeros do not count, since a coarse clock gives round numbers. */
static unsigned significant_digits(double value) {
    enum { MOST = 10 };
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(text, sizeof text, "%.9e", fabs(value));
    unsigned digits = MOST;
    while (digits > 1 && text[digits] == '0')
        digits--;
    return digits;
}

/* The digits of a side on which three values in four repeat the one before; otherwise 0. */
static unsigned repeated_digits(const Series *series, Side side) {
    size_t count = series_count(series, side), repeats = 0;
    for (size_t i = 1; i < count; i++)
        repeats += series_sample(series, side, i).value == series_sample(series, side, i - 1).value;
    if (count < 3 || 4 * repeats < 3 * (count - 1))
        return 0;
    return significant_digits(series_sample(series, side, count - 1).value);
}

bool values_are_replayed(const Series *series) {
    if (!series_is_speed(series))
        return false;
    unsigned base = repeated_digits(series, SIDE_BASE), head = repeated_digits(series, SIDE_HEAD);
    return base + head >= (base && head ? 7 : 4);
}

static size_t count_zeros(const Series *series, Side side) {
    size_t zeros = 0;
    for (size_t i = 0; i < series_count(series, side); i++)
        zeros += series_sample(series, side, i).value <= 0;
    return zeros;
}

bool values_are_zero(const Series *series) {
    for (Side side = 0; side < SIDE_COUNT; side++)
        if (2 * count_zeros(series, side) <= series_count(series, side))
            return false;
    return series_is_speed(series);
}

static bool is_time(const Series *series) {
    return series->role == ROLE_MEASURE && same(series->id.unit, "s");
}

bool time_fell_to_zero(const Series *series) {
    size_t count = series_count(series, SIDE_HEAD);
    double warm_up = series->warm_up[SIDE_HEAD];
    /* A program may do its work once, in the warm-up, and keep the result. */
    bool is_enough = isnan(warm_up) ? count > 0 : warm_up <= 0 || count >= 3;
    return is_time(series) && is_enough && count_zeros(series, SIDE_HEAD) == count &&
           typical_value(series, SIDE_BASE) > 0 && count_zeros(series, SIDE_BASE) == 0 &&
           !(series->warm_up[SIDE_BASE] <= 0);
}

bool time_is_negative(const Series *series, Side side) {
    for (size_t i = 0; i < series_count(series, side); i++)
        if (series_sample(series, side, i).value >= 0)
            return false;
    return is_time(series) && typical_value(series, side) < 0;
}

bool time_may_be_zero(const Series *series) {
    return key_may_be_zero(series->id.name) || key_may_be_zero(series->id.metric);
}

bool point_may_group_thousands(const Series *series) {
    if (series_rounds(series) == 0)
        return false;
    Sample base = series_sample(series, SIDE_BASE, 0), head = series_sample(series, SIDE_HEAD, 0);
    Sample whole = base.value > head.value ? base : head, pointed = base.value > head.value ? head : base;
    double unit = 2 * whole.rounding;
    return unit > 0 && fabs(1000 * pointed.rounding / whole.rounding - 1) < 1e-6 &&
           whole.value < 1000 * unit && pointed.value >= unit;
}

bool time_is_zero_at_times(const Series *series) {
    if (!is_time(series) || count_zeros(series, SIDE_HEAD) <= 3 * count_zeros(series, SIDE_BASE))
        return false;
    return typical_value(series, SIDE_HEAD) > 10 * series_sample(series, SIDE_HEAD, 0).rounding ||
           typical_value(series, SIDE_BASE) > 100 * series_sample(series, SIDE_HEAD, 0).rounding;
}

bool rate_follows_time(const Series *rate, const Series *time) {
    /* A harness may fold the repeats of each figure apart, so they need not agree to the last digit. */
    static const double tolerance = 0.005;
    enum { FIRST_ROUNDS = 5 };
    size_t rounds = MIN(FIRST_ROUNDS, MIN(series_rounds(rate), series_rounds(time))), apart = 0;
    for (size_t i = 0; i < rounds; i++) {
        LogRatio of_rate =
            log_ratio_between(series_sample(rate, SIDE_BASE, i), series_sample(rate, SIDE_HEAD, i),
                              &(RowRules){.better = BETTER_HIGHER});
        LogRatio of_time =
            log_ratio_between(series_sample(time, SIDE_BASE, i), series_sample(time, SIDE_HEAD, i),
                              &(RowRules){.better = BETTER_LOWER});
        apart += of_rate.least > of_time.most + tolerance || of_time.least > of_rate.most + tolerance;
    }
    return 2 * apart <= rounds;
}

/* The work of an iteration on that side, or NAN unless all its processes agree on it. */
static double steady_work(const Series *rate, const Series *time, Side side) {
    static const double tolerance = 0.01;
    size_t count = series_count(rate, side);
    if (count == 0 || count != series_count(time, side))
        return NAN;
    double first = series_sample(rate, side, 0).value * series_sample(time, side, 0).value;
    for (size_t i = 1; i < count; i++)
        if (fabs(series_sample(rate, side, i).value * series_sample(time, side, i).value - first) >
            tolerance * first)
            return NAN;
    return first;
}

double work_ratio(const Series *rate, const Series *time) {
    return steady_work(rate, time, SIDE_HEAD) / steady_work(rate, time, SIDE_BASE);
}
