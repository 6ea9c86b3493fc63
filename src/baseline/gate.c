#include "baseline/gate.h"

#include "base/text.h"
#include "baseline/against.h"
#include "baseline/drift.h"
#include "baseline/record.h"
#include "baseline/record_rounds.h"
#include "judge/judge.h"
#include "judge/outcome.h"
#include "sys/cancel.h"

enum { ALONE_ROUNDS = 3 };

/* Someone who has just recorded a baseline expects it to be used before it is committed. */
static bool add_uncommitted(Store *store, const Sides *sides, GError **error) {
    static const char prefix[] = "?? " BASELINES_FOLDER "/";
    g_autoptr(GHashTable) paths = g_hash_table_new(g_str_hash, g_str_equal);
    for (char **change = sides->changes; change && *change; change++)
        if (g_str_has_prefix(*change, prefix))
            g_hash_table_add(paths, *change + strlen(prefix));
    return g_hash_table_size(paths) == 0 || store_add_tree(store, sides->repo, paths, error);
}

/* A data branch that is out of reach does not keep the base's own records from being read. */
static bool add_usual_locations(Store *store, const StoreChoice *choice, BaselineContext *context,
                                GError **error) {
    const Sides *sides = &context->sides;
    if (sides->folders[SIDE_BASE] ? !store_add_tree(store, sides->folders[SIDE_BASE], NULL, error)
                                  : !store_add_commit(store, sides->commits[SIDE_BASE], error))
        return false;
    g_autoptr(GError) problem = NULL;
    if (!store_add_data_branch(store, choice->asks_origin, &problem)) {
        store_note(store, "The data branch was not read: %s", problem->message);
        context->is_lacking = true;
    }
    return cancel_check(error) && add_uncommitted(store, sides, error);
}

static bool read_records(Store *store, const GateRequest *request, const StoreChoice *choice,
                         BaselineContext *context, GError **error) {
    if (choice->store ? !store_add_named(store, choice->store, false, error)
                      : !add_usual_locations(store, choice, context, error))
        return false;
    g_autoptr(GPtrArray) ordered = store_order(store, context->base.commit, RECENT_ANCESTORS, error);
    if (!ordered)
        return false;
    context->pin = ordered->len ? records_find_pin(store, context->sides.policy) : NULL;
    g_autoptr(GPtrArray) files =
        records_in_window(ordered, &(Window){request->variant, false, BASELINE_WINDOW, context->pin});
    if (files->len == 0 && (choice->store || store->files->len > 0))
        store_note(store, "The store has no record of the base or of a commit before it%s.",
                   ordered->len ? " for this variant" : "");
    context->timeline = records_read_timeline(store, files, context->sides.policy, error);
    return context->timeline != NULL;
}

/* The store is closed again before any of the project's code runs. */
static bool take_context(BaselineContext *context, const GateRequest *request, const StoreChoice *choice,
                         GError **error) {
    g_autoptr(Store) store = store_new(context->sides.repo);
    g_autoptr(GError) problem = NULL;
    bool is_read = read_records(store, request, choice, context, &problem);
    records_take_notes(store, context->notes);
    if (is_read)
        return true;
    if (choice->store || error_is(problem, ERROR_CANCELLED)) {
        g_propagate_error(error, g_steal_pointer(&problem));
        return false;
    }
    g_ptr_array_add(context->notes, g_strdup_printf("Stored baselines were not used: %s.", problem->message));
    context->is_lacking = true;
    return true;
}

typedef struct {
    const GateRequest *request;
    const BaselineContext *context;
} Filling;

static void note_other_hardware(const Timeline *timeline, Report *report) {
    g_autofree char *class = machine_class(&report->machine);
    if (timeline_machine_index(timeline, class) == NO_INDEX)
        issues_printf(report->issues, ISSUE_BASELINES,
                      "The stored values are from other hardware (%s), so they are not comparable.",
                      (char *)timeline->machines->pdata[timeline->machines->len - 1]);
}

static void fill_baselines(const GArray *contests, const Plan *policy, Report *report, void *data) {
    const Filling *filling = data;
    Stored stored = context_stored(filling->context);
    g_autofree char *class = machine_class(&report->machine);
    bool has_lockstep = false;
    for (size_t i = 0; i < report->comparisons->len; i++)
        has_lockstep |= report_at(report, i)->series.mode == MODE_LOCKSTEP;
    bool needs_alone = has_lockstep && timeline_machine_index(stored.timeline, class) != NO_INDEX;
    MeasureOptions options = {policy, ALONE_ROUNDS, filling->request->progress};
    g_autoptr(GError) problem = NULL;
    g_autoptr(Report) alone =
        needs_alone ? records_measure_alone(contests, &options, report, &problem) : NULL;
    if (problem)
        issues_printf(report->issues, ISSUE_BASELINES, "Stored baselines were not used: %s.",
                      problem->message);
    else
        baseline_fill(&stored, report, alone);
    note_other_hardware(stored.timeline, report);

    if (filling->request->judged)
        filling->request->judged(contests, policy, report, filling->request->data);
}

static Report *run_beside_base(const GateRequest *request, const BaselineContext *context, Plan **policy) {
    Filling filling = {request, context};
    GateRequest filled = *request;
    if (context->timeline && context->timeline->records > 0) {
        filled.judged = fill_baselines;
        filled.data = &filling;
    }
    return gate_run(&filled, policy);
}

static void name_store(Report *report, const char *store) {
    g_autofree char *word = text_shell_word(store), *flag = g_strconcat("benchgate run --store ", word, NULL);
    GString *command = g_string_new(report->reproduce);
    g_string_replace(command, "benchgate run", flag, 1);
    replace_string(&report->reproduce, g_string_free(command, false));
}

Report *baselines_gate_run(const GateRequest *request, const StoreChoice *choice, Plan **policy) {
    g_autoptr(Report) report = report_new();
    g_auto(BaselineContext) context = {.notes = g_ptr_array_new_with_free_func(g_free)};
    g_autoptr(GError) error = NULL;
    if (!sides_resolve(&context.sides, request, report, NULL))
        return gate_run(request, policy);
    context.base = (Revision){g_strdup(report->revisions[SIDE_BASE].commit),
                              g_strdup(report->revisions[SIDE_BASE].label)};
    if (!take_context(&context, request, choice, &error)) {
        report_add_error(report, error);
        report_decide(report);
        if (policy)
            *policy = g_steal_pointer(&context.sides.policy);
        return g_steal_pointer(&report);
    }
    Report *result = context.sides.policy->against == AGAINST_BASELINE
                         ? run_against_baselines(request, &context, policy)
                         : NULL;
    result = result ? result : run_beside_base(request, &context, policy);
    for (size_t i = 0; i < context.notes->len; i++)
        issues_printf(result->issues, ISSUE_BASELINES, "%s", (char *)context.notes->pdata[i]);
    drift_settle(request, &context, result);
    report_decide(result);
    if (choice->store && result->reproduce)
        name_store(result, choice->store);
    return result;
}
