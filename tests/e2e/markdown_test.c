/* The comment, as GitHub's parser reads it. */
#include "judge/judge.h"
#include "judge/outcome.h"
#include "render/markdown.h"
#include "render/terminal.h"
#include "support/sandbox.h"

static Comparison *add_row(Report *report, const char *name, const char *metric, double head) {
    Comparison *row = report_add(report, "suite", &(Result){name, metric, "s", BETTER_LOWER});
    row->series.paired = true;
    row->series.status[SIDE_BASE] = row->series.status[SIDE_HEAD] = STATUS_OK;
    for (int round = 0; round < 8; round++) {
        series_add(&row->series, SIDE_BASE, (Sample){1});
        series_add(&row->series, SIDE_HEAD, (Sample){head});
    }
    return row;
}

static void judge(Report *report) {
    g_autoptr(Plan) plan = plan_new();
    judge_report(report, plan);
    report_decide(report);
}

Test(markdown, anyones_text_stays_text) {
    const char *const odd[] = {"a|b",
                               "BM<int>",
                               "`x` | ``y``",
                               "*c* ~d~ [e](f)",
                               "@octocat #1 GH-2",
                               "a\\|b\\",
                               "\n::error::x ##[group]",
                               "www.example.invalid https://example.invalid a@example.invalid",
                               "</details><img src=x> &lt; $a$",
                               "```\n# h"};
    g_autoptr(Report) report = report_new();
    for (size_t i = 0; i < G_N_ELEMENTS(odd); i++) {
        add_row(report, odd[i], odd[i], 2)->series.message = g_strdup(odd[i]);
        issues_printf(report->issues, ISSUE_NOTE, "%s", odd[i]);
    }
    g_autofree char *all = g_strjoin("\n", odd[9], odd[8], odd[6], NULL);
    failure_set(&report->failure, all, all, all);
    report->revisions[SIDE_HEAD].label = g_strdup("`@octocat` <b>");
    judge(report);
    g_autofree char *comment = render_markdown(report, &(MarkdownOptions){0}),
                    *log = render_terminal(report, false);
    assert_lacks(log, "\n::");
    assert_lacks(log, "##[");

    g_autoptr(Sandbox) sandbox = sandbox_new();
    sandbox_write(sandbox, "comment.md", comment);
    assert_exits(0, sandbox,
                 "cmark-gfm --unsafe -e table -e strikethrough -e autolink comment.md >page; grep -o "
                 "'<[a-z0-9]\\+' page | sort -u | xargs");
    cr_expect_str_eq(sandbox->out, "<code <h3 <li <p <pre <strong <table <tbody <td <th <thead <tr <ul\n",
                     "%s\n%s", sandbox->out, comment);
    assert_exits(0, sandbox, "grep -c '<td align=\"right\"><strong>+100%%' page");
    cr_expect_str_eq(sandbox->out, "10\n");
    assert_exits(1, sandbox, "sed -z 's,<code[^>]*>[^<]*</code>,,g' page | grep -E '@octocat|#1|GH-2'");
}

Test(markdown, the_worst_rows_survive_any_limit) {
    g_autoptr(Report) report = report_new();
    for (int i = 0; i < 5000; i++) {
        g_autofree char *name = g_strdup_printf("case/%d", i);
        add_row(report, name, "time", i == 4999 ? 3 : i % 5 == 0 ? 1.5 : i % 7 == 0 ? 0.5 : 1);
    }
    judge(report);
    for (size_t limit = 1500; limit < 100000; limit = limit * 3 / 2) {
        g_autofree char *comment = render_markdown(report, &(MarkdownOptions){limit, .footer = "the end"});
        cr_assert_leq(strlen(comment), limit);
        assert_contains(comment, "1001 of 5000 benchmarks got slower");
        assert_contains(comment, "`case/4999`");
        assert_contains(comment, "more did not fit");
        cr_assert(g_str_has_suffix(comment, "the end\n"));
    }
}

Test(markdown, doubt_names_what_is_not_ruled_out_and_the_budget) {
    g_autoptr(Report) report = report_new();
    Series *series = &add_row(report, "noisy", "time", 1)->series;
    for (int round = 0; round < 8; round++)
        g_array_index(series->samples[SIDE_HEAD], Sample, round).value = round % 2 ? 1.2 : 0.85;
    series->round_seconds = 2;
    report->seconds = 16;
    judge(report);
    g_autofree char *comment = render_markdown(report, &(MarkdownOptions){0});
    assert_contains(comment, "1 of 1 benchmark could not be settled");
    assert_contains(
        comment, "up to 18% is not ruled out. More measuring time would probably settle it: use `--budget ");
}

Test(markdown, the_command_to_reproduce_has_the_budget_that_would_settle_it) {
    const char *const cases[][2] = {
        {"benchgate run --base a", "`benchgate run --base a --budget 3m`"},
        {"git fetch origin b && benchgate run", "`git fetch origin b && benchgate run --budget 3m`"},
        {"benchgate run --budget 16s --mode turns", "`benchgate run --budget 3m --mode turns`"},
        {"benchgate run --build 'a -- '\\''b' -- ./app --budget 1",
         "`benchgate run --build 'a -- '\\''b' --budget 3m -- ./app --budget 1`"},
    };
    g_autoptr(Report) report = report_new();
    Comparison *row = add_row(report, "noisy", "time", 1);
    for (int round = 0; round < 8; round++)
        g_array_index(row->series.samples[SIDE_HEAD], Sample, round).value = round % 2 ? 1.2 : 0.85;
    report->seconds = 16;
    judge(report);
    row->settle_seconds = 164;
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        replace_string(&report->reproduce, g_strdup(cases[i][0]));
        g_autofree char *comment = render_markdown(report, &(MarkdownOptions){0});
        assert_contains(comment, "use `--budget 3m`");
        assert_contains(comment, cases[i][1]);
    }
}
