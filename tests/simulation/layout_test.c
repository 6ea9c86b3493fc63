/* Whole runs in which the change also moves code. BENCHGATE_SIMULATION_SCALE=N runs N times as many, and
 * prints the rates. */
#include <criterion/criterion.h>

#include "support/simulated_run.h"

typedef struct {
    unsigned runs, outcomes[OUTCOME_ERROR + 1], improvements;
} Tally;

static unsigned scaled(unsigned runs) {
    const char *scale = g_getenv("BENCHGATE_SIMULATION_SCALE");
    return runs * (scale ? strtol(scale, NULL, 10) : 1);
}

static void add_runs(Tally *tally, const Scenario *scenario, unsigned runs, GRand *random) {
    for (unsigned run = 0; run < runs; run++) {
        g_autoptr(Report) report = simulate_run(scenario, random);
        tally->runs++;
        tally->outcomes[report->outcome]++;
        for (size_t i = 0; i < report->comparisons->len; i++)
            tally->improvements += report_at(report, i)->verdict == VERDICT_IMPROVED;
    }
}

static void print_tally(const Tally *tally, const char *what) {
    if (g_getenv("BENCHGATE_SIMULATION_SCALE"))
        printf("%-28s %6.2f%% fail, %6.2f%% pass, of %u\n", what,
               100.0 * tally->outcomes[OUTCOME_FAIL] / tally->runs,
               100.0 * tally->outcomes[OUTCOME_PASS] / tally->runs, tally->runs);
}

static Tally tally_of(const Scenario *scenario, const char *what) {
    g_autoptr(GRand) random = g_rand_new_with_seed(g_str_hash(what));
    Tally tally = {0};
    add_runs(&tally, scenario, scaled(100), random);
    print_tally(&tally, what);
    return tally;
}

/* Every benchmark is also slower by half the threshold, which is the most that the promise covers. */
Test(simulated_layouts, keep_the_promise) {
    static const unsigned rounds[] = {5, 20, 60};
    static const double lucks[] = {1e-6, 0.08, 0.25, 0.8}, deviations[] = {0.01, 0.05, 0.15};
    for (Noise noise = 0; noise < NOISE_KINDS; noise++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(noise);
        Tally tally = {0};
        for (unsigned cell = 0; cell < 72; cell++) {
            Scenario scenario = {cell % 2 ? 1 : 8,
                                 rounds[cell / 2 % 3],
                                 noise,
                                 deviations[cell / 6 % 3],
                                 0.024695,
                                 0.024695,
                                 .group_size = cell % 4 ? 0 : 3,
                                 .has_cpu_time = cell % 5 < 2,
                                 .luck = lucks[cell / 18],
                                 .link_noise = cell % 7 < 3 ? 0.02 : 0};
            add_runs(&tally, &scenario, scaled(5), random);
        }
        print_tally(&tally, noise_names[noise]);
        cr_expect_leq(tally.outcomes[OUTCOME_FAIL], 0.01 * tally.runs + 3 * sqrt(0.01 * tally.runs), "%s",
                      noise_names[noise]);
    }
}

Test(simulated_layouts, luck_alone_passes_and_improves_nothing) {
    Tally tally =
        tally_of(&(Scenario){8, 60, NOISE_NORMAL, 0.015, .group_size = 3, .luck = 0.8}, "luck alone");
    cr_expect_geq(tally.outcomes[OUTCOME_PASS], 0.95 * tally.runs);
    cr_expect_eq(tally.improvements, 0);
}

Test(simulated_layouts, a_slowdown_fails_beside_luck) {
    Tally quiet =
        tally_of(&(Scenario){8, 60, NOISE_NORMAL, 0.015, 0.1, .group_size = 3, .luck = 0.3}, "10%, quiet");
    cr_expect_eq(quiet.outcomes[OUTCOME_FAIL], quiet.runs);
    Tally noisy = tally_of(&(Scenario){8, 60, NOISE_HEAVY_TAILED, 0.05, 0.15, .group_size = 3, .luck = 0.3},
                           "15%, noisy");
    cr_expect_geq(noisy.outcomes[OUTCOME_FAIL], 0.95 * noisy.runs);
    cr_expect_eq(noisy.outcomes[OUTCOME_PASS], 0);
}

Test(simulated_layouts, a_gross_slowdown_fails_in_the_fewest_rounds) {
    Tally tally = tally_of(&(Scenario){1, 3, NOISE_NORMAL, 0.03, 1, .luck = 0.2}, "doubled, 3 rounds");
    cr_expect_geq(tally.outcomes[OUTCOME_FAIL], 0.95 * tally.runs);
}

Test(simulated_layouts, a_whole_suite_still_fails) {
    Tally still = tally_of(&(Scenario){20, 10, NOISE_NORMAL, 0.07, 0.09, 0.09}, "whole suite");
    Tally moved =
        tally_of(&(Scenario){20, 10, NOISE_NORMAL, 0.07, 0.09, 0.09, .luck = 0.01}, "whole suite, moved");
    cr_expect_gt(still.outcomes[OUTCOME_FAIL], 0.5 * still.runs);
    cr_expect_geq(moved.outcomes[OUTCOME_FAIL], 0.8 * still.outcomes[OUTCOME_FAIL]);
}

Test(simulated_layouts, cost_little_power) {
    static const struct {
        Noise noise;
        unsigned rounds;
        double deviation, change;
    } cases[] = {{NOISE_NORMAL, 20, 0.05, 0.1},
                 {NOISE_NORMAL, 20, 0.02, 0.07},
                 {NOISE_HEAVY_TAILED, 40, 0.1, 0.15},
                 {NOISE_TWO_SPEEDS, 60, 0.1, 0.2},
                 {NOISE_NORMAL, 3, 0.03, 0.25}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Scenario scenario = {
            4, cases[i].rounds, cases[i].noise, cases[i].deviation, cases[i].change, .group_size = 2};
        g_autofree char *name =
            g_strdup_printf("%.0f%%, %s", 100 * cases[i].change, noise_names[cases[i].noise]);
        g_autofree char *moved_name = g_strconcat(name, ", moved", NULL);
        Tally still = tally_of(&scenario, name);
        scenario.luck = 1e-6;
        Tally moved = tally_of(&scenario, moved_name);
        cr_expect_geq(moved.outcomes[OUTCOME_FAIL] + 0.12 * moved.runs, still.outcomes[OUTCOME_FAIL], "%s",
                      name);
    }
}

Test(simulated_layouts, a_speed_up_is_still_called_one) {
    Tally tally = tally_of(&(Scenario){1, 60, NOISE_NORMAL, 0.015, -0.2, .luck = 0.03}, "speed-up");
    cr_expect_eq(tally.improvements, tally.runs);
}

Test(simulated_layouts, luck_does_not_excuse_slow_processes) {
    Tally tally =
        tally_of(&(Scenario){1, 60, NOISE_NORMAL, 0.015, .slow_share = 0.25, .luck = 0.8}, "slow processes");
    cr_expect_leq(tally.outcomes[OUTCOME_PASS], 0.1 * tally.runs);
}

Test(simulated_layouts, relinking_that_fails_leaves_the_failure) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (unsigned working = 1; working < 16; working++) {
        g_autoptr(Report) report = simulate_run(
            &(Scenario){1, 60, NOISE_NORMAL, 0.01, .luck = 0.3, .working_layouts = working}, random);
        cr_expect_eq(report->outcome, OUTCOME_FAIL, "after %u layouts", working);
        cr_expect(issues_find(report->issues, ISSUE_LAYOUT_UNCHECKED, NULL));
    }
}

Test(simulated_layouts, bad_luck_does_not_cost_lockstep) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    Scenario scenario = {4, 60, NOISE_NORMAL, 0.01, .has_cpu_time = true, .luck = 0.8};
    g_autoptr(Report) unlucky = simulate_run(&scenario, random);
    cr_expect_eq(report_at(unlucky, 0)->series.mode, MODE_LOCKSTEP);
    scenario.first_change = 0.15;
    g_autoptr(Report) slower = simulate_run(&scenario, random);
    cr_expect_eq(report_at(slower, 0)->series.mode, MODE_TURNS);
    cr_expect_eq(slower->outcome, OUTCOME_FAIL);
}

/* The second benchmark leaves its worst offset, so that as built it is only 4% slower. */
Test(simulated_layouts, good_luck_that_hides_part_of_a_slowdown_does_not_save_it) {
    Tally tally =
        tally_of(&(Scenario){2, 100, NOISE_NORMAL, 0.02, 0, 0.1, .luck = 0.058}, "10%, part hidden");
    cr_expect_geq(tally.outcomes[OUTCOME_FAIL], 0.9 * tally.runs);
    Tally quiet =
        tally_of(&(Scenario){2, 100, NOISE_NORMAL, 0.003, 0, 0.1, .luck = 0.058}, "the same, quiet");
    cr_expect_eq(quiet.outcomes[OUTCOME_FAIL], quiet.runs);
}

/* The second benchmark leaves its worst offset, which hides its slowdown as built. */
Test(simulated_layouts, good_luck_earns_no_pass_where_the_layouts_see_a_slowdown) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(Report) report =
        simulate_run(&(Scenario){2, 60, NOISE_NORMAL, 0.01, 0, 0.15, .luck = 0.8}, random);
    const Comparison *row = report_at(report, 1);
    cr_expect_lt(row->change, -0.3);
    cr_expect_float_eq(row->across.change, 0.15, 0.02);
    cr_expect_geq(row->across.layouts, 16);
    cr_expect(row->doubtful);
    cr_expect_neq(report->outcome, OUTCOME_PASS);
}
