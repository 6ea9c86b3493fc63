/* What Julia's `BenchmarkTools.save` writes: the versions, and then a list of values, each of which is a pair
 * of its type and its fields. Times are in nanoseconds. */
#include "harness/reader.h"

static bool is_document(const cJSON *document) {
    const cJSON *versions = cJSON_IsArray(document) ? document->child : NULL;
    return json_get(versions, "Julia") && json_get(versions, "BenchmarkTools");
}

/* A Trial has the time of every sample, and an estimate such as a median has one. */
static void read_trial(const cJSON *fields, const char *name, Rows *rows) {
    rows_begin(rows, name, NULL);
    for (const cJSON *time = json_first(fields, "times"); time; time = time->next)
        rows_add_headline(rows, metric_in_unit(json_as_number(time), 0, "ns"));
    if (!json_first(fields, "times"))
        rows_add_headline(rows, metric_in_unit(json_number(fields, "time"), 0, "ns"));
    rows_add(rows, metric_count("B/op", json_number(fields, "memory"), "B"));
    rows_add(rows, metric_count("allocs/op", json_number(fields, "allocs"), ""));
}

static void read_value(const cJSON *pair, const char *path, Rows *rows) {
    const char *type = cJSON_IsArray(pair) ? cJSON_GetStringValue(pair->child) : NULL;
    if (!type || rows_refused(rows))
        return;
    type = after_prefix(type, "BenchmarkTools.") ? type + strlen("BenchmarkTools.") : type;
    const cJSON *fields = pair->child->next, *member = NULL;
    if (same(type, "Trial") || same(type, "TrialEstimate"))
        read_trial(fields, path, rows);
    if (strlen(path) > LIMIT_NAME_BYTES)
        rows_refuse(rows, 0, "a benchmark's name is longer than the limit of %d bytes", LIMIT_NAME_BYTES);
    const cJSON *members = same(type, "BenchmarkGroup") ? json_object(fields, "data") : NULL;
    cJSON_ArrayForEach(member, members) {
        g_autofree char *inner = g_strconcat(path, *path ? "/" : "", member->string, NULL);
        read_value(member, inner, rows);
    }
}

static void read_document(const cJSON *document, Rows *rows) {
    const cJSON *values = document->child->next, *pair = NULL;
    cJSON_ArrayForEach(pair, values)
        read_value(pair, "", rows);
}

static bool is_console(const char *text) {
    return strstr(text, "BenchmarkTools.Trial") && strstr(text, " with ");
}

const Format format_benchmarktools = {
    .name = "benchmarktools",
    .is_document = is_document,
    .read_document = read_document,
    .telltale = "\"BenchmarkTools\"",
    .is_console = is_console,
    .advice = "this is BenchmarkTools.jl's display of a trial; print the results with "
              "BenchmarkTools.save(stdout, results)",
    .harness = UNASKED_HARNESS("BenchmarkTools.jl"),
};
