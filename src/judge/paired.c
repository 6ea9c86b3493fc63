#include "judge/paired.h"

#include "stats/distribution.h"
#include "stats/summary.h"

enum { RANK_TEST_ROUNDS = 30, EVALUE_INTERVAL_ROUNDS = 10, WARM_UP_GUARD_ROUNDS = 5 };
static const double last_look_share = 0.8;

/* Each round's log ratio in `direction` (1 worse, -1 better), at the least that its rounding allows. */
static double *cautious_log_ratios(const SequentialTest *test, double direction) {
    double *log_ratios = g_new(double, test->rounds);
    for (size_t i = 0; i < test->rounds; i++) {
        LogRatio log_ratio = sequential_log_ratio(test, i);
        log_ratios[i] = direction > 0 ? log_ratio.least : -log_ratio.most;
    }
    return log_ratios;
}

void pool_add(Pool *pool, const Series *series, double variance) {
    if (isnan(variance))
        return;
    pool->variance += (variance - pool->variance) / ++pool->rows;
    pool->benchmarks += !pool->last_row || !same_benchmark(&pool->last_row->id, &series->id);
    pool->last_row = series;
}

double paired_variance(const SequentialTest *test) {
    if (test->infinite_rounds > 0 || sequential_is_fixed(test))
        return NAN;
    g_autofree double *log_ratios = sequential_log_ratios(test);
    return variance_of(log_ratios, test->rounds);
}

static double rank_test_tail(const SequentialTest *test, const double *log_ratios, double direction) {
    g_autofree double *base = g_new(double, test->rounds), *head = g_new(double, test->rounds);
    for (size_t i = 0; i < test->rounds; i++) {
        double value = fabs(series_sample(test->series, SIDE_BASE, i).value);
        base[i] = value > 0 ? direction * worse_sign(test->rules.better) * log(value) : 0;
        head[i] = base[i] + log_ratios[i] - test->limit / 2;
    }
    return normal_tail(paired_rank_statistic(base, head, test->rounds));
}

/* A few rounds can agree by luck, so a row is never taken to be quieter than the others are on average. */
static double standard_error(const SequentialTest *test, const double *log_ratios, const Pool *pool) {
    return sqrt(fmax(variance_of(log_ratios, test->rounds), pool->variance) / test->rounds);
}

static double degrees_of_freedom(const SequentialTest *test, const Pool *pool) {
    return (test->rounds - 1.0) * (pool->benchmarks > 1 ? 2 : 1);
}

static bool warm_up_agrees(const SequentialTest *test, double direction) {
    const double *warm_up = test->series->warm_up;
    if (test->rounds >= WARM_UP_GUARD_ROUNDS)
        return true;
    if (isnan(warm_up[SIDE_BASE]) || isnan(warm_up[SIDE_HEAD]))
        return false;
    LogRatio log_ratio =
        log_ratio_between((Sample){warm_up[SIDE_BASE]}, (Sample){warm_up[SIDE_HEAD]}, &test->rules);
    return direction * (log_ratio.value - test->allowance) > test->limit / 2;
}

static bool last_look(const SequentialTest *test, const Pool *pool, double direction, double rate) {
    if (test->rounds < FEWEST_ROUNDS || !warm_up_agrees(test, direction))
        return false;
    if (sequential_is_fixed(test))
        return true;
    g_autofree double *log_ratios = cautious_log_ratios(test, direction);
    if (test->rounds >= RANK_TEST_ROUNDS)
        return rank_test_tail(test, log_ratios, direction) <= rate;
    double excess = mean_of(log_ratios, test->rounds) - test->limit;
    return excess > 0 && student_tail(excess / fmax(standard_error(test, log_ratios, pool), 1e-12),
                                      degrees_of_freedom(test, pool)) <= rate;
}

Verdict paired_verdict(const SequentialTest *test, const Pool *pool) {
    Verdict verdict = sequential_verdict(test);
    if (verdict != VERDICT_INCONCLUSIVE)
        return verdict;
    double estimate = sequential_estimate(test), limit = test->limit + 1e-12;
    if (estimate > limit && last_look(test, pool, 1, last_look_share * test->row_rate))
        return VERDICT_REGRESSED;
    if (estimate < -limit && last_look(test, pool, -1, 0.05))
        return VERDICT_IMPROVED;
    bool is_fixed_count = sequential_is_fixed(test) && test->rounds >= 2;
    return is_fixed_count && fabs(estimate) <= limit ? VERDICT_UNCHANGED : VERDICT_INCONCLUSIVE;
}

/* The lower end of the 95% interval of the log ratio in `direction`. It comes from the e-value, or with too
 * few rounds for that, from Student's t. */
static double lower_bound(const SequentialTest *test, const Pool *pool, double direction) {
    g_autofree double *log_ratios = cautious_log_ratios(test, direction);
    if (sequential_is_fixed(test))
        return log_ratios[0];
    double bound =
        test->rounds >= EVALUE_INTERVAL_ROUNDS ? evalue_lower_bound(log_ratios, test->rounds, 40) : NAN;
    if (isfinite(bound))
        return bound;
    double margin =
        student_quantile(0.025, degrees_of_freedom(test, pool)) * standard_error(test, log_ratios, pool);
    return mean_of(log_ratios, test->rounds) - margin;
}

/* The interval is two-sided and the verdicts' tests are not, so it is trimmed by what they have proved. */
static void describe_interval(const SequentialTest *test, const Pool *pool, Comparison *row) {
    double least = lower_bound(test, pool, 1), most = -lower_bound(test, pool, -1);
    if (row->verdict == VERDICT_REGRESSED)
        least = fmax(least, test->limit / 2);
    if (row->verdict == VERDICT_IMPROVED)
        most = fmin(most, -test->limit / 2);
    if (sequential_rules_out_regression(test))
        most = fmin(most, test->limit);
    log_ratio_set_interval(row, least, most);
}

/* Both sides must flip: two speeds on the head alone may be the regression itself. */
static void describe_speeds(const SequentialTest *test, Comparison *row) {
    g_autofree double *logs = g_new0(double, 2 * test->rounds);
    double typical[] = {row->base, row->head};
    bool has_changed = row->verdict == VERDICT_REGRESSED || row->verdict == VERDICT_IMPROVED;
    for (size_t i = 0; i < 2 * test->rounds; i++) {
        double value = series_sample(test->series, i % 2, i / 2).value;
        if (value <= 0)
            return;
        logs[i % 2 * test->rounds + i / 2] =
            log(has_changed ? value * typical[SIDE_BASE] / typical[i % 2] : value);
    }
    double centres[2];
    if (!find_two_groups(logs, 2 * test->rounds, fmax(2 * test->limit, 0.1), centres))
        return;
    size_t slow_bases = 0;
    for (size_t i = 0; i < test->rounds; i++)
        slow_bases += logs[i] > (centres[0] + centres[1]) / 2;
    if (slow_bases == 0 || slow_bases == test->rounds)
        return;
    row->caveats |= CAVEAT_TWO_SPEEDS;
    row->speeds[0] = exp(centres[0]);
    row->speeds[1] = exp(centres[1]);
}

/* The rounds in all that would probably settle the row, from the growth of log E by about z^2/2 a round for a
 * true log ratio z standard deviations from the one tested, and by at most log 1.9. */
static double rounds_to_settle(const SequentialTest *test, double deviation) {
    double estimate = sequential_estimate(test);
    bool looks_worse = estimate > test->limit;
    double distance = looks_worse ? estimate - test->limit / 2 : test->limit - fmax(estimate, 0);
    double z = fmax(distance, test->limit / 2) / fmax(deviation, 1e-9);
    double evidence = log(looks_worse ? 5 / test->row_rate : 20) + 1.5;
    return fmax(evidence / fmin(z * z / 2, log(1.9)), 1.5 * test->rounds);
}

void paired_describe(const SequentialTest *test, const Pool *pool, Comparison *row) {
    if (test->rounds < 2)
        return;
    describe_interval(test, pool, row);
    g_autofree double *log_ratios = sequential_log_ratios(test);
    row->noise = robust_deviation_of(log_ratios, test->rounds);
    if (!test->rules.exact && row->gated)
        describe_speeds(test, row);
    if (row->verdict != VERDICT_INCONCLUSIVE || !row->gated)
        return;
    if (sequential_is_too_rounded(test))
        row->caveats |= CAVEAT_ROUNDED;
    else if (test->series->round_seconds > 0 && test->limit > 0)
        row->settle_seconds =
            test->series->round_seconds *
            (rounds_to_settle(test, sqrt(variance_of(log_ratios, test->rounds))) - test->rounds);
}
