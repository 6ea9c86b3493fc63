/* Ruby's benchmark-ips: its report, and the file that `json!` writes. */
#include "harness/reader.h"

static bool is_document(const cJSON *document) {
    const cJSON *first = cJSON_IsArray(document) ? document->child : NULL;
    return json_get(first, "ips") && json_get(first, "cycles") && json_get(first, "microseconds");
}

static void read_document(const cJSON *document, Rows *rows) {
    const cJSON *entry = NULL;
    cJSON_ArrayForEach(entry, document) {
        /* A label may be any object, such as a number. */
        g_autofree char *number =
            cJSON_IsNumber(json_get(entry, "name")) ? json_print_compact(json_get(entry, "name")) : NULL;
        rows_begin(rows, number ? number : rows_name_of(rows, entry, "name"), NULL);
        rows_add_headline(rows, metric_in_unit(json_number(entry, "ips"), 0, "ops/s"));
    }
}

static bool is_text(const char *text) {
    return any_line_starts(text, "Calculating -----") && strstr(text, "%) i/s");
}

/* "76.141k". A billion is "B". */
static bool read_rate(const char *word, Result *rate) {
    static const char suffixes[] = "kMBTQ";
    Figure figure;
    const char *end = figure_parse(word, false, &figure);
    const char *suffix = end && *end ? strchr(suffixes, *end) : NULL;
    if (!end || end[suffix != NULL])
        return false;
    double scale = suffix ? pow(1000, suffix - suffixes + 1) : 1;
    *rate = metric_in_unit(figure.value * scale, figure.rounding * scale, "ops/s");
    return true;
}

/* "NAME  76.141k (± 0.4%) i/s ...". A long name has the line before to itself. */
static void read_text(const char *text, Rows *rows) {
    g_auto(Lines) lines = {text};
    g_autofree char *previous = NULL;
    for (char *line; !rows_refused(rows) && (line = lines_next(&lines));) {
        char *spread = strstr(line, "%) i/s") ? g_strrstr(line, "(±") : NULL;
        if (!spread) {
            replace_string(&previous, g_strdup(g_strstrip(line)));
            continue;
        }
        *spread = '\0';
        char *space = strrchr(g_strstrip(line), ' ');
        Result rate;
        if (!read_rate(space ? space + 1 : line, &rate)) {
            rows_unread(rows, lines.start);
            continue;
        }
        if (space)
            *space = '\0';
        rows_begin(rows, space ? g_strchomp(line) : previous, NULL);
        rows_add_headline(rows, rate);
    }
}

static bool is_console(const char *text) {
    return any_line_starts(text, "Warming up -----") && strstr(text, " i/100ms");
}

const Format format_benchmark_ips = {
    .name = "benchmark-ips",
    .is_document = is_document,
    .read_document = read_document,
    .telltale = "\"central_tendency\"",
    .is_text = is_text,
    .read_text = read_text,
    .restates = "benchmark-ips",
    .is_console = is_console,
    .advice = "benchmark-ips warmed up, but printed no results; is the output cut short?",
    .harness = UNASKED_HARNESS("benchmark-ips"),
};
