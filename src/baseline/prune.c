#include "baseline/records.h"

#include "base/text.h"
#include "formats/record.h"
#include "trend/steps.h"

enum { WEEK_SECONDS = 7 * 24 * 3600 };

/* One variant's records, which make a chain of their own. */
typedef struct {
    const Timeline *timeline;
    bool *is_kept;      /* by position */
    GHashTable *needed; /* commits that must stay */
    GArray *rewrites, *removals;
    Pruned *pruned;
} Pruning;

static bool *choose_kept(const Timeline *timeline, const char *pin, unsigned keep) {
    g_autoptr(History) history = history_of_timeline(timeline, pin);
    size_t count = history->commits->len;
    bool *is_kept = g_new0(bool, count + 1);
    for (size_t i = 0; i < count; i++) {
        const HistoryCommit *commit = history_commit(history, i);
        is_kept[i] = i == 0 || count - i <= MAX(keep, 1) || same(commit->id, pin) ||
                     commit->time / WEEK_SECONDS != history_commit(history, i + 1)->time / WEEK_SECONDS;
    }
    for (size_t i = 0; i < history->series->len; i++) {
        const HistorySeries *series = history_series(history, i);
        for (size_t j = 0; j < series->steps->len; j++)
            for (size_t at = history_step(series, j)->before; at <= history_step(series, j)->after; at++)
                is_kept[at] = true;
    }
    return is_kept;
}

static bool is_going(const Pruning *pruning, unsigned commit) {
    unsigned position = commit == NO_INDEX ? NO_INDEX : timeline_commit(pruning->timeline, commit)->position;
    return position != NO_INDEX && !pruning->is_kept[position];
}

static void relink_row(const Timeline *timeline, const RecordedSeries *recorded, RecordRow *row,
                       unsigned from, unsigned reference) {
    unsigned point = recorded && reference != NO_INDEX
                         ? recorded_point_of(timeline, recorded, recorded->points->len, from)
                         : NO_INDEX;
    PairedChange earlier =
        point == NO_INDEX ? (PairedChange){0} : recorded_chain(timeline, recorded, point, reference);
    PairedChange *paired = &row->changes[REFERENCE_PREVIOUS];
    *paired = (PairedChange){paired->log_ratio + earlier.log_ratio, hypotf(paired->error, earlier.error),
                             MIN(paired->rounds, earlier.rounds)};
}

static bool relink(const Pruning *pruning, Record *record) {
    const Timeline *timeline = pruning->timeline;
    unsigned from = timeline_commit_index(timeline, record->references[REFERENCE_PREVIOUS]), reference = from;
    if (!is_going(pruning, from))
        return false;
    for (size_t hops = 0; is_going(pruning, reference); hops++)
        reference = hops < timeline->commits->len ? timeline_commit(timeline, reference)->previous : NO_INDEX;
    g_autofree RecordedSeries **matches =
        timeline_match(timeline, record->variant, record_row(record, 0), record->rows->len, timeline->plan);
    for (size_t i = 0; i < record->rows->len; i++)
        relink_row(timeline, matches[i], record_row(record, i), from, reference);
    replace_string(&record->references[REFERENCE_PREVIOUS],
                   reference == NO_INDEX ? NULL : g_strdup(timeline_commit(timeline, reference)->id));
    return true;
}

static void prune_record(const RecordFile *file, Record *record, void *data) {
    const Pruning *pruning = data;
    unsigned commit = timeline_commit_index(pruning->timeline, record->commit);
    if (is_going(pruning, commit)) {
        g_array_append_val(pruning->removals, ((Edit){g_strdup(file->path)}));
        pruning->pruned->removed++;
        return;
    }
    unsigned position = timeline_commit(pruning->timeline, commit)->position;
    bool is_relinked = relink(pruning, record), follows_gap = position > 0 && !pruning->is_kept[position - 1];
    record->after_gap |= follows_gap;
    if (is_relinked || follows_gap)
        g_array_append_val(pruning->rewrites, ((Edit){g_strdup(file->path), record_to_json(record)}));
    pruning->pruned->relinked += is_relinked;
}

typedef struct {
    Timeline *timeline;
    GHashTable *needed;
} Reading;

/* A record of a rename is all that joins the two names once the rule is gone. */
static void take_in(G_GNUC_UNUSED const RecordFile *file, Record *record, void *data) {
    const Reading *reading = data;
    timeline_add(reading->timeline, record);
    for (size_t i = 0; i < record->rows->len; i++)
        if (record_row(record, i)->was)
            g_hash_table_add(reading->needed, g_strdup(record->commit));
}

static bool prune_variant(Store *store, const GPtrArray *files, const Plan *plan, const char *pin,
                          unsigned keep, Pruning *pruning, GError **error) {
    g_autoptr(Timeline) timeline = timeline_new(plan);
    if (!store_read(store, files, take_in, &(Reading){timeline, pruning->needed}, error))
        return false;
    g_autofree bool *is_kept = choose_kept(timeline, pin, keep);
    for (size_t i = 0; i < timeline->positions->len; i++)
        is_kept[i] |= g_hash_table_contains(
            pruning->needed, timeline_commit(timeline, g_array_index(timeline->positions, unsigned, i))->id);
    Pruning own = *pruning;
    own.timeline = timeline;
    own.is_kept = is_kept;
    return store_read(store, files, prune_record, &own, error);
}

static void add_reference(G_GNUC_UNUSED const RecordFile *file, Record *record, void *commits) {
    if (record->references[REFERENCE_PREVIOUS])
        g_hash_table_add(commits, g_strdup(record->references[REFERENCE_PREVIOUS]));
}

/* Records of other branches are left as they are, so the commits that they link to must stay. */
static bool add_other_branches_references(Store *store, const GPtrArray *ordered, GHashTable *commits,
                                          GError **error) {
    g_autoptr(GHashTable) own = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < ordered->len; i++)
        g_hash_table_add(own, ordered->pdata[i]);
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    for (size_t i = 0; i < store->files->len; i++)
        if (!g_hash_table_contains(own, store->files->pdata[i]))
            g_ptr_array_add(others, store->files->pdata[i]);
    return store_read(store, others, add_reference, commits, error);
}

/* With no pin, drift is measured from the first record of the last release. */
static void add_release_start(const GPtrArray *ordered, const Lineage *lineage, GHashTable *commits) {
    for (size_t i = 0; lineage && lineage->newest && i < ordered->len; i++) {
        const char *commit = ((const RecordFile *)ordered->pdata[i])->ancestor;
        if (commit && same(g_hash_table_lookup(lineage->last_releases, commit), lineage->newest)) {
            g_hash_table_add(commits, g_strdup(commit));
            return;
        }
    }
}

bool records_prune(Store *store, const Plan *plan, const char *tip, unsigned keep, bool is_trial,
                   Pruned *pruned, GError **error) {
    g_autoptr(GPtrArray) ordered = store_order(store, tip, G_MAXUINT, error);
    g_autoptr(GHashTable) needed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (!ordered || !add_other_branches_references(store, ordered, needed, error))
        return false;
    g_autofree char *pin = records_find_pin(store, plan);
    g_autoptr(Lineage) lineage = records_find_lineage(store, ordered, plan);
    add_release_start(ordered, lineage, needed);
    g_autoptr(GHashTable) variants =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    for (size_t i = 0; i < ordered->len; i++) {
        RecordFile *file = ordered->pdata[i];
        if (!g_hash_table_contains(variants, file->name.variant))
            g_hash_table_insert(variants, file->name.variant, g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(variants, file->name.variant), file);
    }
    g_autoptr(GArray) edits = edits_new(), removals = edits_new();
    Pruning pruning = {.needed = needed, .rewrites = edits, .removals = removals, .pruned = pruned};
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, variants);
    for (gpointer files; g_hash_table_iter_next(&iterator, NULL, &files);)
        if (!prune_variant(store, files, plan, pin, keep, &pruning, error))
            return false;
    pruned->kept = store->files->len - pruned->removed;
    /* Removals come last, so that the chain is whole wherever a kill stops this. */
    for (size_t i = 0; i < removals->len; i++)
        g_array_append_val(edits, ((Edit){g_steal_pointer(&g_array_index(removals, Edit, i).path)}));
    g_autofree char *message = g_strdup_printf("Prune %u record%s", pruned->removed, plural(pruned->removed));
    return is_trial || store_write(store, edits, message, NULL, error);
}
