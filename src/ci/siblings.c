/* A status belongs to a commit, so it speaks for every open pull request with that head, each against the
 * target that it has now. */
#include "ci/gate_comment.h"
#include "ci/status.h"
#include "git/git.h"
#include "git/remote.h"

/* GitHub finds nothing by the label of a fork that has its parent's owner. */
static cJSON *read_pulls(const CiJob *job, const char *source, bool may_be_fork, GError **error) {
    g_autoptr(cJSON) pulls = github_pulls_from(job->github, source, error);
    return pulls && !pulls->child && may_be_fork ? github_pulls_from(job->github, NULL, error)
                                                 : g_steal_pointer(&pulls);
}

bool siblings_read(CiJob *job, const Target *target, GError **error) {
    if (!job->siblings && target->source)
        job->siblings =
            read_pulls(job, target->source, target->is_fork || job_is_for(job, "workflow_run"), error);
    return job->siblings || !target->source;
}

bool sibling_shares_head(const cJSON *item, const Target *target, Pull *pull) {
    return pull_read(item, pull, NULL) && pull->is_open && same(pull->head, target->sha);
}

static bool is_listed(const cJSON *pulls, unsigned number, Pull *pull) {
    const cJSON *item = NULL;
    cJSON_ArrayForEach(item, pulls)
        if (pull_read(item, pull, NULL) && pull->number == number)
            return true;
    return false;
}

/* Adds it to the job's `siblings` unless it is there. False if there is no telling whether it exists. */
static bool look_up(CiJob *job, unsigned number, Pull *pull) {
    if (is_listed(job->siblings, number, pull))
        return true;
    g_autoptr(GError) problem = NULL;
    cJSON *item = github_get_pull(job->github, number, &problem);
    if (item)
        cJSON_AddItemToArray(job->siblings, item);
    return is_listed(job->siblings, number, pull) || g_error_matches(problem, GITHUB_ERROR, 404);
}

/* Those from the target's branch, and any other that has had a status on this commit. */
static bool read_all(CiJob *job, const Target *target, const Ledger *ledger) {
    Pull pull;
    if (!target->source && target->pull && !job->siblings) {
        g_autoptr(cJSON) own = github_get_pull(job->github, target->pull, NULL);
        if (!pull_read(own, &pull, NULL))
            return false;
        g_autofree char *source = branch_label(pull.head_repository, pull.head_branch);
        if (!siblings_read(job, &(Target){.source = source, .is_fork = pull.is_fork}, NULL))
            return false;
    }
    if (!siblings_read(job, target, NULL))
        return false;
    job->siblings = job->siblings ? job->siblings : cJSON_CreateArray();
    for (size_t i = 0; i < ledger->stamps->len; i++) {
        unsigned number = g_array_index(ledger->stamps, Stamp, i).pull;
        if (number && !look_up(job, number, &pull))
            return false;
    }
    return !target->pull ||
           (look_up(job, target->pull, &pull) && is_listed(job->siblings, target->pull, &pull));
}

/* A stage that is held to authorize's base may have learnt the target's name only after it changed. */
static bool has_other_target(const CiJob *job, const Target *target, const Stamp *own, const Pull *pull) {
    if (own->branch && own->branch != g_str_hash(pull->branch))
        return true;
    if (!job->options->base || job_is_for(job, "pull_request") || same(target->base, pull->base))
        return false;
    g_autofree char *tip = branch_tip(pull->branch);
    return !tip || !(same(tip, target->base) || commit_is_ancestor(target->base, tip));
}

/* True unless the branch is known to have no config. */
static bool is_gated(const CiJob *job, const char *branch) {
    g_autofree char *tip = branch_tip(branch);
    g_autoptr(GError) problem = NULL;
    if (tip && commit_fetch(tip, NULL))
        g_free(git_read_file(NULL, tip, job->config, LIMIT_CONFIG_BYTES, &problem));
    return !error_is(problem, ERROR_NOT_FOUND);
}

static bool is_in_the_way(CiJob *job, const Target *target, const Stamp *own, const Ledger *ledger,
                          const Pull *other, Obstacle *obstacle) {
    g_auto(GateComment) gate_comment = {0};
    job_forget_comments(job);
    bool is_read = gate_comment_find(job, &(Target){.pull = other->number, .policy = target->policy},
                                     &gate_comment, NULL);
    job_forget_comments(job);
    if (!is_read)
        return obstacle_set(
            obstacle, STATE_ERROR,
            "The result of another pull request with this head could not be read; comment /benchgate run");
    /* What this run wrote before it knew its pull request is not the other's. */
    g_auto(Ledger) theirs = {.stamps = g_array_new(false, false, sizeof(Stamp))};
    for (size_t i = 0; i < ledger->stamps->len; i++) {
        const Stamp *stamp = &g_array_index(ledger->stamps, Stamp, i);
        if (stamp->pull || stamp->run != own->run)
            g_array_append_val(theirs.stamps, *stamp);
    }
    Stamp commented;
    bool has_result =
        stamp_of_comment(&gate_comment.saved, target->sha, other->number, gate_comment.url, &commented);
    const Stamp *stamp = ledger_standing(&theirs, other->number, has_result ? &commented : NULL, NULL);
    if (!stamp || (stamp->branch && stamp->branch != g_str_hash(other->branch)))
        return is_gated(job, other->branch) &&
               obstacle_set(obstacle, STATE_PENDING,
                            "Passed, but #%u, into %s, has the same head and no result yet", other->number,
                            other->branch);
    if (stamp->state == STATE_SUCCESS)
        return false;
    if (state_is_red(stamp->state))
        job_warn(job,
                 "Pull request %u has the same head and fails. If it is closed, comment '/benchgate run'.",
                 other->number);
    obstacle->url = g_strdup(stamp->url);
    return obstacle_set(obstacle, stamp->state, "#%u, into %s: %s", other->number, other->branch,
                        stamp->description);
}

bool pulls_find_obstacle(CiJob *job, const Target *target, const Stamp *own, const Ledger *ledger,
                         Obstacle *obstacle) {
    if (!read_all(job, target, ledger))
        return obstacle_set(
            obstacle, STATE_ERROR,
            "Passed, but the pull requests with this head could not be read; comment /benchgate run");
    Pull pull;
    if (target->pull && is_listed(job->siblings, target->pull, &pull) &&
        has_other_target(job, target, own, &pull))
        return obstacle_set(obstacle, STATE_PENDING,
                            "Not measured against its present target, %s; comment /benchgate run",
                            pull.branch);
    const cJSON *item = NULL;
    cJSON_ArrayForEach(item, job->siblings)
        if (sibling_shares_head(item, target, &pull) && pull.number != target->pull &&
            is_in_the_way(job, target, own, ledger, &pull, obstacle))
            return true;
    return false;
}
