/* A merge queue may merge every entry up to a green one. Each is compared only with the one ahead of it, so
 * its success has to speak for that one too. */
#include "ci/status.h"

#include "git/remote.h"

GStrv queue_entries(const Target *target) {
    g_autofree char *pattern = g_strconcat("refs/heads/gh-readonly-queue/", target->branch, "/*", NULL);
    return target->branch ? origin_commits(pattern) : g_new0(char *, 1);
}

/* "ALLGREEN" or "HEADGREEN"; NULL if no ruleset says, as under classic branch protection. */
static char *grouping_of(const CiJob *job, const char *branch) {
    g_autoptr(cJSON) rules = branch ? github_branch_rules(job->github, branch, NULL) : NULL;
    const cJSON *rule = NULL;
    cJSON_ArrayForEach(rule, rules)
        if (same(json_string(rule, "type"), "merge_queue"))
            return g_strdup(json_string(json_object(rule, "parameters"), "grouping_strategy"));
    return NULL;
}

bool queue_find_obstacle(const CiJob *job, const Target *target, Obstacle *obstacle) {
    g_autofree char *tip = target->branch ? branch_tip(target->branch) : NULL;
    if (tip && (same(tip, target->base) || commit_is_ancestor(target->base, tip)))
        return false;
    g_auto(Ledger) ahead = {0};
    bool is_read = ledger_read(job, target->base, &ahead, NULL);
    if (ahead.has_any && ahead.shown == STATE_SUCCESS)
        return false;
    g_autofree char *grouping = grouping_of(job, target->branch);
    if (same(grouping, "ALLGREEN"))
        return false;
    if (!is_read || (!tip && !ahead.has_any))
        return obstacle_set(obstacle, STATE_ERROR,
                            "Passed, but what is ahead of it in the queue could not be read");
    /* A queue that drops the failing entry makes this one again, and a red status would drop this one too. */
    if (state_is_red(ahead.shown))
        return obstacle_set(obstacle, same(grouping, "HEADGREEN") ? STATE_FAILURE : STATE_PENDING,
                            "Passed, but it would merge %.7s, which is ahead of it in the queue and fails",
                            target->base);
    return obstacle_set(obstacle, STATE_PENDING,
                        "Passed, and waits for %.7s, which is ahead of it in the queue", target->base);
}
