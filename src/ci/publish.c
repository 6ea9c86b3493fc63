/* The stage that holds the token: the verdict, the comment and the status. It runs none of
 * the change's code. */
#include "ci/stages.h"

#include "ci/gate_comment.h"
#include "ci/job.h"
#include "ci/status.h"
#include "judge/outcome.h"
#include "render/findings.h"
#include "render/markdown.h"
#include "render/markup.h"

typedef struct {
    const CiJob *job;
    const Target *target;
    const Report *report; /* NULL while waiting */
} Draft;

static char *compose_report(size_t max_bytes, const void *data) {
    const Draft *draft = data;
    g_autoptr(GString) footer = g_string_new(NULL);
    if (draft->target->filter)
        g_string_append(footer, "A filtered run leaves the status as it was. ");
    else if (report_exit_status(draft->report) == 1)
        g_string_append(footer, ACCEPTANCE_HINT " ");
    if (draft->job->run_url)
        g_string_append_printf(footer, "[Logs and full results](%s)", draft->job->run_url);
    return render_markdown(draft->report, &(MarkdownOptions){max_bytes, draft->job->name, footer->str});
}

static char *compose_wait(G_GNUC_UNUSED size_t max_bytes, const void *data) {
    const Draft *draft = data;
    g_autofree char *line = target_approval_line(draft->target);
    GString *text = g_string_new("### ⏳ ");
    markup_text(text, draft->job->context);
    g_string_append(text,
                    ": waiting for approval\n\nThis fork changes `.github/`, so it could have written its "
                    "own report. To measure it with this repository's workflow, someone with write "
                    "permission can review it and comment:\n\n");
    markup_block(text, line);
    return g_string_free(text, false);
}

static bool has_comment(const Target *target) {
    return target->pull && !target->is_queued;
}

static bool is_listed_with_its_head(CiJob *job, const Target *target) {
    const cJSON *pulls = siblings_read(job, target, NULL) ? job->siblings : NULL, *item = NULL;
    cJSON_ArrayForEach(item, pulls) {
        Pull pull;
        if (sibling_shares_head(item, target, &pull) && pull.number == target->pull)
            return true;
    }
    return false;
}

static bool head_has_moved(CiJob *job, const Target *target, const PullState *saved, State state) {
    if (target->pull_head)
        return !same(target->pull_head, target->sha);
    /* The push right after the one that the comment is about is newer, with no need to ask. */
    if (state != STATE_ERROR && job->attempt <= 1 && job->run >= saved->run && saved->sha &&
        same(saved->sha, json_string(job->event, "before")))
        return false;
    /* A success needs that list for its status anyway. */
    if (state == STATE_SUCCESS && is_listed_with_its_head(job, target))
        return false;
    g_autoptr(cJSON) pull = github_get_pull(job->github, target->pull, NULL);
    const char *head =
        json_count(pull, "number") == target->pull ? github_commit(json_object(pull, "head"), "sha") : NULL;
    return head ? !same(head, target->sha) : !same(saved->sha, target->sha) && saved->run > job->run;
}

/* Updates the comment, and returns whether it now shows this result. */
static bool write_comment(CiJob *job, const Draft *draft, GateComment *gate_comment, State state,
                          const char *description) {
    const Target *target = draft->target;
    PullState *saved = &gate_comment->saved;
    if (head_has_moved(job, target, saved, state)) {
        job_say(job, "The pull request has moved on from %.7s, so its comment is left alone.", target->sha);
        return false;
    }
    bool turns_red = saved->sha && !state_is_red(saved->state) && state_is_red(state);
    saved->is_of_merge |= draft->report && (target->merge || job_is_for(job, "workflow_run") ||
                                            pull_state_wants_merge(saved, target->is_approved));
    replace_string(&saved->sha, g_strdup(target->sha));
    replace_string(&saved->description, g_strdup(description));
    saved->run = MAX(saved->run, job->run);
    saved->written_in = job->own_run;
    saved->ended_at = fmax(saved->ended_at, draft->report ? draft->report->ended_at : 0);
    saved->state = state;
    if (target->is_approved)
        replace_string(&saved->approved, g_strdup(target->sha));
    if (draft->report)
        acceptance_offer(draft->report, target->policy, saved);
    g_autoptr(GError) problem = NULL;
    if (!gate_comment_write(job, target, gate_comment, turns_red,
                            draft->report ? compose_report : compose_wait, draft, &problem))
        job_undelivered(job, "comment", problem);
    return !problem;
}

/* Whether the status says all that there is to say. A run that somebody asked for by comment is always
 * answered. */
static bool needs_no_comment(const Draft *draft, const GateComment *gate_comment) {
    const Report *report = draft->report;
    if (!draft->target->policy->comments_on_change || gate_comment->id || draft->target->is_approved ||
        !report || report->outcome != OUTCOME_PASS ||
        issues_find(report->issues, ISSUE_POLICY_EDITED, NULL) ||
        issues_find(report->issues, ISSUE_COMMANDS_EDITED, NULL))
        return false;
    g_auto(Findings) findings = findings_of(report);
    for (Section section = 0; section <= SECTION_IMPROVED; section++)
        if (findings.sections[section]->len > 0)
            return false;
    return true;
}

/* `gate_comment` is NULL where there is no comment to keep. */
static void deliver(CiJob *job, const Draft *draft, GateComment *gate_comment, State state,
                    const char *description) {
    const Target *target = draft->target;
    g_auto(StatusUpdate) update = {status_stamp(job, target, draft->report, state, description)};
    /* Writing the comment replaces what it said. */
    g_autofree char *said = gate_comment ? g_strdup(gate_comment->saved.description) : NULL;
    g_autofree char *url = gate_comment ? g_strdup(gate_comment->url) : NULL;
    Stamp commented;
    if (gate_comment && stamp_of_comment(&gate_comment->saved, target->sha, target->pull, url, &commented)) {
        commented.description = said;
        update.commented = &commented;
    }
    const Stamp *standing = status_prepare(job, target, &update);
    /* A later run that has not ended holds the status, but the comment may show this result meanwhile. */
    bool is_newest =
        standing == &update.own || (draft->report && standing->kind == STAMP_START &&
                                    !(update.commented && stamp_outranks(&commented, &update.own)));
    if (gate_comment && is_newest && !needs_no_comment(draft, gate_comment) &&
        write_comment(job, draft, gate_comment, state, description))
        update.own.url = gate_comment->url;
    status_send(job, target, &update);
}

/* Without the list, a new comment could be a second one, so none is written. */
static bool find_comment(CiJob *job, const Target *target, GateComment *gate_comment) {
    g_autoptr(GError) problem = NULL;
    if (!target->pull || gate_comment_find(job, target, gate_comment, &problem))
        return has_comment(target);
    if (has_comment(target))
        job_undelivered(job, "read the comments, so none was written", problem);
    else
        job_warn(job, "Could not read the pull request's acceptance: %s.", problem->message);
    return false;
}

/* A part's own list of suites is not taken on trust. Only `paths` can excuse a suite without a word. */
static void expect_policy_suites(const Target *target, Report *part) {
    const Plan *policy = target->policy;
    for (size_t i = 0; i < policy->suites->len; i++) {
        const Suite *suite = policy->suites->pdata[i];
        if (!suite->paths)
            report_expect_suite(part, NULL, suite->name, part->shards > 0);
    }
}

static Report *conclude(const CiJob *job, const Target *target, GPtrArray *parts, const PullState *saved) {
    bool has_failed_part = false, has_variant = false;
    for (size_t i = 0; i < parts->len; i++) {
        expect_policy_suites(target, parts->pdata[i]);
        acceptance_judge(parts->pdata[i], target->policy, saved);
        has_failed_part |= ((Report *)parts->pdata[i])->outcome == OUTCOME_ERROR;
        has_variant |= ((Report *)parts->pdata[i])->variant != NULL;
    }
    g_autoptr(GError) problem = NULL;
    /* A part with no variant gets this far only if the head drops them. */
    bool is_alone = job->options->stage == CI_ALL_STAGES || has_failed_part || !has_variant;
    Report *report = reports_merge(parts, is_alone ? NULL : target->policy->variants, &problem);
    return report ? report : report_of_error(target, problem);
}

static char *describe(const Report *report) {
    g_autofree char *headline = report_headline(report);
    if (report->outcome == OUTCOME_ERROR && report->failure.message)
        return g_strconcat(headline, ": ", report->failure.message, NULL);
    if (report->outcome == OUTCOME_PASS && report->accepted_by && strstr(headline, "accepted"))
        return g_strconcat(headline, " (by ", report->accepted_by, ")", NULL);
    return g_steal_pointer(&headline);
}

Report *publish_parts(CiJob *job, const Target *target, GPtrArray *parts) {
    static const State states[] = {STATE_SUCCESS, STATE_FAILURE, STATE_ERROR};
    g_auto(GateComment) gate_comment = {0};
    bool keeps_comment = find_comment(job, target, &gate_comment);
    Report *report = conclude(job, target, parts, &gate_comment.saved);
    show_report(job, report);
    Draft draft = {job, target, report};
    g_autofree char *description = describe(report);
    /* The result of a filtered run must not take the place of the whole. */
    if (target->filter)
        conversation_reply_fitted(job, target, compose_report, &draft);
    else
        deliver(job, &draft, keeps_comment ? &gate_comment : NULL, states[report_exit_status(report)],
                description);
    return report;
}

void publish_wait(CiJob *job, const Target *target) {
    g_auto(GateComment) gate_comment = {0};
    bool keeps_comment = job_is_for(job, "workflow_run") && find_comment(job, target, &gate_comment);
    deliver(job, &(Draft){job, target}, keeps_comment ? &gate_comment : NULL, STATE_PENDING, target->reason);
}
