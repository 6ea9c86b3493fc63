/* A maintainer's overruling of the gate. It is bound to rows and their size, and lives in the pull request's
 * state. */
#include "ci/gate_comment.h"

#include "base/text.h"
#include "ci/target.h"
#include "judge/judge.h"
#include "judge/outcome.h"
#include "render/findings.h"
#include "render/markup.h"

enum { REASON_CHARACTERS = 300 };

/* A run ends a little short of its budget, since it starts no round that would overrun it. */
static const double SPENT_SHARE = 0.9;

/* Doubt that is no row's is accepted by its kind and suite, under a key of the same form as a row's. A NULL
 * suite is the whole run, in every variant. */
static Series key_of_doubt(IssueKind kind, const char *suite, const char *variant) {
    return (Series){{suite ? suite : "", issue_types[kind].word, "doubt", .variant = suite ? variant : NULL}};
}

static void accept_doubts(Report *part, const char *suite, const PullState *saved) {
    for (IssueKind kind = 0; kind < ISSUE_KIND_COUNT; kind++) {
        Series key = key_of_doubt(kind, suite, part->variant);
        if (issue_types[kind].effect == EFFECT_DOUBT && !isnan(rows_find(saved->accepted, NULL, &key)))
            issues_add(part->issues, &(Issue){ISSUE_DOUBT_ACCEPTED, {suite}, issue_types[kind].word});
    }
}

static void offer_doubts(const Report *report, GString *list) {
    for (size_t i = 0; report->fail_inconclusive && i < report->issues->len; i++) {
        const Issue *issue = issue_at(report->issues, i);
        const char *variant = issue->where.variant ? issue->where.variant : report->variant;
        Series key = key_of_doubt(issue->kind, issue->where.suite, variant);
        if (issue_effect(report->issues, issue) == EFFECT_DOUBT)
            rows_append(list, NULL, &key, INFINITY);
    }
}

void acceptance_judge(Report *part, const Plan *policy, const PullState *saved) {
    bool has_any = false;
    for (size_t i = 0; i < part->comparisons->len; i++) {
        Comparison *row = report_at(part, i);
        row->accepted_change = rows_find(saved->accepted, part->variant, &row->series);
        has_any |= !isnan(row->accepted_change);
    }
    replace_string(&part->accepted_by, has_any ? g_strdup(saved->accepted_by) : NULL);
    replace_string(&part->accepted_reason, has_any ? g_strdup(saved->accepted_reason) : NULL);
    judge_report(part, policy);
    issues_remove(part->issues, ISSUE_DOUBT_ACCEPTED);
    accept_doubts(part, NULL, saved);
    for (size_t i = 0; i < part->suites->len; i++)
        accept_doubts(part, g_array_index(part->suites, ExpectedSuite, i).name, saved);
    report_decide(part);
}

/* Whether a failure ended the run while the budget had more rounds in it. */
static bool ended_early(const Report *report, const Plan *policy) {
    unsigned parts = MAX(1, policy->shards) * (policy->variants ? g_strv_length(policy->variants) : 1);
    return report->outcome == OUTCOME_FAIL && report->seconds <= SPENT_SHARE * policy->budget * parts;
}

static bool was_cut_short(const Report *report, const Comparison *row, const Plan *policy) {
    return row->doubtful && row->series.paired && (!policy->max_rounds || row->rounds < policy->max_rounds) &&
           ended_early(report, policy);
}

static bool stands_in_the_way(const Report *report, const Comparison *row) {
    return row->blocking || (row->doubtful && report->fail_inconclusive) || drift_blocks(report, row);
}

static void offer_finding(const Report *report, const Finding *finding, const Plan *policy, GString *list,
                          PullState *saved) {
    size_t before = list->len;
    bool is_cut_short = false;
    for (size_t i = finding->first; i < finding->first + finding->count; i++) {
        const Comparison *row = report_at(report, i);
        bool has_size = isfinite(row->change) && (!row->blocking || row->verdict == VERDICT_REGRESSED);
        if (was_cut_short(report, row, policy) && !(row->baseline.drifted && policy->fail_drift))
            is_cut_short = true;
        else if (stands_in_the_way(report, row))
            rows_append(list, report->variant, &row->series, has_size ? row->change : INFINITY);
    }
    saved->failing_count += list->len > before;
    saved->cut_short += is_cut_short;
}

void acceptance_offer(const Report *report, const Plan *policy, PullState *saved) {
    g_auto(Findings) findings = findings_of(report);
    GString *list = g_string_new(NULL);
    saved->failing_count = saved->cut_short = 0;
    for (Section section = 0; section <= SECTION_DRIFTED; section++)
        for (size_t i = 0; i < findings.sections[section]->len; i++)
            offer_finding(report, findings_at(&findings, section, i), policy, list, saved);
    offer_doubts(report, list);
    replace_string(&saved->failing, g_string_free(list, false));
}

typedef struct {
    const char *context;
    const GateComment *gate_comment;
    const char *headline;
} Amendment;

/* There is no report at hand, so the comment is amended: a new heading, and the old text as far
 * as it fits. */
static char *amend(size_t max_bytes, const void *data) {
    const Amendment *amendment = data;
    const PullState *saved = &amendment->gate_comment->saved;
    GString *text = g_string_new("### ✅ ");
    markup_text(text, amendment->context);
    g_string_append_printf(text, ": %s\n\nAccepted by ", amendment->headline);
    markup_code(text, saved->accepted_by, false);
    g_string_append(text, ": ");
    markup_text(text, saved->accepted_reason);
    g_string_append(text, "\n\nA later push fails again only if it is slower still.");
    g_autoptr(GString) rest =
        g_string_new(amendment->gate_comment->text ? strchr(amendment->gate_comment->text, '\n') : NULL);
    g_string_replace(rest, "\n| 🔴 |", "\n| ☑️ |", 0);
    g_string_replace(rest, ACCEPTANCE_HINT, "", 0);

    size_t length = MIN(rest->len, max_bytes - MIN(max_bytes, text->len));
    while (length > 0 && length < rest->len && rest->str[length - 1] != '\n')
        length--;
    return g_string_free(g_string_append_len(text, rest->str, length), false);
}

static bool check_acceptable(const CiJob *job, const GateComment *gate_comment, const Target *target,
                             GError **error) {
    const PullState *saved = &gate_comment->saved;
    if (!same(saved->sha, target->sha) || saved->state == STATE_PENDING)
        return fail(error, "There is no result for the head, `%.7s`, yet. Accept it once you have seen it.",
                    target->sha);
    gint64 command = github_id(json_object(job->event, "comment"), "id");
    if ((job->own_run > 0 && saved->written_in > job->own_run) ||
        (saved->state != STATE_SUCCESS && gate_comment_is_newer(job, gate_comment, command)))
        return fail(error, "The result is newer than the command. Look at it, and comment again.");
    if (saved->state == STATE_ERROR)
        return fail(error, "The last run could not judge, so there is nothing to accept. Mend the cause, or "
                           "comment `/benchgate run`.");
    return true;
}

static bool record(CiJob *job, const Target *target, GateComment *gate_comment, const char *who,
                   const char *reason, GError **error) {
    PullState *saved = &gate_comment->saved;
    g_autofree char *headline =
        saved->failing_count
            ? g_strdup_printf("%u regression%s accepted", saved->failing_count, plural(saved->failing_count))
            : g_strdup("result accepted");
    /* The newer size of a row comes first, and so counts. */
    replace_string(&saved->accepted,
                   g_strconcat(saved->failing ? saved->failing : "", saved->accepted, NULL));
    replace_string(&saved->failing, NULL);
    replace_string(&saved->accepted_by, g_strdup(who));
    replace_string(&saved->accepted_reason, text_printable(reason, REASON_CHARACTERS));
    replace_string(&saved->description,
                   g_strdup_printf("%s by %s%s: %s", headline, who,
                                   saved->cut_short ? ", others unsettled" : "", saved->accepted_reason));
    saved->state = STATE_SUCCESS;
    return gate_comment_write(job, target, gate_comment, false, amend,
                              &(Amendment){job->context, gate_comment, headline}, error);
}

bool acceptance_grant(CiJob *job, const Target *target, const char *who, const char *reason,
                      unsigned *cut_short, GError **error) {
    g_auto(GateComment) gate_comment = {0};
    g_autoptr(GError) problem = NULL;
    if (!gate_comment_find(job, target, &gate_comment, &problem))
        return fail(error, "The result could not be read, so try again: %s.", problem->message);
    if (!check_acceptable(job, &gate_comment, target, error))
        return false;
    /* Accepting twice sets the status again, in case that failed the first time. */
    bool is_green = gate_comment.saved.state == STATE_SUCCESS;
    if (is_green && !(gate_comment.saved.accepted_by && gate_comment.saved.failing_count))
        return fail(error, "The gate passes, so there is nothing to accept.");
    if (!is_green && !record(job, target, &gate_comment, who, reason, &problem))
        return fail(error, "The acceptance could not be recorded, so try again: %s.", problem->message);
    *cut_short = gate_comment.saved.cut_short;
    return siblings_set_status(job, target, STATE_SUCCESS, gate_comment.saved.description,
                               gate_comment.url) ||
           fail(error,
                "The acceptance is recorded, but the status could not be set. Comment again to retry.");
}

unsigned acceptance_cut_short(CiJob *job, const Target *target) {
    g_auto(GateComment) gate_comment = {0};
    const PullState *saved = &gate_comment.saved;
    if (!gate_comment_find(job, target, &gate_comment, NULL) || !same(saved->sha, target->sha))
        return 0;
    return saved->state == STATE_SUCCESS ? saved->cut_short : 0;
}
