/* mitata's table, and its JSON from `run({format: 'json'})`. Times in the JSON are in nanoseconds. */
#include "harness/outcomes.h"
#include "harness/reader.h"

static void begin(Rows *rows, const char *group, const char *own) {
    g_autofree char *name = group ? g_strconcat(group, " > ", own, NULL) : g_strdup(own);
    rows_begin(rows, name, NULL);
}

static bool is_document(const cJSON *document) {
    return json_array(document, "layout") && json_array(document, "benchmarks") &&
           json_object(document, "context");
}

static void read_document(const cJSON *document, Rows *rows) {
    g_autoptr(GPtrArray) groups = g_ptr_array_new();
    for (const cJSON *group = json_first(document, "layout"); group; group = group->next)
        g_ptr_array_add(groups, (char *)json_string(group, "name"));
    rows_set_hardware(rows, json_string(json_get(json_get(document, "context"), "cpu"), "name"));
    for (const cJSON *trial = json_first(document, "benchmarks"); trial; trial = trial->next) {
        unsigned group = json_count(trial, "group");
        for (const cJSON *run = json_first(trial, "runs"); run; run = run->next) {
            begin(rows, group < groups->len ? groups->pdata[group] : NULL, rows_name_of(rows, run, "name"));
            if (json_get(run, "error") && !json_object(run, "stats"))
                rows_stop(rows, metric_time(0), STATUS_FAILED, stated_error(json_get(run, "error")));
            rows_add_headline(rows, metric_in_unit(json_number(json_get(run, "stats"), "avg"), 0, "ns"));
        }
    }
}

static bool is_header(char *line) {
    return after_prefix(line, "benchmark ") && strstr(line, "p75");
}

static bool is_text(const char *text) {
    return any_line(text, " avg (min … max) ", is_header);
}

/* Cuts the last word off `line`. */
static char *last_word(char *line) {
    char *space = strrchr(g_strchomp(line), ' ');
    if (space)
        *space = '\0';
    return space ? space + 1 : NULL;
}

/* "NAME  29.16 µs/iter ..." */
static void read_result(char *line, char *per_iteration, const char *group, const Lines *lines, Rows *rows) {
    *per_iteration = '\0';
    const char *unit = last_word(line), *number = last_word(line);
    Figure figure = {NAN};
    Result time = {0};
    if (number && figure_parse_word(number, &figure))
        time = metric_in_unit(figure.value, figure.rounding, unit);
    if (!same(time.unit, "s")) {
        rows_unread(rows, lines->start);
        return;
    }
    begin(rows, group, g_strchomp(line));
    rows_add_headline(rows, time);
}

static void read_text(const char *text, Rows *rows) {
    g_auto(Lines) lines = {text};
    g_autofree char *group = NULL;
    bool follows_title = false;
    long name_width = 0; /* once the header has come */
    for (char *line; !rows_refused(rows) && (line = lines_next(&lines));) {
        char *title = after_prefix(line, "• "), *error = strstr(line, " error: ");
        char *per_iteration = g_strrstr(line, "s/iter");
        if (after_prefix(line, "cpu: "))
            rows_set_hardware(rows, g_strchomp(line + strlen("cpu: ")));
        if (is_header(line) && strstr(line, " avg "))
            name_width = strstr(line, " avg ") - line;
        /* A rule with no title above it starts benchmarks that have no group. */
        if (title || (after_prefix(line, "-----") && !follows_title)) {
            replace_string(&group, title ? g_strdup(g_strchomp(title)) : NULL);
        } else if (name_width && per_iteration) {
            read_result(line, per_iteration + 1, group, &lines, rows);
        } else if (name_width && error && error - line >= name_width - 1 && *line != ' ') {
            *error = '\0';
            begin(rows, group, g_strchomp(line));
            rows_stop(rows, metric_time(0), STATUS_FAILED, g_strchomp(error + strlen(" error: ")));
        }
        follows_title = title;
    }
}

const Format format_mitata = {
    .name = "mitata",
    .is_document = is_document,
    .read_document = read_document,
    .is_text = is_text,
    .read_text = read_text,
    .harness = UNASKED_HARNESS("mitata"),
};
