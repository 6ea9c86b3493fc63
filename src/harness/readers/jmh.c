/* JMH's -rf json. */
#include "harness/reader.h"
#include "harness/shell.h"

static bool is_document(const cJSON *document) {
    return cJSON_IsArray(document) && json_get(document->child, "primaryMetric");
}

static char *full_name(const cJSON *run, const char *method) {
    const cJSON *parameters = json_object(run, "params"), *parameter = NULL;
    GString *name = g_string_new(method);
    if (json_string(run, "mode"))
        g_string_append_printf(name, " %s", json_string(run, "mode"));
    cJSON_ArrayForEach(parameter, parameters) {
        g_autofree char *printed = cJSON_IsString(parameter) ? NULL : json_print_compact(parameter);
        g_string_append_printf(name, " %s=%s", parameter->string, printed ? printed : parameter->valuestring);
    }
    if (json_count(run, "threads") > 1)
        g_string_append_printf(name, " threads=%u", json_count(run, "threads"));
    return g_string_free(name, false);
}

static void add_secondary(const cJSON *secondary, Rows *rows) {
    const char *key =
        after_prefix(secondary->string, "·") ? secondary->string + strlen("·") : secondary->string;
    double score = json_number(secondary, "score");
    /* The harness's own allocations, spread over all operations, leave a fraction such as 0.00002. */
    if (same(key, "gc.alloc.rate.norm")) {
        rows_add(rows, metric_count("B/op", rint(score), "B"));
    } else if (key == secondary->string && !strchr(key, '.') && !rows_has(rows, key)) {
        Result row = metric_in_unit(score, 0, json_string(secondary, "scoreUnit"));
        rows_add(rows, (Result){.metric = key, .unit = row.unit, .role = ROLE_DETAIL, .value = row.value});
    }
}

static void read_document(const cJSON *document, Rows *rows) {
    const cJSON *run = NULL, *secondary = NULL;
    cJSON_ArrayForEach(run, document) {
        const cJSON *primary = json_get(run, "primaryMetric"),
                    *secondaries = json_object(run, "secondaryMetrics");
        const char *method = rows_name_of(rows, run, "benchmark");
        g_autofree char *name = full_name(run, method);
        rows_begin(rows, name, method);
        rows_add_headline(
            rows, metric_in_unit(json_number(primary, "score"), 0, json_string(primary, "scoreUnit")));
        cJSON_ArrayForEach(secondary, secondaries)
            add_secondary(secondary, rows);
    }
}

static bool is_table_header(char *line) {
    return after_prefix(line, "Benchmark ") && strstr(line, " Mode ") && strstr(line, " Score ");
}

static bool is_console(const char *text) {
    return any_line_starts(text, "# JMH version") || any_line(text, " Units", is_table_header);
}

/* The word after which JMH's own arguments start, or -1. */
static int main_word(Call *call) {
    if (call_program(call, "java") < 0)
        return -1;
    int jar = call_find(call, "-jar");
    const char *path = jar >= 0 ? call_word(call, jar + 1) : NULL;
    if (path && (g_str_has_suffix(path, "benchmarks.jar") || strstr(path, "jmh") || call_has(call, "-rf")))
        return jar + 1;
    return call_find(call, "org.openjdk.jmh.Main");
}

static bool is_call(Call *call) {
    return main_word(call) >= 0;
}

static bool edit(Call *call, const HarnessRequest *request) {
    static const char *const short_run[][2] = {
        {"-f", "1"}, {"-wi", "3"}, {"-w", "500ms"}, {"-i", "3"}, {"-r", "500ms"}};
    static const char *const plain_flags[] = {NULL};
    size_t last = call_length(call) - 1;
    for (size_t i = 0; i < G_N_ELEMENTS(short_run); i++)
        if (!request->only_output && !call_has(call, short_run[i][0]))
            call_insert_pair(call, last, short_run[i][0], short_run[i][1]);
    for (size_t i = main_word(call) + 1; request->selectors && i <= last; i++)
        if (call_is_operand(call, i, plain_flags, false))
            call_drop_word(call, i);
    g_autofree char *regex = request->selectors ? selectors_regex(request->selectors) : NULL;
    if (regex)
        call_insert_after(call, main_word(call), regex);
    if (call_has_any(call, "-rf", "-rff", NULL))
        return false;
    call_insert_pair(call, last, "-rf", "json");
    call_insert_pair(call, last, "-rff", request->results_file);
    return true;
}

const Format format_jmh = {
    .name = "jmh",
    .is_document = is_document,
    .read_document = read_document,
    .telltale = "\"primaryMetric\"",
    .is_console = is_console,
    .advice =
        "this is JMH's console output; pass -rf json -rff FILE, and name that file in the suite's 'results'",
    .harness = &(const Harness){"JMH", true, true, is_call, edit},
};
