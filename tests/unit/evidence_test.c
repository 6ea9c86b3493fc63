/* What it takes for rounds to count as evidence, for a failure and for a pass. */
#include "config/config.h"
#include "formats/report.h"
#include "judge/judge.h"
#include "judge/outcome.h"
#include "render/terminal.h"
#include "stats/share.h"
#include "support/sandbox.h"

static const Result time_row = {"parse", "time", "s", BETTER_LOWER};
static const Result count_row = {"parse", "allocs", "", BETTER_LOWER, .role = ROLE_COUNT};

static Series *add_row(Report *report, Result model) {
    Series *series = &report_add(report, "micro", &model)->series;
    series->paired = true;
    series->status[SIDE_BASE] = series->status[SIDE_HEAD] = STATUS_OK;
    return series;
}

/* The first round also serves as the warm-up. */
static void add_exact(Series *series, Sample base, Sample head) {
    if (series_rounds(series) == 0) {
        series->warm_up[SIDE_BASE] = base.value;
        series->warm_up[SIDE_HEAD] = head.value;
    }
    series_add(series, SIDE_BASE, base);
    series_add(series, SIDE_HEAD, head);
    series_number_rounds(series, series_rounds(series));
}

/* With a little noise. */
static void add_rounds(Series *series, double base, double head, unsigned rounds) {
    for (unsigned i = 0; i < rounds; i++) {
        size_t round = series_rounds(series);
        add_exact(series, (Sample){base * (1 + 0.001 * (round % 3))},
                  (Sample){head * (1 + 0.001 * (round % 4))});
    }
}

static Outcome judge_with(Report *report, const char *config) {
    g_autoptr(Plan) plan = config_parse("test", config, NULL);
    cr_assert(plan, "%s", config);
    judge_report(report, plan);
    report_decide(report);
    return report->outcome;
}

static void expect_says(const Report *report, const char *part) {
    g_autofree char *text = render_terminal(report, false);
    assert_contains(text, part);
}

Test(evidence, one_process_in_five_is_missed_at_most_one_time_in_twenty) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    unsigned missed = 0, runs = 4000;
    for (unsigned run = 0; run < runs; run++) {
        Extremes seen = {0};
        while (seen.rounds < 200 && !share_is_ruled_out(seen, 0.2)) {
            seen.rounds++;
            seen.worse += g_rand_double(random) < 0.2;
        }
        missed += seen.rounds < 200;
    }
    cr_expect(missed > 0.03 * runs && missed < 0.06 * runs, "%u of %u", missed, runs);
}

Test(evidence, unchanged_takes_fourteen_rounds_but_fewer_never_block) {
    g_autoptr(Report) report = report_new();
    Series *series = add_row(report, time_row);
    add_rounds(series, 1, 1, 13);
    cr_expect_eq(judge_with(report, "on-inconclusive: fail"), OUTCOME_INCONCLUSIVE);
    cr_expect_not(report->blocking);
    expect_says(report, "the head is much slower up to 21% of the time");
    add_rounds(series, 1, 1, 1);
    cr_expect_eq(judge_with(report, ""), OUTCOME_PASS);
    expect_says(report, "a slowdown that hits under 20% of runs could be missed");
}

Test(evidence, a_slow_process_of_the_head_has_to_be_shown_rare_or_shared) {
    g_autoptr(Report) report = report_new();
    Series *series = add_row(report, time_row);
    add_rounds(series, 1, 1, 19);
    add_rounds(series, 1, 1.6, 1);
    judge_with(report, "on-inconclusive: fail");
    cr_expect(report->blocking && report_at(report, 0)->caveats & CAVEAT_SLOW_PROCESSES);
    add_rounds(series, 1.6, 1, 1);
    cr_expect_eq(judge_with(report, ""), OUTCOME_PASS);
    add_rounds(series, 1, 1.6, 1);
    cr_expect_eq(judge_with(report, ""), OUTCOME_INCONCLUSIVE);
    add_rounds(series, 1, 1, 20);
    cr_expect_eq(judge_with(report, ""), OUTCOME_PASS);
}

static Report *noisy_suite(double change, unsigned slowed) {
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    Report *report = report_new();
    for (unsigned row = 0; row < 60; row++) {
        g_autofree char *name = g_strdup_printf("case%u", row);
        Series *series = add_row(report, (Result){name, "time", "s", BETTER_LOWER});
        for (int round = 0; round < 16; round++)
            add_rounds(series, g_rand_double_range(random, 0.7, 1.3),
                       g_rand_double_range(random, 0.7, 1.3) * (row < slowed ? 1 + change : 1), 1);
    }
    return report;
}

Test(evidence, a_suite_fails_as_a_whole_only_if_its_typical_row_is_past_its_threshold) {
    g_autoptr(Report) all = noisy_suite(0.12, 60), few = noisy_suite(0.12, 6),
                      slight = noisy_suite(0.024, 60);
    cr_expect_eq(judge_with(few, ""), OUTCOME_INCONCLUSIVE);
    cr_expect_eq(judge_with(slight, ""), OUTCOME_INCONCLUSIVE);
    cr_expect_neq(judge_with(all, "threshold: 20%"), OUTCOME_FAIL);
    cr_expect_eq(judge_with(all, ""), OUTCOME_FAIL);
    expect_says(all, "FAIL: a suite got slower as a whole");

    g_autofree char *text = report_to_json(all);
    g_autoptr(cJSON) json = json_parse(text, NULL);
    g_autoptr(Report) read = report_from_json(json, NULL);
    cr_expect_eq(judge_with(read, ""), OUTCOME_FAIL);
    for (size_t i = 0; i < read->comparisons->len; i++)
        report_at(read, i)->accepted.change = 0.12;
    cr_expect_eq(judge_with(read, ""), OUTCOME_INCONCLUSIVE);
}

Test(evidence, a_row_that_flips_masks_a_quiet_one_only_while_that_could_be_luck) {
    for (unsigned rounds = 3; rounds <= 6; rounds += 3) {
        g_autoptr(Report) report = report_new();
        add_rounds(add_row(report, time_row), 1, 1.3, rounds);
        Series *flips = add_row(report, (Result){"lex", "time", "s", BETTER_LOWER});
        for (unsigned i = 0; i < rounds; i++)
            add_rounds(flips, 1 + i % 2 * 2, 3 - i % 2 * 2, 1);
        cr_expect_eq(judge_with(report, ""), rounds == 3 ? OUTCOME_INCONCLUSIVE : OUTCOME_FAIL);
    }
}

Test(evidence, a_steady_count_among_wobbling_ones_needs_more_rounds) {
    const struct {
        unsigned rounds;
        bool others_wobble, fails;
    } cases[] = {{3, false, true}, {3, true, false}, {8, true, true}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Report) report = report_new();
        for (unsigned row = 0; row < 50; row++) {
            g_autofree char *name = g_strdup_printf("case%u", row);
            Series *series = add_row(report, (Result){name, "allocs", "", BETTER_LOWER, .role = ROLE_COUNT});
            for (unsigned round = 0; round < cases[i].rounds; round++) {
                double value = 2 + (row && cases[i].others_wobble ? round % 2 : 0);
                add_exact(series, (Sample){value}, (Sample){row ? value : 3});
            }
        }
        cr_expect_eq(judge_with(report, "") == OUTCOME_FAIL, cases[i].fails, "case %zu", i);
    }
}

Test(evidence, a_time_that_repeats_is_one_observation) {
    const struct {
        double base, head;
        const char *config;
        Outcome outcome;
    } cases[] = {
        {1.0237, 1.1391, "", OUTCOME_INCONCLUSIVE},
        {1.0237, 1.0237, "", OUTCOME_INCONCLUSIVE},
        {1.0237, 0.9114, "", OUTCOME_INCONCLUSIVE},
        {1.0237, 2.1391, "", OUTCOME_FAIL},
        {1.0237, 1.1391, "rules: [{match: parse, exact: true}]", OUTCOME_FAIL},
        {1.0237, 1.0237, "rules: [{match: parse, exact: true}]", OUTCOME_PASS},
        {1.02, 1.02, "", OUTCOME_PASS},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Report) report = report_new();
        Series *series = add_row(report, time_row);
        for (int round = 0; round < 20; round++)
            add_exact(series, (Sample){cases[i].base}, (Sample){cases[i].head});
        cr_expect_eq(judge_with(report, cases[i].config), cases[i].outcome, "case %zu", i);
        if (cases[i].outcome != OUTCOME_INCONCLUSIVE)
            continue;
        expect_says(report, "never varied");
        add_rounds(add_row(report, (Result){"lex", "time", "s", BETTER_LOWER}), 1, 1, 20);
        cr_expect_eq(judge_with(report, "") == OUTCOME_PASS, cases[i].base == cases[i].head, "case %zu", i);
    }
}

Test(evidence, zeros_neither_pass_nor_hide_a_regression) {
    const struct {
        double base, head;
        unsigned zero_every;
        Outcome outcome;
    } cases[] = {
        {0, 0, 1, OUTCOME_INCONCLUSIVE},
        {500, 500, 8, OUTCOME_INCONCLUSIVE},
        {500, 1000, 8, OUTCOME_FAIL},
        {500, 500, 1, OUTCOME_FAIL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Report) report = report_new();
        Series *series = add_row(report, time_row);
        for (unsigned round = 1; round <= 48; round++)
            add_exact(series, (Sample){cases[i].base, 0.5},
                      (Sample){round % cases[i].zero_every ? cases[i].head : 0, 0.5});
        series->warm_up[SIDE_HEAD] = cases[i].head;
        cr_expect_eq(judge_with(report, ""), cases[i].outcome, "case %zu", i);
    }
}

Test(evidence, a_process_that_did_next_to_nothing_hides_no_regression) {
    g_autoptr(Report) report = report_new();
    Series *series = add_row(report, time_row);
    for (unsigned round = 1; round <= 48; round++)
        add_rounds(series, 1, round % 8 ? 1.5 : 0.001, 1);
    cr_expect_eq(judge_with(report, ""), OUTCOME_FAIL);
    cr_expect_float_eq(report_at(report, 0)->change, 0.5, 0.01);
}

Test(evidence, a_phase_that_takes_no_time_is_no_doubt_beside_one_that_does) {
    g_autoptr(Report) report = report_new();
    add_rounds(add_row(report, (Result){"parse", "collecting", "s", BETTER_LOWER}), 0, 0, 14);
    add_rounds(add_row(report, time_row), 1, 1, 14);
    cr_expect_eq(judge_with(report, ""), OUTCOME_PASS);
}

Test(evidence, a_rate_is_gated_unless_it_follows_from_a_time) {
    const struct {
        double time, cpu, rate;
        bool is_gated;
    } cases[] = {{1, 1, 0.5, true}, {0.5, 0.5, 2, false}, {1, 1.25, 0.8, false}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Report) report = report_new();
        add_rounds(add_row(report, time_row), 1, cases[i].time, 20);
        add_rounds(add_row(report, (Result){"parse", "cpu", "s", BETTER_LOWER, .role = ROLE_DERIVED}), 1,
                   cases[i].cpu, 20);
        add_rounds(
            add_row(report, (Result){"parse", "items", "items/s", BETTER_HIGHER, .role = ROLE_DERIVED}), 1,
            cases[i].rate, 20);
        cr_expect_eq(judge_with(report, ""), cases[i].is_gated ? OUTCOME_FAIL : OUTCOME_PASS, "case %zu", i);
        cr_expect_eq(report_at(report, 2)->gated, cases[i].is_gated, "case %zu", i);
    }
}

Test(evidence, acceptance_covers_an_amount_as_well_as_a_share) {
    const Result rate_row = {"parse", "rate", "ops/s", BETTER_HIGHER};
    const struct {
        Result model;
        double change, difference, base, head;
        bool is_covered;
    } cases[] = {
        {count_row, NAN, 1, 0, 1, true},       {count_row, NAN, 1, 0, 50, false},
        {count_row, 1, 2, 3000, 6000, false},  {count_row, 1, 2, 10, 12, true},
        {time_row, 1, 1, 1.4, 2.8, true},      {time_row, 1, 1, 5, 10, false},
        {time_row, 1, 1, 0.2, 1.2, false},     {rate_row, -0.5, -50, 400, 200, true},
        {rate_row, -0.5, -50, 100, 30, false},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Report) report = report_new();
        Series *series = add_row(report, cases[i].model);
        for (int round = 0; round < 20; round++)
            add_exact(series, (Sample){cases[i].base}, (Sample){cases[i].head});
        report_at(report, 0)->accepted = (Acceptance){cases[i].change, cases[i].difference, NAN, NAN};
        cr_expect_eq(judge_with(report, ""), cases[i].is_covered ? OUTCOME_PASS : OUTCOME_FAIL, "case %zu",
                     i);
    }
}

Test(evidence, acceptance_covers_one_kind_of_finding) {
    g_autoptr(Report) report = report_new();
    Series *series = add_row(report, time_row);
    Comparison *row = report_at(report, 0);
    add_rounds(series, 1, 1.3, 20);
    row->accepted.absence = true;
    row->accepted.unsettled = 0.3;
    cr_expect_eq(judge_with(report, "on-inconclusive: fail"), OUTCOME_FAIL);
    row->accepted.change = 0.3;
    cr_expect_eq(judge_with(report, "{on-drift: fail, pin: v1}"), OUTCOME_PASS);

    row->baseline = (BaselineDelta){.drift = 0.5, .drift_low = 0.48, .drift_high = 0.52, .drifted = true};
    cr_expect_eq(judge_with(report, "{on-drift: fail, pin: v1}"), OUTCOME_FAIL);
    row->accepted.drift = 0.3;
    cr_expect_eq(judge_with(report, "{on-drift: fail, pin: v1}"), OUTCOME_FAIL);
    row->accepted.drift = 0.45;
    cr_expect_eq(judge_with(report, "{on-drift: fail, pin: v1}"), OUTCOME_PASS);

    series->misses[SIDE_HEAD] = 1;
    row->accepted.doubts = DOUBT_PARAMETERS;
    cr_expect_eq(judge_with(report, ""), OUTCOME_INCONCLUSIVE);
    row->accepted.doubts = DOUBT_MISSES;
    cr_expect_eq(judge_with(report, ""), OUTCOME_PASS);

    series->status[SIDE_HEAD] = STATUS_FAILED;
    cr_expect_eq(judge_with(report, ""), OUTCOME_FAIL);
    series->status[SIDE_HEAD] = STATUS_ABSENT;
    cr_expect_eq(judge_with(report, ""), OUTCOME_PASS);
}
