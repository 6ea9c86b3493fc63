#include "baseline/gate.h"

#include "baseline/context.h"
#include "gate/kept_base.h"
#include "judge/outcome.h"

enum { ALONE_ROUNDS = 3 };

static bool has_lockstep_rows(const Report *report) {
    for (size_t i = 0; i < report->comparisons->len; i++)
        if (report_at(report, i)->series.mode == MODE_LOCKSTEP)
            return true;
    return false;
}

static bool fill_baselines(const BaselineContext *context, Report *report, GError **error) {
    const Timeline *timeline = context->timeline;
    g_autofree char *class = machine_class(&report->machine);
    bool knows_machine = timeline_machine_index(timeline, class) != NO_INDEX;
    if (!knows_machine)
        issues_printf(report->issues, ISSUE_BASELINES,
                      "The stored values are from other hardware (%s), so they are not comparable.",
                      (char *)timeline->machines->pdata[timeline->machines->len - 1]);
    /* Records are of processes that had the machine to themselves. */
    g_autoptr(Report) alone = NULL;
    if (knows_machine && has_lockstep_rows(report)) {
        alone = run_measure(context->run, &(Sampling){.head_only = true, .min_rounds = ALONE_ROUNDS}, error);
        if (!alone)
            return false;
    }
    Stored stored = context_stored(context);
    baseline_fill(&stored, report, alone);
    return true;
}

static Report *measure(const BaselineContext *context, const GateOptions *gate, GError **error) {
    Run *run = context->run;
    Trial trial = {0};
    if (run->sides.policy->against == AGAINST_BASELINE && !try_records(context, &trial, error))
        return NULL;
    g_autoptr(Report) alone = trial.report;
    if (trial.is_cleared)
        return g_steal_pointer(&alone);
    g_autoptr(Report) report = run_all(run, &(Sampling){.min_rounds = gate->min_rounds}, error);
    if (!report)
        return NULL;
    if (trial_outlasts(&trial, report))
        return g_steal_pointer(&alone);
    if (context_has_records(context) && run->suites->len > 0 && !fill_baselines(context, report, error))
        return NULL;
    if (gate->explains)
        explain_regressions(run, &(ExplainOptions){0}, report);
    return g_steal_pointer(&report);
}

static void name_store(Report *report, const char *store) {
    g_autoptr(GString) start = g_string_new("benchgate run");
    append_flag(start, "store", store);
    GString *command = g_string_new(report->reproduce);
    g_string_replace(command, "benchgate run", start->str, 1);
    replace_string(&report->reproduce, g_string_free(command, false));
}

/* NULL if the result rests on a kept build of the base that could not be confirmed. */
static Report *try_gate(const RunOptions *options, const GateOptions *gate) {
    g_auto(Run) run = {0};
    g_auto(BaselineContext) context = {0};
    g_autoptr(GError) error = NULL;
    Report *report = NULL;
    if (run_open(&run, options, &error) && run_check_settings(&run, &error) &&
        context_read(&context, &run, gate->store, gate->asks_origin, &error))
        report = measure(&context, gate, &error);
    BaseTrust trust = run_check_kept_base(&run, report, error);
    run_release(&run);
    if (report) {
        run_check_rules(&run, report);
        drift_settle(&context, report);
        report_decide(report);
    } else {
        report = run_report_error(&run, error);
    }
    if (report->reproduce)
        name_store(report, gate->store);
    /* Drift and idle rules can still make it fail. */
    if (trust == BASE_IS_IN_DOUBT || (trust == BASE_IS_KEPT && report->blocking))
        g_clear_pointer(&report, report_free);
    return report;
}

Report *gate_run(const RunOptions *options, const GateOptions *gate) {
    Report *report = try_gate(options, gate);
    if (report)
        return report;
    progress_say(options->progress, true,
                 "Running again with a fresh build of the base, to confirm the result");
    options->cache->reads = false;
    return try_gate(options, gate);
}
