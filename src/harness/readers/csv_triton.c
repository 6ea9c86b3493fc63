/* The CSV that Triton's `perf_report` saves: a column for each parameter, and then one for each provider, as
 * "Torch (GB/s)". */
#include "harness/readers/csv.h"

/* The start of the last " (...)", or NULL. A provider's name and the label may hold brackets too. */
static const char *label_of(const char *header) {
    int depth = 0;
    for (size_t i = g_str_has_suffix(header, ")") ? strlen(header) : 0; i-- > 1;) {
        depth += (header[i] == ')') - (header[i] == '(');
        if (depth == 0)
            return header[i - 1] == ' ' ? header + i - 1 : NULL;
    }
    return NULL;
}

/* "elapsed (s)" and "stddev (ms)" are columns of some other table. */
static bool is_provider(const char *header) {
    g_autofree char *name = g_ascii_strdown(header, label_of(header) - header);
    g_autofree char *as_time = g_strconcat(name, " ms", NULL);
    return metric_from_key(name, 1).better == BETTER_UNKNOWN &&
           metric_from_key(as_time, 1).better == BETTER_LOWER &&
           !word_is_among(name, " mean median avg average min max total p50 p90 p95 p99 value size ");
}

/* It is a Python name, and no result. */
static bool is_parameter(const char *header) {
    g_autofree char *name = g_ascii_strdown(header, -1);
    return !name[strspn(name, G_CSET_a_2_z G_CSET_DIGITS "_")] && !g_ascii_isdigit(*name) &&
           metric_from_key(header, 1).better == BETTER_UNKNOWN &&
           !word_is_among(name, " iterations iters rounds runs reps samples timestamp date ");
}

/* A label may be more than a unit, as "Time (ms)" is. */
static Result in_unit_of(const char *header, Figure figure) {
    const char *label = label_of(header);
    g_autofree char *text = g_strndup(label + 2, strlen(label) - 3);
    Result one = metric_in_unit(1, 0, text);
    one = one.better == BETTER_UNKNOWN && !one.guess ? metric_from_key(text, 1) : one;
    bool has_unit =
        same(one.unit, "s") || same(one.unit, "B") || (one.unit && g_str_has_suffix(one.unit, "/s"));
    Result row = metric_in_unit(figure.value * one.value, figure.rounding * one.value,
                                has_unit ? g_intern_string(one.unit) : NULL);
    row.better = one.better;
    row.guess = one.guess;
    row.is_unit_assumed = one.is_unit_assumed;
    return row;
}

bool csv_find_triton_columns(char *const *header, int *name_column, int *value_column) {
    *name_column = *value_column = -1;
    for (int i = g_strv_length((char **)header); i-- > 0;) {
        const char *label = label_of(header[i]);
        if (label && *value_column >= 0 && !same(label, label_of(header[*value_column])))
            return false;
        if (!(label ? is_provider : is_parameter)(header[i]))
            return false;
        if (*header[i])
            *(label ? value_column : name_column) = i;
    }
    return *name_column >= 0 && *value_column >= 0 &&
           in_unit_of(header[*value_column], (Figure){1}).better != BETTER_UNKNOWN;
}

/* pandas writes 1024 as 1024.000000. */
static char *parameters_of(const CsvRow *row) {
    GString *words = g_string_new(NULL);
    for (size_t i = 0; row->table->header[i]; i++) {
        const char *header = row->table->header[i];
        if (label_of(header) || !*header)
            continue;
        char digits[G_ASCII_DTOSTR_BUF_SIZE];
        double number = csv_figure(row, row->cells[i], NULL).value;
        g_string_append_printf(words, " %s=%s", header,
                               isnan(number) ? row->cells[i]
                                             : g_ascii_formatd(digits, sizeof digits, "%.15g", number));
    }
    return g_string_free(words, false);
}

/* pandas leaves a cell empty for NaN, by which a script says that a provider does not take this size. */
static void read_row(const CsvRow *row) {
    Rows *rows = row->table->rows;
    g_autofree char *parameters = parameters_of(row);
    for (size_t i = 0; row->table->header[i] && !rows_refused(rows); i++) {
        const char *header = row->table->header[i], *label = label_of(header), *cell = row->cells[i];
        if (!label)
            continue;
        g_autofree char *name = g_strdup_printf("%.*s%s", (int)(label - header), header, parameters);
        Figure figure = csv_figure(row, cell, NULL);
        if (*cell && isnan(figure.value) && !is_non_finite_word(cell))
            rows_refuse(rows, row->line, "expected a number under '%s', not '%.60s'", header, cell);
        rows_begin(rows, name, NULL);
        if (*cell)
            rows_add_headline(rows, in_unit_of(header, figure));
        else
            rows_stop(rows, in_unit_of(header, figure), STATUS_SKIPPED, "it has no result");
    }
}

void csv_read_triton(Table *table) {
    for (const CsvRow *row = first_row(table); row->cells; row++)
        read_row(row);
}
