/* pytest-benchmark's --benchmark-json and saved runs, and the results of pytest-codspeed's wall-time mode. */
#include "harness/reader.h"
#include "harness/shell.h"

#include "assets/benchgate_codspeed.py.inc"
#include "assets/benchgate_pytest.py.inc"

enum { LONGEST_STEM = 200 };

static bool is_document(const cJSON *document) {
    const cJSON *benchmarks = json_array(document, "benchmarks");
    return benchmarks && (json_get(document, "machine_info") ||
                          (json_get(benchmarks->child, "stats") && json_get(benchmarks->child, "fullname")));
}

/* Every start of a name that an underscore follows: "test" and "test_sort" for test_sort_large. */
static GHashTable *collect_stems(const cJSON *document) {
    GHashTable *stems = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (const cJSON *benchmark = json_first(document, "benchmarks"); benchmark;
         benchmark = benchmark->next) {
        const char *name = json_string(benchmark, "name");
        for (size_t i = 0; name && i < LONGEST_STEM && name[i] && name[i] != '['; i++)
            if (name[i] == '_')
                g_hash_table_add(stems, g_strndup(name, i));
    }
    return stems;
}

/* -k takes few characters, so a test with others in its parameters is selected with all its siblings. It
 * matches any part of a test's name or its file's, so longer names are ruled out where that spares the test
 * itself. */
static char *keyword_for(const char *name, const char *full, GHashTable *stems) {
    size_t length = strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-+.[]");
    g_autofree char *word = g_strndup(name, name[length] ? strcspn(name, "[") : length);
    g_autofree char *longer = g_strconcat(word, "_", NULL);
    return g_hash_table_contains(stems, word) && !strcasestr(full, longer)
               ? g_strdup_printf("(%s and not %s)", word, longer)
               : g_steal_pointer(&word);
}

static void read_document(const cJSON *document, Rows *rows) {
    g_autoptr(GHashTable) stems = collect_stems(document);
    rows_set_hardware(rows, json_string(json_get(json_get(document, "machine_info"), "cpu"), "brand_raw"));
    for (const cJSON *benchmark = json_first(document, "benchmarks"); benchmark;
         benchmark = benchmark->next) {
        const char *name = rows_name_of(rows, benchmark, "name"), *full = json_string(benchmark, "fullname");
        g_autofree char *keyword = keyword_for(name, full ? full : name, stems);
        rows_begin(rows, full ? full : name, keyword);
        rows_add_headline(rows, metric_time(json_number(json_get(benchmark, "stats"), "mean")));
    }
}

static bool is_of_codspeed(const cJSON *document) {
    return same(json_string(json_get(document, "creator"), "name"), "pytest-codspeed") &&
           same(json_string(json_get(document, "instrument"), "type"), "walltime");
}

static void read_codspeed(const cJSON *document, Rows *rows) {
    g_autoptr(GHashTable) stems = collect_stems(document);
    for (const cJSON *benchmark = json_first(document, "benchmarks"); benchmark;
         benchmark = benchmark->next) {
        const char *uri = path_in_name(rows_name_of(rows, benchmark, "uri"));
        g_autofree char *keyword = keyword_for(rows_name_of(rows, benchmark, "name"), uri, stems);
        rows_begin(rows, uri, keyword);
        rows_add_headline(rows,
                          metric_in_unit(json_number(json_get(benchmark, "stats"), "mean_ns"), 0, "ns"));
    }
}

static bool is_codspeed_console(const char *text) {
    return strstr(text, "codspeed: ") && strstr(text, " benchmarked =");
}

static bool is_console(const char *text) {
    return any_line_starts(text, "Name (time in ");
}

static bool is_call(Call *call) {
    return call_program(call, "pytest") >= 0 || call_program(call, "py.test") >= 0 ||
           call_program(call, "pytest-3") >= 0;
}

static void narrow(Call *call, const GPtrArray *selectors) {
    g_autoptr(GPtrArray) keywords = selectors_distinct(selectors);
    g_ptr_array_add(keywords, NULL);
    g_autofree char *any = g_strjoinv(" or ", (char **)keywords->pdata);
    const char *own = call_value(call, "-k");
    g_autofree char *both = own && *own ? g_strdup_printf("(%s) and (%s)", own, any) : NULL;
    /* The last -k wins. */
    call_insert_pair(call, call_length(call) - 1, "-k", both && !strchr(own, '$') ? both : any);
}

/* Python's own way to announce a plugin. Where PYTHONPATH is ignored, the flags still work without it. */
static const HarnessFile files[] = {
    {"python/benchgate_pytest.py", benchgate_pytest_py},
    {"python/benchgate_codspeed.py", benchgate_codspeed_py},
    {"python/benchgate_pytest-1.dist-info/METADATA",
     "Metadata-Version: 2.1\nName: benchgate-pytest\nVersion: 1\n"},
    {"python/benchgate_pytest-1.dist-info/entry_points.txt",
     "[pytest11]\nbenchgate-codspeed = benchgate_codspeed\nbenchgate = benchgate_pytest\n"},
    {NULL},
};

static bool edit(Call *call, const HarnessRequest *request) {
    if (!request->only_output) {
        if (!call_has(call, "--benchmark-only"))
            call_append(call, "--benchmark-only");
        call_default(call, "--benchmark-max-time", "0.05");
        call_default(call, "--benchmark-min-rounds", "1");
    }
    /* Only a plugin can have pytest-codspeed write a given file. */
    if (!request->only_output || call_has(call, "--codspeed")) {
        g_autofree char *folder = g_build_filename(request->scratch, "python", NULL);
        call_extend_variable(call, "PYTHONPATH", ":", folder);
        call_name_selected(call, request->names);
    }
    if (request->selectors)
        narrow(call, request->selectors);
    return call_default(call, "--benchmark-json", request->results_file);
}

static bool is_codspeed_call(Call *call) {
    return is_call(call) && call_has(call, "--codspeed");
}

const Format format_pytest_codspeed = {
    .name = "pytest-codspeed",
    .is_document = is_of_codspeed,
    .read_document = read_codspeed,
    .telltale = "\"pytest-codspeed\"",
    .is_console = is_codspeed_console,
    .advice = "this is pytest-codspeed's console table; run pytest directly, or set the suite's 'results' to "
              ".codspeed/results_*.json. It needs version 3 or later",
    .harness = &(const Harness){"pytest-codspeed", true, true, is_codspeed_call, edit, .files = files},
};

const Format format_pytest_benchmark = {
    .name = "pytest-benchmark",
    .is_document = is_document,
    .read_document = read_document,
    .telltale = "\"machine_info\"",
    .is_console = is_console,
    .advice =
        "this is pytest-benchmark's console table; pass --benchmark-json=FILE, and name that file in the "
        "suite's 'results'",
    .harness =
        &(const Harness){"pytest-benchmark", true, true, is_call, edit, .keyword = "bench", .files = files},
    /* Other uses of pytest are asked for benchmarks too, but may be timed. */
    .host = &(const Harness){"pytest", false, true, is_call, edit, .files = files},
};
