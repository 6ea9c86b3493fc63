#include "judge/sequential.h"

#include "stats/distribution.h"
#include "stats/summary.h"

/* The early test gets a fifth of a row's false-alarm rate, and the last look the rest. */
static const double early_share = 0.2;
static const double confident = 20; /* an e-value for 95% */

/* Rounds after which a difference that has never varied, or is lost in rounding, is left to the last look. */
enum { ENOUGH_IDENTICAL_ROUNDS = 20 };

/* One process in five takes the mean past the threshold if it is five thresholds worse. Noise could hide some
 * of that, so four count as far worse. */
static const double rare_share = 0.2;
enum { FAR_THRESHOLDS = 4 };

/* One round this many times better would outweigh many that are worse. */
enum { IDLE_FACTOR = 10 };

/* A round of this many seconds is long. Each look by Student's test gets this share of the row's rate, which
 * the simulations vouch for. */
static const double long_round = 2, student_share = 0.1;
enum { ROUNDS_FOR_AN_EXCEPTION = 8 };

void sequential_start(SequentialTest *test, const Series *series, RowRules rules, double row_rate) {
    *test = (SequentialTest){.series = series, .rules = rules, .row_rate = row_rate};
    evalue_start(&test->worse);
    evalue_start(&test->better);
    evalue_start(&test->within);
}

LogRatio sequential_log_ratio(const SequentialTest *test, size_t round) {
    return log_ratio_between(series_sample(test->series, SIDE_BASE, round),
                             series_sample(test->series, SIDE_HEAD, round), &test->rules);
}

double sequential_warm_up(const SequentialTest *test) {
    const double *warm_up = test->series->warm_up;
    if (isnan(warm_up[SIDE_BASE]) || isnan(warm_up[SIDE_HEAD]))
        return NAN;
    return log_ratio_between((Sample){warm_up[SIDE_BASE]}, (Sample){warm_up[SIDE_HEAD]}, &test->rules).value;
}

double *sequential_log_ratios(const SequentialTest *test) {
    double *log_ratios = g_new(double, test->rounds);
    for (size_t i = 0; i < test->rounds; i++)
        log_ratios[i] = sequential_log_ratio(test, i).value;
    return log_ratios;
}

void extremes_add(Extremes *extremes, LogRatio log_ratio, double limit) {
    double far = log1p(FAR_THRESHOLDS * expm1(limit));
    extremes->rounds++;
    extremes->worse += log_ratio.least > far;
    extremes->better += log_ratio.most < -far;
}

/* The machine's own spikes strike both sides, so only the head's excess counts. */
bool extremes_rule_out_slow_processes(Extremes seen) {
    return share_is_ruled_out((Extremes){seen.worse - MIN(seen.worse, seen.better), 0, seen.rounds},
                              rare_share);
}

/* A process may have two speeds, so a few rounds must all be worse, and too many to agree by luck. */
static bool passes_student(const SequentialTest *test, size_t rounds) {
    double mean = test->least_sum / rounds, processes = rounds + (sequential_warm_up(test) > mean / 2);
    bool do_agree = test->worse_rounds + (rounds >= ROUNDS_FOR_AN_EXCEPTION) >= rounds;
    if (rounds < FEWEST_ROUNDS || !do_agree || mean <= test->limit ||
        chance_of_clean_split(processes, processes) > test->row_rate / 4)
        return false;
    double variance = fmax(test->least_squares - rounds * mean * mean, 1e-24) / (rounds - 1);
    return student_tail((mean - test->limit / 2) / sqrt(variance / rounds), rounds - 1) <=
           student_share * test->row_rate;
}

bool sequential_has_long_rounds(const SequentialTest *test) {
    Role role = test->series->role;
    bool is_of_service = role == ROLE_SERVER_CPU || role == ROLE_PERCENTILE || role == ROLE_FAILED_SHARE;
    return (test->series->mode == MODE_LOCKSTEP || is_of_service) &&
           test->series->round_seconds >= long_round && !test->rules.exact;
}

bool sequential_leans_worse(const SequentialTest *test) {
    return sequential_has_long_rounds(test) && test->rounds >= FEWEST_ROUNDS &&
           test->rounds < ROUNDS_TO_CLEAR && test->worse_rounds == test->rounds &&
           sequential_estimate(test) > test->limit;
}

void sequential_update(SequentialTest *test) {
    const Series *series = test->series;
    size_t rounds = series_rounds(series);
    if (test->rounds == 0 && rounds > 0)
        test->limit = log_ratio_limit(&test->rules, series_sample(series, SIDE_BASE, 0).value);

    for (; test->rounds < rounds; test->rounds++) {
        LogRatio log_ratio = sequential_log_ratio(test, test->rounds);
        evalue_add(&test->worse, log_ratio.least - test->limit / 2);
        evalue_add(&test->better, -log_ratio.most - test->limit / 2);
        evalue_add(&test->within, test->limit - log_ratio.most);
        test->sum += log_ratio.value;
        test->least_sum += log_ratio.least;
        test->least_squares += log_ratio.least * log_ratio.least;
        test->worse_rounds += log_ratio.least > test->limit / 2;
        test->has_passed_student |= test->rounds < ROUNDS_TO_CLEAR && passes_student(test, test->rounds + 1);
        bool is_infinite = fabs(log_ratio.value) >= LOG_RATIO_INFINITE;
        double rounding = is_infinite ? 0 : (log_ratio.most - log_ratio.least) / 2;
        test->infinite_rounds += is_infinite;
        test->idle_rounds += log_ratio.value < -log(IDLE_FACTOR);
        test->rounding_sum += rounding;
        test->coarse_rounds += rounding > test->limit / 4;
        extremes_add(&test->extremes, log_ratio, test->limit);
        for (Side side = 0; side < SIDE_COUNT; side++)
            test->varies |=
                series_sample(series, side, test->rounds).value != series_sample(series, side, 0).value;
    }
}

double sequential_estimate(const SequentialTest *test) {
    double mean = test->rounds ? test->sum / test->rounds : 0;
    if (test->infinite_rounds == 0 && test->idle_rounds == 0)
        return mean;
    g_autofree double *log_ratios = sequential_log_ratios(test);
    double median = median_of(log_ratios, test->rounds);
    return test->infinite_rounds ? median : fmax(mean, median);
}

bool sequential_rules_out_regression(const SequentialTest *test) {
    return test->within.peak >= confident && sequential_estimate(test) <= test->limit;
}

bool sequential_rules_out_slow_processes(const SequentialTest *test) {
    return sequential_is_fixed(test) || extremes_rule_out_slow_processes(test->extremes);
}

Verdict sequential_verdict(const SequentialTest *test) {
    double estimate = sequential_estimate(test);
    /* 100 to 105 is not more than 5%, whatever the last bit says. */
    double limit = test->limit + 1e-12;
    if (role_is_size(test->series->role) && test->rounds > 0)
        return estimate > limit    ? VERDICT_REGRESSED
               : estimate < -limit ? VERDICT_IMPROVED
                                   : VERDICT_UNCHANGED;
    if (test->rules.exact && !test->varies && test->rounds >= 2 && estimate == 0)
        return VERDICT_UNCHANGED;
    if (estimate > limit)
        return test->worse.peak * early_share * test->row_rate >= 1 ||
                       (test->has_passed_student && sequential_has_long_rounds(test))
                   ? VERDICT_REGRESSED
                   : VERDICT_INCONCLUSIVE;
    if (estimate < -limit)
        return test->better.peak >= confident ? VERDICT_IMPROVED : VERDICT_INCONCLUSIVE;
    return test->within.peak >= confident ? VERDICT_UNCHANGED : VERDICT_INCONCLUSIVE;
}

bool sequential_is_too_rounded(const SequentialTest *test) {
    double rounding = test->rounds ? test->rounding_sum / test->rounds : 0,
           estimate = sequential_estimate(test);
    bool could_pass = estimate + rounding < test->limit;
    bool could_fail = estimate - rounding > test->limit / 2 && estimate > test->limit;
    return 2 * test->coarse_rounds > test->rounds && !could_pass && !could_fail;
}

bool sequential_is_fixed(const SequentialTest *test) {
    bool acts_like_a_count = test->rounds >= ENOUGH_IDENTICAL_ROUNDS && test->rounding_sum == 0;
    return !test->varies && (test->rules.exact || acts_like_a_count);
}

bool sequential_is_open(const SequentialTest *test) {
    Verdict verdict = sequential_verdict(test);
    if (!test->rules.gated || verdict == VERDICT_REGRESSED)
        return false;
    if (verdict == VERDICT_INCONCLUSIVE && test->rounds < ENOUGH_IDENTICAL_ROUNDS)
        return true;
    if (verdict != VERDICT_INCONCLUSIVE || sequential_rules_out_regression(test))
        return !sequential_rules_out_slow_processes(test);
    return !sequential_is_fixed(test) && !sequential_is_too_rounded(test);
}

double sequential_suspicion(const SequentialTest *test) {
    if (sequential_estimate(test) <= test->limit)
        return 0;
    double progress = log(test->worse.value) / -log(early_share * test->row_rate);
    return CLAMP(progress, 0.01, 1);
}
