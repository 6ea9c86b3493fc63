/* Lockstep for harnesses that report wall time, and for slow suites. BENCHGATE_SIMULATION_SCALE=N runs N
 * times as many and prints the figures. */
#include <criterion/criterion.h>

#include "support/simulated_run.h"

static const double half_threshold = 0.024695; /* half of 5% on the log scale */

/* Shares of the runs, and their mean seconds. */
typedef struct {
    double failed, passed, in_lockstep, seconds, longest;
    unsigned runs;
} Tally;

static Tally tally_of(const char *what, Scenario scenario, unsigned runs) {
    const char *scale = g_getenv("BENCHGATE_SIMULATION_SCALE");
    g_autoptr(GRand) random = g_rand_new_with_seed(g_str_hash(what));
    Tally tally = {.runs = runs * (scale ? strtol(scale, NULL, 10) : 1)};
    for (unsigned run = 0; run < tally.runs; run++) {
        g_autoptr(Report) report = simulate_run(&scenario, random);
        tally.failed += (double)(report->outcome == OUTCOME_FAIL) / tally.runs;
        tally.passed += (double)(report->outcome == OUTCOME_PASS) / tally.runs;
        tally.in_lockstep += (double)(report_at(report, 0)->series.mode == MODE_LOCKSTEP) / tally.runs;
        tally.seconds += report->seconds / tally.runs;
        tally.longest = fmax(tally.longest, report->seconds);
    }
    if (scale)
        printf("%-28s %-12s fail %6.2f%%, pass %6.2f%%, lockstep %3.0f%% of %u; %.0f s, at most %.0f\n", what,
               noise_names[scenario.noise], 100 * tally.failed, 100 * tally.passed, 100 * tally.in_lockstep,
               tally.runs, tally.seconds, tally.longest);
    return tally;
}

/* Three standard deviations above 1%. */
static void expect_promise(Tally tally, Noise noise) {
    cr_expect_leq(tally.failed, 0.01 + 3 * sqrt(0.01 / tally.runs), "%s: %g failed", noise_names[noise],
                  tally.failed);
}

static Scenario clocked(size_t benchmarks, Noise noise) {
    return (Scenario){benchmarks,
                      60,
                      noise,
                      0.05,
                      .group_size = 1 + benchmarks / 2,
                      .clock = CLOCK_USED,
                      .lockstep_deviation = 0.01};
}

Test(lockstep, the_promise_holds_under_the_clock) {
    for (Noise noise = 0; noise < NOISE_KINDS; noise++)
        for (size_t benchmarks = 1; benchmarks <= 8; benchmarks *= 8) {
            Scenario scenario = clocked(benchmarks, noise);
            scenario.first_change = scenario.others_change = half_threshold;
            scenario.lockstep_deviation = benchmarks == 1 ? 0.04 : 0.02;
            expect_promise(tally_of("half the threshold", scenario, 300 / benchmarks), noise);
        }
}

Test(lockstep, noisy_rechecks_seldom_cost_a_harmless_change_its_pass) {
    for (Noise noise = 0; noise <= NOISE_HEAVY_TAILED; noise++) {
        Tally tally = tally_of("unchanged", clocked(8, noise), 60);
        cr_expect_geq(tally.passed, 0.9);
        cr_expect_geq(tally.in_lockstep, 0.9);
    }
}

Test(lockstep, what_only_turns_can_see_still_fails) {
    Scenario waiting = clocked(8, NOISE_NORMAL), serial = waiting;
    waiting.unseen_change = 0.2;
    serial.lost_cores = 0.4;
    cr_expect_geq(tally_of("waits 20% longer", waiting, 60).failed, 0.95);
    cr_expect_geq(tally_of("a fifth fewer cores", serial, 60).failed, 0.95);
    /* Turns are too noisy to catch most of these, as the manual says. */
    waiting.unseen_change = 0.1;
    cr_expect_geq(tally_of("waits 10% longer", waiting, 60).failed, 0.4);
}

Test(lockstep, a_lost_thread_does_not_pass_on_a_machine_with_no_free_core) {
    Scenario scenario = clocked(2, NOISE_NORMAL);
    scenario.deviation = 0.01;
    scenario.lost_cores = 1;
    scenario.has_no_free_core = true;
    cr_expect_eq(tally_of("no free core", scenario, 20).passed, 0);
}

/* Sharing a branch predictor can double a time, though Go's timer reads the clock. */
Test(lockstep, go_keeps_lockstep_when_its_time_grows_there) {
    Scenario scenario = clocked(2, NOISE_NORMAL);
    scenario.clock = CLOCK_READ_BUT_UNUSED;
    scenario.is_go = true;
    cr_expect_geq(tally_of("grows in lockstep", scenario, 40).in_lockstep, 0.9);
}

Test(lockstep, a_figure_that_ignores_the_clock_is_judged_in_turns) {
    for (SimulatedClock clock = CLOCK_NEVER_READ; clock <= CLOCK_READ_BUT_UNUSED; clock++) {
        Scenario scenario = clocked(2, NOISE_NORMAL);
        scenario.clock = clock;
        cr_expect_eq(tally_of("ignores the clock", scenario, 40).in_lockstep, 0);
    }
}

static Scenario slow(Noise noise, double change, double lockstep_deviation, double luck) {
    return (Scenario){1,
                      0,
                      noise,
                      0.05,
                      change,
                      .has_cpu_time = true,
                      .luck = luck,
                      .lockstep_deviation = lockstep_deviation,
                      .seconds = 60};
}

Test(lockstep, the_promise_holds_for_few_long_rounds) {
    for (Noise noise = 0; noise < NOISE_KINDS; noise++)
        for (int has_moved = 0; has_moved < 2; has_moved++) {
            expect_promise(tally_of("slow, half the threshold",
                                    slow(noise, half_threshold, 0.03, has_moved * 1e-6), 300),
                           noise);
            Scenario many = slow(noise, half_threshold, 0.03, has_moved * 1e-6);
            many.seconds = 4;
            expect_promise(tally_of("4 s, half the threshold", many, 100), noise);
        }
    expect_promise(tally_of("slow, unlucky", slow(NOISE_NORMAL, 0, 0.005, 0.15), 300), NOISE_NORMAL);
}

Test(lockstep, the_promise_holds_where_work_is_divided_by_cores) {
    Scenario scenario = slow(NOISE_NORMAL, 0, 0.003, 1e-6);
    scenario.seconds = 2;
    scenario.parallel_share = 1;
    scenario.threads_noise = 0.06;
    Tally tally = tally_of("threads", scenario, 200);
    expect_promise(tally, NOISE_NORMAL);
    cr_expect_geq(tally.in_lockstep, 0.8);
}

/* The head does 15% more work, and spreads it so well that it takes 40% less time. */
Test(lockstep, a_slow_benchmark_that_gains_parallelism_does_not_fail) {
    Scenario scenario = slow(NOISE_NORMAL, 0.15, 0.004, 0);
    scenario.has_cpu_time = false;
    scenario.clock = CLOCK_USED;
    scenario.unseen_change = 0.6 / 1.15 - 1;
    for (int seconds = 60; seconds <= 90; seconds += 30) {
        scenario.seconds = seconds;
        cr_expect_eq(tally_of("gains parallelism", scenario, 50).failed, 0);
    }
}

/* The warm-up takes two minutes more. */
Test(lockstep, a_minute_long_benchmark_that_is_a_tenth_slower_fails_within_twenty_minutes) {
    for (int has_moved = 0; has_moved < 2; has_moved++) {
        Tally tally = tally_of("slow, 10% slower", slow(NOISE_NORMAL, 0.1, 0.004, has_moved * 0.005), 100);
        cr_expect_geq(tally.failed, 0.9);
        cr_expect_leq(tally.seconds, 18 * 60);
    }
}
