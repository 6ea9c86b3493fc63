#include "render/findings.h"

enum { MOST_DETAILS = 6, MOST_METRICS = 12 };

Section section_of(const Comparison *row) {
    if (row->blocking)
        return SECTION_FAILING;
    if (row->doubtful)
        return SECTION_DOUBTFUL;
    if (row->verdict == VERDICT_ACCEPTED && !row_is_restatement(row))
        return SECTION_ACCEPTED;
    if (row->gated && (row->baseline.drifted || row->baseline.verdict == VERDICT_REGRESSED))
        return SECTION_DRIFTED;
    if (row->limit.state == LIMIT_ALREADY_PAST)
        return SECTION_PAST_LIMIT;
    if (row->gated && row->verdict == VERDICT_IMPROVED)
        return SECTION_IMPROVED;
    if (row->gated && row->caveats & CAVEAT_MOVED)
        return SECTION_MOVED;
    bool is_listed = verdict_lacks_a_side(row->verdict) && row->series.role != ROLE_DETAIL;
    return is_listed ? SECTION_LISTED : SECTION_QUIET;
}

Outcome shown_outcome(const Report *report) {
    return report->blocking ? MAX(OUTCOME_FAIL, report->outcome) : report->outcome;
}

/* How bad a row looks; what has no size comes first. */
static double severity(const Comparison *row) {
    double change = row->change;
    if (row->doubtful && !isnan(row->low))
        change = row->better == BETTER_HIGHER ? row->low : row->high;
    if (isnan(change) || change <= -1)
        return INFINITY;
    double worse = (row->better == BETTER_HIGHER ? -1 : 1) * log1p(change);
    return row->verdict == VERDICT_IMPROVED ? -worse : worse;
}

static int compare_findings(gconstpointer a, gconstpointer b) {
    double first = severity(((const Finding *)a)->lead), second = severity(((const Finding *)b)->lead);
    return (first < second) - (first > second);
}

/* A failure ends the run early, and rows that merely lack rounds would then crowd it out. */
static Section section_in(const Report *report, const Comparison *row) {
    bool is_cut_short = report->outcome == OUTCOME_FAIL && row->doubtful && row->caveats & CAVEAT_FEW_ROUNDS;
    return is_cut_short && !row->baseline.drifted ? SECTION_QUIET : section_of(row);
}

Findings findings_of(const Report *report) {
    Findings findings = {report};
    for (Section section = 0; section < SECTION_COUNT; section++)
        findings.sections[section] = g_array_new(false, false, sizeof(Finding));
    for (size_t next = 0; next < report->comparisons->len;) {
        const Series *series = &report_at(report, next)->series;
        Finding finding = {.first = next, .section = SECTION_COUNT};
        for (; next < report->comparisons->len &&
               same_benchmark(&series->id, &report_at(report, next)->series.id);
             next++) {
            Section section = section_in(report, report_at(report, next));
            if (section < finding.section) {
                finding.lead = report_at(report, next);
                finding.section = section;
            }
        }
        finding.count = next - finding.first;
        g_array_append_val(findings.sections[finding.section], finding);
        findings.benchmarks++;
        findings.names_suites |= !same(series->id.suite, report_at(report, 0)->series.id.suite);
    }
    for (Section section = 0; section < SECTION_LISTED; section++)
        g_array_sort(findings.sections[section], compare_findings);
    return findings;
}

void findings_clear(Findings *findings) {
    for (Section section = 0; section < SECTION_COUNT; section++)
        g_clear_pointer(&findings->sections[section], g_array_unref);
}

static double gain(const Comparison *row) {
    return (isnan(row->head) ? 0 : row->head) - (isnan(row->base) ? 0 : row->base);
}

static int compare_gains(gconstpointer a, gconstpointer b) {
    double first = gain(*(const Comparison *const *)a), second = gain(*(const Comparison *const *)b);
    return (first < second) - (first > second);
}

/* CPU time that echoes the time above it, the rate of an unsettled time and a flag that holds tell the reader
 * nothing. */
static bool is_echo(const Comparison *row, const Comparison *headline) {
    if (row->limit.state != LIMIT_UNSET)
        return false;
    if (row->series.role == ROLE_CHECK)
        return row->verdict == VERDICT_UNCHANGED && row->head != 0;
    if (row->verdict != headline->verdict)
        return false;
    if (row_is_restatement(row) && headline->doubtful && headline->series.paired)
        return true;
    if (row->verdict >= VERDICT_REMOVED && row->verdict <= VERDICT_SKIPPED)
        return true;
    return same(row->series.id.metric, "cpu") &&
           (row->series.role == ROLE_DERIVED || fabs(row->head / headline->head - 1) < 0.1);
}

GPtrArray *finding_rows(const Findings *findings, const Finding *finding) {
    GPtrArray *rows = g_ptr_array_new();
    g_autoptr(GPtrArray) details = g_ptr_array_new();
    const Comparison *headline = report_at(findings->report, finding->first);
    for (size_t i = 0; i < finding->count; i++) {
        Comparison *row = report_at(findings->report, finding->first + i);
        bool leads = row == headline || row == finding->lead;
        if (!leads && row->series.role == ROLE_DETAIL)
            g_ptr_array_add(details, row);
        else if (leads || (!is_echo(row, headline) && (rows->len < MOST_METRICS || row->blocking)))
            g_ptr_array_add(rows, row);
    }
    g_ptr_array_sort(details, compare_gains);
    size_t room = finding->section <= SECTION_ACCEPTED ? MOST_DETAILS : 0;
    for (size_t i = 0; i < details->len && room > 0; i++) {
        const Comparison *row = details->pdata[i];
        if (row->verdict == VERDICT_ADDED ||
            (row->verdict != VERDICT_UNCHANGED && row->change > row->threshold)) {
            g_ptr_array_add(rows, details->pdata[i]);
            room--;
        }
    }
    return rows;
}
