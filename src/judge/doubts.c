#include "judge/doubts.h"

#include "judge/differences.h"
#include "judge/requests.h"
#include "judge/rules.h"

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

/* A count is the same on any hardware. */
static bool were_run_unlike(const Comparison *row) {
    const Series *series = &row->series;
    return row->caveats & CAVEAT_MORE_WORK ||
           (series->differences[SIDE_BASE] && series_is_live(series) &&
            (!role_is_exact(series->role) || !differences_are_of_hardware(series)));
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
    if (were_run_unlike(row))
        doubts |= DOUBT_PARAMETERS;
    return doubts;
}

static void add_issue(Report *report, IssueKind kind, const Series *series, const char *detail) {
    issues_add(report->issues, &(Issue){kind, series->id, detail, .count = 1});
}

static bool awaits_a_rule(const Comparison *row) {
    return row->series.guess && !row->gated && row->series.role != ROLE_DETAIL &&
           !(row->caveats & CAVEAT_IGNORED) && row->series.status[SIDE_HEAD] == STATUS_OK;
}

static void add_reading_issue(Report *report, const Comparison *row, bool has_moved) {
    enum { MOST_RULES = 3 };
    const Series *series = &row->series;
    if (!awaits_a_rule(row)) {
        if (has_moved)
            add_issue(report, ISSUE_READING_IN_DOUBT, series,
                      series->guess && !row->gated ? series->guess
                                                   : "the '.' in its value may be a thousands separator; "
                                                     "print the value without separators");
        return;
    }
    size_t known = 0;
    for (size_t i = 0; i < report->issues->len; i++)
        known += issue_at(report->issues, i)->kind == ISSUE_FIELD_UNGATED;
    if (!has_moved && (known >= MOST_RULES || series->role == ROLE_CHECK))
        return;
    g_autofree char *advice = rule_advice(&series->id, row->better, series->guess),
                    *moved = g_strconcat("it moved, and ", advice, NULL);
    add_issue(report, has_moved ? ISSUE_READING_IN_DOUBT : ISSUE_FIELD_UNGATED, series,
              has_moved ? moved : advice);
}

static void add_unlike_issue(Report *report, const Comparison *row) {
    const Series *series = &row->series;
    g_autofree char *detail =
        row->caveats & CAVEAT_MORE_WORK
            ? g_strdup("an iteration does more on the head, so only its rate was judged")
            : g_strdup_printf("the base ran it with %s, and the head with %s", series->differences[SIDE_BASE],
                              series->differences[SIDE_HEAD]);
    add_issue(report, ISSUE_PARAMETERS_DIFFER, series, detail);
}

void row_add_issues(Report *report, size_t index) {
    const Comparison *row = report_at(report, index);
    const Series *series = &row->series;
    unsigned doubts = row->caveats & CAVEAT_DOUBT_ACCEPTED ? 0 : row_doubts(report, index);
    if (doubts & DOUBT_MISSES)
        add_issue(report, ISSUE_ROW_MISSED, series, NULL);
    if (requests_mostly_fail(row))
        add_issue(report, ISSUE_REQUESTS_FAIL, series, NULL);
    add_reading_issue(report, row, doubts & DOUBT_READING);
    /* A row that fails needs no doubt, but its reader should know. */
    if (doubts & DOUBT_PARAMETERS || (row->blocking && were_run_unlike(row)))
        add_unlike_issue(report, row);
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
