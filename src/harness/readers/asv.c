/* airspeed velocity's result files, versions 1 and 2. */
#include "harness/reader.h"
#include "harness/shell.h"

static bool is_document(const cJSON *document) {
    return json_get(document, "commit_hash") && json_object(document, "results") &&
           (json_get(document, "result_columns") || json_get(document, "params") ||
            json_get(document, "requirements"));
}

/* The file has no units; the function's prefix gives its kind. */
static Result measure(const char *benchmark, double value) {
    const char *dot = strrchr(benchmark, '.'), *function = dot ? dot + 1 : benchmark;
    if (g_ascii_strncasecmp(function, "time", 4) == 0)
        return metric_time(value);
    if (g_ascii_strncasecmp(function, "peakmem", 7) == 0)
        return metric_peak_memory(value);
    if (g_ascii_strncasecmp(function, "mem", 3) == 0)
        return metric_count("memory", value, "B");
    return metric_in_unit(value, 0, NULL);
}

typedef struct {
    const char *name;
    const char *version; /* a digest of its source, or NULL */
} Function;

static void add_value(const Function *benchmark, const char *name, const cJSON *value, Rows *rows) {
    enum { SHOWN_DIGITS = 8 };
    g_autofree char *version = benchmark->version ? g_strndup(benchmark->version, SHOWN_DIGITS) : NULL;
    rows_begin(rows, name, benchmark->name);
    rows_add_condition(rows, "source", version);
    Result row = measure(benchmark->name, json_as_number(value));
    if (same(cJSON_GetStringValue(value), "NaN"))
        rows_stop(rows, row, STATUS_SKIPPED, NULL);
    else if (row.better == BETTER_UNKNOWN && row.value < 0) /* a track_ function may return any number */
        rows_add(rows, row);
    else
        rows_add_headline(rows, row);
}

/* Visits the combinations of `axis` and the axes after it, the last varying fastest, taking
 * one value each. */
static void add_combinations(const Function *benchmark, GString *name, const cJSON *axis, const cJSON **value,
                             Rows *rows) {
    const cJSON *choice = NULL;
    size_t length = name->len;
    if (length > LIMIT_NAME_BYTES || !axis->child)
        rows_refuse(rows, 0, "the parameters of '%.200s' are empty or too many", benchmark->name);
    for (choice = axis->child; choice && !rows_refused(rows); choice = choice->next) {
        g_autofree char *printed = cJSON_IsString(choice) ? NULL : json_print_compact(choice);
        g_string_append(g_string_append(name, printed ? printed : choice->valuestring),
                        axis->next ? ", " : ")");
        if (axis->next) {
            add_combinations(benchmark, name, axis->next, value, rows);
        } else {
            add_value(benchmark, name->str, *value, rows);
            *value = *value ? (*value)->next : NULL;
        }
        g_string_truncate(name, length);
    }
}

/* Version 2 has a list for each benchmark, in the order of `columns`. */
static const cJSON *field(const cJSON *entry, const cJSON *columns, const char *key) {
    if (!cJSON_IsArray(entry) || !columns)
        return json_get(entry, key);
    const cJSON *column = columns->child, *value = entry->child;
    for (; column && value && !same(cJSON_GetStringValue(column), key); column = column->next)
        value = value->next;
    return column ? value : NULL;
}

static void read_document(const cJSON *document, Rows *rows) {
    const cJSON *results = json_object(document, "results"),
                *columns = json_array(document, "result_columns");
    const cJSON *entry = NULL;
    rows_set_hardware(rows, json_string(json_get(document, "params"), "cpu"));
    cJSON_ArrayForEach(entry, results) {
        const cJSON *result = entry->child ? field(entry, columns, "result") : entry;
        const cJSON *axes = field(entry, columns, "params");
        const cJSON *value = cJSON_IsArray(result) ? result->child : result;
        g_autoptr(GString) name = g_string_append_c(g_string_new(entry->string), '(');
        Function benchmark = {entry->string, cJSON_GetStringValue(field(entry, columns, "version"))};
        if (!cJSON_IsArray(axes) || !axes->child) {
            add_value(&benchmark, entry->string, value, rows);
            continue;
        }
        value = cJSON_IsArray(result) ? value : NULL;
        add_combinations(&benchmark, name, axes->child, &value, rows);
    }
}

/* benchmarks.json and machine.json lie beside the results, and would pass for nested JSON. */
static bool is_console(const char *text) {
    bool is_list = strstr(text, "\"param_names\"") && strstr(text, "\"code\"");
    g_autoptr(cJSON) file = strnlen(text, 1000) < 1000 ? json_parse(text, NULL) : NULL;
    bool is_machine = json_string(file, "machine") && json_string(file, "arch") && json_get(file, "ram") &&
                      json_get(file, "version");
    return is_list || is_machine || any_line_starts(text, "· Discovering benchmarks");
}

static bool is_call(Call *call) {
    int asv = call_program(call, "asv");
    return asv >= 0 && same(call_word(call, asv + 1), "run");
}

/* Left to itself it would build a commit of its own choosing. Its results go where its config says. */
static bool edit(Call *call, const HarnessRequest *request) {
    if (!call_has_any(call, "-E*", "--environment", NULL))
        call_default(call, "--python", "same");
    call_default(call, "--set-commit-hash", "HEAD");
    if (!request->only_output && !call_has_any(call, "-a", "--attribute", "--quick", "-q", NULL))
        call_insert_pair(call, call_length(call) - 1, "--attribute=rounds=1", "--attribute=repeat=5");
    if (request->selectors) {
        /* It matches a name together with its parameters. */
        g_autofree char *regex = selectors_regex(request->selectors);
        call_drop_flag(call, "-b");
        call_drop_flag(call, "--bench");
        call_append(call, "--bench=%.*s($|\\()", (int)strlen(regex) - 1, regex);
    }
    return false;
}

const Format format_asv = {
    .name = "asv",
    .is_document = is_document,
    .read_document = read_document,
    .telltale = "\"result_columns\"",
    .is_console = is_console,
    .advice =
        "this is asv's console output or one of its files that hold no results; pass --set-commit-hash HEAD, "
        "and read the file that it writes for that commit, as in 'results: .asv/results/*/*-*.json'",
    .harness = &(const Harness){"asv", true, true, is_call, edit},
};
