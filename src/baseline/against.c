/* `against: baseline`, and the reasons to measure the base after all. */
#include "baseline/context.h"

#include "base/glob.h"
#include "base/text.h"
#include "judge/sequential.h"

static char *const workflow_globs[] = {".github", NULL};

static char *describe_suite(const SuiteRun *suite) {
    return *suite->name ? g_strdup_printf("suite `%s`", suite->name) : g_strdup("this command");
}

/* The records are of the base's benchmarks, run in the base's way. */
static const char *difference_of_head(Run *run) {
    if (run->sides.folders[SIDE_BASE])
        return "it was given as a folder, so benchgate cannot tell which records belong to it";
    if (run_harness_change(run) != HARNESS_SAME)
        return "the head changes `harness` files, so the records are of other benchmarks";
    if (issues_find(run->issues, ISSUE_COMMANDS_EDITED, NULL) ||
        issues_find(run->issues, ISSUE_SUITE_RENAMED, NULL))
        return "the head changes how the benchmarks are built or run";
    if (globs_match_any(workflow_globs, run_changed_files(run)))
        return "the head changes `.github`, so the job may be set up differently from the recorded ones";
    return NULL;
}

/* What was merged after the newest record must not be blamed on the head, nor cover for it. */
static char *gap_in_records(const BaselineContext *context, const SuiteRun *suite) {
    const SuiteRecords *records = g_hash_table_lookup(context->suites, suite->name);
    g_autofree char *subject = describe_suite(suite);
    unsigned count = records ? records->count : 0;
    if (count < BASELINE_FEWEST)
        return g_strdup_printf(
            "%s has %u record%s with this machine class, harness, commands and inputs, and a "
            "test needs %d",
            subject, count, plural(count), BASELINE_FEWEST);
    g_auto(GStrv) changed = context_changed_since(context, records->newest);
    if (changed && !*changed)
        return NULL;
    if (!globs_match_any(workflow_globs, changed) &&
        !changes_reach_suite(context->run, suite->policy, changed))
        return NULL;
    return g_strdup_printf("the base has changed since the last such record of %s, `%.7s`", subject,
                           records->newest);
}

static char *lack_of_records(const BaselineContext *context) {
    Run *run = context->run;
    if (!context_has_records(context))
        return g_strdup("there are no stored baselines");
    g_autofree char *class = machine_class(&run->machine);
    if (timeline_machine_index(context->timeline, class) == NO_INDEX)
        return g_strdup("the stored baselines are all from other hardware");
    char *reason = g_strdup(difference_of_head(run));
    for (size_t i = 0; !reason && i < run->suites->len; i++)
        reason = gap_in_records(context, run->suites->pdata[i]);
    return reason;
}

/* Whether the base gives this row to this run, as the newest record of its suite shows. */
static bool is_of_base(const BaselineContext *context, const RecordedSeries *recorded) {
    const RowId *id = &recorded->series.id;
    const SuiteRecords *records = g_hash_table_lookup(context->suites, id->suite);
    unsigned last = recorded_point(recorded, recorded->points->len - 1)->commit;
    return records && same(timeline_commit(context->like_base, last)->id, records->newest) &&
           run_wants(context->run, id) && (!records->is_split || run_shard_owns(context->run, id));
}

/* Only the base can show that a row is new, or that it is gone. */
static char *difference_in_rows(const BaselineContext *context, const Stored *stored, const Report *report) {
    g_autofree RecordedSeries **matches = baseline_match(stored, report);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < report->comparisons->len; i++) {
        const Series *series = &report_at(report, i)->series;
        g_autofree char *path = row_id_path(&series->id);
        g_hash_table_add(seen, matches[i]);
        if (series->status[SIDE_HEAD] == STATUS_FAILED || series->misses[SIDE_HEAD] > 0)
            return g_strdup_printf("`%s` fails on the head", path);
        if (series->status[SIDE_HEAD] == STATUS_OK && series->role != ROLE_DETAIL &&
            !(matches[i] && is_of_base(context, matches[i])))
            return g_strdup_printf("the base's record has no %s for `%s`", series->id.metric, path);
    }
    for (size_t i = 0; i < context->like_base->series->len; i++) {
        const RecordedSeries *recorded = context->like_base->series->pdata[i];
        g_autofree char *path = row_id_path(&recorded->series.id);
        if (!g_hash_table_contains(seen, recorded) && is_of_base(context, recorded))
            return g_strdup_printf("the head gives no %s for `%s`, which the records have",
                                   recorded->series.id.metric, path);
    }
    return NULL;
}

/* Doubt that came up while the head ran may be the base's too. `known` issues were there before. */
static char *new_doubt(const Report *report, size_t known) {
    for (size_t i = known; i < report->issues->len; i++) {
        const Issue *issue = issue_at(report->issues, i);
        if (issue_types[issue->kind].effect != EFFECT_NONE && issue->kind != ISSUE_NOTHING_GATED)
            return g_strdup_printf("the head alone left doubt (`%s`)", issue_types[issue->kind].word);
    }
    return NULL;
}

/* Building the base would only halve the rounds, so too few are no reason to. */
static void note_few_rounds(Report *alone) {
    for (size_t i = 0; i < alone->comparisons->len; i++) {
        const Comparison *row = report_at(alone, i);
        unsigned count = series_count(&row->series, SIDE_HEAD);
        if (row->gated && series_is_speed(&row->series) && count > 0 && count < ROUNDS_TO_CLEAR) {
            issues_add(alone->issues, &(Issue){ISSUE_FEW_ROUNDS});
            return;
        }
    }
}

bool try_records(const BaselineContext *context, Trial *trial, GError **error) {
    Run *run = context->run;
    size_t known = run->issues->len;
    g_autofree char *reason = lack_of_records(context);
    if (!reason) {
        trial->report = run_all(run, &(Sampling){.head_only = true, .min_rounds = ROUNDS_TO_CLEAR}, error);
        if (!trial->report)
            return false;
        Stored like_base = {context->like_base, run->sides.plans[SIDE_HEAD]}, all = context_stored(context);
        reason = difference_in_rows(context, &like_base, trial->report);
        reason = reason ? reason : new_doubt(trial->report, known);
        note_few_rounds(trial->report);
        g_autofree char *unsettled = baseline_judge(&like_base, trial->report);
        trial->fails_clearly = baseline_fails_clearly(&like_base, trial->report);
        baseline_fill_trends(&all, trial->report, NULL);
        reason = reason ? reason : g_steal_pointer(&unsettled);
    }
    trial->is_cleared = !reason;
    if (reason)
        issues_add(run->issues, &(Issue){ISSUE_BASE_MEASURED, .detail = reason});
    return true;
}

static bool has_faltered(const Series *series, Side side) {
    bool has_false_flag = series->role == ROLE_CHECK && series->warm_up[side] <= 0;
    for (size_t i = 0; series->role == ROLE_CHECK && i < series_count(series, side); i++)
        has_false_flag |= series_sample(series, side, i).value <= 0;
    return has_false_flag || series->status[side] == STATUS_FAILED || series->misses[side] > 0;
}

/* What failed while the head ran alone is not forgotten because it did not fail again. */
static void keep_failures(const Report *alone, Report *paired) {
    g_autofree Comparison **matches = report_match(alone, paired);
    for (size_t i = 0; i < alone->comparisons->len; i++) {
        const Comparison *row = matches[i];
        if (!row || row->caveats & CAVEAT_IGNORED || !has_faltered(&report_at(alone, i)->series, SIDE_HEAD) ||
            has_faltered(&row->series, SIDE_BASE) || has_faltered(&row->series, SIDE_HEAD))
            continue;
        g_autofree char *detail =
            g_strdup_printf("`%s` failed while the head ran alone", row->series.id.name);
        issues_add(paired->issues, &(Issue){ISSUE_FAILURE_UNEXPLAINED, {row->series.id.suite}, detail});
    }
}

bool trial_outlasts(Trial *trial, Report *paired) {
    if (!trial->report)
        return false;
    keep_failures(trial->report, paired);
    bool is_untested = trial->fails_clearly && paired->outcome != OUTCOME_FAIL;
    for (size_t i = 0; is_untested && i < trial->report->comparisons->len; i++) {
        const Comparison *row = report_at(trial->report, i);
        is_untested = !row->blocking || issues_find(paired->issues, ISSUE_BASE_BROKEN, &row->series.id);
    }
    if (is_untested)
        issues_printf(trial->report->issues, ISSUE_BASELINES,
                      "The base does not run here, so its records decide alone.");
    return is_untested;
}
