#include "judge/layouts.h"

#include "judge/values.h"
#include "stats/distribution.h"
#include "stats/summary.h"

/* The looks on the way share half of the rate, and the last look has the other half. */
static const double last_look_share = 0.5;

/* These are asked again after every set of layouts, so they are stricter than the 5% of a row as built. */
static const double clearing_rate = 0.01, improvement_rate = 0.025;

bool layout_matters(const Series *series, const RowRules *rules) {
    bool is_noisy_speed = series->role == ROLE_MEASURE || series->role == ROLE_PROCESS_CPU ||
                          series->role == ROLE_DERIVED || series->role == ROLE_SERVER_CPU ||
                          series->role == ROLE_PERCENTILE;
    return series->paired && is_noisy_speed && !rules->exact && !same(series->id.unit, "B");
}

static double *log_ratios_of(const Series *relinked, const RowRules *rules, double *rounding) {
    size_t count = series_rounds(relinked);
    double *log_ratios = g_new(double, count);
    for (size_t i = 0; i < count; i++) {
        LogRatio log_ratio = log_ratio_between(series_sample(relinked, SIDE_BASE, i),
                                               series_sample(relinked, SIDE_HEAD, i), rules);
        log_ratios[i] = log_ratio.value;
        *rounding += (log_ratio.most - log_ratio.least) / 2 / count;
    }
    return log_ratios;
}

/* A slow process stands out both among those of its offset and in the sum of its set. Luck that comes and
 * goes stands out in only one. */
static bool rules_out_slow_processes(const double *log_ratios, size_t count, double limit) {
    Extremes by_offset = {0}, by_set = {0};
    for (size_t offset = 0; offset < LAYOUT_OFFSETS; offset++) {
        double usual = stratum_median(log_ratios, count, LAYOUT_OFFSETS, offset);
        for (size_t i = offset; i < count; i += LAYOUT_OFFSETS)
            extremes_add(&by_offset, (LogRatio){0, log_ratios[i] - usual, log_ratios[i] - usual}, limit);
    }
    g_autofree double *means = cycle_means(log_ratios, count, LAYOUT_OFFSETS);
    for (size_t i = 0; i < count / LAYOUT_OFFSETS; i++)
        extremes_add(&by_set, (LogRatio){0, LAYOUT_OFFSETS * means[i], LAYOUT_OFFSETS * means[i]}, limit);
    by_set.rounds = count;
    return extremes_rule_out_slow_processes(by_offset) || extremes_rule_out_slow_processes(by_set);
}

LayoutTest layout_test(const Series *series, const RowRules *rules) {
    LayoutTest test = {series_layouts(series)};
    if (test.layouts == 0)
        return test;
    g_autofree double *log_ratios = log_ratios_of(series->relinked, rules, &test.rounding);
    test.change = stratified_mean_of(log_ratios, test.layouts, LAYOUT_OFFSETS);
    test.change.error = fmax(test.change.error, 1e-12);
    test.limit = log_ratio_limit(rules, typical_value(series->relinked, SIDE_BASE));
    test.rules_out_slow_processes = rules_out_slow_processes(log_ratios, test.layouts, test.limit);
    return test;
}

/* Whether the log ratio in `direction` (1 worse, -1 better) is shown at `rate` to be more than `bound`. */
static bool exceeds(const LayoutTest *test, double direction, double bound, double rate) {
    double excess = direction * test->change.mean - test->rounding - bound;
    return test->layouts > 0 && excess > 0 &&
           student_tail(excess / test->change.error, test->change.degrees) <= rate;
}

static bool has_moved(const LayoutTest *test, double direction, double rate) {
    LayoutTest wary = *test;
    wary.change.error = hypot(test->change.error, test->change.lapse);
    return direction * test->change.mean > test->limit && exceeds(&wary, direction, test->limit / 2, rate);
}

bool layouts_show_regression(const LayoutTest *test, double rate) {
    return has_moved(test, 1, last_look_share * rate);
}

bool layouts_rule_out_regression(const LayoutTest *test) {
    return test->layouts >= LAYOUTS_TO_CLEAR && exceeds(test, -1, -test->limit, clearing_rate) &&
           test->rules_out_slow_processes;
}

bool layouts_clear_row(const SequentialTest *test) {
    LayoutTest across = layout_test(test->series, &test->rules);
    return layouts_rule_out_regression(&across) && sequential_estimate(test) > test->limit / 2;
}

bool layouts_decide_row(const SequentialTest *test) {
    /* A few layouts in a row may have met the same spell of noise. */
    double least = series_layouts(test->series) >= LAYOUTS_TO_CLEAR ? test->limit / 2 : test->limit;
    return test->rounds >= FEWEST_ROUNDS && test->idle_rounds == 0 && sequential_estimate(test) > least &&
           !values_are_replayed(test->series);
}

bool layouts_look_worse(const LayoutTest *test) {
    return has_moved(test, 1, 0.05);
}

bool layouts_look_no_worse(const LayoutTest *test) {
    return exceeds(test, -1, -test->limit, 0.05);
}

static bool rules_out_improvement(const LayoutTest *test) {
    return test->layouts > LAYOUT_OFFSETS && exceeds(test, 1, -test->limit, improvement_rate);
}

bool layouts_are_settled(const LayoutTest *test, double as_built, double rate) {
    double sets = (double)test->layouts / LAYOUT_OFFSETS;
    /* The shares 1/2, 1/6, 1/12 and so on add up to one. */
    if (test->layouts > 0 && has_moved(test, 1, (1 - last_look_share) * rate / (sets * (sets + 1))))
        return true;
    if (as_built > 0)
        return layouts_rule_out_regression(test);
    return has_moved(test, -1, improvement_rate) ||
           (rules_out_improvement(test) && test->change.mean <= test->limit);
}

static void describe(const LayoutTest *test, Comparison *row) {
    double margin = student_quantile(0.025, test->change.degrees) * test->change.error + test->rounding;
    double ends[] = {log_ratio_to_change(test->change.mean - margin, row->better),
                     log_ratio_to_change(test->change.mean + margin, row->better)};
    row->across = (AcrossLayouts){test->layouts, log_ratio_to_change(test->change.mean, row->better),
                                  fmin(ends[0], ends[1]), fmax(ends[0], ends[1])};
}

static void overrule(Comparison *row, Verdict verdict) {
    row->verdict = verdict;
    row->caveats &= ~(CAVEAT_FEW_ROUNDS | CAVEAT_SLOW_PROCESSES);
    row->caveats |= verdict == VERDICT_UNCHANGED ? CAVEAT_MOVED : CAVEAT_LAYOUTS_UNSURE;
    row->settle_seconds = row->slow_share = NAN;
}

bool layouts_weigh(const RowRules *rules, double rate, bool do_decide, Comparison *row) {
    LayoutTest test = layout_test(&row->series, rules);
    if (test.layouts == 0 || !layout_matters(&row->series, rules))
        return false;
    describe(&test, row);
    double as_built = log_ratio_of_change(row->change, row->better);
    bool is_worse = layouts_show_regression(&test, rate);
    if (is_worse && do_decide) {
        row->verdict = VERDICT_REGRESSED;
        row->caveats &= ~(CAVEAT_FEW_ROUNDS | CAVEAT_SLOW_PROCESSES);
        row->settle_seconds = row->slow_share = NAN;
    }
    if (row->verdict == VERDICT_REGRESSED ||
        (row->verdict == VERDICT_INCONCLUSIVE && as_built > test.limit / 2)) {
        if (layouts_rule_out_regression(&test))
            overrule(row, VERDICT_UNCHANGED);
        else if (row->verdict == VERDICT_REGRESSED && !is_worse)
            overrule(row, VERDICT_INCONCLUSIVE);
        return is_worse || row->caveats & CAVEAT_LAYOUTS_UNSURE;
    }
    bool is_improved = row->verdict == VERDICT_IMPROVED;
    if (is_worse || (is_improved && test.change.mean > test.limit)) {
        overrule(row, VERDICT_INCONCLUSIVE);
        return true;
    }
    if (is_improved && !has_moved(&test, -1, improvement_rate))
        overrule(row, rules_out_improvement(&test) ? VERDICT_UNCHANGED : VERDICT_INCONCLUSIVE);
    return false;
}

static Sample mean_of_set(const Series *relinked, Side side, size_t first) {
    Sample product = {1}, sum = {0};
    bool is_positive = true;
    for (size_t i = first; i < first + LAYOUT_OFFSETS; i++) {
        Sample sample = series_sample(relinked, side, i);
        is_positive &= sample.value > 0;
        product.value *= pow(fabs(sample.value), 1.0 / LAYOUT_OFFSETS);
        sum.value += sample.value / LAYOUT_OFFSETS;
        product.rounding = sum.rounding += sample.rounding / LAYOUT_OFFSETS;
    }
    return is_positive ? product : sum;
}

void series_across_layouts(Series *copy, const Series *series) {
    series_copy(copy, series);
    if (series_layouts(series) == 0)
        return;
    series_drop_layouts(copy);
    g_array_set_size(copy->batches, 0);
    for (Side side = 0; side < SIDE_COUNT; side++) {
        g_array_set_size(copy->samples[side], 0);
        /* The warm-up had the luck of the build. */
        copy->warm_up[side] = NAN;
        for (size_t first = 0; first < series_layouts(series); first += LAYOUT_OFFSETS)
            series_add(copy, side, mean_of_set(series->relinked, side, first));
    }
}

double layouts_spread(const Series *series, bool *is_bound) {
    size_t count = series_layouts(series), each = count / LAYOUT_OFFSETS;
    if (each < 2)
        return NAN;
    double rounding = 0, least = INFINITY, most = -INFINITY;
    g_autofree double *log_ratios = log_ratios_of(series->relinked, &(RowRules){0}, &rounding);
    for (size_t offset = 0; offset < LAYOUT_OFFSETS; offset++) {
        double median = stratum_median(log_ratios, count, LAYOUT_OFFSETS, offset);
        least = fmin(least, median);
        most = fmax(most, median);
    }
    /* One offset's error is twice that of all four, and four values seldom span four of their errors. */
    double noise = 8 * stratified_mean_of(log_ratios, count, LAYOUT_OFFSETS).error + 2 * rounding;
    *is_bound = most - least <= noise;
    return expm1(fmax(most - least, noise));
}
