#include "judge/paired.h"

#include "stats/distribution.h"
#include "stats/summary.h"

enum { RANK_TEST_ROUNDS = 30, EVALUE_INTERVAL_ROUNDS = 10, WARM_UP_GUARD_ROUNDS = 5 };
static const double last_look_share = 0.8, last_look_share_after_student = 0.5, own_noise_share = 0.25;

/* Each round's log ratio in `direction` (1 worse, -1 better), at the least that its rounding allows. */
static double *cautious_log_ratios(const SequentialTest *test, double direction) {
    double *log_ratios = g_new(double, test->rounds);
    for (size_t i = 0; i < test->rounds; i++) {
        LogRatio log_ratio = sequential_log_ratio(test, i);
        log_ratios[i] = direction > 0 ? log_ratio.least : -log_ratio.most;
    }
    return log_ratios;
}

void pool_add(Pool *pool, const Series *series, const RowRules *rules, double variance) {
    if (role_is_size(series->role))
        return;
    pool->counts += rules->exact;
    pool->wobbling_counts += rules->exact && !series_is_constant(series);
    if (isnan(variance))
        return;
    pool->variance += (variance - pool->variance) / ++pool->rows;
    pool->benchmarks += !pool->last_row || !same_benchmark(&pool->last_row->id, &series->id);
    pool->last_row = series;
}

bool pool_trusts_steady_count(const Pool *pool, double bases, double heads, double rate) {
    return chance_of_clean_split(bases, heads) * pool->wobbling_counts <= rate * pool->counts;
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
    return direction * sequential_warm_up(test) > test->limit / 2;
}

static bool passes_student(const SequentialTest *test, const double *log_ratios, const Pool *pool,
                           double rate) {
    double excess = mean_of(log_ratios, test->rounds) - test->limit;
    return excess > 0 && student_tail(excess / fmax(standard_error(test, log_ratios, pool), 1e-12),
                                      degrees_of_freedom(test, pool)) <= rate;
}

static bool last_look(const SequentialTest *test, const Pool *pool, double direction, double rate) {
    bool agrees = warm_up_agrees(test, direction);
    if (test->rounds < FEWEST_ROUNDS || (test->rounds < WARM_UP_GUARD_ROUNDS && !agrees))
        return false;
    double processes = test->rounds + agrees;
    if (sequential_is_fixed(test))
        return pool_trusts_steady_count(pool, processes, processes, rate);
    g_autofree double *log_ratios = cautious_log_ratios(test, direction);
    if (test->rounds >= RANK_TEST_ROUNDS)
        return rank_test_tail(test, log_ratios, direction) <= rate;
    if (passes_student(test, log_ratios, pool, rate))
        return true;
    /* Once the rounds are too many to agree by luck, a noisy neighbour no longer speaks for this row. */
    double own_rate = own_noise_share * rate;
    return chance_of_clean_split(processes, processes) <= own_rate &&
           passes_student(test, log_ratios, &(Pool){0}, own_rate);
}

static Verdict usual_verdict(const SequentialTest *test, const Pool *pool) {
    Verdict verdict = sequential_verdict(test);
    if (verdict != VERDICT_INCONCLUSIVE)
        return verdict;
    double estimate = sequential_estimate(test), limit = test->limit + 1e-12;
    double share = sequential_has_long_rounds(test) ? last_look_share_after_student : last_look_share;
    if (estimate > limit && last_look(test, pool, 1, share * test->row_rate))
        return VERDICT_REGRESSED;
    if (estimate < -limit && last_look(test, pool, -1, 0.05))
        return VERDICT_IMPROVED;
    bool is_fixed_count = sequential_is_fixed(test) && test->rounds >= 2;
    return is_fixed_count && fabs(estimate) <= limit ? VERDICT_UNCHANGED : VERDICT_INCONCLUSIVE;
}

/* Why a row whose usual process is no worse cannot be cleared, or 0. */
static unsigned slow_process_caveat(const SequentialTest *test) {
    if (sequential_rules_out_slow_processes(test))
        return 0;
    return test->extremes.worse > test->extremes.better ? CAVEAT_SLOW_PROCESSES : CAVEAT_FEW_ROUNDS;
}

Verdict paired_verdict(const SequentialTest *test, const Pool *pool) {
    Verdict verdict = usual_verdict(test, pool);
    unsigned caveat = slow_process_caveat(test);
    bool is_withheld = (verdict == VERDICT_UNCHANGED && caveat) ||
                       (verdict == VERDICT_IMPROVED && caveat == CAVEAT_SLOW_PROCESSES);
    return is_withheld ? VERDICT_INCONCLUSIVE : verdict;
}

bool paired_could_be_worse(const SequentialTest *test) {
    return !sequential_rules_out_regression(test) || !sequential_rules_out_slow_processes(test);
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
    double rounds = fmax(evidence / fmin(z * z / 2, log(1.9)), 1.5 * test->rounds);
    return looks_worse ? rounds : fmax(rounds, ROUNDS_TO_CLEAR);
}

void paired_describe(const SequentialTest *test, const Pool *pool, Comparison *row) {
    if (test->rounds < 2)
        return;
    if (row->verdict == VERDICT_REGRESSED && test->idle_rounds > 0 && test->infinite_rounds == 0) {
        row->change = log_ratio_to_change(sequential_estimate(test), row->better);
        row->head = row->base * (1 + row->change);
    }
    describe_interval(test, pool, row);
    g_autofree double *log_ratios = sequential_log_ratios(test);
    row->noise = robust_deviation_of(log_ratios, test->rounds);
    if (!test->rules.exact && row->gated)
        describe_speeds(test, row);
    if (row->gated && row->verdict != VERDICT_REGRESSED && !sequential_is_fixed(test))
        row->slow_share = share_bound(test->extremes);
    if (row->verdict != VERDICT_INCONCLUSIVE || !row->gated)
        return;
    unsigned caveat = slow_process_caveat(test);
    bool is_mostly_quiet = 2 * test->extremes.worse < test->rounds && row->noise < test->limit;
    if (sequential_rules_out_regression(test) || (is_mostly_quiet && caveat == CAVEAT_SLOW_PROCESSES))
        row->caveats |= caveat;
    if (sequential_is_too_rounded(test))
        row->caveats |= CAVEAT_ROUNDED;
    else if (test->series->round_seconds > 0 && test->limit > 0)
        row->settle_seconds =
            test->series->round_seconds *
            (rounds_to_settle(test, sqrt(variance_of(log_ratios, test->rounds))) - test->rounds);
}
