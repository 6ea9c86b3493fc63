#include <criterion/criterion.h>

#include "config/config.h"
#include "judge/idle_rules.h"

static void add_row(Report *report, const Result *row, Status status) {
    Series *series = &report_add(report, "micro", row)->series;
    series->status[SIDE_BASE] = series->status[SIDE_HEAD] = status;
}

static Report *checked_report(const char *policy_text, const char *head_text) {
    g_autoptr(Plan) policy = config_parse("base", policy_text, NULL),
                    head = config_parse("head", head_text, NULL);
    cr_assert(policy && head, "%s", head_text);
    Report *report = report_new();
    report_expect_suite(report, NULL, "micro", false);
    add_row(report, &(Result){"parse", "time", "s", BETTER_LOWER}, STATUS_OK);
    add_row(report, &(Result){"load", "score", "", BETTER_UNKNOWN}, STATUS_OK);
    add_row(report, &(Result){"wide", "time", "s", BETTER_LOWER}, STATUS_SKIPPED);
    add_row(report, &(Result){"fresh", "time", "s", BETTER_LOWER}, STATUS_OK);
    report_at(report, 3)->series.status[SIDE_BASE] = STATUS_ABSENT;
    rules_check(report, policy, head);
    return report;
}

static const char *finding_of(const Report *report) {
    if (issues_find(report->issues, ISSUE_SETTING_UNMATCHED, NULL))
        return "doubt";
    return issues_find(report->issues, ISSUE_SETTING_IDLE, NULL) ? "note" : "none";
}

Test(idle_rules, only_what_would_have_tightened_the_gate_is_doubt) {
    const char *const cases[][2] = {
        {"{match: parse, threshold: 1%}, {match: micro, floor: 1ms}, {match: load, better: higher}", "none"},
        {"{match: wide, metric: allocs, threshold: 0%}", "none"},
        {"{match: '*', threshold: 1%}, {match: parse, threshold: 9%}", "none"},
        {"{match: typo, threshold: 1%}", "doubt"},
        {"{match: typo, threshold: 9%}", "note"},
        {"{match: micro, threshold: 50%}, {match: micro/typo, threshold: 9%}", "doubt"},
        {"{match: parse, threshold: 50%}, {match: typo, threshold: 9%}", "note"},
        {"{match: parse, metric: allocs, threshold: 0%}", "doubt"},
        {"{match: load, threshold: 9%}", "doubt"},
        {"{match: parse, threshold: 1%}, {match: '*', threshold: 9%}", "doubt"},
        {"{match: typo, better: higher}", "doubt"},
        {"{match: typo, exact: true}", "doubt"},
        {"{match: typo, exact: false}", "note"},
        {"{match: '*', ignore: true}, {match: typo, ignore: false}", "doubt"},
        {"{match: parse, ignore: false}, {match: '*', ignore: true}", "doubt"},
        {"{match: typo, ignore: true}", "note"},
        {"{match: parse, floor: 1MiB}", "note"},
        {"{match: parse, was: old}", "note"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *config = g_strdup_printf("rules: [%s]", cases[i][0]);
        g_autoptr(Report) report = checked_report(config, config), mended = checked_report(config, ""),
                          proposed = checked_report("", config);
        cr_expect_str_eq(finding_of(report), cases[i][1], "%s: %s", config, finding_of(report));
        cr_expect_str_neq(finding_of(mended), "doubt", "%s", config);
        cr_expect_str_eq(finding_of(proposed), same(cases[i][1], "none") ? "none" : "note", "%s", config);
    }
}

Test(idle_rules, a_rename_that_misses_is_doubt_where_nothing_else_would_stop_it) {
    g_autoptr(Report) report = checked_report("on-missing: pass", "rules: [{match: fresh, was: typo}]");
    cr_assert_str_eq(finding_of(report), "doubt");
}
