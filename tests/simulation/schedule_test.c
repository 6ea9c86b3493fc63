/* Real regressions are caught, and time goes where the doubt is. */
#include <criterion/criterion.h>

#include "measure/schedule.h"
#include "support/simulated_run.h"

enum { RUNS = 40 };

typedef struct {
    unsigned caught, called_unchanged, passed, failed;
    double sweeps; /* mean time spent, in rounds of the whole suite */
} Outcomes;

static Outcomes play(Scenario scenario) {
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    Outcomes outcomes = {0};
    for (int run = 0; run < RUNS; run++) {
        g_autoptr(Report) report = simulate_run(&scenario, random);
        outcomes.caught += report_at(report, 0)->verdict == VERDICT_REGRESSED;
        outcomes.called_unchanged += report_at(report, 0)->verdict == VERDICT_UNCHANGED;
        outcomes.failed += report->outcome == OUTCOME_FAIL;
        outcomes.passed += report->outcome == OUTCOME_PASS;
        outcomes.sweeps += report->seconds / (2.0 * scenario.benchmarks) / RUNS;
    }
    return outcomes;
}

Test(schedule, a_quiet_unchanged_suite_passes_in_few_rounds) {
    Outcomes outcomes = play((Scenario){50, 500, NOISE_NORMAL, 0.008, .group_size = 1});
    cr_expect_eq(outcomes.passed, RUNS);
    cr_expect_lt(outcomes.sweeps, ROUNDS_TO_CLEAR + 0.5);
}

Test(schedule, a_pass_that_lacks_only_rounds_may_overrun_the_budget_once) {
    cr_expect_eq(play((Scenario){10, 9, NOISE_NORMAL, 0.004, .group_size = 2}).passed, RUNS);
    cr_expect_leq(play((Scenario){10, 9, NOISE_NORMAL, 0.1, .group_size = 2}).sweeps, 9.1);
    cr_expect_leq(play((Scenario){10, 6, NOISE_NORMAL, 0.004, .group_size = 2}).sweeps, 6.1);
}

Test(schedule, suspects_get_the_budget) {
    Scenario scenario = {50, 12, NOISE_NORMAL, 0.04, .first_change = 0.12};
    Outcomes evenly = play(scenario);
    scenario.group_size = 2;
    Outcomes by_doubt = play(scenario);
    cr_expect_lt(evenly.caught, RUNS * 0.7);
    cr_expect_geq(by_doubt.caught, RUNS * 0.9);
    cr_expect_leq(by_doubt.sweeps, 12);
}

Test(schedule, one_doubling_among_a_thousand_fails) {
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    g_autoptr(Report) report =
        simulate_run(&(Scenario){1000, 8, NOISE_HEAVY_TAILED, 0.05, 1, .group_size = 50}, random);
    cr_expect_eq(report_at(report, 0)->verdict, VERDICT_REGRESSED);
}

Test(schedule, a_failure_ends_the_run_early) {
    Outcomes outcomes = play((Scenario){20, 1000, NOISE_NORMAL, 0.2, .first_change = 2});
    cr_expect_eq(outcomes.caught, RUNS);
    cr_expect_lt(outcomes.sweeps, 45);
}

Test(schedule, a_suite_that_is_slower_throughout_fails_before_any_row_could) {
    for (size_t group_size = 0; group_size <= 5; group_size += 5) {
        Outcomes outcomes = play((Scenario){60, 12, NOISE_NORMAL, 0.18, 0.12, 0.12, group_size});
        cr_expect_leq(outcomes.caught, RUNS * 0.1);
        cr_expect_geq(outcomes.failed, RUNS * 0.85, "%u failed", outcomes.failed);
    }
}

Test(schedule, a_slow_job_fails_in_three_rounds) {
    cr_expect_eq(play((Scenario){1, 3, NOISE_NORMAL, 0.03, .first_change = 2.5}).caught, RUNS);
}

Test(schedule, a_slowdown_is_seldom_called_unchanged) {
    for (Noise noise = 0; noise < NOISE_KINDS; noise++)
        cr_expect_leq(play((Scenario){1, 100, noise, 0.08, .first_change = 0.1}).called_unchanged, 2, "%s",
                      noise_names[noise]);
}

/* BENCHGATE_SIMULATION_SCALE=N runs N times as many and prints the rates. */
Test(schedule, a_slowdown_in_one_process_of_five_seldom_passes) {
    const char *scale = g_getenv("BENCHGATE_SIMULATION_SCALE");
    unsigned runs = 200 * (scale ? strtol(scale, NULL, 10) : 1);
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    for (Noise noise = NOISE_NORMAL; noise <= NOISE_HEAVY_TAILED; noise++)
        for (unsigned one_in = 5; one_in <= (scale ? 20 : 5); one_in *= 2) {
            unsigned passed = 0;
            for (unsigned run = 0; run < runs; run++) {
                g_autoptr(Report) report =
                    simulate_run(&(Scenario){1, 100, noise, 0.02, .slow_share = 1.0 / one_in}, random);
                passed += report->outcome == OUTCOME_PASS;
            }
            cr_expect(one_in > 5 || passed < 0.1 * runs, "%s: %u of %u", noise_names[noise], passed, runs);
            if (scale)
                printf("%-12s one in %2u: %.1f%% of %u pass\n", noise_names[noise], one_in,
                       100.0 * passed / runs, runs);
        }
}

Test(schedule, a_gross_row_may_overrun_the_budget_once) {
    g_auto(Schedule) schedule;
    schedule_init(&schedule, 10, 0);
    schedule_add(&schedule, 0, 1);
    g_autoptr(GArray) batch = g_array_new(false, false, sizeof(size_t));
    for (unsigned rounds = 1; schedule_next(&schedule, batch); rounds++) {
        schedule_update(&schedule, 0, (ItemStatus){.open = true, .may_overrun = true, .rounds = rounds});
        schedule_record(&schedule, batch, 1);
    }
    cr_expect_eq(schedule.spent, 20);
}

Test(schedule, groups_are_small_only_when_the_harness_starts_quickly) {
    cr_expect_eq(group_size(57, start_up_in_benchmarks(57, 2.3, 0.045)), 1);
    cr_expect_eq(group_size(6, start_up_in_benchmarks(6, 3, 2)), 6);
    cr_expect_eq(group_size(1000, start_up_in_benchmarks(1000, 10.5, 0.51)), 250);
}
