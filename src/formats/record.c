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

static void add_inputs(cJSON *root, const Record *record) {
    g_autoptr(GList) suites = g_list_sort(g_hash_table_get_keys(record->inputs), (GCompareFunc)strcmp);
    cJSON *inputs = suites ? json_add_object(root, "inputs") : NULL;
    for (const GList *suite = suites; suite; suite = suite->next)
        json_add_string(inputs, suite->data, g_hash_table_lookup(record->inputs, suite->data));
}

char *record_to_json(const Record *record) {
    g_autoptr(cJSON) root = cJSON_CreateObject();
    add_header(root, record);
    add_inputs(root, record);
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

static bool read_time(const cJSON *root, const char *key, gint64 *seconds, GError **error) {
    const char *text = json_string(root, key);
    g_autoptr(GDateTime) time = text ? g_date_time_new_from_iso8601(text, NULL) : NULL;
    *seconds = time ? g_date_time_to_unix(time) : 0;
    return time || fail(error, "'%s' is not a time such as 2026-03-01T12:00:00Z", key);
}

static bool is_job_id(const char *text) {
    size_t length = text ? strspn(text, "0123456789abcdefghijklmnopqrstuvwxyz") : 0;
    return length > 0 && length <= 32 && !text[length];
}

static bool read_header(const cJSON *root, Record *record, GError **error) {
    unsigned version = json_count(root, "version");
    if (version > RECORD_VERSION)
        return fail(error,
                    "it has format version %u, and this benchgate reads up to version %d; upgrade benchgate",
                    version, RECORD_VERSION);
    if (!version || !same(json_string(root, "kind"), "benchgate record"))
        return fail(error, "it is not a benchgate record");
    const char *subject = json_string(root, "subject");
    record->commit = g_strdup(json_string(root, "commit"));
    record->subject = g_strdup(subject ? subject : "");
    record->job = g_strdup(json_string(root, "job"));
    record->variant = g_strdup(json_string(root, "variant"));
    record->source = g_strdup(json_string(root, "source"));
    record->shard = json_count(root, "shard");
    record->shards = json_count(root, "shards");
    record->partial = json_flag(root, "partial");
    record->after_gap = json_flag(root, "after_gap");
    machine_from_json(&record->machine, json_object(root, "machine"));
    const cJSON *digest = NULL;
    cJSON_ArrayForEach(digest, json_object(root, "inputs"))
        if (cJSON_IsString(digest))
            g_hash_table_insert(record->inputs, g_strdup(digest->string), g_strdup(digest->valuestring));
    if (!is_commit_id(record->commit))
        return fail(error, "'commit' is not a whole commit id");
    if (!is_job_id(record->job))
        return fail(error, "'job' is not a word of letters and digits");
    if (record->shard > record->shards || (record->shards && !record->shard))
        return fail(error, "'shard' is not between 1 and 'shards'");
    for (ReferenceCommit reference = 0; reference < REFERENCE_COUNT; reference++) {
        record->references[reference] = g_strdup(json_string(root, reference_words[reference]));
        if (record->references[reference] && !is_commit_id(record->references[reference]))
            return fail(error, "'%s' is not a whole commit id", reference_words[reference]);
    }
    return read_time(root, "committed", &record->commit_time, error) &&
           read_time(root, "measured", &record->time, error);
}

static bool read_change(const cJSON *list, PairedChange *paired) {
    enum { LARGEST = 1000000 };
    double numbers[3];
    const cJSON *item = cJSON_IsArray(list) ? list->child : NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        numbers[i] = json_as_number(item);
        if (!item || !(fabs(numbers[i]) <= LARGEST) || (i > 0 && numbers[i] < 0))
            return false;
        item = item->next;
    }
    *paired = (PairedChange){numbers[0], numbers[1], numbers[2]};
    return true;
}

static bool read_name(const cJSON *field, const char **name) {
    *name = cJSON_GetStringValue(field);
    return *name && strlen(*name) <= 2 * LIMIT_NAME_BYTES;
}

static bool read_word(const cJSON *field, const char *const *words, unsigned *index) {
    int found = word_index(words, cJSON_GetStringValue(field));
    *index = MAX(found, 0);
    return found >= 0;
}

/* Fields that this version does not know are passed over. */
static bool read_field(const cJSON *field, RecordRow *row, const cJSON **values) {
    const char *key = field->string;
    if (!strcmp(key, "name"))
        return read_name(field, &row->id.name);
    if (!strcmp(key, "metric"))
        return read_name(field, &row->id.metric);
    if (!strcmp(key, "unit"))
        return read_name(field, &row->id.unit);
    if (!strcmp(key, "values"))
        return cJSON_IsArray(*values = field);
    for (ReferenceCommit reference = 0; reference < REFERENCE_COUNT; reference++)
        if (!strcmp(key, reference_words[reference]))
            return read_change(field, &row->changes[reference]);
    if (!strcmp(key, "better"))
        return read_word(field, better_words, &row->better);
    if (!strcmp(key, "role"))
        return read_word(field, role_words, &row->role);
    if (!strcmp(key, "stem"))
        return read_name(field, &row->id.stem);
    if (!strcmp(key, "parameters"))
        return (row->id.parameters = parameters_from_json(field)) != 0;
    if (!strcmp(key, "parameter_list"))
        return (row->id.parameter_list = g_intern_string(cJSON_GetStringValue(field))) != NULL;
    if (!strcmp(key, "rounding"))
        return (row->rounding = json_as_number(field)) >= 0;
    return strcmp(key, "was") != 0 || read_name(field, &row->was);
}

static bool read_row(const cJSON *object, const char *suite, Record *record, GError **error) {
    RecordRow row = {{.suite = suite, .metric = "time", .unit = "s"}, .better = BETTER_LOWER};
    const cJSON *values = NULL;
    unsigned number = record->rows->len + 1;
    for (const cJSON *field = cJSON_IsObject(object) ? object->child : NULL; field; field = field->next)
        if (!read_field(field, &row, &values))
            return fail(error, "the '%s' of row %u is not valid", field->string, number);
    if (!row.id.name || !values || !values->child)
        return fail(error, "row %u lacks a name or values", number);
    if (number > LIMIT_ROWS)
        return fail(error, "it has more than the limit of %d rows", LIMIT_ROWS);
    for (ReferenceCommit reference = 0; reference < REFERENCE_COUNT; reference++)
        if (row.changes[reference].rounds && !record->references[reference])
            return fail(error, "row %u has a '%s' link, but no commit is named for it", number,
                        reference_words[reference]);
    record_add_row(record, &row);
    for (const cJSON *item = values->child; item; item = item->next) {
        double value = json_as_number(item);
        if (isnan(value))
            return fail(error, "a value of row %u is not a number", number);
        record_add_value(record, value);
    }
    return true;
}

static bool read_suites(const cJSON *suites, Record *record, GError **error) {
    if (!suites)
        return fail(error, "it has no 'suites'");
    for (const cJSON *suite = suites->child; suite; suite = suite->next) {
        if (!cJSON_IsArray(suite) || strlen(suite->string) > LIMIT_NAME_BYTES)
            return fail(error, "a suite is not a list of rows");
        for (const cJSON *row = suite->child; row; row = row->next)
            if (!read_row(row, suite->string, record, error))
                return false;
    }
    return true;
}

Record *record_parse(const char *text, bool *is_newer, GError **error) {
    g_autoptr(cJSON) root = json_parse(text, error);
    if (is_newer)
        *is_newer = json_count(root, "version") > RECORD_VERSION;
    g_autoptr(Record) record = record_new();
    if (!root || !read_header(root, record, error) ||
        !read_suites(json_object(root, "suites"), record, error))
        return NULL;
    return g_steal_pointer(&record);
}
