/* The CSV of each harness, and plain CSV. Where the harness has JSON too, rows are put in that shape and
 * given to its reader, so that both give the same names. */
#include "harness/readers/csv.h"

static double number_in(const CsvRow *row, const char *column) {
    return csv_figure(row, csv_cell(row, column), NULL).value;
}

/* Refuses a cell that gave no `value`, unless it is how a harness says that it has none. */
static void require_number(const CsvRow *row, int column, double value) {
    const char *cell = column < 0 ? "" : row->cells[column];
    if (isnan(value) && *cell && !is_non_finite_word(cell) && !same(cell, "NA") && !same(cell, "?"))
        rows_refuse(row->table->rows, row->line, "expected a number under '%s', not '%.60s'",
                    row->table->header[column], cell);
}

static double required_in(const CsvRow *row, const char *column) {
    double value = number_in(row, column);
    require_number(row, csv_column(row->table->header, column), value);
    return value;
}

/* Some harnesses mark a parameter only by its place. `columns` may name some that are absent. */
static void require_order(const Table *table, const char *const *columns) {
    int before = -1;
    for (; *columns; columns++) {
        int column = csv_column(table->header, *columns);
        if (column >= 0 && column < before)
            rows_refuse(
                table->rows, 0,
                "the column '%s' comes before '%s', so the parameters cannot be told from the results; "
                "keep the harness's order of columns",
                table->header[column], table->header[before]);
        before = MAX(before, column);
    }
}

/* As a string, which the JSON getters take for a number. */
static void copy_number(cJSON *object, const char *key, double value) {
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    json_add_string(object, key, g_ascii_dtostr(digits, sizeof digits, value));
}

static int compare_headers(const void *a, const void *b, void *header) {
    return strcmp(((char **)header)[*(const int *)a], ((char **)header)[*(const int *)b]);
}

/* In the order of their names, which is the harnesses' own. */
static void copy_parameters(const CsvRow *row, const char *prefix, cJSON *parameters) {
    g_autoptr(GArray) columns = g_array_new(false, false, sizeof(int));
    for (int i = 0; row->table->header[i]; i++)
        if (g_ascii_strncasecmp(row->table->header[i], prefix, strlen(prefix)) == 0 && *row->cells[i])
            g_array_append_val(columns, i);
    g_array_sort_with_data(columns, compare_headers, row->table->header);
    for (size_t i = 0; i < columns->len; i++) {
        int column = g_array_index(columns, int, i);
        json_add_string(parameters, row->table->header[column] + strlen(prefix), row->cells[column]);
    }
}

/* "Real Time" becomes "real_time". A counter keeps its spelling. */
static void respell_google_columns(GStrv header) {
    for (; *header; header++) {
        char *own = g_strdelimit(g_ascii_strdown(*header, -1), " ", '_');
        if (csv_column((char *[]){own, NULL},
                       "name|label|time_unit|error_occurred|error_message|iterations|real_time|"
                       "cpu_time|bytes_per_second|items_per_second") == 0)
            replace_string(header, own);
        else
            g_free(own);
    }
}

static void read_google_benchmark(Table *table) {
    g_autoptr(cJSON) document = cJSON_CreateObject();
    cJSON *benchmarks = json_add_array(document, "benchmarks");
    respell_google_columns(table->header);
    for (const CsvRow *row = first_row(table); row->cells; row++) {
        cJSON *entry = json_add_object(benchmarks, NULL);
        const char *message = csv_cell(row, "error_message");
        bool has_failed = g_ascii_strcasecmp(csv_cell(row, "error_occurred"), "true") == 0;
        json_add_string(entry, "name", csv_cell(row, "name"));
        json_add_string(entry, "time_unit", csv_cell(row, "time_unit"));
        json_add_flag(entry, "error_occurred", has_failed);
        json_add_flag(entry, "skipped", *csv_cell(row, "error_occurred") && !*csv_cell(row, "real_time"));
        json_add_string(entry, has_failed ? "error_message" : "skip_message", message);
        required_in(row, "real_time");
        for (size_t i = 0; table->header[i]; i++) {
            double value = same(table->header[i], "name") ? NAN : csv_figure(row, row->cells[i], NULL).value;
            if (isfinite(value) && *table->header[i])
                copy_number(entry, table->header[i], value);
        }
    }
    format_find("google-benchmark")->read_document(document, table->rows);
}

static void read_hyperfine(Table *table) {
    static const char *const numbers[] = {"mean", "user", "system"};
    g_autoptr(cJSON) document = cJSON_CreateObject();
    cJSON *results = json_add_array(document, "results");
    for (const CsvRow *row = first_row(table); row->cells; row++) {
        cJSON *entry = json_add_object(results, NULL);
        json_add_string(entry, "command", csv_cell(row, "command"));
        for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
            copy_number(entry, numbers[i], required_in(row, numbers[i]));
        copy_parameters(row, "parameter_", json_add_object(entry, "parameters"));
    }
    format_find("hyperfine")->read_document(document, table->rows);
}

/* What the rows of one benchmark have in common. */
static cJSON *jmh_run(const CsvRow *row, const char *method) {
    cJSON *run = cJSON_CreateObject();
    json_add_string(run, "benchmark", method);
    json_add_string(run, "mode", csv_cell(row, "mode"));
    copy_number(run, "threads", required_in(row, "threads"));
    copy_parameters(row, "Param: ", json_add_object(run, "params"));
    return run;
}

/* A secondary result is a row of its own, "METHOD:LABEL", which sorting may have moved
 * from its benchmark's. */
static void read_jmh(Table *table) {
    g_autoptr(cJSON) runs = cJSON_CreateArray();
    g_autoptr(GHashTable) latest = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (const CsvRow *row = first_row(table); row->cells; row++) {
        const char *name = csv_cell(row, "benchmark"), *colon = strchrnul(name, ':');
        g_autofree char *method = g_strndup(name, colon - name);
        g_autoptr(cJSON) fresh = jmh_run(row, method);
        g_autofree char *key = json_print_compact(fresh);
        cJSON *run = g_hash_table_lookup(latest, key);
        if (!run || (!*colon && json_get(run, "primaryMetric"))) {
            run = g_steal_pointer(&fresh);
            json_add_object(run, "secondaryMetrics");
            cJSON_AddItemToArray(runs, run);
            g_hash_table_replace(latest, g_steal_pointer(&key), run);
        }
        cJSON *score = *colon ? json_add_object((cJSON *)json_get(run, "secondaryMetrics"), colon + 1)
                              : json_add_object(run, "primaryMetric");
        copy_number(score, "score", required_in(row, "score"));
        json_add_string(score, "scoreUnit", csv_cell(row, "unit"));
    }
    const cJSON *run = NULL;
    cJSON_ArrayForEach(run, runs)
        if (!json_get(run, "primaryMetric"))
            rows_refuse(table->rows, 0,
                        "a secondary result of '%s' has no row of its benchmark with the same mode, threads "
                        "and parameters; restore that row",
                        json_string(run, "benchmark"));
    format_find("jmh")->read_document(runs, table->rows);
}

/* `name` and then "COLUMN=CELL" for the columns strictly between `after` and `before`. */
static char *name_with_columns(const CsvRow *row, const char *name, int after, int before) {
    GString *full = g_string_new(name);
    for (int i = after + 1; after >= 0 && i < before; i++)
        if (*row->cells[i] && !same(row->cells[i], "?"))
            g_string_append_printf(full, " %s=%s", row->table->header[i], row->cells[i]);
    return g_string_free(full, false);
}

/* To BenchmarkDotNet, a kilobyte is 1024 bytes. */
static const char *dotnet_unit(const char *stated) {
    static const char *const spellings[][2] = {{"KB", "KiB"}, {"MB", "MiB"}, {"GB", "GiB"}, {"m", "min"}};
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++)
        if (same(stated, spellings[i][0]))
            return spellings[i][1];
    return stated;
}

/* The unit is in the cell, or in the header as "Mean [ns]". */
static Result dotnet_quantity(const CsvRow *row, int column) {
    const char *unit = "B", *bracket = strchr(row->table->header[column], '[');
    Figure figure = same(row->cells[column], "-") ? (Figure){0} : csv_figure(row, row->cells[column], &unit);
    g_autofree char *stated = bracket ? g_strndup(bracket + 1, strcspn(bracket + 1, "]")) : g_strdup(unit);
    Result quantity = metric_in_unit(figure.value, figure.rounding, dotnet_unit(stated));
    return quantity.better == BETTER_LOWER ? quantity : metric_time(NAN);
}

/* The job's columns end at WarmupCount, and the parameters follow. */
static void read_benchmarkdotnet(Table *table) {
    int mean = table->value_column;
    int allocated = csv_column(table->header, "allocated|allocated [*");
    static const char last_of_job[] = "warmupcount|warmup count|job|method";
    int job_end = csv_column(table->header, last_of_job);
    require_order(table,
                  (const char *[]){"method", last_of_job, "mean|mean [*", "error|error [*|stddev", NULL});
    table->decimal = table->decimal == DECIMAL_UNKNOWN ? DECIMAL_POINT : table->decimal;
    for (const CsvRow *row = first_row(table); row->cells; row++) {
        const char *type = csv_cell(row, "type"), *job = csv_cell(row, "job");
        bool is_named_job = *job && !after_prefix(job, "Default") && !after_prefix(job, "Job-") &&
                            g_ascii_strcasecmp(job, "DefaultJob") != 0;
        g_autofree char *method = g_strconcat(type, *type ? "." : "", csv_cell(row, "method"),
                                              is_named_job ? " " : NULL, job, NULL);
        g_autofree char *name = name_with_columns(row, method, job_end, mean);
        Result time = dotnet_quantity(row, mean);
        require_number(row, mean, time.value);
        rows_begin(table->rows, name, NULL);
        rows_add_headline(table->rows, same(time.unit, "s") ? time : metric_time(NAN));
        Result bytes = allocated < 0 ? (Result){0} : dotnet_quantity(row, allocated);
        if (same(bytes.unit, "B"))
            rows_add(table->rows, metric_count("B/op", bytes.value, "B"));
    }
}

/* States that ran only on the CPU have a column of their own, under the same header. */
static double nvbench_time(const CsvRow *row, const char *header) {
    double seconds = NAN;
    for (int column = 0; row->table->header[column] && isnan(seconds); column++) {
        if (g_ascii_strcasecmp(row->table->header[column], header) != 0)
            continue;
        seconds = csv_figure(row, row->cells[column], NULL).value;
        require_number(row, column, seconds);
    }
    return seconds;
}

/* As in its JSON, a batch's time never stands in for a cold one. */
static void add_nvbench_time(const CsvRow *row) {
    Result time = metric_time(nvbench_time(row, "gpu time (sec)"));
    time.value = isnan(time.value) ? nvbench_time(row, "cpu time (sec)") : time.value;
    if (isnan(time.value) && same(csv_cell(row, "samples"), "0")) {
        rows_add_gap(row->table->rows, time, "nvbench kept no cold trial");
        return;
    }
    double batch = isnan(time.value) ? nvbench_time(row, "batch gpu (sec)") : NAN;
    if (!isnan(batch))
        time = (Result){.metric = "batch-time", .unit = "s", .better = BETTER_LOWER, .value = batch};
    rows_add_headline(row->table->rows, time);
}

static const char nvbench_times[] = "gpu time (sec)|cpu time (sec)|batch gpu (sec)";

static void read_nvbench(Table *table) {
    require_order(table, (const char *[]){"benchmark", "device name", "skipped", nvbench_times, NULL});
    int device_name = csv_column(table->header, "device name"),
        skipped = csv_column(table->header, "skipped");
    for (const CsvRow *row = first_row(table); row->cells; row++) {
        g_autofree char *start =
            g_strconcat(csv_cell(row, "benchmark"), " Device=", csv_cell(row, "device"), NULL);
        g_autofree char *name = name_with_columns(row, start, device_name, skipped);
        rows_set_hardware(table->rows, csv_cell(row, "device name"));
        rows_begin(table->rows, name, NULL);
        if (same(row->cells[skipped], "Yes"))
            rows_stop(table->rows, metric_time(0), STATUS_SKIPPED, NULL);
        else
            add_nvbench_time(row);
    }
}

static void read_opbench(Table *table) {
    for (const CsvRow *row = first_row(table); row->cells; row++) {
        rows_begin(table->rows, csv_cell(row, "case name"), NULL);
        rows_add_headline(table->rows, metric_in_unit(required_in(row, "execution time"), 0, "us"));
        rows_add(table->rows, metric_peak_memory(1024 * number_in(row, "peak memory (kb)")));
    }
}

/* Of `pytest-benchmark compare --csv`, which gives seconds without saying so. */
static void read_pytest_benchmark(Table *table) {
    for (const CsvRow *row = first_row(table); row->cells; row++) {
        rows_begin(table->rows, csv_cell(row, "name"), NULL);
        rows_add_headline(table->rows, metric_time(required_in(row, "mean")));
    }
}

/* Its columns of memory are there only if the program ran with +RTS -T. The peak is that of the process so
 * far, and so is left out. */
static void read_tasty_bench(Table *table) {
    for (const CsvRow *row = first_row(table); row->cells; row++) {
        rows_begin(table->rows, csv_cell(row, "name"), NULL);
        rows_add_headline(table->rows, metric_in_unit(required_in(row, "mean (ps)"), 0, "ps"));
        Result allocated = metric_in_unit(number_in(row, "allocated"), 0, "B");
        allocated.metric = "B/op";
        rows_add(table->rows, allocated);
    }
}

/* A table that a script or a person wrote: names, values, and perhaps units. */
const char csv_plain_name[] = "name|benchmark|benchmark name|test|case";
const char csv_plain_value[] =
    "value|time|time (*|time [*|time_s|time_sec*|time_ms|time_us|time_ns|duration*|"
    "latency*|elapsed*|seconds|throughput*|mean|median|score|value (*|value [*|mean (*|mean [*|median (*|"
    "median [*|score (*|score [*";

const Dialect csv_dialects[] = {
    {{"name", "real_time|real time", "cpu_time|cpu time", "time_unit|time unit"}, read_google_benchmark},
    {{"command", "mean", "stddev"}, read_hyperfine, .is_unrounded = true},
    {{"benchmark", "score", "mode", "unit"}, read_jmh},
    {{"method", "mean|mean [*", "job|error|error [*|stddev"}, read_benchmarkdotnet},
    {{"benchmark", nvbench_times, "skipped"}, read_nvbench},
    {{"case name", "execution time"}, read_opbench},
    {{"name", "mean", "iqr", "outliers", "ops", "rounds"}, read_pytest_benchmark, .is_unrounded = true},
    {{"name", "mean (ps)", "2*stdev (ps)"}, read_tasty_bench},
    {{csv_plain_name, csv_plain_value}, csv_read_plain},
    {.read = csv_read_triton, .find_columns = csv_find_triton_columns},
    {{NULL}},
};
