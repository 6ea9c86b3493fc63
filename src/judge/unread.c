#include "judge/unread.h"

#include "judge/rules.h"

static bool is_ignored(const Plan *policy, const char *suite, const char *name) {
    return rules_for_row(policy, &(Series){{suite, name ? name : suite, "time", "s"}}).ignored;
}

static bool has_note(const GArray *issues, const char *suite, Side side) {
    for (size_t i = 0; i < issues->len; i++) {
        const Issue *issue = issue_at(issues, i);
        if (issue->kind == ISSUE_UNREAD_LINES && issue->side == side && same(issue->where.suite, suite))
            return true;
    }
    return false;
}

/* Every process prints the line with other figures, so only the first to have one is quoted. */
static void weigh(GArray *issues, const Plan *policy, const char *suite, Side side, const Results *results,
                  bool may_hide) {
    Issue note = {ISSUE_UNREAD_LINES, {suite}, .side = side};
    for (size_t i = 0; i < results->issues->len; i++) {
        const Issue *issue = issue_at(results->issues, i);
        const char *detail = issue->detail;
        if (issue->kind == ISSUE_UNREAD_LINES) {
            note.detail = note.detail ? note.detail : issue->detail;
            note.count += issue->count;
            detail = "a line that could not be read may hold a measurement";
        } else if (issue->kind != ISSUE_RESULTS_UNREAD) {
            continue;
        }
        if (may_hide && !is_ignored(policy, suite, issue->where.name))
            issues_add(issues, &(Issue){ISSUE_RESULTS_UNREAD, {suite}, detail, side});
    }
    if (note.count > 0 && !has_note(issues, suite, side))
        issues_add(issues, &note);
}

void unread_weigh_first(GArray *issues, const Plan *policy, const char *suite, const Results *head) {
    weigh(issues, policy, suite, SIDE_HEAD, head, true);
    for (size_t i = 0; i < head->issues->len; i++) {
        const Issue *issue = issue_at(head->issues, i);
        if (issue->kind != ISSUE_UNREAD_LINES && issue->kind != ISSUE_RESULTS_UNREAD)
            issues_add(issues, &(Issue){issue->kind, {suite}, issue->detail, SIDE_HEAD});
    }
}

void unread_weigh_round(GArray *issues, const Plan *policy, const char *suite, const Results *head) {
    if (head)
        weigh(issues, policy, suite, SIDE_HEAD, head, true);
}

void unread_weigh_base(Report *report, const Plan *policy, const char *suite, const Results *base) {
    bool has_new_row = false;
    for (size_t i = 0; base->issues->len > 0 && !has_new_row && i < report->comparisons->len; i++) {
        const Series *series = &report_at(report, i)->series;
        has_new_row = same(series->id.suite, suite) && series->status[SIDE_BASE] == STATUS_ABSENT &&
                      rules_for_row(policy, series).gated;
    }
    weigh(report->issues, policy, suite, SIDE_BASE, base, has_new_row);
}
