/* How a row's verdict as built is held against its layouts. */
#include "config/config.h"
#include "formats/report.h"
#include "judge/judge.h"
#include "judge/layouts.h"
#include "judge/outcome.h"
#include "render/markdown.h"
#include "render/terminal.h"
#include "support/sandbox.h"
#include "trend/timeline.h"

static void add_round(Series *series, double base, double head) {
    size_t round = series_rounds(series);
    series_add(series, SIDE_BASE, (Sample){base * (1 + 0.001 * (round % 3))});
    series_add(series, SIDE_HEAD, (Sample){head * (1 + 0.001 * (round % 5))});
    series_number_rounds(series, round);
}

/* The code is half as slow again at one offset, which is the base's last and the head's first. */
static Report *report_of(double as_built, double real, unsigned layouts) {
    Report *report = report_new();
    Series *series = &report_add(report, "micro", &(Result){"parse", "time", "s", BETTER_LOWER})->series;
    series->paired = true;
    series->status[SIDE_BASE] = series->status[SIDE_HEAD] = STATUS_OK;
    series->warm_up[SIDE_BASE] = 1;
    series->warm_up[SIDE_HEAD] = as_built;
    for (int i = 0; i < 20; i++)
        add_round(series, 1, as_built);
    for (unsigned i = 0; i < layouts; i++) {
        series_start_layouts(series);
        add_round(series->relinked, i % 4 == 3 ? 1.5 : 1, real * (i % 4 == 0 ? 1.5 : 1));
    }
    return report;
}

static const Comparison *judged(Report *report, const char *config) {
    g_autoptr(Plan) plan = config_parse("test", config, NULL);
    judge_report(report, plan);
    report_decide(report);
    return report_at(report, 0);
}

Test(layouts, a_row_changes_only_if_it_does_both_ways) {
    static const struct {
        double as_built, real;
        unsigned layouts;
        Verdict verdict;
        Outcome outcome;
    } cases[] = {
        {1.5, 1, 16, VERDICT_UNCHANGED, OUTCOME_PASS},
        {1.5, 1, 8, VERDICT_INCONCLUSIVE, OUTCOME_INCONCLUSIVE},
        {1.5, 1.1, 24, VERDICT_REGRESSED, OUTCOME_FAIL},
        {1.5, 1.1, 8, VERDICT_INCONCLUSIVE, OUTCOME_INCONCLUSIVE},
        {2.5, 2, 8, VERDICT_REGRESSED, OUTCOME_FAIL},
        {1.5, 1.1, 4, VERDICT_INCONCLUSIVE, OUTCOME_INCONCLUSIVE},
        {1.5, 1.0488, 16, VERDICT_INCONCLUSIVE, OUTCOME_INCONCLUSIVE},
        {1.5, 0.8, 16, VERDICT_UNCHANGED, OUTCOME_PASS},
        {1.5, 1, 0, VERDICT_REGRESSED, OUTCOME_FAIL},
        {0.7, 0.8, 16, VERDICT_IMPROVED, OUTCOME_PASS},
        {0.7, 1, 8, VERDICT_UNCHANGED, OUTCOME_PASS},
        {0.7, 1, 4, VERDICT_INCONCLUSIVE, OUTCOME_PASS},
        {0.7, 1.1, 4, VERDICT_INCONCLUSIVE, OUTCOME_INCONCLUSIVE},
        {1, 1.2, 24, VERDICT_INCONCLUSIVE, OUTCOME_INCONCLUSIVE},
        {1.02, 1.2, 24, VERDICT_INCONCLUSIVE, OUTCOME_INCONCLUSIVE},
        {1.03, 1.2, 24, VERDICT_REGRESSED, OUTCOME_FAIL},
        {1.03, 2, 8, VERDICT_INCONCLUSIVE, OUTCOME_INCONCLUSIVE},
        {1.03, 1.03, 24, VERDICT_UNCHANGED, OUTCOME_PASS},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Report) report = report_of(cases[i].as_built, cases[i].real, cases[i].layouts);
        cr_expect_eq(judged(report, "")->verdict, cases[i].verdict, "case %zu", i);
        cr_expect_eq(report->outcome, cases[i].outcome, "case %zu", i);
    }
}

Test(layouts, the_report_gives_both_figures) {
    g_autoptr(Report) report = report_of(1.5, 1.01, 16);
    judged(report, "");
    g_autofree char *text = render_terminal(report, false);
    assert_contains(text, "changed by +50% as built, and by +1.1% on average");
    assert_contains(text, "across 16 layouts");
}

Test(layouts, a_red_row_under_the_threshold_is_explained) {
    g_autoptr(Report) report = report_of(1.03, 1.2, 24);
    judged(report, "");
    g_autofree char *text = render_markdown(report, &(MarkdownOptions){0});
    assert_contains(text, "+20% across 24 layouts");
    assert_contains(text, "the figure across layouts counts");
}

Test(layouts, a_row_that_turns_dispute_neither_fails_nor_passes) {
    g_autoptr(Report) report = report_of(1.03, 1.2, 24);
    report_at(report, 0)->series.is_disputed = true;
    judged(report, "");
    cr_expect_eq(report->outcome, OUTCOME_INCONCLUSIVE);
}

Test(layouts, a_policy_that_turns_them_off_ignores_those_in_a_report) {
    g_autoptr(Report) report = report_of(1.5, 1, 16);
    cr_expect_eq(judged(report, "layout: off")->verdict, VERDICT_REGRESSED);
}

Test(layouts, they_survive_json_and_are_judged_again) {
    g_autoptr(Report) report = report_of(1.5, 1, 16);
    judged(report, "");
    g_autofree char *first = report_to_json(report);
    g_autoptr(cJSON) json = json_parse(first, NULL);
    g_autoptr(Report) read = report_from_json(json, NULL);
    g_autofree char *second = report_to_json(read);
    cr_expect_str_eq(first, second);
    cr_expect_eq(judged(read, "")->verdict, VERDICT_UNCHANGED);

    g_array_set_size(report_at(report, 0)->series.relinked->samples[SIDE_HEAD], 15);
    g_autofree char *damaged = report_to_json(report);
    g_autoptr(cJSON) damaged_json = json_parse(damaged, NULL);
    g_autoptr(GError) error = NULL;
    cr_assert_null(report_from_json(damaged_json, &error));
    assert_contains(error->message, "not whole sets of 4 layouts");
}

Test(layouts, an_acceptance_covers_other_luck_and_no_more_work) {
    g_autoptr(Report) unlucky = report_of(1.8, 1.2, 16), slower = report_of(1.8, 1.4, 16);
    report_at(unlucky, 0)->accepted.change = report_at(slower, 0)->accepted.change = 0.2;
    cr_expect_eq(judged(unlucky, "")->verdict, VERDICT_ACCEPTED);
    cr_expect_eq(judged(slower, "")->verdict, VERDICT_REGRESSED);
    g_autoptr(Report) lucky = report_of(1.24, 1.4, 24);
    report_at(lucky, 0)->accepted.change = 0.2;
    cr_expect_eq(judged(lucky, "")->verdict, VERDICT_REGRESSED);
    g_autoptr(Report) unsure = report_of(1.8, 1.2, 4);
    report_at(unsure, 0)->accepted.change = 0.2;
    cr_expect_eq(judged(unsure, "")->verdict, VERDICT_INCONCLUSIVE);
}

Test(layouts, records_and_searches_take_the_change_across_them) {
    g_autoptr(Report) report = report_of(1.5, 1.1, 16);
    const Series *series = &report_at(report, 0)->series;
    cr_expect_float_eq(paired_change_of(series).log_ratio, log(1.1), 0.002);
    Series sets;
    series_across_layouts(&sets, series);
    cr_assert_eq(series_rounds(&sets), 4);
    for (size_t i = 0; i < 4; i++)
        cr_expect_float_eq(
            series_sample(&sets, SIDE_HEAD, i).value / series_sample(&sets, SIDE_BASE, i).value, 1.1, 0.003);
    series_clear(&sets);
}
