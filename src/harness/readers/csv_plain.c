/* A table that a script or a person wrote: names, values, and perhaps units. */
#include "harness/readers/csv.h"

const char csv_plain_name[] = "name|benchmark|benchmark name|test|case";
const char csv_plain_value[] =
    "value|time|time (*|time [*|time_s|time_sec*|time_ms|time_us|time_ns|duration*|"
    "latency*|elapsed*|seconds|throughput*|mean|median|score";

static Status stated_status(const char *cell) {
    char *const cells[] = {(char *)cell, NULL};
    if (csv_column(cells, "fail*|error*|crash*|timeout|timed out") == 0)
        return STATUS_FAILED;
    return csv_column(cells, "skip*|ignored") == 0 ? STATUS_SKIPPED : STATUS_OK;
}

static const char metric_column[] = "metric|measure";

/* The name, metric, value and status of one line. */
static Result read_line(const Table *table, const CsvRow *row, int column) {
    const char *cell = row->cells[column], *unit = csv_cell(table, row, "unit|units|time_unit"),
               *own_unit = NULL;
    const char *metric = csv_cell(table, row, metric_column), *outcome = csv_cell(table, row, "status");
    Figure figure = csv_figure(table, row, cell, &own_unit);
    Status status = stated_status(outcome);
    bool is_missing = !*cell || is_non_finite_word(cell) || status != STATUS_OK;
    if (!is_missing && (isnan(figure.value) || strpbrk(own_unit, G_CSET_DIGITS)))
        rows_refuse(table->rows, row->line, "expected a number under '%s', not '%.60s'",
                    table->header[column], cell);
    unit = *own_unit ? own_unit : unit;
    /* With no unit cell, a header such as "time (ms)" may give one. */
    Result scale = metric_from_key(*metric ? metric : table->header[column], 1);
    Result line = *unit ? metric_in_unit(figure.value, 0, unit)
                        : metric_in_unit(figure.value * scale.value, 0, scale.unit);
    line.name = csv_cell(table, row, csv_plain_name);
    line.better = *unit ? line.better : scale.better;
    line.metric = *metric ? metric : line.metric;
    line.status = status;
    if (status != STATUS_OK) {
        line.message = outcome;
    } else if (is_missing) {
        line.status = STATUS_FAILED;
        line.message = "it has no result";
    }
    return line;
}

static guint64 digest_of_columns(const Table *table, const CsvRow *row, const GArray *columns) {
    guint64 digest = 0;
    for (size_t i = 0; i < columns->len; i++) {
        int column = g_array_index(columns, int, i);
        digest += parameter_digest(table->header[column], row->cells[column]);
    }
    return digest;
}

static char *kind_of(const Result *line, Status status) {
    return g_strdup_printf("%d %" G_GUINT64_FORMAT " %s", status, line->parameters, line->name);
}

/* Lines with one name, the same parameters and one status are a benchmark until a metric repeats. `latest`
 * leads from each such kind to its benchmark. */
static void add_line(Rows *rows, GHashTable *latest, Result line) {
    char *kind = kind_of(&line, line.status);
    const char *known = g_hash_table_lookup(latest, kind);
    if (known)
        rows_return(rows, known);
    if (!known || rows_has(rows, line.metric))
        rows_begin(rows, line.name, NULL);
    rows_identify(rows, NULL, line.parameters);
    g_hash_table_replace(latest, kind, (char *)rows_current_name(rows));
    if (line.status == STATUS_OK)
        rows_add(rows, line);
    else
        rows_stop(rows, line, line.status, line.message);
}

/* A metric with no value is listed as "NAME METRIC" if its benchmark has others, which it must not void. */
static void add_stopped_metric(Rows *rows, GHashTable *latest, Result line) {
    g_autofree char *measured = kind_of(&line, STATUS_OK),
                    *apart = g_strjoin(" ", line.name, line.metric, NULL);
    line.name = g_hash_table_contains(latest, measured) ? apart : line.name;
    add_line(rows, latest, line);
}

/* Other columns are metrics too if their headers give a direction, as "peak_rss_kb" does. */
static void add_other_columns(const Table *table, const CsvRow *row, int value_column, const GArray *scales) {
    for (int i = 0; table->header[i]; i++) {
        Result other = g_array_index(scales, Result, i);
        if (i == value_column || other.better == BETTER_UNKNOWN || rows_has(table->rows, other.metric))
            continue;
        other.value *= csv_figure(table, row, row->cells[i], NULL).value;
        rows_add(table->rows, other);
    }
}

void csv_read_plain(Table *table) {
    int value_column = csv_column(table->header, csv_plain_value);
    g_autoptr(GHashTable) latest = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GArray) scales = g_array_new(false, false, sizeof(Result)),
                      stopped = g_array_new(false, false, sizeof(Result)),
                      parameters = g_array_new(false, false, sizeof(int));
    for (int i = 0; table->header[i]; i++) {
        g_array_append_vals(scales, (Result[]){metric_from_key(table->header[i], 1)}, 1);
        if (key_is_parameter(table->header[i]))
            g_array_append_val(parameters, i);
    }
    for (size_t index = 0; index < table->body->len; index++) {
        const CsvRow *row = &g_array_index(table->body, CsvRow, index);
        Result line = read_line(table, row, value_column);
        line.parameters = digest_of_columns(table, row, parameters);
        if (line.status != STATUS_OK && *csv_cell(table, row, metric_column)) {
            g_array_append_val(stopped, line);
            continue;
        }
        add_line(table->rows, latest, line);
        add_other_columns(table, row, value_column, scales);
    }
    for (size_t i = 0; i < stopped->len; i++)
        add_stopped_metric(table->rows, latest, g_array_index(stopped, Result, i));
}
