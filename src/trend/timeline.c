#include "trend/timeline.h"

#include "judge/log_ratio.h"
#include "stats/summary.h"

static void commit_clear(gpointer data) {
    g_free(((TimelineCommit *)data)->id);
    g_free(((TimelineCommit *)data)->subject);
}

static void track_free(gpointer data) {
    Track *track = data;
    series_clear(&track->series);
    g_array_unref(track->marks);
    g_free(track);
}

Timeline *timeline_new(const Plan *plan) {
    Timeline *timeline = g_new(Timeline, 1);
    *timeline = (Timeline){
        .plan = plan,
        .commits = g_array_new(false, false, sizeof(TimelineCommit)),
        .recorded = g_array_new(false, false, sizeof(unsigned)),
        .machines = g_ptr_array_new_with_free_func(g_free),
        .tracks = g_ptr_array_new_with_free_func(track_free),
        .commit_index = g_hash_table_new(g_str_hash, g_str_equal),
        .track_index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .former_index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    g_array_set_clear_func(timeline->commits, commit_clear);
    return timeline;
}

void timeline_free(Timeline *timeline) {
    if (!timeline)
        return;
    g_hash_table_unref(timeline->commit_index);
    g_hash_table_unref(timeline->track_index);
    g_hash_table_unref(timeline->former_index);
    g_array_unref(timeline->commits);
    g_array_unref(timeline->recorded);
    g_ptr_array_unref(timeline->machines);
    g_ptr_array_unref(timeline->tracks);
    g_free(timeline);
}

unsigned timeline_commit_index(const Timeline *timeline, const char *id) {
    gpointer index = NULL;
    return id && g_hash_table_lookup_extended(timeline->commit_index, id, NULL, &index)
               ? GPOINTER_TO_UINT(index)
               : NO_INDEX;
}

unsigned timeline_machine_index(const Timeline *timeline, const char *machine_class) {
    unsigned index = NO_INDEX;
    g_ptr_array_find_with_equal_func(timeline->machines, machine_class, g_str_equal, &index);
    return index;
}

static unsigned intern_commit(Timeline *timeline, const char *id) {
    unsigned index = timeline_commit_index(timeline, id);
    if (!id || index != NO_INDEX)
        return index;
    TimelineCommit commit = {g_strdup(id), .position = NO_INDEX, .previous = NO_INDEX};
    g_hash_table_insert(timeline->commit_index, commit.id, GUINT_TO_POINTER(timeline->commits->len));
    g_array_append_val(timeline->commits, commit);
    return timeline->commits->len - 1;
}

/* A row whose unit changes starts a new track. */
static char *key_of(const char *variant, const char *suite, const char *name, const RecordRow *row) {
    bool has_suite = *suite && strcmp(suite, name) != 0;
    return g_strconcat(variant ? variant : "", "\n", has_suite ? suite : "", has_suite ? "/" : "", name, "\n",
                       row->metric, "\n", row->unit, NULL);
}

static Track *look_up(GHashTable *index, const char *variant, const char *suite, const char *name,
                      const RecordRow *row) {
    g_autofree char *key = key_of(variant, suite, name, row);
    return g_hash_table_lookup(index, key);
}

static Track *former_track(const Timeline *timeline, const char *variant, const RecordRow *row,
                           const Plan *renames) {
    g_autofree char *former =
        row->was ? g_strdup(row->was) : rules_former_name(renames, row->suite, row->name);
    Track *track = former ? look_up(timeline->track_index, variant, "", former, row) : NULL;
    return former && !track ? look_up(timeline->track_index, variant, row->suite, former, row) : track;
}

Track *timeline_find(const Timeline *timeline, const char *variant, const RecordRow *row,
                     const Plan *renames) {
    Track *track = look_up(timeline->track_index, variant, row->suite, row->name, row);
    track = track ? track : look_up(timeline->former_index, variant, row->suite, row->name, row);
    return track ? track : former_track(timeline, variant, row, renames);
}

static Track *start_track(Timeline *timeline, const char *variant, const RecordRow *row) {
    Track *track = former_track(timeline, variant, row, timeline->plan);
    if (track && track->last_record != timeline->records) {
        char *old_key = key_of(variant, track->series.suite, track->series.name, row);
        g_hash_table_remove(timeline->track_index, old_key);
        g_hash_table_insert(timeline->former_index, old_key, track);
        series_clear(&track->series);
    } else {
        track = g_new0(Track, 1);
        track->marks = g_array_new(false, false, sizeof(Mark));
        g_ptr_array_add(timeline->tracks, track);
    }
    series_init(&track->series, row->suite, &(Result){row->name, row->metric, row->unit});
    track->series.variant = g_strdup(variant);
    g_hash_table_insert(timeline->track_index, key_of(variant, row->suite, row->name, row), track);
    return track;
}

static void add_mark(const Timeline *timeline, Track *track, Mark mark, const Record *record,
                     const RecordRow *row) {
    if (track->last_record == timeline->records)
        return;
    mark.value = median_of(record_values(record, row), row->value_count);
    memcpy(mark.links, row->links, sizeof mark.links);
    g_array_append_val(track->marks, mark);
    track->last_record = timeline->records;
    track->rounding = row->rounding;
    track->series.better = row->better;
    track->series.role = row->role;
}

/* What all of a record's marks share. */
static Mark place_record(Timeline *timeline, const Record *record) {
    g_autofree char *class = machine_class(&record->machine);
    if (timeline_machine_index(timeline, class) == NO_INDEX)
        g_ptr_array_add(timeline->machines, g_strdup(class));
    Mark mark = {0, intern_commit(timeline, record->commit), timeline_machine_index(timeline, class)};
    for (Anchor anchor = 0; anchor < ANCHOR_COUNT; anchor++)
        mark.anchors[anchor] = intern_commit(timeline, record->anchors[anchor]);
    TimelineCommit *commit = timeline_commit(timeline, mark.commit);
    if (commit->position == NO_INDEX) {
        commit->position = timeline->recorded->len;
        commit->subject = g_strdup(record->subject);
        commit->time = record->commit_time;
        g_array_append_val(timeline->recorded, mark.commit);
    }
    commit->is_whole |= !record->partial;
    commit->after_gap |= record->after_gap;
    if (record->anchors[ANCHOR_PREVIOUS])
        commit->previous = mark.anchors[ANCHOR_PREVIOUS];
    return mark;
}

void timeline_add(Timeline *timeline, const Record *record) {
    Mark mark = place_record(timeline, record);
    timeline->records++;
    /* New names come last, so that none takes over the track of a name that is still in use. */
    g_autoptr(GPtrArray) newcomers = g_ptr_array_new();
    for (size_t i = 0; i < record->rows->len; i++) {
        RecordRow *row = record_row(record, i);
        Track *track = look_up(timeline->track_index, record->variant, row->suite, row->name, row);
        if (track)
            add_mark(timeline, track, mark, record, row);
        else
            g_ptr_array_add(newcomers, row);
    }
    for (size_t i = 0; i < newcomers->len; i++) {
        const RecordRow *row = newcomers->pdata[i];
        if (!look_up(timeline->track_index, record->variant, row->suite, row->name, row))
            add_mark(timeline, start_track(timeline, record->variant, row), mark, record, row);
    }
}
