/* The JSON of `vllm bench serve`, `latency` and `throughput` (vllm/benchmarks/). */
#include "harness/reader.h"
#include "model/parameters.h"

static bool is_of_serving(const cJSON *document) {
    return json_get(document, "completed") && json_get(document, "total_input_tokens") &&
           json_get(document, "request_throughput");
}

/* Any script may have these keys and the next ones, so there must be no others. */
static bool is_of_latency(const cJSON *document) {
    return json_get(document, "avg_latency") && json_array(document, "latencies") &&
           json_get(json_object(document, "percentiles"), "50") && cJSON_GetArraySize(document) == 3;
}

static bool is_of_throughput(const cJSON *document) {
    return json_get(document, "elapsed_time") && json_get(document, "total_num_tokens") &&
           json_get(document, "requests_per_second") && json_get(document, "tokens_per_second") &&
           cJSON_GetArraySize(document) == 5;
}

static bool is_document(const cJSON *document) {
    return is_of_serving(document) || is_of_latency(document) || is_of_throughput(document);
}

static void add_figure(const cJSON *document, const char *key, const char *unit, Role role, Rows *rows) {
    Result row = metric_in_unit(json_number(document, key), 0, unit);
    row.metric = key;
    row.role = role;
    if (json_get(document, key) && role == ROLE_MEASURE)
        rows_add_headline(rows, row);
    else
        rows_add(rows, row);
}

static void identify(const cJSON *document, Rows *rows) {
    static const char *const keys[] = {"model_id",   "num_prompts",     "request_rate",
                                       "burstiness", "max_concurrency", "num_requests"};
    g_autoptr(GString) parameters = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        const cJSON *value = json_get(document, keys[i]);
        g_autofree char *number = cJSON_IsNumber(value) ? json_print_compact(value) : NULL;
        if (number || cJSON_IsString(value))
            parameters_add(parameters, keys[i], number ? number : value->valuestring, false);
    }
    rows_begin(rows, json_string(document, "label"), NULL);
    rows_identify(rows, NULL, parameters->str);
}

/* "mean_ttft_ms", "median_itl_ms" and "p99_tpot_ms", but not "std_ttft_ms". */
static bool is_latency_key(const char *key) {
    return g_str_has_suffix(key, "_ms") && (after_prefix(key, "mean_") || after_prefix(key, "median_") ||
                                            (*key == 'p' && g_ascii_isdigit(key[1])));
}

/* What a wrapper has added, such as "peak_memory_mb". The duration and the peak rate say little. */
static void add_other_member(const cJSON *member, Rows *rows) {
    if (!cJSON_IsNumber(member) || after_prefix(member->string, "std_") ||
        word_is_among(member->string, " duration max_output_tokens_per_s "))
        return;
    Result row = metric_from_key(member->string, member->valuedouble);
    if (row.better != BETTER_UNKNOWN || row.guess)
        rows_add(rows, row);
}

static void read_serving(const cJSON *document, Rows *rows) {
    double completed = json_number(document, "completed"), failed = json_number(document, "failed");
    if (!(completed > 0))
        rows_stop(rows, (Result){.metric = "request_throughput", .unit = "items/s", .better = BETTER_HIGHER},
                  STATUS_FAILED, "no request was completed");
    add_figure(document, "request_throughput", "requests/s", ROLE_MEASURE, rows);
    add_figure(document, "output_throughput", "tokens/s", ROLE_MEASURE, rows);
    add_figure(document, "total_token_throughput", "tokens/s", ROLE_DETAIL, rows);
    if (isfinite(json_number(document, "request_goodput")))
        add_figure(document, "request_goodput", "requests/s", ROLE_MEASURE, rows);
    for (const cJSON *member = document->child; member; member = member->next)
        if (is_latency_key(member->string) && !rows_has(rows, member->string))
            add_figure(document, member->string, "ms", ROLE_MEASURE, rows);
        else if (!rows_has(rows, member->string))
            add_other_member(member, rows);
    /* Older versions do not count failures. */
    Result failures = metric_count(
        "failed", isnan(failed) ? fmax(0, json_number(document, "num_prompts") - completed) : failed, "");
    failures.counts_failures = true;
    rows_add(rows, failures);
}

static void read_document(const cJSON *document, Rows *rows) {
    identify(document, rows);
    if (is_of_serving(document)) {
        read_serving(document, rows);
    } else if (is_of_latency(document)) {
        add_figure(document, "avg_latency", "s", ROLE_MEASURE, rows);
    } else {
        add_figure(document, "requests_per_second", "requests/s", ROLE_MEASURE, rows);
        add_figure(document, "tokens_per_second", "tokens/s", ROLE_MEASURE, rows);
    }
}

static bool is_console(const char *text) {
    return strstr(text, "= Serving Benchmark Result =");
}

const Format format_vllm = {
    .name = "vllm",
    .is_document = is_document,
    .read_document = read_document,
    .is_console = is_console,
    .advice =
        "this is vLLM's console summary; pass --save-result --result-filename FILE, and name that file in "
        "the suite's 'results'",
    .harness = UNASKED_HARNESS("vLLM"),
};
