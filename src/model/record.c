#include "model/record.h"

const char *const reference_words[] = {"previous", "pin", NULL};

Record *record_new(void) {
    Record *record = g_new0(Record, 1);
    record->rows = g_array_new(false, false, sizeof(RecordRow));
    record->values = g_array_new(false, false, sizeof(double));
    record->inputs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    record->strings = g_string_chunk_new(4096);
    return record;
}

void record_free(Record *record) {
    if (!record)
        return;
    g_free(record->commit);
    g_free(record->subject);
    g_free(record->job);
    g_free(record->variant);
    g_free(record->source);
    machine_clear(&record->machine);
    for (ReferenceCommit reference = 0; reference < REFERENCE_COUNT; reference++)
        g_free(record->references[reference]);
    g_hash_table_unref(record->inputs);
    g_array_unref(record->rows);
    g_array_unref(record->values);
    g_string_chunk_free(record->strings);
    g_free(record);
}

RecordRow *record_add_row(Record *record, const RecordRow *row) {
    RecordRow copy = *row;
    const char **texts[] = {&copy.id.suite, &copy.id.name, &copy.id.metric,
                            &copy.id.unit,  &copy.id.stem, &copy.was};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        if (*texts[i])
            *texts[i] = g_string_chunk_insert(record->strings, *texts[i]);
    copy.id.parameter_list = g_intern_string(copy.id.parameter_list);
    copy.first_value = record->values->len;
    copy.value_count = 0;
    g_array_append_val(record->rows, copy);
    return record_row(record, record->rows->len - 1);
}

void record_add_value(Record *record, double value) {
    g_array_append_val(record->values, value);
    record_row(record, record->rows->len - 1)->value_count++;
}

bool is_commit_id(const char *text) {
    size_t length = text ? strspn(text, "0123456789abcdef") : 0;
    return (length == 40 || length == 64) && !text[length];
}

char *time_format(gint64 seconds, const char *format) {
    const gint64 end_of_9999 = 253402300799;
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_utc(CLAMP(seconds, 0, end_of_9999));
    return g_date_time_format(time, format ? format : "%Y-%m-%dT%H:%M:%SZ");
}

static void baseline_clear(gpointer data) {
    Baseline *baseline = data;
    row_id_clear(&baseline->id);
    g_free(baseline->machine);
    g_free(baseline->commit);
}

GArray *baselines_new(void) {
    GArray *baselines = g_array_new(false, false, sizeof(Baseline));
    g_array_set_clear_func(baselines, baseline_clear);
    return baselines;
}
