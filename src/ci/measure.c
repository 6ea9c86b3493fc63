/* The stage that runs the change's code. It writes nothing to GitHub. */
#include "ci/stages.h"

#include "baseline/gate.h"
#include "ci/gate_comment.h"
#include "git/remote.h"
#include "judge/outcome.h"

/* Enough for the judge's test of ranks; asking for any also keeps a failure from ending the run early. */
enum { ROUNDS_AFTER_ACCEPTANCE = 30 };

Report *report_of_error(const Target *target, const GError *error) {
    Report *report = report_new();
    report->revisions[SIDE_HEAD].commit = g_strdup(target->sha);
    report->partial = target->filter != NULL;
    report_add_error(report, error);
    report_decide(report);
    return report;
}

bool measure_request(const CiJob *job, const Target *target, RunOptions *request, GError **error) {
    const CiOptions *options = job->options;
    *request = (RunOptions){
        .labels = {[SIDE_BASE] = target->branch},
        .config = job->config,
        .trusts_only_commits = true,
        .policy_commit = target->base,
        .filter = target->filter,
        .variant = options->variant,
        .ignores_paths = target->filter != NULL,
        .progress = options->progress,
    };
    return (!options->shard || shard_parse(options->shard, &request->shard, &request->shards, error)) &&
           commit_fetch(target->base, error);
}

/* Any other stage holds a token that can write. */
const char *measure_cache_folder(const CiJob *job) {
    return job->options->stage == CI_MEASURE ? job->options->cache : NULL;
}

typedef enum { MERGE_UNWANTED, MERGE_WANTED, MERGE_MAY_HAVE_FAILED } MergeNeed;

/* A comment or a dispatch names no test merge, and a push may name one that is out of date. But a slowdown
 * that only the merge has would turn green on the bare head. */
static MergeNeed merge_need(CiJob *job, Target *target) {
    g_auto(GateComment) gate_comment = {0};
    if (!target->pull || target->merge ||
        !(job_is_for(job, "issue_comment") || job_is_for(job, "workflow_dispatch") ||
          job_is_for(job, "pull_request")))
        return MERGE_UNWANTED;
    target_read_policy(job, target);
    if (!gate_comment_find(job, target, &gate_comment, NULL))
        return MERGE_MAY_HAVE_FAILED;
    const PullState *saved = &gate_comment.saved;
    if (saved->is_of_merge && same(saved->sha, target->sha) && state_is_red(saved->state))
        return MERGE_MAY_HAVE_FAILED;
    return pull_state_wants_merge(saved, target->is_approved) ? MERGE_WANTED : MERGE_UNWANTED;
}

/* Sets the target's merge and returns its base, or NULL. */
static char *resume_merge(const CiJob *job, Target *target) {
    g_autofree char *ref = g_strdup_printf("refs/pull/%u/merge", target->pull), *merge = origin_commit(ref);
    bool was_refused = job_is_for(job, "pull_request") && same(merge, g_getenv("GITHUB_SHA"));
    g_auto(GStrv) parents = merge && !was_refused ? commit_parents(merge) : NULL;
    if (!parents || g_strv_length(parents) != 2 || !same(parents[1], target->sha) ||
        !target_branch_has(target, parents[0]))
        return NULL;
    target->merge = g_steal_pointer(&merge);
    return g_strdup(parents[0]);
}

/* A head that is not merged with the tip is compared with where it left the branch. */
static char *base_to_measure(const CiJob *job, Target *target, bool resumes_merge, GError **error) {
    char *resumed = resumes_merge ? resume_merge(job, target) : NULL;
    if (resumed)
        return resumed;
    if (!target->merge && !target->is_queued)
        return commits_merge_base(target->base, target->sha, error);
    return target->merge || commit_fetch(target->sha, error) ? g_strdup(target->base) : NULL;
}

static Report *run_gate(const RunOptions *request, bool is_settling) {
    unsigned min_rounds = is_settling ? ROUNDS_AFTER_ACCEPTANCE : 0;
    return gate_run(request, &(GateOptions){.asks_origin = true, .explains = true, .min_rounds = min_rounds});
}

/* A run stops soon after its first failure. If that failure has been accepted, what the early stop left open
 * could hide another, so the run is made again in full. */
static Report *run_with_acceptance(CiJob *job, Target *target, const RunOptions *request) {
    g_autoptr(Report) report = run_gate(request, target->is_settling);
    g_auto(GateComment) gate_comment = {0};
    bool is_brand_new = same(json_string(job->event, "action"), "opened") && job->attempt <= 1;
    if (!report->blocking || !target->pull || is_brand_new)
        return g_steal_pointer(&report);
    target_read_policy(job, target);
    job_forget_comments(job);
    if (!gate_comment_find(job, target, &gate_comment, NULL) || !gate_comment.saved.accepted)
        return g_steal_pointer(&report);
    bool has_failed = report->outcome == OUTCOME_FAIL;
    acceptance_judge(report, target->policy, &gate_comment.saved);
    if (!has_failed || report->outcome != OUTCOME_INCONCLUSIVE || target->is_settling)
        return g_steal_pointer(&report);
    progress_say(request->progress, true,
                 "What failed was accepted earlier; measuring again to settle the rest");
    Report *again = run_gate(request, true);
    acceptance_judge(again, target->policy, &gate_comment.saved);
    job_forget_comments(job);
    return again;
}

/* For a head that was measured without the target branch's later commits, since GitHub has no test merge. */
static void allow_for_bare_head(Report *report, MergeNeed need) {
    if (need == MERGE_MAY_HAVE_FAILED && !report->blocking && report->outcome != OUTCOME_ERROR) {
        g_autoptr(GError) error = NULL;
        fail(&error, "an earlier run on GitHub's test merge of this pull request failed, or its result "
                     "cannot be read, and GitHub now has no test merge to measure again; merge the target "
                     "branch into the pull request");
        report_add_error(report, error);
        report_decide(report);
    } else if (need != MERGE_UNWANTED) {
        issues_add(report->issues, &(Issue){ISSUE_NO_TEST_MERGE});
    }
}

Report *measure_gate(CiJob *job, Target *target) {
    RunOptions request;
    g_autoptr(GError) problem = NULL;
    MergeNeed need = merge_need(job, target);
    g_autofree char *base = measure_request(job, target, &request, &problem)
                                ? base_to_measure(job, target, need != MERGE_UNWANTED, &problem)
                                : NULL;
    request.revisions[SIDE_BASE] = base;
    request.revisions[SIDE_HEAD] = target->merge ? target->merge : target->sha;
    /* The change's code runs in this job and could alter the folder, so nothing is added to it. */
    BuildCache cache = {measure_cache_folder(job), .reads = true};
    request.cache = cache.folder ? &cache : NULL;
    job_forget_comments(job);
    Report *report = base ? run_with_acceptance(job, target, &request) : report_of_error(target, problem);
    if (base && !target->merge && !same(base, target->base))
        allow_for_bare_head(report, need);
    replace_string(&report->variant, g_strdup(request.variant));
    report->ended_at = (double)g_get_real_time() / G_USEC_PER_SEC;
    report->shard = request.shard;
    report->shards = request.shards;
    replace_string(&report->revisions[SIDE_HEAD].commit, g_strdup(target->sha));
    replace_string(&report->revisions[SIDE_HEAD].label, NULL);
    if (report->reproduce && (target->merge || target->is_fork || target->is_queued))
        replace_string(&report->reproduce, g_strdup_printf("git fetch origin %s && %s",
                                                           request.revisions[SIDE_HEAD], report->reproduce));
    for (size_t i = 0; i < report->issues->len; i++)
        job_scrub(job, (char **)&issue_at(report->issues, i)->detail);
    job_scrub(job, &report->failure.message);
    job_scrub(job, &report->failure.output);
    return report;
}
