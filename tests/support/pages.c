#include "support/pages.h"

enum { ROUNDS = 30 };

Comparison *sample_row(Report *report, const char *name, const char *metric, double base, double head,
                       Verdict verdict) {
    Comparison *row = report_add(report, "micro", &(Result){name, metric, "s", BETTER_LOWER});
    row->series.paired = row->gated = true;
    row->series.status[SIDE_BASE] = row->series.status[SIDE_HEAD] = STATUS_OK;
    for (int round = 0; round < ROUNDS; round++) {
        series_add(&row->series, SIDE_BASE, (Sample){base * (1 + 0.01 * sin(round))});
        series_add(&row->series, SIDE_HEAD, (Sample){head * (1 + 0.01 * sin(2 * round))});
    }
    row->better = BETTER_LOWER;
    row->verdict = verdict;
    row->blocking = verdict == VERDICT_REGRESSED;
    row->doubtful = verdict == VERDICT_INCONCLUSIVE;
    row->threshold = report->threshold;
    row->base = base;
    row->head = head;
    row->change = head / base - 1;
    row->low = row->change - 0.03;
    row->high = row->change + 0.03;
    return row;
}

Report *sample_report(unsigned quiet) {
    Report *report = report_new();
    report->outcome = OUTCOME_FAIL;
    report->blocking = true;
    report->threshold = 0.05;
    sample_row(report, "hash", "time", 2e-6, 2.08e-6, VERDICT_INCONCLUSIVE);
    sample_row(report, "parse", "time", 2, 1, VERDICT_IMPROVED);
    sample_row(report, "parse", "cpu", 2, 1, VERDICT_IMPROVED);
    sample_row(report, "sort/9", "time", 0.5, 0.6, VERDICT_REGRESSED);
    sample_row(report, "sort/10", "time", 0.002, 0.005, VERDICT_REGRESSED);
    for (unsigned i = 0; i < quiet; i++) {
        g_autofree char *name = g_strdup_printf("steady/%u", i);
        sample_row(report, name, "time", 0.01, 0.01 * (1 + 0.01 * sin(i)), VERDICT_UNCHANGED);
    }
    return report;
}

static void add_step(HistorySeries *series, unsigned commit, double change) {
    HistoryStep step = {commit - 1, commit, change, change - 0.02, change + 0.02, .worse = change > 0};
    g_array_append_val(series->steps, step);
}

History *sample_history(unsigned series_count, unsigned commits) {
    History *history = history_new();
    history->repository_url = g_strdup("https://example.invalid/owner/name");
    history_add_machine(history, "Test CPU, 4 cores");
    for (unsigned i = 0; i < commits; i++) {
        g_autofree char *id = g_strdup_printf("%07uabcdefabcdefabcdefabcdefabcdefabc", i),
                        *subject = g_strdup_printf("Change number %u", i);
        history_add_commit(history, id, subject, 1704067200 + (gint64)i * 86400); /* from 2024-01-01 */
    }
    GRand *random = g_rand_new_with_seed(1);
    for (unsigned i = 0; i < series_count; i++) {
        g_autofree char *name = g_strdup_printf("case/%u", i);
        HistorySeries *series =
            history_add_series(history, &(RowId){"micro", name, "time", "s"}, BETTER_LOWER);
        unsigned rise = i % 10 == 1 ? commits / 2 : commits, fall = i % 20 == 1 ? 3 * commits / 4 : commits;
        for (unsigned commit = 0; commit < commits; commit++) {
            double value =
                (commit >= rise && commit < fall ? 1.5e-3 : 1e-3) * g_rand_double_range(random, 0.99, 1.01);
            HistoryPoint point = {commit, 0, value, value};
            g_array_append_val(series->points, point);
            if (commit == rise || commit == fall)
                add_step(series, commit, commit == rise ? 0.5 : -1.0 / 3);
        }
    }
    g_rand_free(random);
    return history;
}

Browser *page_open(Sandbox *sandbox, char *html) {
    sandbox_write(sandbox, "page.html", html);
    g_free(html);
    return browser_open(sandbox, "page.html");
}
