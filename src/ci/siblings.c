#include "ci/siblings.h"

#include "ci/gate_comment.h"

bool siblings_read(Job *job, const Target *target, GError **error) {
    if (!job->siblings && target->source)
        job->siblings = github_pulls_from(job->github, target->source, error);
    return job->siblings || !target->source;
}

const cJSON *siblings_list(Job *job, const Target *target) {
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

static bool read_result(Job *job, const Target *target, const Pull *other, Sticky *sticky) {
    job_forget_comments(job);
    bool is_read = sticky_find(job, &(Target){.pull = other->number, .policy = target->policy}, sticky, NULL);
    job_forget_comments(job);
    return is_read;
}

bool siblings_set_status(Job *job, const Target *target, State state, const char *description,
                         const char *url) {
    const cJSON *pulls = state == STATE_SUCCESS ? siblings_list(job, target) : NULL, *item = NULL;
    cJSON_ArrayForEach(item, pulls) {
        Pull other;
        g_auto(Sticky) sticky = {0};
        if (!sibling_shares_head(item, target, &other) || other.number == target->pull)
            continue;
        if (!read_result(job, target, &other, &sticky))
            return job_set_status(
                job, target->sha, STATE_ERROR,
                "The result of another pull request with this head could not be read; comment /benchgate run",
                url);
        if (!same(sticky.ledger.sha, target->sha) || !state_is_red(sticky.ledger.state))
            continue;
        job_warn(job,
                 "Pull request %u has the same head and fails, so the status stays red. If it is closed, "
                 "comment '/benchgate run'.",
                 other.number);
        g_autofree char *theirs =
            g_strdup_printf("#%u, into %s: %s", other.number, other.branch, sticky.ledger.description);
        return job_set_status(job, target->sha, sticky.ledger.state, theirs, sticky.url);
    }
    return job_set_status(job, target->sha, state, description, url);
}
