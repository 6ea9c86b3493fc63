/* llama.cpp's `llama-bench -o json` and `-o jsonl`. */
#include "harness/reader.h"
#include "harness/shell.h"
#include "model/parameters.h"

/* A list of tests is read one element at a time. */
static bool is_document(const cJSON *test) {
    return json_get(test, "avg_ts") && json_get(test, "n_prompt") && json_get(test, "n_gen");
}

/* As in its table: "pp512", "tg128" or "pp512+tg128 @ d4096". */
static char *name_of(const cJSON *test, Rows *rows) {
    unsigned prompt = json_count(test, "n_prompt"), generated = json_count(test, "n_gen");
    GString *name = g_string_append_c(g_string_new(rows_name_of(rows, test, "model_type")), ' ');
    if (prompt)
        g_string_append_printf(name, "pp%u%s", prompt, generated ? "+" : "");
    if (generated)
        g_string_append_printf(name, "tg%u", generated);
    if (json_count(test, "n_depth"))
        g_string_append_printf(name, " @ d%u", json_count(test, "n_depth"));
    return g_string_free(name, false);
}

static void read_document(const cJSON *test, Rows *rows) {
    /* The settings that take a list of values, and so make several tests of one name. */
    static const char *const settings[] = {
        "n_threads",  "n_gpu_layers", "n_cpu_moe", "n_batch",  "n_ubatch",   "type_k",        "type_v",
        "flash_attn", "split_mode",   "main_gpu",  "use_mmap", "embeddings", "no_kv_offload", "tensor_split"};
    g_autoptr(GString) parameters = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++) {
        const cJSON *value = json_get(test, settings[i]);
        g_autofree char *printed = value && !cJSON_IsString(value) ? json_print_compact(value) : NULL;
        if (value)
            parameters_add(parameters, settings[i], printed ? printed : value->valuestring, false);
    }
    const char *gpu = json_string(test, "gpu_info");
    g_autofree char *name = name_of(test, rows);
    rows_set_hardware(rows, gpu && *gpu ? gpu : json_string(test, "cpu_info"));
    rows_begin(rows, name, NULL);
    rows_identify(rows, NULL, parameters->str);
    rows_add_headline(rows, metric_in_unit(json_number(test, "avg_ts"), 0, "tokens/s"));
}

static bool is_table_header(char *line) {
    return after_prefix(line, "| model ") && strstr(line, " test |");
}

static bool is_console(const char *text) {
    return any_line(text, " t/s |", is_table_header);
}

static bool is_call(Call *call) {
    return call_program(call, "llama-bench") >= 0;
}

/* Each round is a repetition already. */
static bool edit(Call *call, const HarnessRequest *request) {
    if (!call_has_any(call, "-o", "--output", NULL))
        call_insert_pair(call, call_length(call) - 1, "-o", "json");
    if (!request->only_output && !call_has_any(call, "-r", "--repetitions", NULL))
        call_insert_pair(call, call_length(call) - 1, "-r", "1");
    return false;
}

const Format format_llama_bench = {
    .name = "llama-bench",
    .is_document = is_document,
    .read_document = read_document,
    .telltale = "\"avg_ts\"",
    .is_console = is_console,
    .advice = "this is llama-bench's table; pass -o json",
    .harness = &(const Harness){"llama-bench", false, false, is_call, edit},
};
