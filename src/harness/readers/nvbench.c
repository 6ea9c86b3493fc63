/* nvbench's JSON (nvbench/json_printer.cu). Files from 2021 key states and summaries by name. */
#include "harness/reader.h"
#include "harness/shell.h"

static bool is_document(const cJSON *document) {
    const cJSON *benchmarks = json_array(document, "benchmarks");
    return benchmarks && json_get(document, "devices") &&
           (!benchmarks->child || json_get(benchmarks->child, "states"));
}

static const char *summary_tag(const cJSON *summary) {
    const char *tag = summary->string ? summary->string : json_string(summary, "tag");
    return tag ? tag : "";
}

static double summary_value(const cJSON *summary) {
    for (const cJSON *item = json_first(summary, "data"); item; item = item->next)
        if (same(json_string(item, "name"), "value"))
            return json_number(item, "value");
    return json_number(json_get(summary, "value"), "value");
}

static double find_value(const cJSON *summaries, const char *tag, const char *old_name) {
    const cJSON *summary = NULL;
    cJSON_ArrayForEach(summary, summaries)
        if (same(summary_tag(summary), tag) || same(summary_tag(summary), old_name))
            return summary_value(summary);
    return NAN;
}

static double either(double first, double second) {
    return isnan(first) ? second : first;
}

/* Summaries that the benchmark added itself, such as cuDF's peak_memory_usage. */
static void add_own_summaries(const cJSON *summaries, Rows *rows) {
    const cJSON *summary = NULL;
    cJSON_ArrayForEach(summary, summaries) {
        const char *tag = summary_tag(summary);
        if (summary->string || !*tag || after_prefix(tag, "nv/") || rows_has(rows, tag))
            continue;
        Result row = {.value = summary_value(summary)};
        if (same(json_string(summary, "hint"), "bytes"))
            row = strstr(tag, "peak") ? metric_peak_memory(row.value)
                                      : (Result){.unit = "B", .value = row.value};
        row.metric = tag;
        rows_add(rows, row);
    }
}

static bool has_cold_summary(const cJSON *summaries) {
    const cJSON *summary = NULL;
    cJSON_ArrayForEach(summary, summaries)
        if (after_prefix(summary_tag(summary), "nv/cold/") || strstr(summary_tag(summary), "(Cold)"))
            return true;
    return false;
}

static void read_summaries(const cJSON *summaries, Rows *rows) {
    double cold = find_value(summaries, "nv/cold/time/gpu/mean", "Average GPU Time (Cold)");
    double cpu_only = find_value(summaries, "nv/cpu_only/time/cpu/mean", NULL);
    Result batch = metric_time(find_value(summaries, "nv/batch/time/gpu/mean", "Average GPU Time (Batch)"));
    Result cpu = metric_time(find_value(summaries, "nv/cold/time/cpu/mean", "Average CPU Time (Cold)"));
    batch.metric = "batch-time";
    /* A batch runs on warm caches, so its time never stands in for a cold one. */
    if (!isnan(either(cold, cpu_only)))
        rows_add_headline(rows, metric_time(either(cold, cpu_only)));
    else if (has_cold_summary(summaries))
        rows_add_gap(rows, metric_time(0), "nvbench kept no cold trial, as when the GPU is throttled");
    else if (isnan(batch.value))
        rows_add_headline(rows, metric_time(NAN));
    double bytes = either(
        find_value(summaries, "nv/cold/bw/global/bytes_per_second", "Average Global Memory Throughput"),
        find_value(summaries, "nv/cpu_only/bw/global/bytes_per_second", NULL));
    double items = either(find_value(summaries, "nv/cold/bw/item_rate", "Element Throughput"),
                          find_value(summaries, "nv/cpu_only/bw/item_rate", NULL));
    rows_add(rows, metric_derived_rate(bytes, 0, "B/s"));
    rows_add(rows, metric_derived_rate(items, 0, "items/s"));
    cpu.metric = "cpu";
    cpu.role = ROLE_DERIVED;
    rows_add(rows, cpu);
    rows_add(rows, batch);
    add_own_summaries(summaries, rows);
}

static void read_state(const cJSON *state, const char *benchmark, Rows *rows) {
    const char *reason = json_string(state, "skip_reason");
    g_autofree char *name =
        g_strjoin(" ", benchmark, state->string ? state->string : json_string(state, "name"), NULL);
    rows_begin(rows, g_strchomp(name), benchmark);
    /* nvbench records an exception as a skip. */
    if (json_flag(state, "is_skipped"))
        rows_stop(rows, metric_time(0),
                  after_prefix(reason, "Unexpected error") ? STATUS_FAILED : STATUS_SKIPPED, reason);
    else
        read_summaries(json_get(state, "summaries"), rows);
}

static const char *device_name(const cJSON *document, const cJSON *state) {
    for (const cJSON *device = json_first(document, "devices"); device; device = device->next)
        if (json_number(device, "id") == json_number(state, "device"))
            return json_string(device, "name");
    return NULL;
}

static void read_document(const cJSON *document, Rows *rows) {
    for (const cJSON *benchmark = json_first(document, "benchmarks"); benchmark;
         benchmark = benchmark->next) {
        const cJSON *states = json_get(benchmark, "states"), *state = NULL;
        const char *name = rows_name_of(rows, benchmark, "name");
        cJSON_ArrayForEach(state, states) {
            rows_set_hardware(rows, device_name(document, state));
            read_state(state, name, rows);
        }
    }
}

static bool is_console(const char *text) {
    return any_line_starts(text, "Pass: Cold: ") || any_line_starts(text, "Pass: CpuOnly: ") ||
           (any_line_starts(text, "# Benchmark Results") && strstr(text, "| Noise "));
}

static bool is_call(Call *call) {
    const char *program = call_word(call, 0);
    /* A script may run several executables, which would all write the one file. */
    if (g_str_has_suffix(program, ".sh") || g_str_has_suffix(program, ".py"))
        return false;
    return strcasestr(basename(program), "nvbench") ||
           call_has_any(call, "--jsonbin", "--max-noise", "--stopping-criterion", NULL) ||
           same(call_value(call, "--json"), "stdout");
}

static bool edit(Call *call, const HarnessRequest *request) {
    /* A flag after --benchmark applies to that benchmark alone. */
    int benchmark = call_find(call, "--benchmark"), short_form = call_find(call, "-b");
    int first = benchmark < 0 || (short_form >= 0 && short_form < benchmark) ? short_form : benchmark;
    size_t place = first > 0 ? (size_t)first - 1 : call_length(call) - 1;
    bool needs_file = !call_has_any(call, "--json", "--jsonbin", NULL);
    if (needs_file)
        call_insert_pair(call, place, "--json", request->results_file);
    if (!request->only_output && !call_has_any(call, "--timeout", "--min-time", "--min-samples", NULL))
        call_insert_pair(call, place, "--timeout", "0.5");
    g_autoptr(GPtrArray) wanted = first < 0 ? selectors_distinct(request->selectors) : NULL;
    for (size_t i = 0; wanted && i < wanted->len; i++)
        call_insert_pair(call, place, "--benchmark", wanted->pdata[i]);
    return needs_file;
}

const Format format_nvbench = {
    .name = "nvbench",
    .is_document = is_document,
    .read_document = read_document,
    .telltale = "\"sm_version\"",
    .is_console = is_console,
    .advice = "this is nvbench's console table, whose times are rounded; add --json stdout to the command",
    .harness = &(const Harness){"nvbench", true, true, is_call, edit},
};
