#include "judge/sequential.h"

#include "stats/summary.h"

/* The early test gets a fifth of a row's false-alarm rate, and the last look the rest. */
static const double early_share = 0.2;
static const double confident = 20; /* an e-value for 95% */

/* Rounds after which a difference that has never varied, or is lost in rounding, is left to the last look. */
enum { ENOUGH_IDENTICAL_ROUNDS = 20 };

void trial_start(Trial *trial, const Series *series, Terms terms, double row_rate) {
    *trial = (Trial){.series = series, .terms = terms, .row_rate = row_rate};
    evalue_start(&trial->worse);
    evalue_start(&trial->better);
    evalue_start(&trial->within);
}

Shift trial_shift(const Trial *trial, size_t round) {
    Shift shift = shift_between(series_sample(trial->series, SIDE_BASE, round),
                                series_sample(trial->series, SIDE_HEAD, round), &trial->terms);
    return (Shift){shift.value - trial->allowance, shift.least - trial->allowance,
                   shift.most - trial->allowance};
}

double *trial_shifts(const Trial *trial) {
    double *shifts = g_new(double, trial->rounds);
    for (size_t i = 0; i < trial->rounds; i++)
        shifts[i] = trial_shift(trial, i).value;
    return shifts;
}

void trial_update(Trial *trial) {
    const Series *series = trial->series;
    size_t rounds = series_rounds(series);
    if (trial->rounds == 0 && rounds > 0)
        trial->limit = shift_limit(&trial->terms, series_sample(series, SIDE_BASE, 0).value);
    for (; trial->rounds < rounds; trial->rounds++) {
        Shift shift = trial_shift(trial, trial->rounds);
        evalue_add(&trial->worse, shift.least - trial->limit / 2);
        evalue_add(&trial->better, -shift.most - trial->limit / 2);
        evalue_add(&trial->within, trial->limit - shift.most);
        trial->sum += shift.value;
        trial->rounding_sum += (shift.most - shift.least) / 2;
        trial->infinite_rounds += fabs(shift.value + trial->allowance) >= SHIFT_INFINITE;
        for (Side side = 0; side < SIDE_COUNT; side++)
            trial->varies |=
                series_sample(series, side, trial->rounds).value != series_sample(series, side, 0).value;
    }
}

double trial_estimate(const Trial *trial) {
    if (trial->infinite_rounds == 0)
        return trial->rounds ? trial->sum / trial->rounds : 0;
    g_autofree double *shifts = trial_shifts(trial);
    return median_of(shifts, trial->rounds);
}

bool trial_rules_out_regression(const Trial *trial) {
    return trial->within.peak >= confident && trial_estimate(trial) <= trial->limit;
}

Verdict trial_verdict(const Trial *trial) {
    double estimate = trial_estimate(trial);
    /* 100 to 105 is not more than 5%, whatever the last bit says. */
    double limit = trial->limit + 1e-12;
    if (trial->terms.exact && !trial->varies && trial->rounds >= 2 && estimate == 0)
        return VERDICT_UNCHANGED;
    if (estimate > limit)
        return trial->worse.peak * early_share * trial->row_rate >= 1 ? VERDICT_REGRESSED
                                                                      : VERDICT_INCONCLUSIVE;
    if (estimate < -limit)
        return trial->better.peak >= confident ? VERDICT_IMPROVED : VERDICT_INCONCLUSIVE;
    return trial->within.peak >= confident ? VERDICT_UNCHANGED : VERDICT_INCONCLUSIVE;
}

bool trial_is_too_rounded(const Trial *trial) {
    double rounding = trial->rounds ? trial->rounding_sum / trial->rounds : 0,
           estimate = trial_estimate(trial);
    bool could_pass = estimate + rounding < trial->limit;
    bool could_fail = estimate - rounding > trial->limit / 2 && estimate > trial->limit;
    return rounding > trial->limit / 4 && !could_pass && !could_fail;
}

bool trial_is_fixed(const Trial *trial) {
    bool acts_like_a_count = trial->rounds >= ENOUGH_IDENTICAL_ROUNDS && trial->rounding_sum == 0;
    return !trial->varies && (trial->terms.exact || acts_like_a_count);
}

bool trial_is_open(const Trial *trial) {
    if (!trial->terms.gated || trial_verdict(trial) != VERDICT_INCONCLUSIVE)
        return false;
    if (trial->rounds < ENOUGH_IDENTICAL_ROUNDS)
        return true;
    return !trial_is_fixed(trial) && !trial_is_too_rounded(trial) && !trial_rules_out_regression(trial);
}

double trial_suspicion(const Trial *trial) {
    if (trial_estimate(trial) <= trial->limit)
        return 0;
    double progress = log(trial->worse.value) / -log(early_share * trial->row_rate);
    return CLAMP(progress, 0.01, 1);
}
