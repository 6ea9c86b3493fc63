/* A change that slows nothing by more than half the threshold fails at most 1% of runs.
 * BENCHGATE_SIMULATION_SCALE=N runs N times as many and prints the rates. */
#include <criterion/criterion.h>

#include "support/simulated_run.h"

static const unsigned round_counts[] = {3, 5, 12, 29, 30, 60, 200};
static const double half_threshold = 0.024695; /* half of 5% on the log scale */

typedef struct {
    unsigned runs, failures;
} Tally;

static Tally count_failures(const Scenario *scenario, unsigned runs, GRand *random) {
    Tally tally = {runs};
    for (unsigned run = 0; run < runs; run++) {
        g_autoptr(Report) report = simulate_run(scenario, random);
        tally.failures += report->outcome == OUTCOME_FAIL;
    }
    return tally;
}

/* Three standard deviations above 1%. */
static bool keeps_promise(Tally tally) {
    return tally.failures <= 0.01 * tally.runs + 3 * sqrt(0.01 * tally.runs);
}

static void add(Tally *total, Tally part) {
    total->runs += part.runs;
    total->failures += part.failures;
}

static void judge_tally(Tally tally, size_t benchmarks, const char *what, bool prints) {
    cr_expect(keeps_promise(tally), "%zu benchmarks, %s: %u of %u failed", benchmarks, what, tally.failures,
              tally.runs);
    if (prints)
        printf("%3zu benchmarks, %-12s %5.2f%% of %u\n", benchmarks, what,
               100.0 * tally.failures / tally.runs, tally.runs);
}

/* Each cell is run unchanged and at half the threshold, with and without a filter, at several levels of
 * noise. */
static void check_promise(size_t benchmarks, unsigned runs_at_30_rounds) {
    static const double deviations[] = {0.15, 0.05, 0.3, 0.02};
    const char *scale = g_getenv("BENCHGATE_SIMULATION_SCALE");
    g_autoptr(GRand) random = g_rand_new_with_seed(benchmarks);
    Tally by_noise[NOISE_KINDS] = {0}, by_rounds[G_N_ELEMENTS(round_counts)] = {0};
    for (size_t cell = 0; cell < NOISE_KINDS * G_N_ELEMENTS(round_counts); cell++) {
        size_t noise = cell % NOISE_KINDS, rounds = cell / NOISE_KINDS;
        unsigned runs = MAX(2, runs_at_30_rounds * 30 / MAX(round_counts[rounds], 8)) *
                        (scale ? strtol(scale, NULL, 10) : 1);
        for (unsigned run = 0; run < runs; run++) {
            double change = run % 3 == 1 ? 0 : half_threshold;
            Scenario scenario = {benchmarks,
                                 round_counts[rounds],
                                 noise,
                                 deviations[(run + cell) / 2 % 4],
                                 change,
                                 change,
                                 run % 2 ? 0 : 1 + benchmarks / 20};
            Tally tally = count_failures(&scenario, 1, random);
            add(&by_noise[noise], tally);
            add(&by_rounds[rounds], tally);
        }
    }
    for (size_t i = 0; i < NOISE_KINDS; i++)
        judge_tally(by_noise[i], benchmarks, noise_names[i], scale);
    for (size_t i = 0; i < G_N_ELEMENTS(round_counts); i++) {
        g_autofree char *what = g_strdup_printf("%u rounds", round_counts[i]);
        judge_tally(by_rounds[i], benchmarks, what, scale);
    }
}

Test(promise, one_benchmark) {
    check_promise(1, 300);
}

Test(promise, twenty_benchmarks) {
    check_promise(20, 40);
}

Test(promise, five_hundred_benchmarks) {
    check_promise(500, 2);
}

/* Whether lockstep is entered and left depends on what the rounds showed, and its samples are then dropped.
 */
Test(promise, holds_across_changes_of_mode) {
    const char *scale = g_getenv("BENCHGATE_SIMULATION_SCALE");
    unsigned runs = 2000 * (scale ? strtol(scale, NULL, 10) : 1);
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    Tally tally = {runs};
    unsigned stayed = 0, left = 0;
    for (unsigned run = 0; run < runs; run++) {
        Scenario scenario = {run % 4 ? 1 : 5,
                             60,
                             run / 4 % NOISE_KINDS,
                             0.15,
                             half_threshold,
                             half_threshold,
                             .group_size = run % 8 ? 0 : 2,
                             .has_cpu_time = true,
                             .parallel_share = 0.08};
        g_autoptr(Report) report = simulate_run(&scenario, random);
        tally.failures += report->outcome == OUTCOME_FAIL;
        stayed += report_at(report, 0)->series.mode == MODE_LOCKSTEP;
        left += issues_find(report->issues, ISSUE_LOCKSTEP_ENDED, NULL) != NULL;
    }
    judge_tally(tally, 1, "two modes", scale);
    cr_expect_gt(stayed, runs / 10);
    cr_expect_gt(left, runs / 10);
}

/* Multiplying the rate by m undoes the division by it, which shows that the checks above can fail. */
Test(promise, is_broken_without_the_correction_for_m) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    Scenario scenario = {
        20, 30, NOISE_NORMAL, 0.15, half_threshold, half_threshold, .false_alarm_rate = 20 * 0.01};
    cr_expect_not(keeps_promise(count_failures(&scenario, 200, random)));
}

Test(promise, forty_benchmarks_that_flip_do_not_fail_in_three_rounds) {
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    cr_expect(keeps_promise(count_failures(&(Scenario){40, 3, NOISE_TWO_SPEEDS, 0.01}, 500, random)));
}
