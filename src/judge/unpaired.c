/* Rows whose sides were measured at different moments: result files, and stored baselines. Each sample must
 * be one process or one job, so that the spread between samples is all the noise there is. */
#include "judge/paired.h"

#include "stats/distribution.h"
#include "stats/share.h"
#include "stats/summary.h"

static double side_variance(const Series *series, Side side) {
    size_t count = series_count(series, side);
    g_autofree double *logs = g_new(double, count);
    for (size_t i = 0; i < count; i++) {
        double value = series_sample(series, side, i).value;
        logs[i] = value > 0 ? log(value) : NAN;
    }
    return variance_of(logs, count);
}

static bool is_fixed_count(const Series *series, const RowRules *rules) {
    return rules->exact && series_is_constant(series);
}

double unpaired_variance(const Series *series, const RowRules *rules) {
    return is_fixed_count(series, rules)
               ? NAN
               : fmax(side_variance(series, SIDE_BASE), side_variance(series, SIDE_HEAD));
}

/* The side's largest sample for a positive `direction`, and otherwise its smallest. */
static Sample extreme(const Series *series, Side side, double direction) {
    Sample found = series_sample(series, side, 0);
    for (size_t i = 1; i < series_count(series, side); i++)
        if (direction * (series_sample(series, side, i).value - found.value) > 0)
            found = series_sample(series, side, i);
    return found;
}

/* Regressed or improved if every head sample is past every base sample by `limit`. */
static Verdict verdict_of_extremes(const UnpairedTest *test, const Series *series, double limit) {
    double sign = worse_sign(test->rules.better);
    LogRatio closest =
        log_ratio_between(extreme(series, SIDE_BASE, sign), extreme(series, SIDE_HEAD, -sign), &test->rules);
    LogRatio farthest =
        log_ratio_between(extreme(series, SIDE_BASE, -sign), extreme(series, SIDE_HEAD, sign), &test->rules);
    if (closest.least > limit)
        return VERDICT_REGRESSED;
    return farthest.most < -limit ? VERDICT_IMPROVED : VERDICT_INCONCLUSIVE;
}

/* Student's test against the threshold itself, with the largest of the sides' and the pooled variance. */
static void student_test(const UnpairedTest *test, double variance, double limit, Comparison *row) {
    const Series *series = &row->series;
    double bases = series_count(series, SIDE_BASE), heads = series_count(series, SIDE_HEAD);
    double degrees = bases + heads - 2, error = fmax(sqrt(variance * (1 / bases + 1 / heads)), 1e-12);
    LogRatio log_ratio =
        log_ratio_between((Sample){row->base, series_sample(series, SIDE_BASE, 0).rounding},
                          (Sample){row->head, series_sample(series, SIDE_HEAD, 0).rounding}, &test->rules);
    double margin = student_quantile(0.025, degrees) * error;
    log_ratio_set_interval(row, log_ratio.least - margin, log_ratio.most + margin);
    row->noise = sqrt(2 * variance);

    double value = log_ratio.value, least = log_ratio.least, most = log_ratio.most;
    if (least > limit && student_tail((least - limit) / error, degrees) <= test->row_rate)
        row->verdict = VERDICT_REGRESSED;
    else if (most + margin < -limit)
        row->verdict = VERDICT_IMPROVED;
    else if (most + margin <= limit && value >= -limit)
        row->verdict = VERDICT_UNCHANGED;
}

void unpaired_judge(const UnpairedTest *test, const Pool *pool, Comparison *row) {
    const Series *series = &row->series;
    double limit = log_ratio_limit(&test->rules, row->base) + 1e-12;
    double bases = series_count(series, SIDE_BASE), heads = series_count(series, SIDE_HEAD);
    row->verdict = VERDICT_INCONCLUSIVE;
    if (is_fixed_count(series, &test->rules)) {
        Verdict verdict = verdict_of_extremes(test, series, limit);
        if (verdict == VERDICT_INCONCLUSIVE)
            row->verdict = VERDICT_UNCHANGED;
        else if (role_is_size(series->role) ||
                 pool_trusts_steady_count(pool, bases, heads,
                                          verdict == VERDICT_REGRESSED ? test->row_rate : 0.05))
            row->verdict = verdict;
        return;
    }
    double variance = unpaired_variance(series, &test->rules);
    bool is_testable = bases + heads >= 4 && !isnan(variance);
    /* As for paired rows, the pool speaks for a row only while its few processes could agree by luck. */
    bool needs_pool = chance_of_clean_split(bases, heads) > test->row_rate / 4;
    if (is_testable)
        student_test(test, needs_pool ? fmax(variance, pool->variance) : variance, limit, row);
    if (row->verdict != VERDICT_INCONCLUSIVE)
        return;
    row->verdict = verdict_of_extremes(test, series, fmax(log1p(test->gross_change) - 1e-12, limit));
    if (!is_testable && fabs(row->head - row->base) < test->rules.floor)
        row->verdict = VERDICT_UNCHANGED;
    else if (!is_testable || row->verdict != VERDICT_INCONCLUSIVE)
        row->caveats |= CAVEAT_UNTESTED;
}
