/* doctor's claims, held against whole runs on fresh noise through the real schedule and judge.
 * BENCHGATE_SIMULATION_SCALE=N makes N times as many claims and prints the rates. */
#include <criterion/criterion.h>

#include "doctor/doctor.h"
#include "support/simulated_run.h"

enum { BENCHMARKS = 3, RUNS_FOR_A_CLAIM = 20 };

typedef struct {
    double runs, caught, caught_smaller;
} Tally;

/* What doctor says after 20 rounds, of a budget that holds `scenario.rounds`. */
static void diagnose(Scenario scenario, GRand *random, Diagnosis *diagnosis) {
    g_autoptr(Plan) plan = plan_new();
    plan->budget = 2.0 * scenario.benchmarks * scenario.rounds;
    scenario.rounds = 20;
    scenario.group_size = 0;
    diagnosis_init(diagnosis);
    diagnosis->report = simulate_run(&scenario, random);
    advise(diagnosis, plan, NULL);
    cr_assert_eq(diagnosis->sensitivities->len, scenario.benchmarks);
}

static bool is_caught(Scenario scenario, double change, GRand *random) {
    scenario.first_change = change;
    g_autoptr(Report) report = simulate_run(&scenario, random);
    return report_at(report, 0)->verdict == VERDICT_REGRESSED;
}

/* The benchmarks are alike, so each one's claim can be tried on the first, rounding apart. */
static void test_claims(Scenario scenario, GRand *random, Tally *tally) {
    g_auto(Diagnosis) diagnosis;
    diagnose(scenario, random, &diagnosis);
    cr_assert_eq(diagnosis.rounds, scenario.rounds);
    for (size_t i = 0; i < diagnosis.sensitivities->len * RUNS_FOR_A_CLAIM; i++) {
        const Sensitivity *sensitivity =
            &g_array_index(diagnosis.sensitivities, Sensitivity, i / RUNS_FOR_A_CLAIM);
        if (scenario.noise == NOISE_ROUNDED && sensitivity->row != report_at(diagnosis.report, 0))
            continue;
        double claim = sensitivity->least_caught;
        tally->runs++;
        tally->caught += is_caught(scenario, claim, random);
        tally->caught_smaller += is_caught(scenario, claim / 2, random);
    }
}

static void check_budget(unsigned rounds, size_t group_size) {
    const char *scale = g_getenv("BENCHGATE_SIMULATION_SCALE");
    g_autoptr(GRand) random = g_rand_new_with_seed(rounds);
    Tally total = {0};
    for (Noise noise = 0; noise < NOISE_KINDS; noise++) {
        Tally tally = {0};
        for (unsigned i = 0; i < (scale ? g_ascii_strtoull(scale, NULL, 10) : 1); i++)
            test_claims((Scenario){BENCHMARKS, rounds, noise, 0.06, .group_size = group_size}, random,
                        &tally);
        if (scale)
            printf("%3u rounds, %-12s caught %.1f%%, and at half the size %.1f%%, of %.0f\n", rounds,
                   noise_names[noise], 100 * tally.caught / tally.runs,
                   100 * tally.caught_smaller / tally.runs, tally.runs);
        total = (Tally){total.runs + tally.runs, total.caught + tally.caught,
                        total.caught_smaller + tally.caught_smaller};
    }
    /* A test's 16 claims are too few to hold them to 90% exactly. */
    cr_expect_geq(total.caught / total.runs, 0.85, "%.0f of %.0f caught", total.caught, total.runs);
    /* With a filter, a suspect gets more rounds than doctor counts on. */
    if (!group_size)
        cr_expect_leq(total.caught_smaller / total.runs, 0.6, "the claims are far too modest");
}

Test(advice, the_smallest_slowdown_is_caught_in_a_short_run) {
    check_budget(8, 0);
}

Test(advice, the_smallest_slowdown_is_caught_in_a_long_run) {
    check_budget(60, 0);
}

Test(advice, the_smallest_slowdown_is_caught_when_the_harness_can_select) {
    check_budget(20, 1);
}

Test(advice, hopeless_noise_is_a_problem_and_gets_no_threshold) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_auto(Diagnosis) diagnosis;
    diagnose((Scenario){BENCHMARKS, 12, NOISE_NORMAL, 1}, random, &diagnosis);
    cr_expect(isnan(diagnosis.advised_threshold));
    cr_expect_eq(diagnosis.problems->len, 1);
}

Test(advice, a_quiet_suite_keeps_its_threshold_and_a_noisy_one_gets_a_looser) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_auto(Diagnosis) quiet, noisy;
    diagnose((Scenario){BENCHMARKS, 30, NOISE_NORMAL, 0.005}, random, &quiet);
    cr_expect_eq(quiet.advised_threshold, 0.05);
    cr_expect_leq(quiet.settling_budget, quiet.budget);

    Scenario scenario = {BENCHMARKS, 30, NOISE_NORMAL, 0.08};
    diagnose(scenario, random, &noisy);
    cr_expect(noisy.advised_threshold > 0.05 && noisy.advised_threshold <= 0.2, "%g",
              noisy.advised_threshold);
    cr_assert(noisy.settling_budget > noisy.budget && isfinite(noisy.settling_budget));
    scenario.rounds = noisy.settling_budget / noisy.round_seconds;
    unsigned cleared = 0, caught = 0;
    for (int run = 0; run < 100; run++) {
        g_autoptr(Report) report = simulate_run(&scenario, random);
        cleared += !report_at(report, 0)->doubtful && !report_at(report, 0)->blocking;
        caught += is_caught(scenario, 0.1, random);
    }
    cr_expect(cleared >= 90 && caught >= 90, "%u cleared and %u caught", cleared, caught);
}
