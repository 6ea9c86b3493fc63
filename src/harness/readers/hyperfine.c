/* hyperfine's --export-json. */
#include "harness/reader.h"
#include "harness/shell.h"

static bool is_document(const cJSON *document) {
    const cJSON *first = json_first(document, "results");
    return json_get(first, "command") && json_get(first, "mean");
}

/* With -n, the commands of a parameter scan may all have one name. */
static char *full_name(const cJSON *result, const char *command) {
    const cJSON *parameters = json_object(result, "parameters"), *parameter = NULL;
    GString *name = g_string_new(command);
    cJSON_ArrayForEach(parameter, parameters)
        if (cJSON_IsString(parameter) && !strstr(command, parameter->valuestring))
            g_string_append_printf(name, " %s=%s", parameter->string, parameter->valuestring);
    return g_string_free(name, false);
}

static void read_result(const cJSON *result, Rows *rows) {
    for (const cJSON *item = json_first(result, "exit_codes"); item; item = item->next) {
        double code = json_as_number(item);
        if (code == 0)
            continue;
        g_autofree char *message =
            isnan(code) ? g_strdup("ended by a signal") : g_strdup_printf("exit status %g", code);
        rows_stop(rows, metric_time(0), STATUS_FAILED, message);
    }
    rows_add_headline(rows, metric_time(json_number(result, "mean")));
    Result cpu = metric_time(json_number(result, "user") + json_number(result, "system"));
    cpu.metric = "cpu";
    cpu.role = ROLE_DERIVED;
    rows_add(rows, cpu);
    /* This is the peak of all commands so far, so it cannot be gated. */
    for (const cJSON *item = json_first(result, "memory_usage_byte"); item; item = item->next) {
        Result memory = metric_peak_memory(json_as_number(item));
        memory.role = ROLE_DETAIL;
        rows_add(rows, memory);
    }
}

static void read_document(const cJSON *document, Rows *rows) {
    for (const cJSON *result = json_first(document, "results"); result; result = result->next) {
        g_autofree char *name = full_name(result, rows_name_of(rows, result, "command"));
        rows_begin(rows, name, NULL);
        read_result(result, rows);
    }
}

static bool is_console(const char *text) {
    return any_line_starts(text, "Time (mean ± σ):") || any_line_starts(text, "Time (abs ≡):");
}

static bool is_call(Call *call) {
    return call_program(call, "hyperfine") >= 0;
}

static bool is_selected(const GPtrArray *selectors, const char *word) {
    return g_ptr_array_find_with_equal_func((GPtrArray *)selectors, word, g_str_equal, NULL);
}

/* There is no filter, so the other commands are left out. That is safe only while no flag pairs
 * up with them. */
static void narrow(Call *call, size_t from, const GPtrArray *selectors) {
    static const char *const plain[] = {"-N", "-i", "--ignore-failure", "--show-output", NULL};
    if (call_has_any(call, "-n*", "--command-name", "-p*", "--prepare", "-C*", "--conclude", "-L*", "-P*",
                     "--parameter*", NULL))
        return;
    size_t found = 0;
    for (size_t i = from; i < call_length(call); i++)
        found += call_is_operand(call, i, plain, false) && is_selected(selectors, call_word(call, i));
    for (size_t i = from; found >= selectors->len && i < call_length(call); i++)
        if (call_is_operand(call, i, plain, false) && !is_selected(selectors, call_word(call, i)))
            call_drop_word(call, i);
}

static bool edit(Call *call, const HarnessRequest *request) {
    int program = call_program(call, "hyperfine");
    bool needs_file = !call_has(call, "--export-json");
    if (!request->only_output &&
        !call_has_any(call, "-r*", "--runs", "-m*", "--min-runs", "-M*", "--max-runs", NULL))
        call_insert_pair(call, program, "--min-runs=2", "--max-runs=5");
    if (needs_file)
        call_insert_pair(call, program, "--export-json", request->results_file);
    if (request->selectors)
        narrow(call, program + 1, request->selectors);
    return needs_file;
}

const Format format_hyperfine = {
    .name = "hyperfine",
    .is_document = is_document,
    .read_document = read_document,
    .telltale = "\"exit_codes\"",
    .is_console = is_console,
    .advice = "this is hyperfine's console output; pass --export-json FILE, and name that file in the "
              "suite's 'results'",
    .harness = &(const Harness){"hyperfine", true, true, is_call, edit},
};
