/* Benchmark.js's String(event.target): "NAME x 1,431,759 ops/sec ±0.74% (93 runs sampled)". */
#include "harness/reader.h"

static const char *after_cross(const char *cross) {
    return cross + strlen(" x") + strspn(cross + strlen(" x"), " ");
}

/* Where the name ends, or NULL. Names may hold " x " themselves, and some reporters align the rates. */
static char *find_rate(const char *line, Figure *rate) {
    const char *unit = g_strrstr(line, " ops/sec");
    char *cross = unit ? g_strrstr_len(line, unit - line, " x ") : NULL;
    return cross && figure_parse(after_cross(cross), false, rate) == unit ? cross : NULL;
}

static bool is_result(char *line) {
    Figure rate;
    return find_rate(line, &rate);
}

static bool is_text(const char *text) {
    return any_line(text, " ops/sec", is_result);
}

static void read_text(const char *text, Rows *rows) {
    g_auto(Lines) lines = {text};
    for (char *line; !rows_refused(rows) && (line = lines_next(&lines));) {
        Figure rate;
        char *end = find_rate(line, &rate), *cross = g_strrstr(line, " x "), *colon = strrchr(line, ':');
        if (end) {
            *end = '\0';
            rows_begin(rows, g_strstrip(line), NULL);
            rows_add_headline(rows, metric_in_unit(rate.value, rate.rounding, "ops/s"));
        } else if (colon && colon[1] == ' ' && !colon[1 + strspn(colon + 1, " \t")]) {
            *colon = '\0';
            rows_begin(rows, g_strstrip(line), NULL);
            rows_stop(rows, metric_in_unit(0, 0, "ops/s"), STATUS_FAILED, "it threw an error");
        } else if (cross && g_ascii_isdigit(*after_cross(cross)) && lines.rest[-1] != '\n' &&
                   !after_prefix(line, "Fastest")) {
            rows_refuse(rows, lines.number, "expected 'NAME x N ops/sec'; is the output cut short?");
        } else if (strstr(line, " sampled)") || (cross && strstr(cross, " ops/s"))) {
            rows_unread(rows, lines.start);
        }
    }
}

const Format format_benchmarkjs = {
    .name = "benchmarkjs", .is_text = is_text, .read_text = read_text, .harness = &harness_benchmarkjs};
