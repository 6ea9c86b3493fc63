/* Other tools' histories as records. Nobody's name or address is copied. */
#include "formats/record.h"

#include "base/text.h"
#include "harness/formats.h"
#include "harness/readers/github_action_benchmark.h"

static gint64 seconds_of(double milliseconds) {
    return milliseconds > 0 && milliseconds < 1e14 ? (gint64)(milliseconds / 1000) : 0;
}

/* A message's trailers, and sometimes its first line, hold addresses. */
static char *subject_of(const char *message) {
    g_autofree char *line = g_strndup(message ? message : "", message ? strcspn(message, "\r\n") : 0);
    g_autofree char *printable = text_printable(line, 200);
    g_autoptr(GRegex) address = g_regex_new("<?[^\\s<>@]+@[^\\s<>@]+\\.[[:alpha:]]{2,}>?", 0, 0, NULL);
    return g_regex_replace_literal(address, printable, -1, 0, "…", 0, NULL);
}

/* The job's id comes from the entry, so that importing it twice stores it once. */
static Record *imported_record(const char *source, const char *commit, const char *suite, const char *entry) {
    Record *record = record_new();
    g_autofree char *identity = g_strconcat(suite, "\n", entry, NULL);
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, identity, -1);
    record->commit = g_strdup(commit);
    record->source = g_strdup(source);
    record->job = g_strdup_printf("import%.8s", hash);
    return record;
}

static void add_results(Record *record, const Results *results, const char *suite, Better stated) {
    for (size_t i = 0; i < results->rows->len; i++) {
        const Result *result = results_at(results, i);
        if (result->status != STATUS_OK)
            continue;
        record_add_row(record, &(RecordRow){result_id(suite, result),
                                            .better = stated == BETTER_UNKNOWN ? result->better : stated,
                                            .role = result->role});
        record_add_value(record, result->value);
    }
}

static void keep(Record *record, GPtrArray *records, unsigned *skipped) {
    if (record && is_commit_id(record->commit) && record->rows->len > 0) {
        g_ptr_array_add(records, record);
        return;
    }
    record_free(record);
    ++*skipped;
}

static Record *read_entry(const cJSON *entry, const char *suite) {
    const cJSON *commit = json_object(entry, "commit"), *benches = json_array(entry, "benches");
    g_autofree char *text = benches ? json_print_compact(benches) : NULL;
    g_autoptr(Results) results =
        text ? results_read(text, &(ReadOptions){.format = "gha-custom"}, NULL) : NULL;
    if (!results)
        return NULL;
    Record *record = imported_record("github-action-benchmark", json_string(commit, "id"), suite, text);
    const char *stamp = json_string(commit, "timestamp");
    g_autoptr(GDateTime) committed = stamp ? g_date_time_new_from_iso8601(stamp, NULL) : NULL;
    record->time = seconds_of(json_number(entry, "date"));
    record->commit_time = committed ? g_date_time_to_unix(committed) : record->time;
    record->subject = subject_of(json_string(commit, "message"));
    add_results(record, results, suite, data_js_direction(entry));
    return record;
}

static bool import_data_js(const char *text, const char *cursor, const char *suite, GPtrArray *records,
                           unsigned *skipped, GError **error) {
    cursor += strspn(cursor, " =");
    g_autoptr(cJSON) data = json_parse_next(text, &cursor, error);
    const cJSON *groups = json_object(data, "entries");
    if (!groups)
        return data && fail(error, "1: it has no 'entries'");
    for (const cJSON *group = groups->child; group; group = group->next) {
        const char *name = suite && !groups->child->next ? suite : group->string;
        for (const cJSON *entry = cJSON_IsArray(group) ? group->child : NULL; entry; entry = entry->next)
            keep(read_entry(entry, name), records, skipped);
    }
    return true;
}

/* asv keeps a file for each commit, machine and environment; the last two are part of the machine class. */
static Record *read_asv(const char *text, const cJSON *root, const char *suite) {
    g_autoptr(Results) results = results_read(text, &(ReadOptions){.format = "asv"}, NULL);
    Record *record = imported_record("asv", json_string(root, "commit_hash"), suite, text);
    const cJSON *machine = json_object(root, "params");
    const char *cpu = json_string(machine, "cpu"), *environment = json_string(root, "env_name");
    g_autofree char *requirements =
        json_object(root, "requirements") ? json_print_compact(json_object(root, "requirements")) : NULL;
    g_autofree char *hash =
        g_compute_checksum_for_string(G_CHECKSUM_MD5, requirements ? requirements : "", -1);
    const char *python = json_string(root, "python");
    g_autofree char *described = g_strdup_printf("Python %s %.4s", python ? python : "", hash);
    record->machine.cpu = g_strdup_printf("%s (asv, %s)", cpu && *cpu ? cpu : "unknown CPU",
                                          environment ? environment : described);
    record->machine.cores = json_count(machine, "num_cpu");
    record->time = record->commit_time = seconds_of(json_number(root, "date"));
    record->subject = g_strdup("");
    if (results)
        add_results(record, results, suite, BETTER_UNKNOWN);
    return record;
}

bool records_import(const char *text, const char *suite, GPtrArray *records, unsigned *skipped,
                    GError **error) {
    const char *start = text + strspn(text, " \t\n");
    const char *assignment = *start == '{' ? NULL : strstr(text, DATA_JS_PREFIX);
    if (assignment)
        return import_data_js(text, assignment + strlen(DATA_JS_PREFIX), suite, records, skipped, error);
    g_autoptr(cJSON) root = *start == '{' ? json_parse(text, error) : NULL;
    if (*start == '{' && !root)
        return false;
    if (json_object(root, "entries"))
        return import_data_js(text, start, suite, records, skipped, error);
    if (!json_get(root, "commit_hash") || !json_object(root, "results"))
        return fail_as(error, ERROR_NO_RESULTS,
                       " it is neither github-action-benchmark's data.js nor one of asv's result files");
    keep(read_asv(text, root, suite ? suite : ""), records, skipped);
    return true;
}
