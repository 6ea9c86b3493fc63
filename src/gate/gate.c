#include "gate/gate.h"

#include "base/file.h"
#include "config/config.h"
#include "gate/rows.h"
#include "gate/stage.h"
#include "judge/judge.h"
#include "judge/outcome.h"
#include "sys/clock.h"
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
static void note_gpu_state(Report *report) {
    GpuState state;
    if (!report->machine.gpu || !nvml_read(&state, NULL))
        return;
    if (state.processes > 0)
        issues_add(report->issues, &(Issue){ISSUE_GPU_SHARED});
    if (state.throttling)
        issues_add(report->issues, &(Issue){ISSUE_GPU_THROTTLED, .detail = state.throttling});
}

/* Only the judge knows: its last look may settle a row that was open when the rounds ended. */
static void note_round_limit(const Plan *policy, Report *report) {
    for (size_t i = 0; policy->max_rounds && i < report->comparisons->len; i++)
        if (report_at(report, i)->doubtful && report_at(report, i)->rounds >= policy->max_rounds)
            issues_add(report->issues, &(Issue){ISSUE_ROUND_LIMIT});
}

static bool measure_lineup(const GateRequest *request, const Sides *sides, GArray *lineup, Report *report,
                           GError **error) {
    g_auto(Stage) stage = {request, sides, lineup, report};
    note_gpu_state(report);
    if (!stage_prepare(&stage, error))
        return false;
    g_autoptr(GArray) contests = rows_from_lineup(lineup, sides, request, report, error);
    if (!contests)
        return false;
    MeasureOptions options = {sides->policy, request->min_rounds, request->progress};
    progress_say(request->progress, true, "Measuring");
    double started = clock_seconds();
    bool has_measured =
        (request->head_only ? measure_head : measure_rounds)(contests, &options, report, error);
    report->seconds = clock_seconds() - started;
    if (!has_measured)
        return false;
    note_gpu_state(report);
    judge_report(report, sides->policy);
    note_round_limit(sides->policy, report);
    if (request->judged)
        request->judged(contests, sides->policy, report, request->data);
    return true;
}

static bool run(const GateRequest *request, Sides *sides, Report *report, GError **error) {
    if (!sides_resolve(sides, request, report, error))
        return false;
    host_describe(&report->machine, uses_gpu(sides->policy));
    bool is_edited = sides->changes && *sides->changes;
    if (sides->commits[SIDE_BASE] && same(sides->commits[SIDE_BASE], sides->commits[SIDE_HEAD]) &&
        !is_edited && !request->head_only)
        issues_add(report->issues, &(Issue){ISSUE_SAME_COMMIT});
    g_autoptr(GArray) lineup = lineup_make(sides, request, report, error);
    if (lineup && lineup->len > 0)
        return measure_lineup(request, sides, lineup, report, error);
    if (lineup)
        judge_report(report, sides->policy);
    return lineup != NULL;
}

Report *gate_run(const GateRequest *request, Plan **policy) {
    Report *report = report_new();
    report->variant = g_strdup(request->variant);
    report->shard = request->shard;
    report->shards = request->shards;
    report->partial = request->suite || request->filter || request->benchmarks;
    g_auto(Sides) sides = {0};
    g_autoptr(GError) error = NULL;
    if (!run(request, &sides, report, &error))
        report_add_error(report, error);
    report_decide(report);
    if (policy)
        *policy = g_steal_pointer(&sides.policy);
    return report;
}

Report *gate_run_with_config(GateRequest request, const char *config) {
    g_autoptr(GError) error = NULL;
    g_autofree char *folder = g_dir_make_tmp("benchgate-XXXXXX", &error);
    g_autofree char *path = folder ? g_build_filename(folder, CONFIG_NAME, NULL) : NULL;
    request.config = path;
    Report *report = path && file_write(path, config, &error) ? gate_run(&request, NULL) : report_new();
    if (error) {
        report_add_error(report, error);
        report_decide(report);
    }
    if (folder)
        path_remove(folder, NULL);
    return report;
}
