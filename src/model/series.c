#include "model/series.h"

#include "base/units.h"

void series_init(Series *series, const RowId *id, Better better, Role role) {
    *series = (Series){
        .id = row_id_copy(id),
        .better = better,
        .role = role,
        .mode = MODE_TURNS,
        .status = {STATUS_ABSENT, STATUS_ABSENT},
        .samples = {g_array_new(false, false, sizeof(Sample)), g_array_new(false, false, sizeof(Sample))},
        .alone = g_array_new(false, false, sizeof(Sample)),
        .batches = g_array_new(false, false, sizeof(unsigned)),
        .warm_up = {NAN, NAN},
    };
}

void series_copy(Series *to, const Series *from) {
    *to = *from;
    to->id = row_id_copy(&from->id);
    to->former_suite = g_strdup(from->former_suite);
    to->former_name = g_strdup(from->former_name);
    to->message = g_strdup(from->message);
    to->guess = g_strdup(from->guess);
    to->layout_doubt = g_strdup(from->layout_doubt);
    to->alone = g_array_copy(from->alone);
    to->batches = g_array_copy(from->batches);
    if (from->relinked)
        series_copy(to->relinked = g_new(Series, 1), from->relinked);
    for (Side side = 0; side < SIDE_COUNT; side++) {
        to->differences[side] = g_strdup(from->differences[side]);
        to->samples[side] = g_array_copy(from->samples[side]);
    }
}

void series_clear(Series *series) {
    row_id_clear(&series->id);
    g_free(series->former_suite);
    g_free(series->former_name);

    g_free(series->message);
    g_free(series->guess);
    g_free(series->layout_doubt);
    series_drop_layouts(series);
    for (Side side = 0; side < SIDE_COUNT; side++) {
        g_free(series->differences[side]);
        g_array_unref(series->samples[side]);
    }
    g_array_unref(series->alone);
    g_array_unref(series->batches);
}

void series_set_status(Series *series, Side side, const Result *row) {
    series->status[side] = !row ? STATUS_ABSENT : row->is_gap ? STATUS_OK : row->status;
    if (row && row->message)
        replace_string(&series->message, g_strdup(row->message));
}

void series_add(Series *series, Side side, Sample sample) {
    g_array_append_val(series->samples[side], sample);
}

void series_number_rounds(Series *series, unsigned batch) {
    g_array_set_size(series->batches, MIN(series->batches->len, series_rounds(series)));
    while (series->batches->len < series_rounds(series))
        g_array_append_val(series->batches, batch);
}

void series_start_layouts(Series *series) {
    if (series->relinked)
        return;
    series_init(series->relinked = g_new(Series, 1), &series->id, series->better, series->role);
    series->relinked->paired = true;
}

void series_drop_layouts(Series *series) {
    if (series->relinked)
        series_clear(series->relinked);
    g_clear_pointer(&series->relinked, g_free);
}

void series_extend(Series *series, const Series *more) {
    if (series->relinked && more->relinked)
        series_extend(series->relinked, more->relinked);
    for (Side side = 0; side < SIDE_COUNT; side++)
        g_array_append_vals(series->samples[side], more->samples[side]->data, series_rounds(more));
}

char *series_former_path(const Series *series) {
    return series->former_name ? benchmark_path(series->former_suite, series->former_name) : NULL;
}

bool side_is_constant(const Series *series, Side side) {
    for (size_t i = 1; i < series_count(series, side); i++)
        if (series_sample(series, side, i).value != series_sample(series, side, 0).value)
            return false;
    return true;
}

bool series_is_constant(const Series *series) {
    return side_is_constant(series, SIDE_BASE) && side_is_constant(series, SIDE_HEAD);
}

bool series_is_speed(const Series *series) {
    return unit_is_speed(series->id.unit);
}
