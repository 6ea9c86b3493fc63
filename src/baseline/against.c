/* `against: baseline`, and the reasons to measure the base after all. */
#include "baseline/context.h"

#include "base/text.h"
#include "baseline/record.h"
#include "gate/run.h"
#include "git/git.h"
#include "sys/host.h"

static unsigned most_jobs_on(const Timeline *timeline, const Machine *machine) {
    g_autofree char *class = machine_class(machine);
    unsigned index = timeline_machine_index(timeline, class), most = 0;
    for (size_t i = 0; i < timeline->series->len; i++) {
        const RecordedSeries *recorded = timeline->series->pdata[i];
        unsigned jobs = 0;
        for (size_t j = 0; j < recorded->points->len; j++)
            jobs += recorded_point(recorded, j)->machine == index;
        most = MAX(most, jobs);
    }
    return most;
}

static char *lack_of_records(const BaselineContext *context) {
    if (!context_has_records(context))
        return g_strdup("there are no stored baselines");
    /* Whether the GPU is part of the class is settled by the run; here either will do. */
    unsigned jobs = 0;
    for (int with_gpu = 0; with_gpu <= 1 && jobs < BASELINE_FEWEST; with_gpu++) {
        Machine machine = {0};
        host_describe(&machine, with_gpu);
        jobs = MAX(jobs, most_jobs_on(context->timeline, &machine));
        machine_clear(&machine);
    }
    if (jobs == 0)
        return g_strdup("the stored baselines are all from other hardware");
    return jobs >= BASELINE_FEWEST
               ? NULL
               : g_strdup_printf("this machine class has %u record%s, and a test needs %d", jobs,
                                 plural(jobs), BASELINE_FEWEST);
}

static const char *last_commit_of(const BaselineContext *context, const RecordedSeries *recorded,
                                  unsigned machine) {
    for (size_t i = recorded->points->len; i-- > 0;)
        if (recorded_point(recorded, i)->machine == machine)
            return timeline_commit(context->timeline, recorded_point(recorded, i)->commit)->id;
    return NULL;
}

/* How the head's rows cover one suite. */
typedef struct {
    bool is_whole;                 /* it has rows that another shard would own if the suite were split */
    bool is_recorded;              /* some row has a series */
    unsigned newest, newest_whole; /* one past the position of the last commit with a record of it, or 0 */
} Coverage;

/* One past the position of its last record, or 0. A filtered record does not show that a benchmark is gone.
 */
static unsigned end_of_records(const Timeline *timeline, const RecordedSeries *recorded,
                               bool counts_filtered) {
    for (size_t i = recorded->points->len; i-- > 0;) {
        const TimelineCommit *commit = timeline_commit(timeline, recorded_point(recorded, i)->commit);
        if (commit->is_whole || counts_filtered)
            return commit->position + 1;
    }
    return 0;
}

/* A benchmark that was never recorded, or that the head lacks, is a matter for the base itself. */
static char *gap_in_coverage(const BaselineContext *context, const Report *report) {
    Stored stored = context_stored(context);
    g_autofree RecordedSeries **matches = baseline_match(&stored, report);
    g_autoptr(GHashTable) suites = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < report->comparisons->len; i++) {
        const Series *series = &report_at(report, i)->series;
        const RecordedSeries *recorded = matches[i];
        if (!g_hash_table_contains(suites, series->id.suite))
            g_hash_table_insert(suites, (char *)series->id.suite, g_new0(Coverage, 1));
        Coverage *coverage = g_hash_table_lookup(suites, series->id.suite);
        coverage->is_whole |= !run_shard_owns(context->run, &series->id);
        coverage->is_recorded |= recorded || series->status[SIDE_HEAD] != STATUS_OK;
        if (recorded) {
            coverage->newest = MAX(coverage->newest, end_of_records(context->timeline, recorded, true));
            coverage->newest_whole =
                MAX(coverage->newest_whole, end_of_records(context->timeline, recorded, false));
        } else if (series->status[SIDE_HEAD] == STATUS_FAILED) {
            g_autofree char *path = row_id_path(&series->id);
            return g_strdup_printf("`%s` fails, and has no record", path);
        }
        g_hash_table_add(seen, (gpointer)recorded);
    }
    for (size_t i = 0; i < report->comparisons->len; i++) {
        const char *suite = report_at(report, i)->series.id.suite;
        if (!((Coverage *)g_hash_table_lookup(suites, suite))->is_recorded)
            return *suite ? g_strdup_printf("suite `%s` has no records", suite)
                          : g_strdup("this command has no records");
    }
    for (size_t i = 0; i < context->timeline->series->len; i++) {
        const RecordedSeries *recorded = context->timeline->series->pdata[i];
        const Coverage *coverage = g_hash_table_lookup(suites, recorded->series.id.suite);
        g_autofree char *path = row_id_path(&recorded->series.id);
        if (coverage && !g_hash_table_contains(seen, recorded) &&
            run_wants(context->run, &recorded->series.id) &&
            end_of_records(context->timeline, recorded, true) >=
                (coverage->newest_whole ? coverage->newest_whole : coverage->newest) &&
            (coverage->is_whole || run_shard_owns(context->run, &recorded->series.id)))
            return g_strdup_printf("the head gives no %s for `%s`, which the records have",
                                   recorded->series.id.metric, path);
    }
    return NULL;
}

/* What was merged after `commit` is in no record. It must not be blamed on the head, nor cover for it. */
static char *doubt_since(const BaselineContext *context, const char *commit, bool has_failure,
                         bool has_new_row, Report *report) {
    if (context->run->sides.repo && context_base(context))
        git_ensure_commit(context->run->sides.repo, commit, NULL);
    g_auto(GStrv) changed = context_changed_since(context, commit);
    if (changed && !*changed)
        return NULL;
    const char *clause = NULL;
    if (has_failure)
        clause = "the head looks worse than the records";
    else if (has_new_row)
        clause = "a benchmark has no record";
    else if (!changed || run_changes_any(context->run, changed))
        clause = "the head may undo something that was merged";
    if (clause)
        return g_strdup_printf(
            "%s, and the base has changed since the last record from this machine class, `%.7s`", clause,
            commit);
    issues_printf(report->issues, ISSUE_BASELINES,
                  "The records end at `%.7s`, so what was merged since counts as part of this change.",
                  commit);
    return NULL;
}

static char *doubt_about_base(const BaselineContext *context, Report *report) {
    Stored stored = context_stored(context);
    g_autofree char *class = machine_class(&report->machine);
    unsigned machine = timeline_machine_index(context->timeline, class);
    g_autofree RecordedSeries **matches = baseline_match(&stored, report);
    /* The commits of the rows' last records, and those of the rows that fail. */
    g_autoptr(GPtrArray) commits = g_ptr_array_new(), of_failures = g_ptr_array_new();
    bool has_new_row = false;
    for (size_t i = 0; i < report->comparisons->len; i++) {
        const Comparison *row = report_at(report, i);
        const RecordedSeries *recorded = matches[i];
        const char *commit =
            recorded && (row->gated || row->blocking) ? last_commit_of(context, recorded, machine) : NULL;
        has_new_row |= !recorded && row->gated && row->verdict == VERDICT_ADDED;
        if (commit && !g_ptr_array_find(commits, commit, NULL))
            g_ptr_array_add(commits, (char *)commit);
        if (commit && row->blocking)
            g_ptr_array_add(of_failures, (char *)commit);
    }
    char *doubt = NULL;
    for (size_t i = 0; !doubt && i < commits->len; i++) {
        bool has_failure = g_ptr_array_find(of_failures, commits->pdata[i], NULL);
        doubt = doubt_since(context, commits->pdata[i], has_failure, has_new_row, report);
    }
    return doubt;
}

bool measure_against_records(const BaselineContext *context, Report **report, GError **error) {
    Run *run = context->run;
    g_autofree char *reason = lack_of_records(context);
    if (!reason && run_harness_change(run) != HARNESS_SAME)
        reason = g_strdup("the head changes `harness` files, so the records are of other benchmarks");
    g_autoptr(Report) alone = NULL;
    if (!reason) {
        alone = run_all(run, &(Sampling){.head_only = true, .min_rounds = RECORD_ROUNDS}, error);
        if (!alone)
            return false;
        reason = gap_in_coverage(context, alone);
    }
    Stored stored = context_stored(context);
    if (!reason)
        reason = baseline_judge(&stored, alone);
    if (!reason)
        reason = doubt_about_base(context, alone);
    if (reason)
        issues_add(run->issues, &(Issue){ISSUE_BASE_MEASURED, .detail = reason});
    else
        *report = g_steal_pointer(&alone);
    return true;
}
