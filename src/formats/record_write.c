#include "formats/record.h"

/* Digits past these are noise, and would double the size of a store. */
static double to_digits(double value, const char *format) {
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    return g_ascii_strtod(g_ascii_formatd(text, sizeof text, format, value), NULL);
}

static void add_row(cJSON *suite, const Record *record, const RecordRow *row) {
    g_autoptr(cJSON) object = cJSON_CreateObject();
    json_add_string(object, "name", row->id.name);
    if (!same(row->id.metric, "time"))
        json_add_string(object, "metric", row->id.metric);
    json_add_string(object, "unit", row->id.unit);
    row_id_add_duplicate_fields(object, &row->id);
    if (row->better != BETTER_LOWER)
        json_add_string(object, "better", better_words[row->better]);
    if (row->role != ROLE_MEASURE)
        json_add_string(object, "role", role_words[row->role]);
    if (row->was)
        json_add_string(object, "was", row->was);
    if (row->rounding > 0)
        json_add_number(object, "rounding", to_digits(row->rounding, "%.3g"));
    g_autofree double *values = g_memdup2(record_values(record, row), row->value_count * sizeof(double));
    bool is_noisy = row->role == ROLE_DERIVED || (row->role != ROLE_COUNT && same(row->id.unit, "s"));
    for (size_t i = 0; is_noisy && i < row->value_count; i++)
        values[i] = to_digits(values[i], "%.6g");
    json_add_numbers(object, "values", values, row->value_count);
    for (ReferenceCommit reference = 0; reference < REFERENCE_COUNT; reference++) {
        const PairedChange *paired = &row->changes[reference];
        double numbers[] = {to_digits(paired->log_ratio, "%.4g"), to_digits(paired->error, "%.3g"),
                            paired->rounds};
        if (paired->rounds)
            json_add_numbers(object, reference_words[reference], numbers, G_N_ELEMENTS(numbers));
    }
    json_add_printed(suite, "\n\t\t\t", object);
}

static void add_header(cJSON *root, const Record *record) {
    g_autofree char *committed = time_format(record->commit_time, NULL);
    g_autofree char *measured = time_format(record->time, NULL);
    json_add_string(root, "kind", "benchgate record");
    json_add_number(root, "version", RECORD_VERSION);
    json_add_string(root, "commit", record->commit);
    json_add_string(root, "subject", record->subject);
    json_add_string(root, "committed", committed);
    json_add_string(root, "measured", measured);
    json_add_string(root, "job", record->job);
    json_add_string(root, "variant", record->variant);
    if (record->shards) {
        json_add_number(root, "shard", record->shard);
        json_add_number(root, "shards", record->shards);
    }
    if (record->partial)
        json_add_flag(root, "partial", true);
    if (record->after_gap)
        json_add_flag(root, "after_gap", true);
    if (record->source)
        json_add_string(root, "source", record->source);
    machine_to_json(&record->machine, json_add_object(root, "machine"));
    for (ReferenceCommit reference = 0; reference < REFERENCE_COUNT; reference++)
        json_add_string(root, reference_words[reference], record->references[reference]);
}

char *record_to_json(const Record *record) {
    g_autoptr(cJSON) root = cJSON_CreateObject();
    add_header(root, record);
    cJSON *suites = json_add_object(root, "suites");
    for (size_t i = 0; i < record->rows->len; i++) {
        const RecordRow *row = record_row(record, i);
        cJSON *suite = cJSON_GetObjectItemCaseSensitive(suites, row->id.suite);
        add_row(suite ? suite : json_add_array(suites, row->id.suite), record, row);
    }
    g_autofree char *printed = json_print(root);
    GString *text = g_string_new(printed);
    g_string_replace(text, ", \n", ",\n", 0);
    return g_string_free(text, false);
}
