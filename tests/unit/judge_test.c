#include "config/config.h"
#include "formats/report.h"
#include "judge/judge.h"
#include "judge/outcome.h"
#include "render/terminal.h"
#include "support/sandbox.h"

static const Result time_row = {"parse", "time", "s", BETTER_LOWER};
static const Result count_row = {"parse", "allocs", "", BETTER_LOWER, .role = ROLE_COUNT};
static const Result check_row = {"parse", "same", "", .role = ROLE_CHECK};

/* Paired rounds that never vary. */
static Comparison *add_rounds(Report *report, Result model, double base, double head, unsigned rounds) {
    Comparison *row = report_add(report, "micro", &model);
    row->series.paired = true;
    for (Side side = 0; side < SIDE_COUNT; side++) {
        row->series.status[side] = STATUS_OK;
        row->series.warm_up[side] = side == SIDE_BASE ? base : head;
        for (unsigned i = 0; i < rounds; i++)
            series_add(&row->series, side, (Sample){row->series.warm_up[side], model.rounding});
    }
    return row;
}

static void judge_with(Report *report, const char *config) {
    g_autoptr(Plan) plan = config_parse("test", config, NULL);
    cr_assert(plan, "%s", config);
    judge_report(report, plan);
    report_decide(report);
}

Test(judge, single_rows) {
    Result rounded = time_row, rate = {"parse", "throughput", "ops/s", BETTER_HIGHER},
           unknown = {"parse", "score", ""};
    Result memory = {"parse", "memory", "B", BETTER_LOWER, .role = ROLE_PEAK_MEMORY};
    rounded.rounding = 0.0005;
    const struct {
        Result model;
        double base, head;
        unsigned rounds;
        const char *config;
        Verdict verdict;
        Outcome outcome;
    } cases[] = {
        {time_row, 0.85, 3, 3, "", VERDICT_REGRESSED, OUTCOME_FAIL},
        {time_row, 1, 1.04, 20, "", VERDICT_UNCHANGED, OUTCOME_PASS},
        {time_row, 1, 0.5, 20, "", VERDICT_IMPROVED, OUTCOME_PASS},
        {time_row, 1, 1, 3, "", VERDICT_INCONCLUSIVE, OUTCOME_INCONCLUSIVE},
        {time_row, 1, 0, 3, "", VERDICT_FAILED, OUTCOME_FAIL},
        {time_row, 1, 1.08, 20, "rules: [{match: 'micro/par*', threshold: 10%}]", VERDICT_UNCHANGED,
         OUTCOME_PASS},
        {time_row, 1, 2, 20, "rules: [{match: parse, ignore: true}]", VERDICT_REGRESSED, OUTCOME_PASS},
        {rate, 100, 50, 20, "", VERDICT_REGRESSED, OUTCOME_FAIL},
        {unknown, 100, 200, 20, "", VERDICT_INCONCLUSIVE, OUTCOME_INCONCLUSIVE},
        {unknown, 100, 200, 20, "rules: [{metric: score, better: lower}]", VERDICT_REGRESSED, OUTCOME_FAIL},
        {unknown, -2, -4, 20, "rules: [{metric: score, better: higher}]", VERDICT_REGRESSED, OUTCOME_FAIL},
        {rounded, 0.010, 0.011, 40, "", VERDICT_INCONCLUSIVE, OUTCOME_INCONCLUSIVE},
        {rounded, 0.010, 0.010, 40, "", VERDICT_INCONCLUSIVE, OUTCOME_INCONCLUSIVE},
        {rounded, 0.010, 0.011, 40, "rules: [{match: '*', floor: 2ms}]", VERDICT_UNCHANGED, OUTCOME_PASS},
        {count_row, 3, 3, 2, "", VERDICT_UNCHANGED, OUTCOME_PASS},
        {count_row, 0, 0, 2, "", VERDICT_UNCHANGED, OUTCOME_PASS},
        {count_row, 0, 3, 3, "", VERDICT_REGRESSED, OUTCOME_FAIL},
        {count_row, 100, 105, 3, "", VERDICT_UNCHANGED, OUTCOME_PASS},
        {count_row, 100, 101, 3, "rules: [{metric: allocs, threshold: 0%}]", VERDICT_REGRESSED, OUTCOME_FAIL},
        {memory, 2e6, 2.9e6, 20, "", VERDICT_UNCHANGED, OUTCOME_PASS},
        {memory, 2e7, 3e7, 20, "", VERDICT_REGRESSED, OUTCOME_FAIL},
        {check_row, 1, 0, 1, "", VERDICT_FAILED, OUTCOME_FAIL},
        {check_row, 0, 0, 3, "", VERDICT_UNCHANGED, OUTCOME_INCONCLUSIVE},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Report) report = report_new();
        const Comparison *row =
            add_rounds(report, cases[i].model, cases[i].base, cases[i].head, cases[i].rounds);
        judge_with(report, cases[i].config);
        cr_expect_eq(row->verdict, cases[i].verdict, "case %zu is %s", i, verdict_words[row->verdict]);
        cr_expect_eq(report->outcome, cases[i].outcome, "case %zu gives %s", i,
                     outcome_words[report->outcome]);
    }
}

Test(judge, rows_that_a_side_lacks) {
    const struct {
        Result model;
        Status base, head;
        const char *config;
        Verdict verdict;
        bool blocks;
    } cases[] = {
        {time_row, STATUS_OK, STATUS_FAILED, "on-missing: pass", VERDICT_FAILED, true},
        {time_row, STATUS_OK, STATUS_SKIPPED, "", VERDICT_SKIPPED, true},
        {time_row, STATUS_OK, STATUS_ABSENT, "", VERDICT_REMOVED, true},
        {time_row, STATUS_OK, STATUS_ABSENT, "on-missing: pass", VERDICT_REMOVED, false},
        {check_row, STATUS_OK, STATUS_ABSENT, "on-missing: pass", VERDICT_FAILED, true},
        {time_row, STATUS_FAILED, STATUS_FAILED, "", VERDICT_FAILED, false},
        {time_row, STATUS_SKIPPED, STATUS_SKIPPED, "", VERDICT_SKIPPED, false},
        {time_row, STATUS_ABSENT, STATUS_OK, "", VERDICT_ADDED, false},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Report) report = report_new();
        Comparison *row = add_rounds(report, cases[i].model, 1, 1, 0);
        row->series.status[SIDE_BASE] = cases[i].base;
        row->series.status[SIDE_HEAD] = cases[i].head;
        judge_with(report, cases[i].config);
        cr_expect_eq(row->verdict, cases[i].verdict, "case %zu", i);
        cr_expect_eq(report->blocking, cases[i].blocks, "case %zu", i);
    }
}

Test(judge, few_rounds_need_the_warm_up_to_agree) {
    g_autoptr(Report) report = report_new();
    add_rounds(report, time_row, 1, 2, 3)->series.warm_up[SIDE_HEAD] = 1;
    judge_with(report, "on-inconclusive: fail");
    cr_expect_eq(report->outcome, OUTCOME_INCONCLUSIVE);
    cr_expect_eq(report_exit_status(report), 1);
}

Test(judge, the_rate_is_shared_by_rows_shards_and_variants_but_not_by_throughput) {
    g_autoptr(Report) report = report_new();
    add_rounds(report, time_row, 1, 2, 20);
    add_rounds(report, count_row, 1, 1, 20);
    const Comparison *rate =
        add_rounds(report, (Result){"parse", "bytes", "B/s", BETTER_HIGHER, .role = ROLE_DERIVED}, 2, 1, 20);
    report->shards = 5;
    g_autoptr(Plan) plan = config_parse("test", "variants: [gcc, clang]", NULL);
    cr_expect_float_eq(judge_row_rate(report, plan), 0.01 / 20, 1e-15);
    judge_report(report, plan);
    report_decide(report);
    cr_expect(rate->verdict == VERDICT_REGRESSED && !rate->blocking);
}

Test(judge, more_cpu_for_less_time_is_no_regression) {
    g_autoptr(Report) report = report_new();
    add_rounds(report, time_row, 1, 0.6, 20);
    const Comparison *cpu =
        add_rounds(report, (Result){"parse", "cpu", "s", BETTER_LOWER, .role = ROLE_PROCESS_CPU}, 1, 1.2, 20);
    judge_with(report, "");
    cr_expect(report->outcome == OUTCOME_PASS && cpu->caveats & CAVEAT_TRADED);
}

Test(judge, acceptance_is_bound_to_a_size) {
    const double heads[] = {1.3, 1.35, 1.5};
    for (size_t i = 0; i < G_N_ELEMENTS(heads); i++) {
        g_autoptr(Report) report = report_new();
        add_rounds(report, time_row, 1, heads[i], 20)->accepted.change = 0.3;
        judge_with(report, "");
        cr_expect_eq(report_at(report, 0)->verdict, i < 2 ? VERDICT_ACCEPTED : VERDICT_REGRESSED);
        cr_expect_eq(report->blocking, i == 2);
    }
}

Test(judge, a_rename_does_not_escape_its_rules) {
    g_autoptr(Report) report = report_new();
    Series *series = &add_rounds(report, time_row, 1, 2, 20)->series;
    series->former_suite = g_strdup("micro");
    series->former_name = g_strdup("lex");
    judge_with(report, "rules: [{match: parse, ignore: true}]");
    cr_expect_eq(report->outcome, OUTCOME_FAIL);
}

Test(judge, a_row_that_flips_is_called_unstable) {
    g_autoptr(Report) report = report_new();
    Comparison *row = add_rounds(report, time_row, 0.04, 0.04, 0);
    for (int i = 0; i < 40; i++)
        series_add(&row->series, i % 2, (Sample){(i % 7 < 3 ? 0.085 : 0.04) + i * 1e-5});
    judge_with(report, "");
    cr_assert(row->caveats & CAVEAT_TWO_SPEEDS);
    cr_expect(fabs(row->speeds[0] - 0.04) < 1e-3 && fabs(row->speeds[1] - 0.085) < 1e-3);
}

Test(judge, a_report_survives_json_whole) {
    g_autoptr(Report) report = report_new();
    Result rounded = time_row;
    rounded.rounding = 5e-7;
    add_rounds(report, rounded, 0.1 / 3, 0.07, 9)->accepted.change = 0.2;
    add_rounds(report, count_row, 0, 3, 9);
    issues_printf(report->issues, ISSUE_NOTE, "a `note`");
    hotspots_add(report_add_profile(report, "micro", "parse")->hotspots, "lex", 0.25, 0.5);
    report->shard = report->shards = 2;
    judge_with(report, "");
    g_autofree char *first = report_to_json(report);
    g_autoptr(cJSON) json = json_parse(first, NULL);
    g_autoptr(Report) read = report_from_json(json, NULL);
    cr_assert(read);
    g_autofree char *second = report_to_json(read);
    cr_expect_str_eq(first, second);
    judge_with(read, "");
    g_autofree char *third = report_to_json(read);
    cr_expect_str_eq(first, third);
}

Test(judge, merging_needs_every_shard_once) {
    const struct {
        unsigned shards[3];
        const char *problem;
    } cases[] = {{{1, 3}, "shard 2/3 is missing"}, {{1, 2, 2}, "given twice"}, {{3, 1, 2}}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func((GDestroyNotify)report_free);
        for (size_t j = 0; j < 3 && cases[i].shards[j]; j++) {
            Report *part = report_new();
            part->shard = cases[i].shards[j];
            part->shards = 3;
            add_rounds(part, time_row, 1, j == 0 ? 2 : 1, 20);
            judge_with(part, "");
            g_ptr_array_add(parts, part);
        }
        g_autoptr(GError) error = NULL;
        g_autoptr(Report) whole = reports_merge(parts, NULL, &error);
        if (cases[i].problem)
            assert_contains(error->message, cases[i].problem);
        else
            cr_expect(whole->outcome == OUTCOME_FAIL && whole->comparisons->len == 3);
    }
}

Test(judge, a_duplicate_in_another_suite_is_a_benchmark_of_its_own) {
    g_autoptr(Report) report = report_new();
    add_rounds(report, time_row, 1, 1, 20);
    Comparison *duplicate = add_rounds(report, (Result){"parse", "score", ""}, 5, 5, 20);
    replace_string((char **)&duplicate->series.id.suite, g_strdup("macro"));
    judge_with(report, "");
    g_autofree char *text = render_terminal(report, false);
    assert_contains(text, "Rows with no known direction are not gated");
}
