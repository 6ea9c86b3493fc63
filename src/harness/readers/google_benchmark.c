/* Google Benchmark's JSON (src/json_reporter.cc). */
#include "harness/meanings.h"
#include "harness/reader.h"
#include "harness/shell.h"

/* Of the rows for one benchmark, only those of the highest kind are read. */
typedef enum { KIND_OTHER, KIND_MEAN, KIND_MEDIAN, KIND_ITERATION } Kind;

static bool is_document(const cJSON *document) {
    const cJSON *first = json_first(document, "benchmarks");
    if (json_get(first, "real_time") && (json_get(first, "time_unit") || json_get(first, "cpu_time")))
        return true;
    return json_array(document, "benchmarks") && json_object(document, "context") &&
           (!first || json_get(first, "run_type") || json_get(first, "error_occurred"));
}

/* Old versions and the CSV mark an aggregate only by a suffix, which a benchmark's own name
 * could have too. */
static bool has_aggregates(GHashTable *by_name, const char *stem) {
    g_autofree char *mean = g_strconcat(stem, "_mean", NULL), *stddev = g_strconcat(stem, "_stddev", NULL);
    double repeats = json_number(g_hash_table_lookup(by_name, stddev), "iterations");
    return repeats == 0 || repeats == json_number(g_hash_table_lookup(by_name, mean), "iterations");
}

/* One from ComputeStatistics may have any name. Like the mean, it gives the repeats as its iterations. */
static bool is_own_statistic(const cJSON *row, GHashTable *by_name) {
    enum { MOST_REPEATS = 1000, LONGEST_STEM = 1000 };
    const char *own = json_string(row, "name");
    double repeats = json_number(row, "iterations");
    for (size_t i = 0; repeats <= MOST_REPEATS && i < LONGEST_STEM && own[i]; i++) {
        g_autofree char *stddev = own[i] == '_' ? g_strdup_printf("%.*s_stddev", (int)i, own) : NULL;
        if (!stddev || json_number(g_hash_table_lookup(by_name, stddev), "iterations") != repeats)
            continue;
        g_autofree char *own_stddev = g_strconcat(own, "_stddev", NULL);
        return !g_hash_table_contains(by_name, own_stddev);
    }
    return false;
}

/* Sets `name` to that of the row's benchmark. */
static Kind classify(const cJSON *row, GHashTable *by_name, char **name) {
    static const char *const suffixes[] = {"mean", "median", "stddev", "cv", NULL};
    const char *own = json_string(row, "name"), *run_name = json_string(row, "run_name");
    const char *type = json_string(row, "run_type");
    if (same(type, "iteration")) {
        *name = g_strdup(run_name ? run_name : own);
        return KIND_ITERATION;
    }
    const char *aggregate = json_string(row, "aggregate_name");
    const char *underscore = strrchr(own, '_'), *suffix = underscore ? underscore + 1 : "";
    bool is_aggregate = same(type, "aggregate");
    if (!type && (same(suffix, "BigO") || same(suffix, "RMS")))
        is_aggregate = !(json_number(row, "iterations") > 0);
    g_autofree char *stem = underscore ? g_strndup(own, underscore - own) : g_strdup(own);
    if (!type && g_strv_contains(suffixes, suffix))
        is_aggregate = has_aggregates(by_name, stem);
    else if (!type && !is_aggregate)
        is_aggregate = is_own_statistic(row, by_name);
    const char *implied_name = is_aggregate ? stem : own;
    *name = g_strdup(run_name ? run_name : implied_name);
    aggregate = aggregate ? aggregate : suffix;
    if (!is_aggregate)
        return KIND_ITERATION;
    if (same(aggregate, "median"))
        return KIND_MEDIAN;
    return same(aggregate, "mean") ? KIND_MEAN : KIND_OTHER;
}

static void add_counter(const cJSON *counter, Rows *rows) {
    static const char *const own_keys[] = {
        "name",        "run_name",         "run_type",       "family_index",   "per_family_instance_index",
        "repetitions", "repetition_index", "threads",        "aggregate_name", "aggregate_unit",
        "iterations",  "real_time",        "cpu_time",       "time_unit",      "label",
        "skipped",     "skip_message",     "error_occurred", "error_message",  NULL};
    static const char *const our_metrics[] = {"time", "cpu", "throughput", "item-rate", NULL};
    const char *key = counter->string;
    if (g_strv_contains(own_keys, key))
        return;
    double value = json_as_number(counter);
    g_autofree char *metric = g_strconcat(key, g_strv_contains(our_metrics, key) ? " counter" : "", NULL);
    if (cJSON_IsBool(counter))
        rows_add(rows, metric_check(metric, cJSON_IsTrue(counter)));
    else if (same(key, "bytes_per_second") || same(key, "items_per_second"))
        rows_add(rows, metric_derived_rate(value, 0, *key == 'b' ? "B/s" : "items/s"));
    else if (same(key, "allocs_per_iter") || same(key, "max_bytes_used"))
        rows_add(rows, metric_count(key, value, *key == 'm' ? "B" : ""));
    else
        rows_add(rows, metric_counter(rows, metric, value));
}

static bool is_timed_by_one_cpu_clock(const cJSON *row, const char *name) {
    return !strstr(name, "/manual_time") && !strstr(name, "/real_time") && !strstr(name, "/process_time") &&
           !(json_number(row, "threads") > 1) && (!strstr(name, "/threads:") || g_str_has_suffix(name, ":1"));
}

static void read_row(const cJSON *row, const char *name, Rows *rows) {
    const char *unit = json_string(row, "time_unit") ? json_string(row, "time_unit") : "ns";
    Result time = metric_in_unit(json_number(row, "real_time"), 0, unit);
    Result cpu = metric_in_unit(json_number(row, "cpu_time"), 0, unit);
    if (json_flag(row, "error_occurred")) {
        rows_stop(rows, metric_time(0), STATUS_FAILED, json_string(row, "error_message"));
    } else if (json_flag(row, "skipped")) {
        rows_stop(rows, metric_time(0), STATUS_SKIPPED, json_string(row, "skip_message"));
    } else if (!same(time.unit, "s")) {
        rows_refuse(rows, 0, "the time_unit of '%s' is '%s', which is not a unit of time", name, unit);
    } else {
        time.cpu_time = is_timed_by_one_cpu_clock(row, name) && isfinite(cpu.value) ? fmax(cpu.value, 0) : 0;
        rows_add_headline(rows, time);
        cpu.metric = "cpu";
        cpu.role = ROLE_DERIVED;
        rows_add(rows, cpu);
        const cJSON *counter = NULL;
        cJSON_ArrayForEach(counter, row)
            add_counter(counter, rows);
    }
}

/* Two registrations may share a name. Early 1.5 versions number the repetitions but not the families. */
static bool starts_an_instance(const cJSON *row, const cJSON *previous) {
    if (!json_get(row, "family_index"))
        return json_number(row, "repetition_index") == 0 && same(json_string(row, "run_type"), "iteration");
    return json_count(row, "repetition_index") == 0 &&
           (json_count(row, "family_index") != json_count(previous, "family_index") ||
            json_count(row, "per_family_instance_index") !=
                json_count(previous, "per_family_instance_index"));
}

static void read_document(const cJSON *document, Rows *rows) {
    const cJSON *benchmarks = json_array(document, "benchmarks"), *row = NULL, *previous = NULL;
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) highest = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    cJSON_ArrayForEach(row, benchmarks)
        g_hash_table_insert(by_name, (char *)rows_name_of(rows, row, "name"), (cJSON *)row);
    if (rows_refused(rows))
        return;
    cJSON_ArrayForEach(row, benchmarks) {
        char *name = NULL;
        Kind kind = classify(row, by_name, &name),
             before = GPOINTER_TO_UINT(g_hash_table_lookup(highest, name));
        g_hash_table_replace(highest, name, GUINT_TO_POINTER(MAX(kind, before)));
    }
    cJSON_ArrayForEach(row, benchmarks) {
        g_autofree char *name = NULL;
        Kind kind = classify(row, by_name, &name);
        if (kind == KIND_OTHER || kind != GPOINTER_TO_UINT(g_hash_table_lookup(highest, name)))
            continue;
        (starts_an_instance(row, previous) ? rows_begin : rows_resume)(rows, name, NULL);
        read_row(row, name, rows);
        previous = row;
    }
}

static bool is_table_header(char *line) {
    return same(word_next(&line), "Benchmark") && after_prefix(word_next(&line), "Time") &&
           after_prefix(word_next(&line), "CPU");
}

static bool is_console(const char *text) {
    return any_line(text, " Iterations", is_table_header);
}

static bool is_call(Call *call) {
    return call_has(call, "--benchmark_*");
}

static bool edit(Call *call, const HarnessRequest *request) {
    call_default(call, "--benchmark_format", "json");
    /* Versions before 1.8 refuse "0.02s"; later ones take either. */
    if (!request->only_output)
        call_default(call, "--benchmark_min_time", "0.02");
    if (request->selectors) {
        g_autofree char *regex = selectors_regex(request->selectors);
        call_drop_flag(call, "--benchmark_filter");
        call_append(call, "--benchmark_filter=%s", regex);
    }
    return false;
}

const Format format_google_benchmark = {
    .name = "google-benchmark",
    .is_document = is_document,
    .read_document = read_document,
    .telltale = "\"num_cpus\"",
    .is_console = is_console,
    .advice =
        "this is Google Benchmark's console table, whose times are rounded; add --benchmark_format=json to "
        "the command",
    .harness = &(const Harness){"Google Benchmark", true, true, is_call, edit, .may_guess = true},
};
