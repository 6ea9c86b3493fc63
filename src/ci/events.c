/* Reads each kind of event. */
#include "ci/target.h"

#include "base/glob.h"
#include "ci/gate_comment.h"
#include "ci/stages.h"
#include "formats/report.h"

static const char *branch_of(const char *ref) {
    return ref && g_str_has_prefix(ref, "refs/heads/") ? ref + strlen("refs/heads/") : NULL;
}

static const char *default_branch(const CiJob *job) {
    return json_string(json_object(job->event, "repository"), "default_branch");
}

/* The number that `pattern` captures in `text`, or 0. */
static unsigned number_in(const char *pattern, const char *text) {
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!text || !g_regex_match(regex, text, 0, &match))
        return 0;
    g_autofree char *digits = g_match_info_fetch(match, 1);
    return g_ascii_strtoull(digits, NULL, 10);
}

static bool from_pull_request(CiJob *job, Target *target, GError **error) {
    Pull pull;
    if (!pull_read(json_object(job->event, "pull_request"), &pull, error))
        return false;
    if (same(json_string(job->event, "action"), "closed"))
        return target_rest(target, TASK_NONE, "The pull request is closed.");
    target->task = TASK_GATE;
    target->pull = json_count(job->event, "number");
    if (!target_take_pull(job, target, &pull, error))
        return false;
    if (!pull.is_fork)
        return true;
    if (job_is_for(job, "pull_request_target")) {
        if (job->options->stage == CI_ALL_STAGES)
            return refuse_fork(job, error);
        return await_approval(job, target, "A fork");
    }
    /* Measuring needs no approval, since the token cannot write; believing the result does. */
    return job_does(job, CI_MEASURE) || await_workflow_approval(job, target);
}

static bool from_merge_group(CiJob *job, Target *target, GError **error) {
    const cJSON *group = json_object(job->event, "merge_group");
    *target = (Target){
        .task = TASK_GATE,
        .sha = g_strdup(github_commit(group, "head_sha")),
        .base = g_strdup(github_commit(group, "base_sha")),
        .branch = g_strdup(branch_of(json_string(group, "base_ref"))),
        .pull = number_in("/pr-(\\d{1,9})-[^/]*$", json_string(group, "head_ref")),
        .is_queued = true,
    };
    return (target->sha && target->base) || fail(error, "the merge group lacks head_sha or base_sha");
}

static bool is_tracked(const CiJob *job, const char *branch) {
    if (same(branch, default_branch(job)))
        return true;
    g_autoptr(Plan) plan = workflow_plan(job);
    for (char **glob = plan->branches; glob && *glob; glob++)
        if (glob_matches_name(*glob, branch))
            return true;
    return false;
}

static bool aim_at_refresh(Target *target, const char *commit, const char *branch, GError **error) {
    if (!is_whole_commit(commit))
        return fail(error, "the event names no commit, and neither does GITHUB_SHA");
    *target = (Target){.task = TASK_REFRESH,
                       .command = "refresh",
                       .sha = g_strdup(commit),
                       .base = g_strdup(commit),
                       .branch = g_strdup(branch)};
    return true;
}

static bool from_push(CiJob *job, Target *target, GError **error) {
    const char *branch = branch_of(json_string(job->event, "ref")),
               *commit = github_commit(job->event, "after");
    if (!branch || !commit || json_flag(job->event, "deleted"))
        return target_rest(target, TASK_NONE, "The push brings no commit to a branch.");
    unsigned number = number_in("^pull-request/(\\d{1,9})$", branch);
    if (!number && is_tracked(job, branch))
        return aim_at_refresh(target, commit, branch, error);
    if (!number)
        return target_rest(target, TASK_NONE,
                           "Branch %s gets no baselines; the config's 'branches' lists those that do.",
                           branch);
    /* Only someone with write permission, or their bot, can have copied the commit here. */
    *target = (Target){.task = TASK_GATE, .sha = g_strdup(commit), .is_approved = true};
    return target_fetch_pull(job, target, number, error);
}

static bool from_schedule(G_GNUC_UNUSED CiJob *job, Target *target, GError **error) {
    return aim_at_refresh(target, g_getenv("GITHUB_SHA"), branch_of(g_getenv("GITHUB_REF")), error);
}

static bool dispatch_pull(CiJob *job, Target *target, const char *typed, GError **error) {
    unsigned number = number_in("^\\s*#?(\\d{1,9})\\s*$", typed);
    if (!number)
        return fail(error, "the input pr is '%s'; give a pull request's number", typed);
    if (!target_fetch_pull(job, target, number, error))
        return false;
    /* This event may write the cache that trusted jobs read. */
    if (target->is_fork)
        return fail(error,
                    "pull request %u is from a fork, which workflow_dispatch never runs; approve it in "
                    "a comment",
                    number);
    if (target->is_closed && !job->options->sha)
        return fail(error, "pull request %u is closed", number);
    target->task = TASK_GATE;
    return true;
}

static bool from_dispatch(CiJob *job, Target *target, GError **error) {
    const cJSON *inputs = json_object(job->event, "inputs");
    g_autofree char *typed = cJSON_IsNumber(json_get(inputs, "pr"))
                                 ? g_strdup_printf("%u", json_count(inputs, "pr"))
                                 : g_strdup(json_string(inputs, "pr"));
    if (typed && *typed)
        return dispatch_pull(job, target, typed, error);
    const char *branch = branch_of(json_string(job->event, "ref")), *commit = g_getenv("GITHUB_SHA");
    if (branch && is_tracked(job, branch))
        return aim_at_refresh(target, commit, branch, error);
    if (!is_whole_commit(commit) || !default_branch(job))
        return fail(error, "GITHUB_SHA or the event's default branch is missing");
    target->task = TASK_GATE;
    Pull pull = {.head = commit,
                 .branch = default_branch(job),
                 .head_repository = json_object(job->event, "repository"),
                 .head_branch = branch};
    return target_take_pull(job, target, &pull, error);
}

/* The target branch that a report names, or NULL. */
static char *reported_branch(const CiJob *job) {
    g_autoptr(GPtrArray) paths = parts_find(job, NULL);
    g_autoptr(Report) part = paths && paths->len > 0 ? report_read_file(paths->pdata[0], NULL) : NULL;
    return part ? g_strdup(part->revisions[SIDE_BASE].label) : NULL;
}

/* The event does not say which of a branch's pull requests was measured. The report may choose among them,
 * and is then checked against its choice. */
static bool find_pull(const CiJob *job, const Target *target, const cJSON *run, Pull *found) {
    g_autofree char *reported = cJSON_GetArraySize(job->siblings) > 1 ? reported_branch(job) : NULL;
    *found = (Pull){0};
    const cJSON *item = NULL;
    cJSON_ArrayForEach(item, job->siblings) {
        Pull pull;
        if (sibling_shares_head(item, target, &pull) &&
            same_repository(pull.head_repository, json_object(run, "head_repository")) &&
            (!found->head || same(pull.branch, reported ? reported : default_branch(job))))
            *found = pull;
    }
    return found->head != NULL;
}

/* The event lists no pull request for a fork, and the report is not to be believed, so the API is asked. */
static bool from_workflow_run(CiJob *job, Target *target, GError **error) {
    const cJSON *run = json_object(job->event, "workflow_run");
    const char *conclusion = json_string(run, "conclusion");
    if (job->options->stage == CI_MEASURE)
        return fail(error, "the measure stage cannot run on the event workflow_run; move it to a workflow "
                           "that runs on pull_request");
    target->source = branch_label(json_object(run, "head_repository"), json_string(run, "head_branch"));
    if (!same(json_string(run, "event"), "pull_request") || !target->source ||
        !github_commit(run, "head_sha"))
        return target_rest(target, TASK_NONE, "The run before this one was not for a pull request.");
    target->sha = g_strdup(github_commit(run, "head_sha"));
    bool is_held = same(conclusion, "action_required");
    bool has_ended = conclusion || same(json_string(job->event, "action"), "completed");
    if (is_held || (!has_ended && job->options->stage != CI_PUBLISH))
        return target_rest(target, TASK_WAIT,
                           is_held ? "Waiting for a maintainer to approve the workflow run" : "Measuring");
    target->task = TASK_GATE;
    Pull pull;
    if (!siblings_read(job, target, error))
        return false;
    if (!find_pull(job, target, run, &pull))
        return target_rest(target, TASK_NONE, "No open pull request has %.7s as its head any more.",
                           target->sha);
    target->pull_head = g_strdup(pull.head);
    return target_take_pull(job, target, &pull, error) && await_workflow_approval(job, target);
}

bool target_from_event(CiJob *job, Target *target, GError **error) {
    static const struct {
        const char *name;
        bool (*read)(CiJob *job, Target *target, GError **error);
    } events[] = {
        {"pull_request", from_pull_request},
        {"pull_request_target", from_pull_request},
        {"issue_comment", target_from_comment},
        {"workflow_run", from_workflow_run},
        {"merge_group", from_merge_group},
        {"workflow_dispatch", from_dispatch},
        {"push", from_push},
        {"schedule", from_schedule},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(events); i++)
        if (job_is_for(job, events[i].name))
            return events[i].read(job, target, error);
    return fail(error,
                "the event '%s' is not supported; use pull_request, issue_comment, workflow_run, "
                "merge_group, workflow_dispatch, push or schedule",
                job->event_name);
}
