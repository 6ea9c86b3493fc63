/* Reads the reports of another job, which ran the change's code and so may have written anything. */
#include "ci/stages.h"

#include "config/config.h"
#include "formats/report.h"
#include "git/remote.h"

static bool is_about_head(const Target *target, const char *head, const char *base) {
    if (!head || same(head, target->sha))
        return head != NULL;
    g_auto(GStrv) parents = commit_parents(head);
    return parents && g_strv_length(parents) == 2 && same(parents[0], base) && same(parents[1], target->sha);
}

/* The branch may have moved since, so any commit of it will do from where the head left it. */
static bool is_fair_base(const Target *target, const char *base) {
    if (!base || same(base, target->base) || target->is_queued)
        return same(base, target->base);
    g_autofree char *start = commits_merge_base(target->base, target->sha, NULL);
    return start &&
           (same(base, start) || (target_branch_has(target, base) && commit_is_ancestor(start, base)));
}

static bool check_commits(const Target *target, const Report *part, GError **error) {
    const char *head = part->revisions[SIDE_HEAD].commit, *base = part->revisions[SIDE_BASE].commit;
    if (!is_about_head(target, head, base))
        return fail(error, "the report is for commit %.7s, not %.7s", head ? head : "unknown", target->sha);
    const char *branch = part->ended_at > 0 ? part->revisions[SIDE_BASE].label : NULL;
    if (part->outcome != OUTCOME_ERROR && branch && target->branch && !same(branch, target->branch))
        return fail(
            error,
            "the report compares with another branch than the present target, %s; comment '/benchgate run'",
            target->branch);
    if (part->outcome != OUTCOME_ERROR && !is_fair_base(target, base))
        return fail(error, "the report compares with commit %.7s, which is not this change's base",
                    base ? base : "unknown");
    return true;
}

/* The policy comes from the base, so nothing else would let such a change land. */
static bool head_drops_variants(const CiJob *job, const Target *target) {
    g_autoptr(Plan) head =
        config_read_place(&(ConfigPlace){job->config, job->config, .commit = target->sha}, NULL);
    return head && !head->variants;
}

static bool check_policy(const CiJob *job, const Target *target, const Report *part, GError **error) {
    const Plan *policy = target->policy;
    if (target->policy_error)
        return fail(error, "cannot read the policy: %s", target->policy_error->message);
    g_autofree char *hash = policy_hash(policy);
    if (!same(part->policy_hash, hash))
        return fail(
            error,
            "the report was made under another policy (thresholds, rules and other settings) than the target "
            "branch's; if that branch's config has just changed, push again or comment '/benchgate run'");
    if (part->against == AGAINST_BASELINE && policy->against != AGAINST_BASELINE)
        return fail(error, "the report compares the head with stored baselines, but the target branch's "
                           "config says to measure the base");
    if (part->partial && !target->filter)
        return fail(
            error, "the report comes from a filtered run, so it cannot decide the status for all benchmarks");
    if (policy->shards > 1 && part->shards != policy->shards)
        return fail(error,
                    "the config asks for %u shards, but the report comes from a run with %u; set each "
                    "measuring job's 'shard' from the authorize job's 'parts' output",
                    policy->shards, MAX(1, part->shards));
    if (policy->variants &&
        !(part->variant ? strv_has(policy->variants, part->variant) : head_drops_variants(job, target)))
        return fail(error, "a report belongs to none of the config's variants; set 'variant' on each "
                           "measuring job to one of them");
    return true;
}

/* A maintainer may paste it into a shell. */
static bool is_plain_run(const char *command) {
    return g_regex_match_simple("^(git fetch origin \\w+ && )?benchgate run"
                                "( --(base|head|config|filter|variant) ('[^']*'|[\\w./+-]+))*$",
                                command, G_REGEX_RAW, 0);
}

/* What the comment says of the commits comes from the event, not from the report. */
static void relabel(const Target *target, Report *part) {
    replace_string(&part->revisions[SIDE_HEAD].commit, g_strdup(target->sha));
    replace_string(&part->revisions[SIDE_HEAD].label, NULL);
    replace_string(&part->revisions[SIDE_BASE].label, g_strdup(target->branch));
    part->partial = target->filter != NULL;
    if (part->reproduce && !is_plain_run(part->reproduce))
        replace_string(&part->reproduce, NULL);
    for (size_t i = 0; i < part->comparisons->len; i++)
        g_free((char *)g_steal_pointer(&report_at(part, i)->series.id.variant));
}

GPtrArray *verified_reports(const CiJob *job, const Target *target, GError **error) {
    g_autoptr(GPtrArray) paths = parts_find(job, error);
    if (!paths)
        return NULL;
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func((GDestroyNotify)report_free);
    for (size_t i = 0; i < paths->len; i++) {
        Report *part = report_read_file(paths->pdata[i], error);
        if (!part)
            return NULL;
        g_ptr_array_add(parts, part);
        /* A part that failed early knows no policy, and can only make the status an error. */
        if (!check_commits(target, part, error) ||
            (part->outcome != OUTCOME_ERROR && !check_policy(job, target, part, error)))
            return NULL;
        relabel(target, part);
    }
    return g_steal_pointer(&parts);
}
