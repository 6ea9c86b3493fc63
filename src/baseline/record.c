#include "baseline/record.h"

#include "base/paths.h"
#include "base/text.h"
#include "baseline/record_rounds.h"
#include "build/overlay.h"
#include "gate/sides.h"
#include "sys/cancel.h"

/* Links between direct measurements of the pin; the errors of that many make three times one's. */
enum { PIN_EVERY = 10 };

typedef struct {
    const GateRequest *request;
    const Sides *sides;
    Record *record;
    GPtrArray *notes;
    ReferenceCommit reference; /* what it is being measured beside */
    Report *alone;             /* the head by itself, once it has been measured */
    GError *problem;
} Recording;

static void add_row(Record *record, const Series *series, const Series *paired) {
    size_t count = series_count(series, SIDE_HEAD);
    if (count == 0 || series->role == ROLE_DETAIL)
        return;
    g_autofree char *was =
        paired && paired->former_name ? benchmark_path(paired->former_suite, paired->former_name) : NULL;
    record_add_row(record, &(RecordRow){series->id, was, series->better, series->role,
                                        .rounding = series_sample(series, SIDE_HEAD, 0).rounding});
    for (size_t i = 0; i < count; i++)
        record_add_value(record, series_sample(series, SIDE_HEAD, i).value);
}

static void add_rows(const Recording *recording, const Report *alone, const Report *paired) {
    for (size_t i = 0; i < alone->comparisons->len; i++) {
        const Series *series = &report_at(alone, i)->series;
        g_autofree char *path = row_id_path(&series->id);
        if (series->status[SIDE_HEAD] == STATUS_OK)
            add_row(recording->record, series, paired ? &report_at(paired, i)->series : NULL);
        else if (series->status[SIDE_HEAD] == STATUS_FAILED)
            g_ptr_array_add(recording->notes,
                            g_strdup_printf("`%s` failed, and is not in the record.", path));
    }
    machine_copy(&recording->record->machine, &(paired ? paired : alone)->machine);
}

static size_t add_changes(Record *record, ReferenceCommit reference, const Report *report) {
    g_autoptr(GHashTable) rows = g_hash_table_new(row_id_hash, row_id_equal);
    size_t linked = 0;
    for (size_t i = 0; i < record->rows->len; i++) {
        RecordRow *row = record_row(record, i);
        if (row->role != ROLE_DERIVED && row->role != ROLE_CHECK)
            g_hash_table_insert(rows, &row->id, row);
    }
    for (size_t i = 0; i < report->comparisons->len; i++) {
        const Series *series = &report_at(report, i)->series;

        RecordRow *row = g_hash_table_lookup(rows, &series->id);
        if (row)
            row->changes[reference] = paired_change_of(series);
        linked += row && row->changes[reference].rounds;
    }
    return linked;
}

/* Both sides are built now, which saves building the head again to measure it alone. */
static void finish_measuring(const GArray *contests, const Plan *policy, Report *report, void *data) {
    Recording *recording = data;
    MeasureOptions options = {policy, RECORD_ROUNDS, recording->request->progress};
    if (!recording->sides->policy->max_rounds)
        records_sharpen_changes(contests, &options, report);
    if (recording->reference == REFERENCE_PREVIOUS)
        recording->alone = records_measure_alone(contests, &options, report, &recording->problem);
}

static GateRequest request_for(const Recording *recording) {
    GateRequest request = *recording->request;
    request.revisions[SIDE_BASE] = request.folders[SIDE_BASE] = request.labels[SIDE_BASE] = NULL;
    request.revisions[SIDE_HEAD] = request.folders[SIDE_HEAD] ? NULL : recording->record->commit;
    request.policy_revision = recording->record->commit;
    request.ignores_paths = true;
    request.judged = NULL;
    return request;
}

static bool give_up(const Report *report, GError **error) {
    const Failure *failure = &report->failure;
    g_autofree char *text = message_with_output(failure->message, failure->command, failure->output);
    return fail(error, "%s", text);
}

/* A reference commit that cannot be measured costs only its paired change; a head that cannot is an error. */
static bool measure_beside(Recording *recording, ReferenceCommit reference, const char *commit,
                           GError **error) {
    Record *record = recording->record;
    unsigned most = recording->sides->policy->max_rounds;
    g_autofree char *rounds = g_strdup_printf("%u", most ? most : PAIRED_ROUNDS);
    PlanFlags flags = recording->request->flags ? *recording->request->flags : (PlanFlags){0};
    flags.max_rounds = rounds;
    GateRequest request = request_for(recording);
    request.revisions[SIDE_BASE] = commit;
    request.flags = &flags;
    request.min_rounds = most ? most : PAIRED_ROUNDS;
    request.judged = finish_measuring;
    recording->reference = reference;
    request.data = recording;
    const char *role = reference == REFERENCE_PIN ? "the pin" : "the previous record";
    progress_say(request.progress, true, "Measuring %.7s beside %s, %.7s", record->commit, role, commit);
    g_autoptr(GError) missing = NULL;
    g_autoptr(Report) report =
        git_ensure_commit(recording->sides->repo, commit, &missing) ? gate_run(&request, NULL) : NULL;
    if (recording->problem) {
        g_propagate_error(error, g_steal_pointer(&recording->problem));
        return false;
    }
    if (!cancel_check(error))
        return false;
    if (report && report->outcome == OUTCOME_ERROR && report->failure.command)
        return give_up(report, error);
    if (reference == REFERENCE_PREVIOUS && recording->alone)
        add_rows(recording, recording->alone, report);
    size_t linked = report ? add_changes(record, reference, report) : 0;
    /* A pin that does not build is not tried again at every merge. */
    if (linked > 0 || reference == REFERENCE_PIN)
        record->references[reference] = g_strdup(commit);
    const char *cause = missing ? missing->message : report ? report->failure.message : NULL;
    if (cause)
        g_ptr_array_add(recording->notes,
                        g_strdup_printf("%s was compared with %s, `%.7s`: %s.",
                                        linked ? "Not everything" : "Nothing", role, commit, cause));
    return true;
}

static bool measure_by_itself(const Recording *recording, GError **error) {
    GateRequest request = request_for(recording);
    request.head_only = true;
    request.folders[SIDE_BASE] = request.folders[SIDE_HEAD];
    request.min_rounds = RECORD_ROUNDS;
    g_autoptr(Report) report = gate_run(&request, NULL);
    if (report->outcome == OUTCOME_ERROR)
        return give_up(report, error);
    add_rows(recording, report, NULL);
    g_ptr_array_extend_and_steal(recording->notes, issues_sentences(report->issues));
    return true;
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
    bool is_broken =
        !record->references[REFERENCE_PREVIOUS] && reach->recording->sides->policy->against == AGAINST_BASE;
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
    const Plan *policy = recording->sides->policy;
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
        (!recording->alone && !measure_by_itself(recording, error)))
        return false;
    const char *linked = record->references[REFERENCE_PREVIOUS];
    bool is_due = reach.hops + 1 >= PIN_EVERY || (!linked && policy->against == AGAINST_BASE);
    if (!pin || !is_due || same(pin, record->commit) || same(pin, linked) || record->rows->len == 0)
        return true;
    return measure_beside(recording, REFERENCE_PIN, pin, error);
}

static Record *record_of_commit(const GateRequest *request, const char *repo, GError **error) {
    const char *revision = request->revisions[SIDE_HEAD], *folder = request->folders[SIDE_HEAD];
    const char *place = folder && !revision ? folder : repo;
    if (!repo || (folder && !revision && !git_is_top(folder))) {
        fail(error, repo ? "a record is of a commit; say with --head which one the folder was built from"
                         : "a record is of a commit, so this must be run in a git repository");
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
    record->variant = g_strdup(request->variant);
    record->shard = request->shard;
    record->shards = request->shards;
    record->partial = request->suite || request->filter;
    return record;
}

Record *record_measure(const GateRequest *request, Store *store, bool changes, GPtrArray *notes,
                       GError **error) {
    g_autoptr(Record) record = record_of_commit(request, store->repo, error);
    if (!record)
        return NULL;
    g_auto(Sides) sides = {0};
    Recording recording = {request, &sides, record, notes};
    GateRequest own = request_for(&recording);
    own.head_only = true;
    own.folders[SIDE_BASE] = own.folders[SIDE_HEAD];
    g_autoptr(Report) unused = report_new();
    bool is_measured = sides_resolve(&sides, &own, unused, error) &&
                       (changes && !request->folders[SIDE_HEAD] ? measure_chain(&recording, store, error)
                                                                : measure_by_itself(&recording, error));
    report_free(recording.alone);
    record->time = g_get_real_time() / G_USEC_PER_SEC;
    return is_measured ? g_steal_pointer(&record) : NULL;
}

bool record_check_clean(const GateRequest *request, const Store *store, GPtrArray *notes, GError **error) {
    const char *tree = request->folders[SIDE_HEAD] ? request->folders[SIDE_HEAD] : store->repo;
    if (!tree || !git_is_top(tree) || (request->revisions[SIDE_HEAD] && tree == store->repo))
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
            return fail(error, "'%s' has uncommitted changes, and a record is of a commit; commit them%s",
                        change_path(*change),
                        tree == store->repo ? ", or record the commit without them with --head HEAD"
                                            : " and build again");
        has_untracked |= tree == store->repo;
    }
    if (has_untracked)
        g_ptr_array_add(notes, g_strdup("Untracked files were left out, since a record is of a commit."));
    return changes != NULL;
}
