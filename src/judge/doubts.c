#include "judge/doubts.h"

static bool is_finding(const Comparison *row) {
    return row->blocking || row->verdict == VERDICT_ACCEPTED;
}

static bool benchmark_has_finding(const Report *report, size_t index) {
    Span rows = report_benchmark_of(report, index);
    for (size_t i = rows.first; i < rows.end; i++)
        if (is_finding(report_at(report, i)))
            return true;
    return false;
}

unsigned row_doubts(const Report *report, size_t index) {
    const Comparison *row = report_at(report, index);
    const Series *series = &row->series;
    unsigned doubts = row->caveats & CAVEAT_DUPLICATE_NAME ? DOUBT_PAIRING : 0;
    if (row->caveats & CAVEAT_GUESS_MOVED && !benchmark_has_finding(report, index))
        doubts |= DOUBT_READING;
    if (!row->gated || row->blocking)
        return doubts;
    /* A row that some processes did not give was compared on the others, which may be the lucky ones. */
    if (series->misses[SIDE_HEAD] > series->misses[SIDE_BASE] && (series_is_live(series) || !is_finding(row)))
        doubts |= DOUBT_MISSES;
    if (series->differences[SIDE_BASE] && series_is_live(series))
        doubts |= DOUBT_PARAMETERS;
    return doubts;
}

static void add_issue(Report *report, IssueKind kind, const Series *series, const char *detail) {
    issues_add(report->issues, &(Issue){kind, series->id, detail, .count = 1});
}

void row_add_issues(Report *report, size_t index) {
    const Comparison *row = report_at(report, index);
    const Series *series = &row->series;
    unsigned doubts = row->caveats & CAVEAT_DOUBT_ACCEPTED ? 0 : row_doubts(report, index);
    if (doubts & DOUBT_MISSES)
        add_issue(report, ISSUE_ROW_MISSED, series, NULL);
    if (doubts & DOUBT_READING)
        add_issue(report, ISSUE_READING_IN_DOUBT, series,
                  series->guess && !row->gated ? series->guess
                                               : "its point may group thousands; print it with no such mark");
    if (doubts & DOUBT_PARAMETERS) {
        g_autofree char *detail =
            g_strdup_printf("the base ran it with %s, and the head with %s", series->differences[SIDE_BASE],
                            series->differences[SIDE_HEAD]);
        add_issue(report, ISSUE_PARAMETERS_DIFFER, series, detail);
    }
    bool has_changed = row->verdict == VERDICT_REGRESSED || row->verdict == VERDICT_IMPROVED ||
                       (row->doubtful && fabs(row->change) > row->threshold);
    if (series->layout_doubt && row->gated && has_changed)
        add_issue(report, ISSUE_LAYOUT_UNCHECKED, series, series->layout_doubt);
    const unsigned *misses = series->misses;
    if (!row->gated || is_finding(row) || misses[SIDE_BASE] == 0 || misses[SIDE_HEAD] > misses[SIDE_BASE])
        return;
    bool is_unreliable = misses[SIDE_HEAD] > 0 || misses[SIDE_BASE] > series_count(series, SIDE_BASE);
    add_issue(report, is_unreliable ? ISSUE_ROW_UNRELIABLE : ISSUE_BASE_MISSED_ROW, series, NULL);
}
