/* pyperf's and pyperformance's -o file. */
#include "base/text.h"
#include "harness/reader.h"
#include "harness/shell.h"

static bool is_document(const cJSON *document) {
    const cJSON *run = json_first(json_first(document, "benchmarks"), "runs");
    return json_get(run, "values") || json_get(run, "warmups") || json_get(run, "samples");
}

/* From the innermost of a run, its benchmark and the file. Version 5 says "common_metadata". */
static const char *metadata(const cJSON *document, const cJSON *benchmark, const char *key) {
    const cJSON *levels[] = {json_first(benchmark, "runs"), benchmark, document};
    const char *value = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(levels) && !value; i++)
        if (!(value = json_string(json_get(levels[i], "metadata"), key)))
            value = json_string(json_get(levels[i], "common_metadata"), key);
    return value;
}

static double mean_of_values(const cJSON *benchmark) {
    double sum = 0, count = 0;
    for (const cJSON *run = json_first(benchmark, "runs"); run; run = run->next) {
        const char *key = json_get(run, "values") ? "values" : "samples";
        for (const cJSON *value = json_first(run, key); value; value = value->next) {
            sum += json_as_number(value);
            count++;
        }
    }
    return count ? sum / count : NAN;
}

static void read_document(const cJSON *document, Rows *rows) {
    for (const cJSON *benchmark = json_first(document, "benchmarks"); benchmark;
         benchmark = benchmark->next) {
        const char *unit = metadata(document, benchmark, "unit");
        double mean = mean_of_values(benchmark);
        rows_set_hardware(rows, metadata(document, benchmark, "cpu_model_name"));
        rows_begin(rows, metadata(document, benchmark, "name"), NULL);
        if (same(unit, "byte"))
            rows_add_headline(rows, metric_peak_memory(mean));
        else if (same(unit, "integer"))
            rows_add_headline(rows, metric_in_unit(mean, 0, NULL));
        else
            rows_add_headline(rows, metric_time(mean));
    }
}

static bool is_console(const char *text) {
    return strstr(text, "Mean +- std dev: ");
}

/* The word after which its flags go, or -1. */
static int verb_word(Call *call) {
    int pyperf = call_program(call, "pyperf"), suite = call_program(call, "pyperformance");
    const char *verb = call_word(call, MAX(pyperf, suite) + 1);
    bool is_measuring =
        pyperf >= 0 ? same(verb, "timeit") || same(verb, "command") : suite >= 0 && same(verb, "run");
    return is_measuring ? MAX(pyperf, suite) + 1 : -1;
}

static bool is_call(Call *call) {
    return verb_word(call) >= 0;
}

/* Workers get a cleaned environment. They need benchgate's clock, and the round's seed and padding. */
static void pass_variables_on(Call *call, size_t place) {
    static const char names[] =
        ",LD_PRELOAD,BENCHGATE_CLOCK,BENCHGATE_CORES_OF,ASAN_OPTIONS,PYTHONHASHSEED,BENCHGATE_PADDING";
    int own = call_find(call, "--inherit-environ");
    size_t value = own + (own >= 0 && !strchr(call_word(call, own), '='));
    if (own < 0)
        call_insert_pair(call, place, "--inherit-environ", names + 1);
    else if (call_word(call, value))
        call_extend_word(call, value, names);
}

/* A script that uses pyperf.Runner takes the same flags. Each round is a fresh process already, so one is
 * enough. */
static bool edit(Call *call, const HarnessRequest *request) {
    /* To pyperformance, -p is --python. */
    bool is_suite = call_program(call, "pyperformance") >= 0;
    bool has_output = call_has_any(call, "-o", "--output", NULL);
    bool has_length = call_has_any(call, is_suite ? "-f" : "-p*", is_suite ? "-r" : "--processes", "--fast",
                                   "--rigorous", "--debug-single-value", NULL);
    if (!is_call(call) && !has_output)
        return false;
    size_t place = is_call(call) ? (size_t)verb_word(call) : call_length(call) - 1;
    if (!has_length && !request->only_output)
        call_insert_after(call, place, is_suite ? "--fast" : "--processes=1");
    if (!has_length && !request->only_output && !is_suite && !call_has(call, "--min-time"))
        call_insert_after(call, place, "--min-time=0.01");
    if (!request->only_output)
        pass_variables_on(call, place);
    if (!has_output)
        call_insert_pair(call, place, "--output", request->results_file);
    return !has_output;
}

/* It refuses to replace a file. */
static char *wrap(const char *command, const HarnessRequest *request) {
    g_autofree char *file = text_shell_word(request->results_file);
    return g_strdup_printf("rm -f %s; %s", file, command);
}

const Format format_pyperf = {
    .name = "pyperf",
    .is_document = is_document,
    .read_document = read_document,
    .telltale = "\"calibrate_loops\"",
    .is_console = is_console,
    .advice = "this is pyperf's console output; pass -o FILE, and name that file in the suite's 'results'",
    .harness = &(const Harness){"pyperf", true, false, is_call, edit, wrap, .may_guess = true},
};
