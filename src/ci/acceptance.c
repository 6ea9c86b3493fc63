/* A maintainer's overruling of the gate. It is bound to rows and their size, and lives in the pull request's
 * state. */
#include "ci/gate_comment.h"

#include "base/text.h"
#include "ci/status.h"
#include "judge/accepted.h"
#include "judge/doubts.h"
#include "judge/judge.h"
#include "judge/outcome.h"
#include "judge/suites.h"
#include "render/findings.h"
#include "render/markup.h"

enum { REASON_CHARACTERS = 300 };

/* A run ends a little short of its budget, since it starts no round that would overrun it. */
static const double SPENT_SHARE = 0.9;

/* The kinds of finding that a row can have, besides a regression. */
static const char failure_kind[] = "failure", absence_kind[] = "absence", drift_kind[] = "drift",
                  unsettled_kind[] = "unsettled", doubts_kind[] = "doubts", limit_kind[] = "limit";

static const Size no_size = {NAN, NAN};

/* One for each row, with a name that no later push shifts. Free the array with g_free. */
static RowId *keys_of_rows(const Report *report) {
    RowId *keys = g_new(RowId, report->comparisons->len);
    g_autoptr(GHashTable) twins = g_hash_table_new_full(row_id_hash, row_id_equal, g_free, NULL);
    for (size_t i = 0; i < report->comparisons->len; i++) {
        const Series *series = &report_at(report, i)->series;
        RowId key = series->id;
        key.variant = key.variant ? key.variant : report->variant;
        key.name = key.parameters ? row_id_stem(&series->id) : series_name_on(series, SIDE_BASE);
        /* Rows that have the same parameters too go by their order. */
        unsigned earlier = GPOINTER_TO_UINT(g_hash_table_lookup(twins, &key));
        g_hash_table_insert(twins, g_memdup2(&key, sizeof key), GUINT_TO_POINTER(earlier + 1));
        key.parameters += earlier;
        keys[i] = key;
    }
    return keys;
}

/* An issue is accepted by its kind and suite. A NULL suite is the whole run, in every variant. */
static RowId key_of_issue(IssueKind kind, const char *suite, const char *variant) {
    return (RowId){suite ? suite : "", issue_types[kind].word, "doubt", .variant = suite ? variant : NULL};
}

static void accept_doubts(Report *part, const char *suite, const PullState *saved) {
    for (IssueKind kind = 0; kind < ISSUE_KIND_COUNT; kind++) {
        RowId key = key_of_issue(kind, suite, part->variant);
        if (issue_types[kind].effect == EFFECT_DOUBT && rows_find(saved->accepted, &key, NULL, NULL))
            issues_add(part->issues, &(Issue){ISSUE_DOUBT_ACCEPTED, {suite}, issue_types[kind].word});
    }
}

static void offer_issues(const Report *report, GString *list, PullState *saved) {
    for (size_t i = 0; i < report->issues->len; i++) {
        const Issue *issue = issue_at(report->issues, i);
        const char *variant = issue->where.variant ? issue->where.variant : report->variant;
        RowId key = key_of_issue(issue->kind, issue->where.suite, variant);
        if (issue->kind == ISSUE_SUITE_SLOWER) {
            rows_append(list, &key, NULL, (Size){suite_slowdown(report, &issue->where), NAN});
            saved->failing_count++;
        } else if (report->fail_inconclusive && issue_effect(report->issues, issue) == EFFECT_DOUBT &&
                   !issue_types[issue->kind].is_of_rows) {
            rows_append(list, &key, NULL, no_size);
        }
    }
}

/* Returns whether any of its findings was accepted. A slower suite's size stands for each of its rows. */
static bool find_acceptance(RowId key, Comparison *row, const PullState *saved) {
    RowId suite = key_of_issue(ISSUE_SUITE_SLOWER, key.suite, key.variant);
    Size size = no_size, drift = no_size, unsettled = no_size, limit = no_size, doubts = {0};
    bool has_size = rows_find(saved->accepted, &key, NULL, &size);
    if (!has_size && row->series.role == ROLE_MEASURE && rows_find(saved->accepted, &suite, NULL, &size)) {
        has_size = true;
        size.change = log_ratio_to_change(log1p(size.change), row->better);
    }
    rows_find(saved->accepted, &key, doubts_kind, &doubts);
    bool has_other = rows_find(saved->accepted, &key, drift_kind, &drift);
    has_other |= rows_find(saved->accepted, &key, unsettled_kind, &unsettled);
    has_other |= rows_find(saved->accepted, &key, limit_kind, &limit);
    row->accepted = (Acceptance){size.change,
                                 size.difference,
                                 drift.change,
                                 limit.difference,
                                 unsettled.change,
                                 rows_find(saved->accepted, &key, failure_kind, NULL),
                                 rows_find(saved->accepted, &key, absence_kind, NULL),
                                 fmin(fmax(doubts.change, 0), G_MAXINT)};
    return has_size || has_other || row->accepted.failure || row->accepted.absence || row->accepted.doubts;
}

void acceptance_judge(Report *part, const Plan *policy, const PullState *saved) {
    bool has_any = false;
    g_autofree RowId *keys = keys_of_rows(part);
    for (size_t i = 0; i < part->comparisons->len; i++)
        has_any |= find_acceptance(keys[i], report_at(part, i), saved);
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
    return report->outcome == OUTCOME_FAIL &&
           report->seconds <= SPENT_SHARE * plan_whole_budget(policy) * parts;
}

static bool was_cut_short(const Report *report, const Comparison *row, const Plan *policy) {
    return row->doubtful && row->series.paired && (!policy->max_rounds || row->rounds < policy->max_rounds) &&
           ended_early(report, policy);
}

/* The next push will have other luck, so it is the change across layouts that is accepted. */
static Size size_of_regression(const Comparison *row) {
    return row->across.layouts > 0 ? (Size){row->across.change, row->base * row->across.change}
                                   : (Size){row->change, row->head - row->base};
}

static void offer_row(const Report *report, const Comparison *row, RowId key, GString *list) {
    bool is_past =
        row->limit.state == LIMIT_CROSSED || (row->limit.state == LIMIT_UNSURE && report->fail_inconclusive);
    if (is_past)
        rows_append(list, &key, limit_kind, (Size){NAN, row->head});
    if (row->blocking && verdict_lacks_a_side(row->verdict) && !is_past)
        rows_append(list, &key, row->verdict == VERDICT_FAILED ? failure_kind : absence_kind, no_size);
    else if (row->blocking && (row->verdict == VERDICT_REGRESSED || !is_past))
        rows_append(list, &key, NULL, size_of_regression(row));
    else if (row->doubtful && report->fail_inconclusive)
        rows_append(list, &key, unsettled_kind, (Size){unsettled_size(row), NAN});
}

static void offer_finding(const Report *report, const RowId *keys, const Finding *finding, const Plan *policy,
                          GString *list, PullState *saved) {
    size_t before = list->len;
    bool is_cut_short = false;
    for (size_t i = finding->first; i < finding->first + finding->count; i++) {
        const Comparison *row = report_at(report, i);

        if (drift_blocks(report, row))
            rows_append(list, &keys[i], drift_kind, (Size){row->baseline.drift, NAN});
        if (report->fail_inconclusive && !(row->caveats & CAVEAT_DOUBT_ACCEPTED) && row_doubts(report, i))
            rows_append(list, &keys[i], doubts_kind, (Size){row_doubts(report, i), NAN});
        if (was_cut_short(report, row, policy))
            is_cut_short = true;
        else
            offer_row(report, row, keys[i], list);
    }
    saved->failing_count += list->len > before && finding->section <= SECTION_DRIFTED;
    saved->cut_short += is_cut_short;
}

void acceptance_offer(const Report *report, const Plan *policy, PullState *saved) {
    g_auto(Findings) findings = findings_of(report);
    g_autofree RowId *keys = keys_of_rows(report);
    GString *list = g_string_new(NULL);
    saved->failing_count = saved->cut_short = 0;
    offer_issues(report, list, saved);
    for (Section section = 0; section < SECTION_COUNT; section++)
        for (size_t i = 0; i < findings.sections[section]->len; i++)
            offer_finding(report, keys, findings_at(&findings, section, i), policy, list, saved);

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
    GString *text = g_string_new(saved->cut_short ? "### ⏳ " : "### ✅ ");
    markup_text(text, amendment->context);
    g_string_append_printf(text, ": %s\n\nAccepted by ", amendment->headline);
    markup_code(text, saved->accepted_by, false);
    g_string_append(text, ": ");
    markup_text(text, saved->accepted_reason);
    g_string_append(text, "\n\nA later push fails again only if it is slower still.");
    if (saved->cut_short)
        g_string_append(
            text, " The status turns green once the benchmarks that are not settled have been measured.");
    g_autoptr(GString) rest =
        g_string_new(amendment->gate_comment->text ? strchr(amendment->gate_comment->text, '\n') : NULL);
    g_string_replace(rest, "\n| 🔴 |", "\n| ☑️ |", 0);
    g_string_replace(rest, ACCEPTANCE_HINT, "", 0);

    size_t length = MIN(rest->len, max_bytes - MIN(max_bytes, text->len));
    while (length > 0 && length < rest->len && rest->str[length - 1] != '\n')
        length--;
    return g_string_free(g_string_append_len(text, rest->str, length), false);
}

/* An accepted result is pending while the rows that its failure left open could hide another. */
static bool is_accepted(const PullState *saved) {
    return saved->accepted_by && !saved->failing &&
           (saved->state == STATE_PENDING ? saved->cut_short > 0
                                          : saved->state == STATE_SUCCESS && saved->failing_count > 0);
}

static bool check_acceptable(const CiJob *job, const GateComment *gate_comment, const Target *target,
                             GError **error) {
    const PullState *saved = &gate_comment->saved;
    if (!same(saved->sha, target->sha) || (saved->state == STATE_PENDING && !is_accepted(saved)))
        return fail(error, "There is no result for the head, `%.7s`, yet. Accept it once you have seen it.",
                    target->sha);
    gint64 command = github_id(json_object(job->event, "comment"), "id");
    if ((job->own_run > 0 && saved->written_in > job->own_run) ||
        (state_is_red(saved->state) && gate_comment_is_newer(job, gate_comment, command)))
        return fail(error, "The result is newer than the command. Look at it, and comment again.");
    if (saved->state == STATE_ERROR)
        return fail(error, "The last run could not judge, so there is nothing to accept. Fix the cause, or "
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
    saved->state = saved->cut_short ? STATE_PENDING : STATE_SUCCESS;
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
    bool is_red = state_is_red(gate_comment.saved.state);
    if (!is_red && !is_accepted(&gate_comment.saved))
        return fail(error, "The gate passes, so there is nothing to accept.");
    if (is_red && !record(job, target, &gate_comment, who, reason, &problem))
        return fail(error, "The acceptance could not be recorded, so try again: %s.", problem->message);
    *cut_short = gate_comment.saved.cut_short;
    return status_amend(job, target, gate_comment.saved.state, gate_comment.saved.description,
                        gate_comment.url) ||
           fail(error,
                "The acceptance is recorded, but the status could not be set. Comment again to retry.");
}

unsigned acceptance_cut_short(CiJob *job, const Target *target) {
    g_auto(GateComment) gate_comment = {0};
    const PullState *saved = &gate_comment.saved;
    if (!gate_comment_find(job, target, &gate_comment, NULL) || !same(saved->sha, target->sha))
        return 0;
    return is_accepted(saved) ? saved->cut_short : 0;
}
