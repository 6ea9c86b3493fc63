#include "baseline/refresh.h"

#include "base/text.h"
#include "baseline/record.h"
#include "formats/record.h"
#include "render/history.h"
#include "render/html.h"
#include "trend/steps.h"

enum {
    NEWS_COMMITS = 15,  /* a step in unlinked values needs some commits after it to show */
    WOBBLE_COMMITS = 3, /* and its place may move by this much as they come */
};

static Store *open_store(const char *dir, const char *name, GError **error) {
    return records_open_to_write(dir, name ? name : "branch:" DATA_BRANCH, error);
}

char *refresh_measure(const RunOptions *options, GPtrArray *notes, GError **error) {
    g_autoptr(Store) store = open_store(NULL, NULL, error);
    g_autoptr(Record) record = store ? record_measure(options, store, true, notes, error) : NULL;
    return record ? record_to_json(record) : NULL;
}

static void announcement_free(gpointer data) {
    Announcement *announcement = data;
    g_free(announcement->before);
    g_free(announcement->after);
    g_free(announcement->markdown);
    g_free(announcement);
}

void refreshed_clear(Refreshed *refreshed) {
    g_clear_pointer(&refreshed->announcements, g_ptr_array_unref);
    g_clear_pointer(&refreshed->summary, g_free);
}

static GPtrArray *parse_parts(const RefreshTarget *target, const GPtrArray *parts, GError **error) {
    g_autoptr(GPtrArray) records = g_ptr_array_new_with_free_func((GDestroyNotify)record_free);
    for (size_t i = 0; i < parts->len; i++) {
        Record *record = record_parse(parts->pdata[i], NULL, error);
        if (record)
            g_ptr_array_add(records, record);
        if (!record || (!same(record->commit, target->commit) &&
                        !fail(error, "it measures commit %.7s, not %.7s", record->commit, target->commit))) {
            g_prefix_error(error, "part %zu of %u cannot be stored: ", i + 1, parts->len);
            return NULL;
        }
    }
    return records->len > 0 ||
                   fail(error, "no measurements arrived to be stored; see the measuring job's log")
               ? g_steal_pointer(&records)
               : NULL;
}

static void note_missing_shards(const GPtrArray *records, Store *store) {
    for (size_t i = 0; i < records->len; i++) {
        const Record *record = records->pdata[i];
        unsigned arrived = 0;
        for (size_t j = 0; j < records->len; j++)
            arrived += same(((const Record *)records->pdata[j])->variant, record->variant);
        if (arrived < record->shards)
            store_note(store,
                       "Only %u of %u shards%s%s arrived, so some benchmarks have no record of this commit.",
                       arrived, record->shards, record->variant ? " of variant " : "",
                       record->variant ? record->variant : "");
    }
}

static bool was_known(const History *before, size_t series, const HistoryStep *step) {
    const HistorySeries *old = series < before->series->len ? history_series(before, series) : NULL;
    for (size_t i = 0; old && i < old->steps->len; i++)
        if (steps_coincide(history_step(old, i), step, step->paired ? 0 : WOBBLE_COMMITS))
            return true;
    return false;
}

/* Series keep their places as records are added, and so do commits. */
static GArray *new_steps(const History *before, const History *after) {
    GArray *steps = history_steps_by_range(after);
    for (size_t i = steps->len; i-- > 0;) {
        const SeriesStep *found = &g_array_index(steps, SeriesStep, i);
        if (found->step->after + NEWS_COMMITS < after->commits->len ||
            was_known(before, found->series, found->step))
            g_array_remove_index(steps, i);
    }
    return steps;
}

static void announce(const History *history, const GArray *steps, GPtrArray *announcements) {
    for (size_t first = 0, count = 0; first < steps->len; first += count) {
        const SeriesStep *group = &g_array_index(steps, SeriesStep, first);
        count = steps_sharing_range(steps, first);
        Announcement *announcement = g_new(Announcement, 1);
        *announcement = (Announcement){g_strdup(history_commit(history, group->step->before)->id),
                                       g_strdup(history_commit(history, group->step->after)->id),
                                       group->step->worse, render_steps_markdown(history, group, count)};
        g_ptr_array_add(announcements, announcement);
    }
}

/* Adds the records that the store lacks to the timeline and to `edits`. */
static void take_in(const Store *store, const GPtrArray *records, Timeline *timeline, GArray *edits) {
    g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < records->len; i++) {
        const Record *record = records->pdata[i];
        g_autofree char *name = file_name_of(record);
        if (record->rows->len == 0 || g_hash_table_contains(store->names, name) ||
            !g_hash_table_add(taken, g_steal_pointer(&name)))
            continue;
        timeline_add(timeline, record);
        edits_add_record(edits, store->locations->pdata[0], record);
    }
}

static void add_page(GArray *edits, const History *history) {
    Edit page[] = {{g_strdup("index.html"), render_history_html(history)},
                   {g_strdup(".nojekyll"), g_strdup("")}};
    g_array_append_vals(edits, page, G_N_ELEMENTS(page));
}

bool refresh_publish(const RefreshTarget *target, const GPtrArray *parts, Refreshed *refreshed,
                     GError **error) {
    *refreshed = (Refreshed){.announcements = g_ptr_array_new_with_free_func(announcement_free)};
    g_autoptr(GPtrArray) records = parse_parts(target, parts, error);
    g_autoptr(Store) store = records ? open_store(target->dir, target->store, error) : NULL;
    g_autoptr(GPtrArray) ordered = store ? store_order(store, target->commit, RECENT_ANCESTORS, error) : NULL;
    if (!ordered)
        return false;
    g_autofree char *pin = records_find_pin(store, target->policy);
    g_autoptr(GPtrArray) files = records_in_window(ordered, &(Window){NULL, true, PAGE_COMMITS, pin});
    g_autoptr(Timeline) timeline = records_read_timeline(store, files, target->policy, error);
    if (!timeline)
        return false;
    timeline->lineage = records_find_lineage(store, ordered, target->policy);
    g_autoptr(History) before = history_of_timeline(timeline, pin);
    g_autoptr(GArray) edits = edits_new();
    take_in(store, records, timeline, edits);
    g_autoptr(History) after = history_of_timeline(timeline, pin);
    after->repository_url =
        target->repository_url ? g_strdup(target->repository_url) : records_repository_url(store->repo);
    const StoreLocation *location = store->locations->pdata[0];
    g_autofree char *message = g_strdup_printf("Record %.12s", target->commit),
                    *where = location_describe(location);
    progress_say(target->progress, true, "Storing %u record%s", edits->len, plural(edits->len));
    if (edits->len > 0 && location->kind == LOCATION_BRANCH)
        add_page(edits, after);
    if (!store_write(store, edits, message, &refreshed->records, error))
        return false;
    g_autoptr(GArray) steps = new_steps(before, after);
    announce(after, steps, refreshed->announcements);
    note_missing_shards(records, store);
    records_take_notes(store, after->notes);
    g_autofree char *headline = g_strdup_printf("Added %u record%s of `%.7s` to %s.", refreshed->records,
                                                plural(refreshed->records), target->commit, where);
    refreshed->summary = render_refresh_markdown(after, headline, steps);
    return true;
}
