#include "trend/timeline.h"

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
        .by_name = row_index_new(),
        .by_former_name = row_index_new(),
    };
    g_array_set_clear_func(timeline->commits, commit_clear);
    return timeline;
}

void timeline_free(Timeline *timeline) {
    if (!timeline)
        return;
    lineage_free(timeline->lineage);
    g_hash_table_unref(timeline->commit_index);
    row_index_free(timeline->by_name);
    row_index_free(timeline->by_former_name);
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

bool timeline_follows_directly(const Timeline *timeline, size_t position) {
    if (!timeline->lineage || position == 0)
        return false;
    const unsigned *commits = &g_array_index(timeline->positions, unsigned, position - 1);
    return same(g_hash_table_lookup(timeline->lineage->parents, timeline_commit(timeline, commits[1])->id),
                timeline_commit(timeline, commits[0])->id);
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

static RowId id_in_variant(const RecordRow *row, const char *variant) {
    RowId id = row->id;
    id.variant = variant;
    return id;
}

static RecordedSeries **match_rows(RowIndex *index, const char *variant, const RecordRow *rows,
                                   size_t count) {
    g_autofree RowId *ids = g_new(RowId, count);
    for (size_t i = 0; i < count; i++)
        ids[i] = id_in_variant(&rows[i], variant);
    return (RecordedSeries **)row_index_match(index, ids, count);
}

static RecordedSeries *match_row(RowIndex *index, const char *variant, const RecordRow *row) {
    g_autofree RecordedSeries **matches = match_rows(index, variant, row, 1);
    return matches[0];
}

static RecordedSeries *renamed_from(const Timeline *timeline, const char *variant, const RecordRow *row,
                                    const Plan *renames) {
    g_autofree char *former =
        row->was ? g_strdup(row->was) : rules_former_name(renames, row->id.suite, row->id.name);
    if (!former)
        return NULL;
    /* The former name is a whole path, or a bare name in the same suite. */
    RecordRow before = {{"", former, row->id.metric, row->id.unit, .parameters = row->id.parameters}};
    RecordedSeries *recorded = match_row(timeline->by_name, variant, &before);
    before.id.suite = row->id.suite;
    return recorded ? recorded : match_row(timeline->by_name, variant, &before);
}

RecordedSeries **timeline_match(const Timeline *timeline, const char *variant, const RecordRow *rows,
                                size_t count, const Plan *renames) {
    RecordedSeries **matches = match_rows(timeline->by_name, variant, rows, count);
    for (size_t i = 0; i < count; i++) {
        if (!matches[i])
            matches[i] = match_row(timeline->by_former_name, variant, &rows[i]);
        if (!matches[i])
            matches[i] = renamed_from(timeline, variant, &rows[i], renames);
    }
    return matches;
}

/* The series that a row with no match continues after a rename, or a new one. */
static RecordedSeries *series_of_new_name(Timeline *timeline, const char *variant, const RecordRow *row) {
    RowId id = id_in_variant(row, variant);
    RecordedSeries *recorded = match_row(timeline->by_name, variant, row);
    bool is_listed_twice = recorded && row_id_equal(&recorded->series.id, &id);
    if (is_listed_twice)
        return recorded;
    recorded = renamed_from(timeline, variant, row, timeline->plan);
    if (recorded && recorded->last_record != timeline->records) {
        row_index_add(timeline->by_former_name, &recorded->series.id, recorded);
        return recorded;
    }
    recorded = g_new0(RecordedSeries, 1);
    recorded->points = g_array_new(false, false, sizeof(RecordedValue));
    series_init(&recorded->series, &id, row->better, row->role);
    g_ptr_array_add(timeline->series, recorded);
    row_index_add(timeline->by_name, &id, recorded);
    return recorded;
}

/* Gives the series the row's identity, and returns whether it had another. */
static bool take_identity(RecordedSeries *recorded, const char *variant, const RecordRow *row) {
    RowId id = id_in_variant(row, variant);
    RowId *own = &recorded->series.id;
    if (row_id_equal(own, &id) && same(row_id_stem(own), row_id_stem(&id)))
        return false;
    row_id_clear(own);
    *own = row_id_copy(&id);
    return true;
}

static void index_again(Timeline *timeline) {
    row_index_free(timeline->by_name);
    timeline->by_name = row_index_new();
    for (size_t i = 0; i < timeline->series->len; i++) {
        RecordedSeries *recorded = timeline->series->pdata[i];
        row_index_add(timeline->by_name, &recorded->series.id, recorded);
    }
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
    size_t count = record->rows->len;
    g_autofree RecordedSeries **matches =
        match_rows(timeline->by_name, record->variant, record_row(record, 0), count);
    for (size_t i = 0; i < count; i++)
        if (matches[i])
            add_point(timeline, matches[i], point, record, record_row(record, i));

    /* New names come last, so that none takes over the series of a name that is still in use. */
    bool has_new_names = false;
    for (size_t i = 0; i < count; i++) {
        const RecordRow *row = record_row(record, i);
        if (!matches[i]) {
            matches[i] = series_of_new_name(timeline, record->variant, row);
            add_point(timeline, matches[i], point, record, row);
        }
        has_new_names |= take_identity(matches[i], record->variant, row);
    }
    if (has_new_names)
        index_again(timeline);
}
