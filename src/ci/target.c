#include "ci/target.h"

#include "config/config.h"
#include "git/remote.h"

void target_clear(Target *target) {
    char *strings[] = {target->reason, target->filter, target->sha,       target->base,
                       target->merge,  target->branch, target->pull_head, target->source};
    for (size_t i = 0; i < G_N_ELEMENTS(strings); i++)
        g_free(strings[i]);
    plan_free(target->policy);
    g_clear_error(&target->policy_error);
}

bool target_rest(Target *target, Task task, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    replace_string(&target->reason, g_strdup_vprintf(format, arguments));
    va_end(arguments);
    target->task = task;
    return true;
}

/* Just after the target has changed, GitHub's merge may still be the one with the old target. */
static bool is_into_target(const CiJob *job, const Pull *pull, const char *parent) {
    g_autofree char *tip = same(parent, pull->base) ? NULL : branch_tip(pull->branch);
    if (!tip || same(tip, parent))
        return true;
    bool is_retargeted = json_object(json_object(job->event, "changes"), "base") && pull->base;
    return commit_is_ancestor(parent, tip) && (!is_retargeted || commit_is_ancestor(pull->base, parent));
}

/* The event's base.sha can be older than the commit that GitHub merged into, and the merge can lag a push. */
static void take_merge(const CiJob *job, Target *target, const Pull *pull) {
    const char *merge = g_getenv("GITHUB_SHA");
    if (!job_is_for(job, "pull_request") || !is_whole_commit(merge))
        return;
    g_auto(GStrv) parents = commit_parents(merge);
    if (!parents || g_strv_length(parents) != 2 || !same(parents[1], target->sha) ||
        !is_into_target(job, pull, parents[0]))
        return;
    target->merge = g_strdup(merge);
    target->base = g_strdup(parents[0]);
}

bool target_take_pull(const CiJob *job, Target *target, const Pull *pull, GError **error) {
    const CiOptions *options = job->options;
    target->pull = target->pull ? target->pull : pull->number;
    target->is_fork = pull->is_fork;
    target->branch = g_strdup(pull->branch);
    replace_string(&target->source, branch_label(pull->head_repository, pull->head_branch));
    if (!target->sha)
        target->sha = g_strdup(options->sha ? options->sha : pull->head);
    take_merge(job, target, pull);
    if (!target->base)
        target->base = options->base ? g_strdup(options->base) : branch_tip(pull->branch);
    return target->base || fail(error, "cannot find the target branch '%s' on origin", pull->branch);
}

bool target_fetch_pull(const CiJob *job, Target *target, unsigned number, GError **error) {
    const CiOptions *options = job->options;
    target->pull = number;
    g_autoptr(GError) problem = NULL;
    g_autoptr(cJSON) answer = github_get_pull(job->github, number, &problem);
    Pull pull;
    if (answer && pull_read(answer, &pull, &problem)) {
        target->is_closed = !pull.is_open;
        target->pull_head = g_strdup(pull.head);
        return target_take_pull(job, target, &pull, error);
    }
    if (!options->sha || !options->base)
        return fail(error, "cannot read pull request %u: %s", number, problem->message);
    replace_string(&target->sha, g_strdup(options->sha));
    target->base = g_strdup(options->base);
    return true;
}

bool target_branch_has(const Target *target, const char *commit) {
    if (commit_is_ancestor(commit, target->base))
        return true;
    g_autofree char *tip = target->branch ? branch_tip(target->branch) : NULL;
    return tip && commit_is_ancestor(commit, tip);
}

static ConfigPlace config_at(const CiJob *job, const char *commit) {
    return (ConfigPlace){job->config, job->config, .commit = commit};
}

void target_read_policy(const CiJob *job, Target *target) {
    if (target->policy)
        return;
    ConfigPlace base = config_at(job, target->base);
    ConfigPlace head = config_at(job, target->merge ? target->merge : target->sha);
    g_autoptr(GError) why_borrowed = NULL;
    /* Only a base that is here can be said to have no config. */
    if (commit_fetch(target->base, &target->policy_error))
        target->policy = config_read_trusted(&base, &head, &why_borrowed, &target->policy_error);
    if (!target->policy)
        target->policy = plan_new();
    /* A fork's config may set the thresholds of its first run, but not whose word counts. */
    if (why_borrowed && target->is_fork) {
        g_autoptr(Plan) defaults = plan_new();
        replace_string(&target->policy->bot, g_strdup(defaults->bot));
    }
}

Plan *workflow_plan(const CiJob *job) {
    const char *commit = g_getenv("GITHUB_SHA");
    ConfigPlace place = config_at(job, commit);
    Plan *plan = is_whole_commit(commit) ? config_read_place(&place, NULL) : NULL;
    return plan ? plan : plan_new();
}

char *target_approval_line(const Target *target) {
    return g_strconcat(target->policy->approval_phrase, " ", target->sha, NULL);
}
