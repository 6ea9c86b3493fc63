#include "gate/run.h"

#include "gate/symbols.h"
#include "judge/judge.h"
#include "judge/outcome.h"
#include "measure/executor.h"
#include "measure/service.h"
#include "sys/host.h"
#include "sys/nvml.h"

static bool uses_gpu(const Plan *policy) {
    for (size_t i = 0; i < policy->suites->len; i++) {
        const Suite *suite = policy->suites->pdata[i];
        if (suite->needs_gpu || suite->trace_gpu)
            return true;
    }
    return false;
}

/* Asked when none of benchgate's processes is running, so any on the card is someone else's. */
static void note_gpu_state(const Run *run, GArray *issues) {
    GpuState state;
    if (!run->machine.gpu || run->suites->len == 0 || !nvml_read(&state, NULL))
        return;
    if (state.processes > 0)
        issues_add(issues, &(Issue){ISSUE_GPU_SHARED});
    if (state.throttling)
        issues_add(issues, &(Issue){ISSUE_GPU_THROTTLED, .detail = state.throttling});
}

static void suite_run_free(gpointer data) {
    SuiteRun *suite = data;
    g_clear_error(&suite->base_error);
    results_free(suite->own_listing);
    g_free(suite);
}

bool run_open(Run *run, const RunOptions *options, GError **error) {
    *run = (Run){
        .options = *options,
        .issues = issues_new(),
        .all_suites = g_ptr_array_new_with_free_func(suite_run_free),
        .suites = g_ptr_array_new(),
        .workspace = options->workspace,
        .pairs = g_array_new(false, false, sizeof(RunnerPair)),
    };
    if (!sides_resolve(&run->sides, options, run->issues, error))
        return false;
    host_describe(&run->machine, uses_gpu(run->sides.policy));
    if (!run_pick_suites(run, error))
        return false;
    note_gpu_state(run, run->issues);
    return true;
}

void run_release(Run *run) {
    for (size_t i = 0; i < run->suites->len; i++)
        for (Side side = 0; side < SIDE_COUNT; side++)
            suite_drop_runners(run->suites->pdata[i], side);
    g_array_set_size(run->pairs, 0);
    run->builds[SIDE_BASE] = run->builds[SIDE_HEAD] = NULL;
    if (!run->options.workspace)
        g_clear_pointer(&run->workspace, workspace_close);
}

void run_clear(Run *run) {
    if (!run->issues)
        return;
    run_release(run);
    g_array_unref(run->pairs);
    g_ptr_array_unref(run->suites);
    g_ptr_array_unref(run->all_suites);
    g_array_unref(run->issues);
    g_clear_pointer(&run->base_files, g_array_unref);
    g_clear_pointer(&run->changed_files, g_strfreev);
    machine_clear(&run->machine);
    sides_clear(&run->sides);
}

/* With all that is known of the run, and no rows. */
static Report *start_report(const Run *run) {
    const RunOptions *options = &run->options;
    const Sides *sides = &run->sides;
    Report *report = report_new();
    for (Side side = 0; side < SIDE_COUNT; side++)
        report->revisions[side] = revision_copy(&sides->revisions[side]);
    report->variant = g_strdup(options->variant);
    report->shard = options->shard;
    report->shards = options->shards;
    report->partial = options->suite || options->filter || options->benchmarks;
    machine_copy(&report->machine, &run->machine);
    issues_add_all(report->issues, run->issues);
    for (size_t i = 0; i < run->all_suites->len; i++) {
        const SuiteRun *suite = run->all_suites->pdata[i];
        report_expect_suite(report, NULL, suite->name, !suite->is_listed);
    }
    if (!sides->policy)
        return report;
    report->reproduce = sides_command(sides, options);
    report->policy_hash = g_strdup(sides->policy_hash);
    report->variants = g_strdupv(sides->policy->variants);
    report->threshold = sides->policy->threshold;
    report->false_alarm_rate = sides->policy->false_alarm_rate;
    return report;
}

Report *run_report_error(const Run *run, const GError *error) {
    Report *report = start_report(run);
    report_add_error(report, error);
    report_decide(report);
    return report;
}

/* Only the judge knows: its last look may settle a row that was open when the rounds ended. */
static void note_round_limit(const Plan *policy, Report *report) {
    for (size_t i = 0; policy->max_rounds && i < report->comparisons->len; i++)
        if (report_at(report, i)->doubtful && report_at(report, i)->rounds >= policy->max_rounds)
            issues_add(report->issues, &(Issue){ISSUE_ROUND_LIMIT});
}

Report *run_measure(Run *run, const Sampling *sampling, GError **error) {
    const Plan *policy = run->sides.policy;
    g_autoptr(Report) report = start_report(run);
    if (!run_add_rows(run, !sampling->head_only, report, error))
        return NULL;
    const char *seed = g_getenv("BENCHGATE_SEED");
    g_autoptr(GRand) random = seed ? g_rand_new_with_seed(g_str_hash(seed)) : g_rand_new();
    MeasureOptions options = {policy, *sampling,           &process_executor,
                              random, run->options.filter, run->options.progress};
    if (run->suites->len > 0)
        progress_say(options.progress, true, "Measuring");
    run_add_relinkers(run, sampling, random);
    bool is_measured = measure_rows(run->pairs, &options, report, error);
    run_drop_relinkers(run);
    if (!is_measured)
        return NULL;
    note_gpu_state(run, report->issues);
    judge_report(report, policy);
    note_round_limit(policy, report);
    for (size_t i = 0; i < run->pairs->len; i++) {
        const RunnerPair *pair = &g_array_index(run->pairs, RunnerPair, i);
        service_add_issues(pair->runners[SIDE_HEAD], report->issues);
        symbols_note_growth(pair, report);
    }
    report_decide(report);
    return g_steal_pointer(&report);
}

Report *run_all(Run *run, const Sampling *sampling, GError **error) {
    if (!run_build(run, sampling->head_only, error) || !run_warm_up(run, error))
        return NULL;
    g_autoptr(Report) report = run_measure(run, sampling, error);
    return report && run_confirm_broken_base(run, report, error) ? g_steal_pointer(&report) : NULL;
}
