/* A table that a script or a person wrote. */
#include "base/units.h"
#include "harness/meanings.h"
#include "harness/readers/csv.h"
#include "harness/spelling.h"
#include "model/parameters.h"

typedef struct {
    Result one; /* for the value 1 */
    KeyKind kind;
    Field field;
    bool is_metric, is_statistic, may_state_direction;
} Column;

typedef struct {
    const Table *table;
    Column *columns;
    GHashTable *latest; /* from each kind of line to its benchmark */
    GStringChunk *texts;
} Plain;

static const char metric_column[] = "metric|measure";

/* What the columns such as "status", "error" and "exit_code" say. */
static Status stated_status(const Plain *plain, const CsvRow *row, const char **message) {
    Status status = STATUS_OK;
    for (int i = 0; row->table->header[i] && status != STATUS_SKIPPED; i++) {
        Status own =
            i == row->table->name_column ? STATUS_OK : field_status(plain->columns[i].field, row->cells[i]);
        if (own == STATUS_OK)
            continue;
        g_autofree char *said = g_strconcat(row->table->header[i], ": ", row->cells[i], NULL);
        *message = status == STATUS_OK ? g_string_chunk_insert_const(plain->texts, said) : *message;
        status = own;
    }
    return status;
}

static const char *parameters_of(const Plain *plain, const CsvRow *row) {
    g_autoptr(GString) list = g_string_new(NULL);
    for (int i = 0; row->table->header[i]; i++) {
        const char *cell = row->cells[i];
        bool is_measured =
            g_ascii_isdigit(*cell) && strpbrk(cell, ".,") &&
            (cell[strspn(cell, G_CSET_DIGITS ".")] || !number_may_be_chosen(g_ascii_strtod(cell, NULL)));
        if (plain->columns[i].kind == KEY_PARAMETER)
            parameters_add(list, row->table->header[i], cell, false);
        else if (plain->columns[i].kind == KEY_POSSIBLE && !is_measured)
            parameters_add(list, row->table->header[i], cell, true);
    }
    return g_string_chunk_insert_const(plain->texts, list->str);
}

/* The row for a figure in the unit that the line or else its header gives. */
static Result in_unit_of_line(const CsvRow *row, double value, const char *own_unit) {
    const char *unit = *own_unit ? own_unit : csv_cell(row, "unit|units|time_unit");
    const char *metric = csv_cell(row, metric_column);
    if (*unit)
        return metric_in_unit(value, 0, unit);
    Result scale =
        meaning_of(row->table->rows, *metric ? metric : row->table->header[row->table->value_column])->one;
    Result line = metric_in_unit(value * scale.value, 0, scale.unit);
    line.better = scale.better;
    line.guess = scale.guess;
    line.is_unit_assumed = scale.is_unit_assumed;
    return line;
}

/* The name, metric, value and status of one line. */
static Result read_line(const Plain *plain, const CsvRow *row) {
    int column = row->table->value_column;
    const char *cell = row->cells[column], *metric = csv_cell(row, metric_column), *own_unit = NULL,
               *message = NULL;
    Figure figure = csv_figure(row, cell, &own_unit);
    Status status = stated_status(plain, row, &message);
    if (status == STATUS_OK && (!*cell || is_non_finite_word(cell))) {
        status = STATUS_FAILED;
        message = "it has no result";
    }
    if (status == STATUS_OK && (isnan(figure.value) || strpbrk(own_unit, G_CSET_DIGITS)))
        rows_refuse(row->table->rows, row->line, "expected a number under '%s', not '%.60s'",
                    row->table->header[column], cell);
    Result line = in_unit_of_line(row, figure.value, own_unit);
    line.name = row->cells[row->table->name_column];
    line = with_name_heeded(with_name_heeded(line, line.name), metric);
    /* Beside a header such as "time_ms", a stated direction is that of some other column. */
    bool is_open = meaning_of(row->table->rows, row->table->header[column])->one.better == BETTER_UNKNOWN;
    for (int i = 0; is_open && row->table->header[i]; i++)
        if (plain->columns[i].may_state_direction)
            line = with_direction(line, direction_of_field(row->table->header[i], row->cells[i]));
    line.metric = *metric ? metric : line.metric;
    line.status = status;
    line.message = message;
    line.parameter_list = parameters_of(plain, row);
    line.parameters = parameters_digest(line.parameter_list);
    return line;
}

static char *kind_of(const Result *line, Status status) {
    return g_strdup_printf("%d %" G_GUINT64_FORMAT " %s", status, line->parameters, line->name);
}

/* Lines with one name, the same parameters and one status are a benchmark until a metric repeats. */
static void add_line(const Plain *plain, Result line) {
    Rows *rows = plain->table->rows;
    char *kind = kind_of(&line, line.status);
    const char *known = g_hash_table_lookup(plain->latest, kind);
    if (known)
        rows_return(rows, known);
    if (!known || rows_has(rows, line.metric))
        rows_begin(rows, line.name, NULL);
    rows_identify(rows, NULL, line.parameter_list);
    g_hash_table_replace(plain->latest, kind, (char *)rows_current_name(rows));
    if (line.status == STATUS_OK)
        rows_add(rows, line);
    else
        rows_stop(rows, line, line.status, line.message);
    if (line.status == STATUS_FAILED)
        watch_failed(rows, line);
}

/* A metric with no value is listed as "NAME METRIC" if its benchmark has others, which it must not void. */
static void add_stopped_metric(const Plain *plain, Result line) {
    g_autofree char *measured = kind_of(&line, STATUS_OK),
                    *apart = g_strjoin(" ", line.name, line.metric, NULL);
    line.name = g_hash_table_contains(plain->latest, measured) ? apart : line.name;
    add_line(plain, line);
}

/* A cell may have a unit of its own, as the value's may. */
static void add_metric(const CsvRow *row, const char *cell, Result one) {
    Rows *rows = row->table->rows;
    const char *rest = NULL;
    Figure figure = csv_figure(row, cell, &rest);
    Spelling spelling;
    Result other = one;
    other.value *= *rest ? NAN : figure.value;
    if (*rest && spelling_read(cell, &spelling) && !*spelling.end) {
        g_autofree char *unit = spelling.is_span ? g_strdup("s") : spelling_unit(&spelling);
        Result own = metric_in_unit(spelling.is_span ? spelling.figure.value : figure.value, 0, unit);
        other.value = unit ? own.value : NAN;
        other.unit = unit ? own.unit : other.unit;
    }
    Status status = is_non_finite_word(cell) ? STATUS_FAILED : word_status(cell);
    if (isfinite(other.value))
        rows_add(rows, other);
    else if (status != STATUS_OK)
        rows_stop_metric(rows, one, status, cell);
    else if (g_ascii_isdigit(*cell) && one.better != BETTER_UNKNOWN && key_names_a_span(one.metric))
        rows_report(rows, ISSUE_RESULTS_UNREAD, row->cells[row->table->name_column],
                    "a cell under `%s` is not a number that can be read", one.metric);
}

/* Other columns are metrics too if their headers give a direction, as "peak_rss_kb" does. */
static void add_other_columns(const Plain *plain, const CsvRow *row) {
    for (int i = 0; row->table->header[i]; i++) {
        const Column *column = &plain->columns[i];
        if (!(column->is_metric || column->is_statistic) || rows_has(row->table->rows, column->one.metric))
            continue;
        if (column->is_metric) {
            add_metric(row, row->cells[i], column->one);
            continue;
        }
        Result statistic = in_unit_of_line(row, csv_figure(row, row->cells[i], NULL).value, "");
        statistic.metric = column->one.metric;
        statistic.role = ROLE_DETAIL;
        statistic.guess = "it got worse, and its header has no unit; add one, as in `p99_ms`";
        rows_add(row->table->rows, statistic);
    }
}

static bool is_time_with_unit(const char *cell) {
    Figure figure;
    const char *unit = figure_parse(cell, false, &figure);
    return unit && unit_parse(unit).dimension == DIMENSION_TIME;
}

static Column *describe_columns(const Table *table) {
    Column *columns = g_new0(Column, g_strv_length(table->header));
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (int i = 0; table->header[i]; i++) {
        const char *header = table->header[i];
        Column *column = &columns[i];
        bool is_new = g_hash_table_add(seen, (char *)header);
        if (i == table->value_column || i == table->name_column)
            continue;
        const Meaning *meaning = meaning_of(table->rows, header);
        *column = (Column){meaning->one, meaning->kind, meaning->field,
                           .may_state_direction = meaning->may_state_direction};
        if (column->kind == KEY_POSSIBLE && table->body->len &&
            is_time_with_unit(first_row(table)->cells[i])) {
            column->one.better = BETTER_LOWER;
            column->one.role = ROLE_DETAIL;
            column->one.guess = "it got worse, and its header has no unit; add one, as in `link_ms`";
        }
        column->is_metric =
            column->one.better != BETTER_UNKNOWN || column->one.guess || key_counts_failures(header);
        column->is_statistic = g_ascii_tolower(*header) == 'p' && g_ascii_isdigit(header[1]) &&
                               csv_column(table->header, metric_column) < 0;
        column->kind = column->is_statistic ? KEY_RESULT : column->kind;
        if (column->is_metric && !is_new)
            rows_report(table->rows, ISSUE_RESULTS_UNREAD, NULL, "a table has two columns named `%s`",
                        header);
    }
    return columns;
}

void csv_read_plain(Table *table) {
    g_autoptr(GHashTable) latest = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GStringChunk) texts = g_string_chunk_new(1024);
    g_autofree Column *columns = describe_columns(table);
    g_autoptr(GArray) stopped = g_array_new(false, false, sizeof(Result));
    Plain plain = {table, columns, latest, texts};
    for (const CsvRow *row = first_row(table); row->cells; row++) {
        Result line = read_line(&plain, row);
        if (line.status != STATUS_OK && *csv_cell(row, metric_column)) {
            g_array_append_val(stopped, line);
            continue;
        }
        add_line(&plain, line);
        add_other_columns(&plain, row);
    }
    for (size_t i = 0; i < stopped->len; i++)
        add_stopped_metric(&plain, g_array_index(stopped, Result, i));
}
