/* BenchmarkDotNet's JSON exporters, brief and full. */
#include "base/text.h"
#include "harness/reader.h"
#include "harness/shell.h"

static bool is_document(const cJSON *document) {
    return json_get(document, "HostEnvironmentInfo") && json_array(document, "Benchmarks");
}

/* Old versions have no FullName. */
static char *method_name(const cJSON *benchmark, Rows *rows) {
    if (json_string(benchmark, "FullName"))
        return g_strdup(json_string(benchmark, "FullName"));
    const char *parts[] = {json_string(benchmark, "Namespace"), json_string(benchmark, "Type")};
    const char *parameters = json_string(benchmark, "Parameters");
    GString *name = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        if (parts[i] && *parts[i])
            g_string_append_printf(name, "%s.", parts[i]);
    g_string_append(name, rows_name_of(rows, benchmark, "Method"));
    if (parameters && *parameters)
        g_string_append_printf(name, "(%s)", parameters);
    return g_string_free(name, false);
}

/* DisplayInfo is "Type.Method: JOB [PARAMETERS]". A job with no name gets a random one, "Job-ABCDEF(...)". */
static char *name_with_job(const char *method, const cJSON *benchmark) {
    const char *display = json_string(benchmark, "DisplayInfo"),
               *colon = display ? strstr(display, ": ") : NULL;
    if (!colon)
        return g_strdup(method);
    const char *job = colon + 2, *end = strstr(job, " [");
    if (after_prefix(job, "Job-"))
        job += strcspn(job, "( ");
    return g_strdup_printf("%s %.*s", method, (int)(end ? end - job : (ptrdiff_t)strlen(job)), job);
}

static void read_document(const cJSON *document, Rows *rows) {
    const cJSON *benchmarks = json_array(document, "Benchmarks"), *benchmark = NULL;
    rows_set_hardware(rows, json_string(json_get(document, "HostEnvironmentInfo"), "ProcessorName"));
    g_autoptr(GHashTable) has_several_jobs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    cJSON_ArrayForEach(benchmark, benchmarks) {
        char *method = method_name(benchmark, rows);
        g_hash_table_replace(has_several_jobs, method,
                             GINT_TO_POINTER(g_hash_table_contains(has_several_jobs, method)));
    }
    cJSON_ArrayForEach(benchmark, benchmarks) {
        g_autofree char *method = method_name(benchmark, rows),
                        *selector = g_strndup(method, strcspn(method, "("));
        g_autofree char *name =
            g_hash_table_lookup(has_several_jobs, method) ? name_with_job(method, benchmark) : NULL;
        const cJSON *memory = json_get(benchmark, "Memory");
        rows_begin(rows, name ? name : method, selector);
        rows_add_headline(rows,
                          metric_in_unit(json_number(json_get(benchmark, "Statistics"), "Mean"), 0, "ns"));
        /* Without the memory diagnoser, some versions write zeros. */
        if (json_number(memory, "TotalOperations") != 0)
            rows_add(rows, metric_count("B/op", json_number(memory, "BytesAllocatedPerOperation"), "B"));
    }
}

static bool is_console(const char *text) {
    return any_line_starts(text, "// ***** BenchmarkRunner") || any_line_starts(text, "BenchmarkDotNet v") ||
           any_line_starts(text, "BenchmarkDotNet=v");
}

static bool is_call(Call *call) {
    int dotnet = call_program(call, "dotnet");
    if (dotnet < 0 || !same(call_word(call, dotnet + 1), "run"))
        return false;
    bool names_benchmarks = call_has_any(call, "--filter", "--exporters", "--job", NULL);
    for (size_t i = dotnet; i < call_length(call); i++)
        names_benchmarks |= strcasestr(call_word(call, i), "bench") != NULL;
    return names_benchmarks;
}

/* Among the harness's arguments; before `--`, -f is dotnet's --framework. */
static int filter_word(Call *call) {
    int dashes = call_find(call, "--");
    for (size_t i = dashes + 1; dashes >= 0 && i < call_length(call); i++)
        if (same(call_word(call, i), "-f"))
            return i;
    return call_find(call, "--filter");
}

static void set_filter(Call *call, const GPtrArray *selectors) {
    int filter = filter_word(call);
    if (filter >= 0 && !selectors)
        return;
    for (int i = filter; filter >= 0 && call_word(call, i) && (i == filter || *call_word(call, i) != '-');
         i++)
        call_drop_word(call, i);
    g_autoptr(GPtrArray) wanted = selectors_distinct(selectors);
    call_append(call, "--filter");
    for (size_t i = 0; wanted && i < wanted->len; i++)
        call_append(call, "%s*", (char *)wanted->pdata[i]);
    /* With no filter it would ask which benchmarks to run. */
    if (!wanted)
        call_append(call, "*");
}

static bool edit(Call *call, const HarnessRequest *request) {
    if (!call_has(call, "--"))
        call_append(call, "--");
    size_t last = call_length(call) - 1;
    set_filter(call, request->selectors);
    /* These are the counts of the short job. Naming that job would add it to any that a class declares. */
    static const char *const counts[][2] = {
        {"--launchCount", "1"}, {"--warmupCount", "3"}, {"--iterationCount", "3"}};
    bool keeps_length = request->only_output || call_has_any(call, "--job", "-j", NULL);
    for (size_t i = 0; !keeps_length && i < G_N_ELEMENTS(counts); i++)
        if (!call_has(call, counts[i][0]))
            call_insert_pair(call, last, counts[i][0], counts[i][1]);
    if (call_has_any(call, "--exporters", "-e", "--artifacts", NULL))
        return false;
    g_autofree char *artifacts = g_build_filename(request->scratch, "artifacts", NULL);
    call_insert_pair(call, last, "--exporters", "json");
    call_insert_pair(call, last, "--artifacts", artifacts);
    return true;
}

/* It writes a file for each class. */
static char *wrap(const char *command, const HarnessRequest *request) {
    g_autofree char *scratch = text_shell_word(request->scratch);
    g_autofree char *file = text_shell_word(request->results_file);
    return g_strdup_printf("rm -rf %s/artifacts && (\n%s\n) && cat %s/artifacts/results/*.json >%s", scratch,
                           command, scratch, file);
}

const Format format_benchmarkdotnet = {
    .name = "benchmarkdotnet",
    .is_document = is_document,
    .read_document = read_document,
    .telltale = "\"HostEnvironmentInfo\"",
    .is_console = is_console,
    .advice =
        "this is BenchmarkDotNet's console output; pass --exporters json, and print or name in 'results' the "
        "report that it writes to BenchmarkDotNet.Artifacts/results",
    .harness = &(const Harness){"BenchmarkDotNet", true, true, is_call, edit, wrap},
};
