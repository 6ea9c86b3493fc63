#include "model/history.h"

static void commit_clear(gpointer data) {
    HistoryCommit *commit = data;
    g_free(commit->id);
    g_free(commit->subject);
}

static void series_free(gpointer data) {
    HistorySeries *series = data;
    row_id_clear(&series->id);
    g_array_unref(series->points);
    g_array_unref(series->steps);
    g_free(series->drift_start);
    g_free(series);
}

History *history_new(void) {
    History *history = g_new0(History, 1);
    history->commits = g_array_new(false, false, sizeof(HistoryCommit));
    g_array_set_clear_func(history->commits, commit_clear);
    history->machines = g_ptr_array_new_with_free_func(g_free);
    history->series = g_ptr_array_new_with_free_func(series_free);
    history->notes = g_ptr_array_new_with_free_func(g_free);
    return history;
}

void history_free(History *history) {
    if (!history)
        return;
    g_free(history->repository_url);
    g_free(history->pin);
    g_free(history->release);
    g_free(history->drift_start);
    g_free(history->drift_name);
    g_free(history->drift_from);
    g_array_unref(history->commits);
    g_ptr_array_unref(history->machines);
    g_ptr_array_unref(history->series);
    g_ptr_array_unref(history->notes);
    g_free(history);
}

unsigned history_add_commit(History *history, const char *id, const char *subject, gint64 time) {
    HistoryCommit commit = {g_strdup(id), g_strdup(subject ? subject : ""), time};
    g_array_append_val(history->commits, commit);
    return history->commits->len - 1;
}

unsigned history_add_machine(History *history, const char *machine_class) {
    unsigned index = history->machines->len;
    if (!g_ptr_array_find_with_equal_func(history->machines, machine_class, g_str_equal, &index))
        g_ptr_array_add(history->machines, g_strdup(machine_class));
    return index;
}

HistorySeries *history_add_series(History *history, const RowId *id, Better better) {
    HistorySeries *series = g_new(HistorySeries, 1);
    *series = (HistorySeries){
        .id = row_id_copy(id),
        .better = better,
        .points = g_array_new(false, false, sizeof(HistoryPoint)),
        .steps = g_array_new(false, false, sizeof(HistoryStep)),
        .drift = NAN,
        .drift_low = NAN,
        .drift_high = NAN,
    };
    g_ptr_array_add(history->series, series);
    return series;
}
