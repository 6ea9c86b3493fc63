/* Refreshing the baselines after a merge, and telling people about a step in the history. */
#include "ci/stages.h"

#include "baseline/refresh.h"
#include "ci/command.h"
#include "gate/kept_base.h"

/* A merge seldom has more, and GitHub limits how fast comments may be made. */
enum { MOST_ANNOUNCEMENTS = 5 };

/* Pull requests will be compared with the pushed commit. Its job has run only merged code, so it alone adds
 * to the cache. The output tells the action to save the folder. */
static void keep_build(const CiJob *job, RunOptions request) {
    BuildCache cache = {measure_cache_folder(job), .writes = true};
    if (!cache.folder || !job_is_for(job, "push"))
        return;
    request.cache = &cache;
    request.ignores_paths = true;
    g_autoptr(GError) problem = NULL;
    if (!keep_as_base(&request, &problem))
        job_warn(job, "Could not keep this commit's build for pull requests: %s.", problem->message);
    if (cache.has_written)
        job_output(job, "kept", "true");
}

static char *measure_record(const CiJob *job, const Target *target, GError **error) {
    RunOptions request;
    if (!measure_request(job, target, &request, error))
        return NULL;
    request.revisions[SIDE_HEAD] = target->sha;

    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);

    g_autoptr(GError) problem = NULL;
    char *record = refresh_measure(&request, notes, &problem);
    for (size_t i = 0; i < notes->len; i++)
        job_say(job, "%s", (char *)notes->pdata[i]);
    if (!record) {
        g_autofree char *text = error_text(problem);
        fail(error, "%s", text);
        return NULL;
    }
    keep_build(job, request);
    return record;
}

static void post(CiJob *job, Thread thread, const char *body) {
    g_autoptr(GError) problem = NULL;
    g_autoptr(cJSON) posted = github_post_comment(job->github, thread, body, &problem);
    if (!posted)
        job_warn(job, "Could not report a step in the history: %s.", problem->message);
}

static void announce(CiJob *job, const Announcement *step) {
    g_autofree char *body =
        g_strdup_printf(OWN_COMMENT_PREFIX "-step %s %s -->\n%s", step->before, step->after, step->markdown);
    post(job, (Thread){.commit = step->after}, body);
    g_autoptr(GError) problem = NULL;
    g_autoptr(cJSON) pulls = github_pulls_with_commit(job->github, step->after, &problem);
    if (problem)
        job_warn(job, "Could not find the pull request that brought %.7s: %s.", step->after,
                 problem->message);
    const cJSON *pull = NULL;
    /* Open pull requests that merely contain the commit are listed too. */
    cJSON_ArrayForEach(pull, pulls)
        if (json_string(pull, "merged_at") && json_count(pull, "number"))
            post(job, (Thread){json_count(pull, "number")}, body);
}

static bool store(CiJob *job, const Target *target, const GPtrArray *records, GError **error) {
    RefreshTarget place = {.commit = target->sha,
                           .policy = target->policy,
                           .repository_url = job->repository_url,
                           .progress = job->options->progress};
    g_auto(Refreshed) refreshed = {0};
    if (!refresh_publish(&place, records, &refreshed, error)) {
        g_prefix_error(error, "cannot refresh the baselines (pushing them needs 'contents: write'): ");
        return false;
    }
    job_say(job, "%s", refreshed.summary);
    job_summarize(job, refreshed.summary);
    for (size_t i = 0; i < MIN(refreshed.announcements->len, MOST_ANNOUNCEMENTS); i++)
        announce(job, refreshed.announcements->pdata[i]);
    return true;
}

bool merges_refresh(CiJob *job, Target *target, GError **error) {
    target_read_policy(job, target);
    if (target->policy_error)
        return fail(error, "cannot read the config: %s", target->policy_error->message);
    g_autoptr(GPtrArray) records = parts_of_job(job, target, measure_record, error);
    return records && (!job_does(job, CI_PUBLISH) || store(job, target, records, error));
}
