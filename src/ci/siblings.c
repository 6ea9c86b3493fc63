/* Pull requests from one branch into several. They share a head, and so one status. */
#include "ci/target.h"

#include "ci/gate_comment.h"

bool siblings_read(CiJob *job, const Target *target, GError **error) {
    if (!job->siblings && target->source)
        job->siblings = github_pulls_from(job->github, target->source, error);
    return job->siblings || !target->source;
}

const cJSON *siblings_list(CiJob *job, const Target *target) {
    g_autoptr(GError) problem = NULL;
    if (!siblings_read(job, target, &problem)) {
        job_warn(job, "Could not look for other pull requests from this branch: %s.", problem->message);
        job->siblings = cJSON_CreateArray();
    }
    return job->siblings;
}

bool sibling_shares_head(const cJSON *item, const Target *target, Pull *pull) {
    return pull_read(item, pull, NULL) && pull->is_open && same(pull->head, target->sha);
}

static bool read_result(CiJob *job, const Target *target, const Pull *other, GateComment *gate_comment) {
    job_forget_comments(job);
    bool is_read = gate_comment_find(job, &(Target){.pull = other->number, .policy = target->policy},
                                     gate_comment, NULL);
    job_forget_comments(job);
    return is_read;
}

bool siblings_set_status(CiJob *job, const Target *target, State state, const char *description,
                         const char *url) {
    const cJSON *pulls = state == STATE_SUCCESS ? siblings_list(job, target) : NULL, *item = NULL;
    cJSON_ArrayForEach(item, pulls) {
        Pull other;
        g_auto(GateComment) gate_comment = {0};
        if (!sibling_shares_head(item, target, &other) || other.number == target->pull)
            continue;
        if (!read_result(job, target, &other, &gate_comment))
            return job_set_status(
                job, target->sha, STATE_ERROR,
                "The result of another pull request with this head could not be read; comment /benchgate run",
                url);
        if (!same(gate_comment.saved.sha, target->sha) || !state_is_red(gate_comment.saved.state))
            continue;
        job_warn(job,
                 "Pull request %u has the same head and fails, so the status stays red. If it is closed, "
                 "comment '/benchgate run'.",
                 other.number);
        g_autofree char *theirs =
            g_strdup_printf("#%u, into %s: %s", other.number, other.branch, gate_comment.saved.description);
        return job_set_status(job, target->sha, gate_comment.saved.state, theirs, gate_comment.url);
    }
    return job_set_status(job, target->sha, state, description, url);
}
