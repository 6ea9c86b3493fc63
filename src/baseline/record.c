#include "baseline/record.h"

#include "base/paths.h"
#include "base/text.h"
#include "baseline/inputs.h"
#include "gate/sides.h"
#include "judge/sequential.h"
#include "sys/cancel.h"

/* Links between direct measurements of the pin; the errors of that many make three times one's. */
enum { PIN_EVERY = 10 };

typedef struct {
    RunOptions options; /* for the commit, in a workspace that all its runs share */
    Run *alone;         /* the commit with no base */
    Record *record;
    bool has_values;
    GPtrArray *notes;
} Recording;

static void add_row(Record *record, const Series *series) {
    size_t count = series_count(series, SIDE_HEAD);
    if (count == 0 || series->role == ROLE_DETAIL)
        return;
    g_autofree char *was = series_former_path(series);
    record_add_row(record, &(RecordRow){series->id, was, series->better, series->role,
                                        .rounding = series_sample(series, SIDE_HEAD, 0).rounding});
    for (size_t i = 0; i < count; i++)
        record_add_value(record, series_sample(series, SIDE_HEAD, i).value);
}

static void take_inputs(Run *run, Record *record) {
    g_autoptr(GHashTable) digests = run->options.filter ? NULL : inputs_of_suites(run);
    for (size_t i = 0; digests && i < run->suites->len; i++) {
        const SuiteRun *suite = run->suites->pdata[i];
        const char *digest = g_hash_table_lookup(digests, suite->name);
        if (digest)
            g_hash_table_insert(record->inputs, g_strdup(suite->name),
                                suite->is_split ? inputs_of_shard(digest, record->shard, record->shards)
                                                : g_strdup(digest));
    }
}

/* A record cannot stand in for the base in a suite of which it may lack a row. */
static void drop_inputs_of_incomplete_suites(Record *record, const Report *report) {
    for (size_t i = 0; i < report->comparisons->len; i++) {
        const Series *series = &report_at(report, i)->series;
        if (series->status[SIDE_HEAD] == STATUS_FAILED || series->misses[SIDE_HEAD] > 0)
            g_hash_table_remove(record->inputs, series->id.suite);
    }
    for (size_t i = 0; i < report->issues->len; i++) {
        const Issue *issue = issue_at(report->issues, i);
        if (issue_types[issue->kind].effect != EFFECT_DOUBT || issue->kind == ISSUE_NOTHING_GATED)
            continue;
        if (issue->where.suite)
            g_hash_table_remove(record->inputs, issue->where.suite);
        else
            g_hash_table_remove_all(record->inputs);
    }
}

/* Measures the warm head by itself, for the record's values. */
static bool add_values(Recording *recording, Run *run, GError **error) {
    g_autoptr(Report) report =
        run_measure(run, &(Sampling){.head_only = true, .min_rounds = RECORD_ROUNDS}, error);
    if (!report)
        return false;
    for (size_t i = 0; i < report->comparisons->len; i++) {
        const Series *series = &report_at(report, i)->series;
        g_autofree char *path = row_id_path(&series->id);
        if (series->status[SIDE_HEAD] == STATUS_OK)
            add_row(recording->record, series);
        else if (series->status[SIDE_HEAD] == STATUS_FAILED)
            notes_add(recording->notes, "`%s` failed, and is not in the record.", path);
    }
    drop_inputs_of_incomplete_suites(recording->record, report);
    if (run == recording->alone)
        g_ptr_array_extend_and_steal(recording->notes, issues_sentences(report->issues));
    machine_copy(&recording->record->machine, &report->machine);
    recording->has_values = true;
    return true;
}

/* Returns how many rows got one. */
static size_t add_changes(Record *record, ReferenceCommit reference, const Report *report) {
    g_autoptr(RowIndex) index = row_index_new();
    for (size_t i = 0; i < report->comparisons->len; i++)
        row_index_add(index, &report_at(report, i)->series.id, &report_at(report, i)->series);
    g_autofree RowId *ids = g_new(RowId, record->rows->len);
    for (size_t i = 0; i < record->rows->len; i++)
        ids[i] = record_row(record, i)->id;
    g_autofree Series **matches = (Series **)row_index_match(index, ids, record->rows->len);
    size_t linked = 0;
    for (size_t i = 0; i < record->rows->len; i++) {
        RecordRow *row = record_row(record, i);
        if (matches[i] && row->role != ROLE_DERIVED && row->role != ROLE_CHECK)
            row->changes[reference] = paired_change_of(matches[i]);
        linked += row->changes[reference].rounds > 0;
    }
    return linked;
}

/* Every row is measured across layouts where code moved. Choosing rows by their change would bias a chain. */
static Sampling paired_sampling(unsigned rounds, double budget) {
    return (Sampling){.min_rounds = rounds,
                      .max_rounds = rounds,
                      .budget = budget,
                      .layouts = rounds,
                      .layouts_replace_rounds = true};
}

/* Adds rounds, while the budget lasts, until the paired changes are as precise as a chain of them needs. If
 * these rounds go wrong, the first ones still serve. */
static void add_rounds(Run *run, Report *report) {
    unsigned rounds = 0;
    for (size_t i = 0; i < report->comparisons->len; i++) {
        const Comparison *row = report_at(report, i);
        unsigned needed = row->gated ? paired_rounds_needed(&row->series, row->threshold) : 0;
        unsigned had = row->across.layouts ? row->across.layouts : row->rounds;
        if (needed > had)
            rounds = MAX(rounds, needed - had);
    }
    Sampling sampling = paired_sampling(rounds, plan_whole_budget(run->sides.policy) - report->seconds);
    if (sampling.max_rounds < FEWEST_ROUNDS || sampling.budget <= 0)
        return;
    g_autoptr(Report) more = run_measure(run, &sampling, NULL);
    for (size_t i = 0; more && i < report->comparisons->len; i++)
        series_extend(&report_at(report, i)->series, &report_at(more, i)->series);
}

static Report *compare_with(const Recording *recording, const char *commit, Run *run, GError **error) {
    RunOptions options = recording->options;
    options.revisions[SIDE_BASE] = commit;
    if (!git_ensure_commit(recording->alone->sides.repo, commit, error) || !run_open(run, &options, error))
        return NULL;
    unsigned limit = run->sides.policy->max_rounds;
    Sampling sampling = paired_sampling(limit ? limit : PAIRED_ROUNDS, 0);
    Report *report = run_all(run, &sampling, error);
    if (report && !limit)
        add_rounds(run, report);
    return report;
}

/* A reference commit that cannot be measured costs only its paired change. A head that cannot is an error. */
static bool measure_beside(Recording *recording, ReferenceCommit reference, const char *commit,
                           GError **error) {
    Record *record = recording->record;
    const char *role = reference == REFERENCE_PIN ? "the pin" : "the previous record";
    progress_say(recording->options.progress, true, "Measuring %.7s beside %s, %.7s", record->commit, role,
                 commit);
    g_auto(Run) run = {0};
    g_autoptr(GError) problem = NULL;
    g_autoptr(Report) report = compare_with(recording, commit, &run, &problem);
    if (!cancel_check(error))
        return false;
    if (run_error_details(problem)) {
        g_propagate_error(error, g_steal_pointer(&problem));
        return false;
    }
    if (report && !recording->has_values && !add_values(recording, &run, error))
        return false;
    size_t linked = report ? add_changes(record, reference, report) : 0;
    /* A pin that does not build is not tried again at every merge. */
    if (linked > 0 || reference == REFERENCE_PIN)
        record->references[reference] = g_strdup(commit);
    const char *cause = report ? report->failure.message : problem->message;
    if (cause)
        notes_add(recording->notes, "%s was compared with %s, `%.7s`: %s.",
                  linked ? "Not everything" : "Nothing", role, commit, cause);
    return true;
}

static bool measure_by_itself(Recording *recording, GError **error) {
    Run *run = recording->alone;
    return run_build(run, true, error) && run_warm_up(run, error) && add_values(recording, run, error);
}

/* How many commits the chain has grown since it last touched the pin. */
typedef struct {
    const Recording *recording;
    const char *pin;
    const char *last_commit;
    const char *last_whole; /* the newest ancestor whose record has every benchmark to link to */
    unsigned hops;
} Reach;

static void follow_chain(const RecordFile *file, Record *record, void *data) {
    Reach *reach = data;
    if (file->ancestor && !record->partial && !same(file->ancestor, reach->recording->record->commit))
        reach->last_whole = file->ancestor;
    if (record->shard != reach->recording->record->shard)
        return;
    bool is_broken = !record->references[REFERENCE_PREVIOUS] &&
                     reach->recording->alone->sides.policy->against == AGAINST_BASE;
    if (same(record->commit, reach->pin) || same(record->references[REFERENCE_PIN], reach->pin))
        reach->hops = 0;
    else if (same(record->references[REFERENCE_PREVIOUS], reach->pin))
        reach->hops = 1;
    else if (!same(file->name.commit, reach->last_commit))
        reach->hops += is_broken ? PIN_EVERY : 1;
    reach->last_commit = file->name.commit;
}

static const char *previous_commit(const GPtrArray *files, const char *commit) {
    for (size_t i = files->len; i-- > 0;) {
        const RecordFile *file = files->pdata[i];
        if (file->ancestor && !same(file->ancestor, commit))
            return file->ancestor;
    }
    return NULL;
}

static bool measure_chain(Recording *recording, Store *store, GError **error) {
    Record *record = recording->record;
    const Plan *policy = recording->alone->sides.policy;
    g_autoptr(GPtrArray) ordered = store_order(store, record->commit, RECENT_ANCESTORS, error);
    if (!ordered)
        return false;
    g_autofree char *pin = records_find_pin(store, policy);
    g_autoptr(GPtrArray) files =
        records_in_window(ordered, &(Window){record->variant, .commits = PIN_EVERY + 1});
    Reach reach = {recording, pin, .hops = PIN_EVERY};
    if (!store_read(store, files, follow_chain, &reach, error))
        return false;
    records_take_notes(store, recording->notes);
    const char *previous = reach.last_whole ? reach.last_whole : previous_commit(files, record->commit);
    if ((previous && policy->against == AGAINST_BASE &&
         !measure_beside(recording, REFERENCE_PREVIOUS, previous, error)) ||
        (!recording->has_values && !measure_by_itself(recording, error)))
        return false;
    /* The values of compiled code jump with its layout, so only a paired change can show a step there. */
    bool needs_link = previous && policy->against == AGAINST_BASELINE && run_has_seen_links(recording->alone);
    if (needs_link && !measure_beside(recording, REFERENCE_PREVIOUS, previous, error))
        return false;
    const char *linked = record->references[REFERENCE_PREVIOUS];
    bool is_due = reach.hops + 1 >= PIN_EVERY || (!linked && policy->against == AGAINST_BASE);
    if (!pin || !is_due || same(pin, record->commit) || same(pin, linked) || record->rows->len == 0)
        return true;
    return measure_beside(recording, REFERENCE_PIN, pin, error);
}

static Record *record_of_commit(const RunOptions *options, const char *repo, GError **error) {
    const char *revision = options->revisions[SIDE_HEAD], *folder = options->folders[SIDE_HEAD];
    const char *place = folder && !revision ? folder : repo;
    if (!repo || (folder && !revision && !git_is_top(folder))) {
        fail(error, repo ? "cannot tell which commit the folder was built from; name that commit with --head"
                         : "only a commit can be recorded, so this must be run in a git repository");
        return NULL;
    }
    g_autofree char *commit = git_resolve(place, revision ? revision : "HEAD", error);
    gint64 commit_time = 0;
    char *subject = commit ? git_subject(place, commit, &commit_time, error) : NULL;
    if (!subject)
        return NULL;
    Record *record = record_new();
    record->commit = g_steal_pointer(&commit);
    record->commit_time = commit_time;
    record->subject = subject;
    record->job = g_strdup_printf("%08x", g_random_int());
    record->variant = g_strdup(options->variant);
    record->shard = options->shard;
    record->shards = options->shards;
    record->partial = options->suite || options->filter;
    return record;
}

Record *record_measure(const RunOptions *options, Store *store, bool is_linked, GPtrArray *notes,
                       GError **error) {
    g_autoptr(Record) record = record_of_commit(options, store->repo, error);
    if (!record)
        return NULL;
    g_autoptr(Workspace) workspace = workspace_open(store->repo, options->progress, error);
    if (!workspace)
        return NULL;
    g_auto(Run) alone = {0};
    Recording recording = {*options, &alone, record, .notes = notes};
    recording.options.revisions[SIDE_HEAD] = options->folders[SIDE_HEAD] ? NULL : record->commit;
    recording.options.labels[SIDE_BASE] = NULL;
    recording.options.policy_commit = record->commit;
    recording.options.ignores_paths = true;
    recording.options.workspace = workspace;
    RunOptions by_itself = recording.options;
    by_itself.has_no_base = true;
    if (!run_open(&alone, &by_itself, error))
        return NULL;
    take_inputs(&alone, record);
    bool is_chained = is_linked && !options->folders[SIDE_HEAD];
    bool is_measured =
        is_chained ? measure_chain(&recording, store, error) : measure_by_itself(&recording, error);
    record->time = g_get_real_time() / G_USEC_PER_SEC;
    return is_measured ? g_steal_pointer(&record) : NULL;
}

bool record_check_clean(const RunOptions *options, const Store *store, GPtrArray *notes, GError **error) {
    const char *tree = options->folders[SIDE_HEAD] ? options->folders[SIDE_HEAD] : store->repo;
    if (!tree || !git_is_top(tree) || (options->revisions[SIDE_HEAD] && tree == store->repo))
        return true;
    const StoreLocation *location = store->locations->pdata[0];
    g_autofree char *folder = location->kind == LOCATION_FOLDER ? realpath(location->place, NULL) : NULL;
    g_auto(GStrv) changes = git_uncommitted_changes(tree, error);
    bool has_untracked = false;
    for (char **change = changes; change && *change; change++) {
        g_autofree char *path = g_canonicalize_filename(change_path(*change), tree);
        if (folder && path_within(folder, path))
            continue;
        if (**change != '?')
            return fail(error,
                        "'%s' has uncommitted changes, but only a commit can be recorded; commit them%s",
                        change_path(*change),
                        tree == store->repo ? ", or record the commit without them with --head HEAD"
                                            : " and build again");
        has_untracked |= tree == store->repo;
    }
    if (has_untracked)
        g_ptr_array_add(notes,
                        g_strdup("Untracked files were left out, because only a commit can be recorded."));
    return changes != NULL;
}
