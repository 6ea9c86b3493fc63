/* The CSV that Triton's `perf_report` saves: a column for each parameter, and then one for each provider, as
 * "Torch (GB/s)". */
#include "harness/readers/csv.h"

/* The start of " (UNIT)", or NULL. */
static const char *label_of(const char *header) {
    return g_str_has_suffix(header, ")") ? strstr(header, " (") : NULL;
}

/* A label may be more than a unit, as "Time (ms)" is. */
static Result in_unit_of(const char *header, Figure figure) {
    const char *label = label_of(header);
    if (!label)
        return metric_in_unit(figure.value, figure.rounding, NULL);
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

/* Older versions give no labels, and one parameter. */
static size_t count_parameters(char *const *header) {
    for (size_t i = 0; header[i]; i++)
        if (label_of(header[i]))
            return i;
    return 1;
}

static bool is_header(const char *line) {
    if (!g_str_has_suffix(line, ")") && !g_str_has_suffix(line, ")\""))
        return false;
    g_auto(GStrv) header = csv_split(line);
    size_t first = count_parameters(header), width = g_strv_length(header);
    bool has_direction = false;
    for (size_t i = first; i < width; i++) {
        if (!label_of(header[i]) || !same(label_of(header[i]), label_of(header[first])))
            return false;
        has_direction |= in_unit_of(header[i], (Figure){1}).better != BETTER_UNKNOWN;
    }
    return first > 0 && has_direction && !strchr(*header, ' ') && !strstr(line, ", ") &&
           csv_column(header, csv_plain_name) < 0;
}

static bool is_header_line(char *line) {
    return is_header(g_strchomp(line));
}

static bool is_text(const char *text) {
    return any_line(text, ",", is_header_line);
}

/* pandas writes 1024 as 1024.000000. */
static char *parameters_of(char *const *header, char *const *cells, size_t count) {
    GString *words = g_string_new(NULL);
    for (size_t i = 0; i < count; i++) {
        const char *cell = cells[i], *point = cell + strspn(cell, "-" G_CSET_DIGITS),
                   *end = strchr(cell, '\0');
        bool is_fraction = *point == '.' && point + 1 + strspn(point + 1, G_CSET_DIGITS) == end;
        while (is_fraction && end > point && strchr("0.", end[-1]))
            end--;
        g_string_append_printf(words, " %s=%.*s", header[i], (int)(end - cell), cell);
    }
    return g_string_free(words, false);
}

/* pandas leaves a cell empty for NaN, by which a script says that a provider does not take this size. */
static void read_row(char *const *header, char *const *cells, unsigned line, Rows *rows) {
    size_t first = count_parameters(header);
    g_autofree char *parameters = parameters_of(header, cells, first);
    for (size_t i = first; header[i] && !rows_refused(rows); i++) {
        const char *label = label_of(header[i]);
        g_autofree char *provider =
            g_strndup(header[i], label ? (size_t)(label - header[i]) : strlen(header[i]));
        g_autofree char *name = g_strconcat(provider, parameters, NULL);
        Figure figure = {NAN};
        if (*cells[i] && !is_non_finite_word(cells[i]) && !figure_parse_word(cells[i], &figure))
            rows_refuse(rows, line, "expected a number under '%s', not '%.60s'", header[i], cells[i]);
        rows_begin(rows, name, NULL);
        if (*cells[i])
            rows_add_headline(rows, in_unit_of(header[i], figure));
        else
            rows_stop(rows, in_unit_of(header[i], figure), STATUS_SKIPPED, "it has no result");
    }
}

static void read_text(const char *text, Rows *rows) {
    g_auto(Lines) lines = {text};
    g_auto(GStrv) header = NULL;
    bool has_labels = is_text(text);
    for (char *line; !rows_refused(rows) && (line = lines_next(&lines));) {
        g_auto(GStrv) cells = csv_split(g_strchomp(line));
        size_t count = g_strv_length(cells), width = header ? g_strv_length(header) : 0;
        Figure figure;
        bool has_figure = count > 1 && figure_parse_word(cells[count - 1], &figure);
        if (has_labels
                ? is_header(line)
                : count > 1 && *cells[count - 1] && !has_figure && !is_non_finite_word(cells[count - 1])) {
            g_strfreev(header);
            header = g_steal_pointer(&cells);
        } else if (header && count == width && (has_figure || !strstr(line, ", "))) {
            read_row(header, cells, lines.number, rows);
        } else if (header && (has_figure || (count == 1 && figure_parse_word(*cells, &figure)))) {
            rows_refuse(rows, lines.number,
                        "this row has %zu cells and the header %zu; is the file cut short?", count, width);
        }
    }
}

const Format format_triton = {
    .name = "triton", .is_text = is_text, .read_text = read_text, .harness = UNASKED_HARNESS("Triton")};
