#include "trend/timeline.h"

#include "judge/log_ratio.h"
#include "stats/summary.h"

static void commit_clear(gpointer data) {
    g_free(((TimelineCommit *)data)->id);
    g_free(((TimelineCommit *)data)->subject);
}

static void recorded_free(gpointer data) {
    RecordedSeries *recorded = data;
    series_clear(&recorded->series);
    g_array_unref(recorded->points);
    g_free(recorded);
}

Timeline *timeline_new(const Plan *plan) {
    Timeline *timeline = g_new(Timeline, 1);
    *timeline = (Timeline){
        .plan = plan,
        .commits = g_array_new(false, false, sizeof(TimelineCommit)),
        .positions = g_array_new(false, false, sizeof(unsigned)),
        .machines = g_ptr_array_new_with_free_func(g_free),
        .series = g_ptr_array_new_with_free_func(recorded_free),
        .commit_index = g_hash_table_new(g_str_hash, g_str_equal),
        .series_index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .former_index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    g_array_set_clear_func(timeline->commits, commit_clear);
    return timeline;
}

void timeline_free(Timeline *timeline) {
    if (!timeline)
        return;
    g_hash_table_unref(timeline->commit_index);
    g_hash_table_unref(timeline->series_index);
    g_hash_table_unref(timeline->former_index);
    g_array_unref(timeline->commits);
    g_array_unref(timeline->positions);
    g_ptr_array_unref(timeline->machines);
    g_ptr_array_unref(timeline->series);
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

/* A row whose unit changes starts a new series. */
static char *key_of(const char *variant, const char *suite, const char *name, const RecordRow *row) {
    bool has_suite = *suite && strcmp(suite, name) != 0;
    return g_strconcat(variant ? variant : "", "\n", has_suite ? suite : "", has_suite ? "/" : "", name, "\n",
                       row->metric, "\n", row->unit, NULL);
}

static RecordedSeries *look_up(GHashTable *index, const char *variant, const char *suite, const char *name,
                               const RecordRow *row) {
    g_autofree char *key = key_of(variant, suite, name, row);
    return g_hash_table_lookup(index, key);
}

static RecordedSeries *former_recorded(const Timeline *timeline, const char *variant, const RecordRow *row,
                                       const Plan *renames) {
    g_autofree char *former =
        row->was ? g_strdup(row->was) : rules_former_name(renames, row->suite, row->name);
    RecordedSeries *recorded = former ? look_up(timeline->series_index, variant, "", former, row) : NULL;
    return former && !recorded ? look_up(timeline->series_index, variant, row->suite, former, row) : recorded;
}

RecordedSeries *timeline_find(const Timeline *timeline, const char *variant, const RecordRow *row,
                              const Plan *renames) {
    RecordedSeries *recorded = look_up(timeline->series_index, variant, row->suite, row->name, row);
    recorded = recorded ? recorded : look_up(timeline->former_index, variant, row->suite, row->name, row);
    return recorded ? recorded : former_recorded(timeline, variant, row, renames);
}

static RecordedSeries *start_recorded(Timeline *timeline, const char *variant, const RecordRow *row) {
    RecordedSeries *recorded = former_recorded(timeline, variant, row, timeline->plan);
    if (recorded && recorded->last_record != timeline->records) {
        char *old_key = key_of(variant, recorded->series.suite, recorded->series.name, row);
        g_hash_table_remove(timeline->series_index, old_key);
        g_hash_table_insert(timeline->former_index, old_key, recorded);
        series_clear(&recorded->series);
    } else {
        recorded = g_new0(RecordedSeries, 1);
        recorded->points = g_array_new(false, false, sizeof(RecordedValue));
        g_ptr_array_add(timeline->series, recorded);
    }
    series_init(&recorded->series, row->suite, &(Result){row->name, row->metric, row->unit});
    recorded->series.variant = g_strdup(variant);
    g_hash_table_insert(timeline->series_index, key_of(variant, row->suite, row->name, row), recorded);
    return recorded;
}

static void add_point(const Timeline *timeline, RecordedSeries *recorded, RecordedValue point,
                      const Record *record, const RecordRow *row) {
    if (recorded->last_record == timeline->records)
        return;
    point.value = median_of(record_values(record, row), row->value_count);
    memcpy(point.changes, row->changes, sizeof point.changes);
    g_array_append_val(recorded->points, point);
    recorded->last_record = timeline->records;
    recorded->rounding = row->rounding;
    recorded->series.better = row->better;
    recorded->series.role = row->role;
}

/* What all of a record's points share. */
static RecordedValue place_record(Timeline *timeline, const Record *record) {
    g_autofree char *class = machine_class(&record->machine);
    if (timeline_machine_index(timeline, class) == NO_INDEX)
        g_ptr_array_add(timeline->machines, g_strdup(class));
    RecordedValue point = {0, intern_commit(timeline, record->commit),
                           timeline_machine_index(timeline, class)};
    for (ReferenceCommit reference = 0; reference < REFERENCE_COUNT; reference++)
        point.references[reference] = intern_commit(timeline, record->references[reference]);
    TimelineCommit *commit = timeline_commit(timeline, point.commit);
    if (commit->position == NO_INDEX) {
        commit->position = timeline->positions->len;
        commit->subject = g_strdup(record->subject);
        commit->time = record->commit_time;
        g_array_append_val(timeline->positions, point.commit);
    }
    commit->is_whole |= !record->partial;
    commit->after_gap |= record->after_gap;
    if (record->references[REFERENCE_PREVIOUS])
        commit->previous = point.references[REFERENCE_PREVIOUS];
    return point;
}

void timeline_add(Timeline *timeline, const Record *record) {
    RecordedValue point = place_record(timeline, record);
    timeline->records++;
    /* New names come last, so that none takes over the series of a name that is still in use. */
    g_autoptr(GPtrArray) newcomers = g_ptr_array_new();
    for (size_t i = 0; i < record->rows->len; i++) {
        RecordRow *row = record_row(record, i);
        RecordedSeries *recorded =
            look_up(timeline->series_index, record->variant, row->suite, row->name, row);
        if (recorded)
            add_point(timeline, recorded, point, record, row);
        else
            g_ptr_array_add(newcomers, row);
    }
    for (size_t i = 0; i < newcomers->len; i++) {
        const RecordRow *row = newcomers->pdata[i];
        if (!look_up(timeline->series_index, record->variant, row->suite, row->name, row))
            add_point(timeline, start_recorded(timeline, record->variant, row), point, record, row);
    }
}
