/* The console report of Iai-Callgrind, of Gungraun, which is its new name, and of Iai. */
#include "harness/reader.h"

/* Simulated cache hits, and so the cycles, change when code or data merely move. */
static const struct {
    const char *label, *metric, *unit;
    Role role;
} counters[] = {
    {"Instructions:", "instructions", "", ROLE_COUNT},
    {"Estimated Cycles:", "estimated-cycles", "", ROLE_DETAIL},
    {"Total bytes:", "allocated", "B", ROLE_COUNT},
    {"Total blocks:", "allocations", "", ROLE_COUNT},
    {"At t-gmax bytes:", "peak-heap", "B", ROLE_COUNT},
    {"Errors:", "errors", "", ROLE_COUNT},
};
enum { COUNTERS = G_N_ELEMENTS(counters) };

typedef struct {
    char *heading;
    double values[COUNTERS]; /* the last of each, since a total follows the processes that it sums */
    bool has_values, is_in_comparison;
} Block;

static void start_block(Block *block, const char *heading) {
    replace_string(&block->heading, g_strdup(heading));
    block->has_values = block->is_in_comparison = false;
    for (size_t i = 0; i < COUNTERS; i++)
        block->values[i] = NAN;
}

/* The heading is "file::group::function ID:ARGUMENTS -> COMMAND", of which all but the path may be absent. */
static void add_block(const Block *block, Rows *rows) {
    if (!block->has_values)
        return;
    const char *heading = block->heading ? block->heading : "", *id = strchrnul(heading, ' ');
    const char *end = after_prefix(id, " ->") ? id : id + (*id ? 1 + strcspn(id + 1, ": ") : 0);
    g_autofree char *name = g_strndup(heading, end - heading);
    g_autofree char *arguments = *end == ':' ? g_strdup(end + 1) : NULL;
    char *command = arguments ? strstr(arguments, " -> ") : NULL;
    if (command)
        *command = '\0';
    rows_begin(rows, name, NULL);
    rows_add_condition(rows, "arguments", arguments);
    for (size_t i = 0; i < COUNTERS; i++) {
        Result row = metric_count(counters[i].metric, block->values[i], counters[i].unit);
        row.role = counters[i].role;
        rows_add(rows, row);
    }
}

/* "  Instructions:   94|103   (-8.73786%)", where the second figure is that of an earlier run. */
static void read_counter(Block *block, const char *line, const Lines *lines, Rows *rows) {
    for (size_t i = 0; i < COUNTERS; i++) {
        const char *value = after_prefix(line, counters[i].label);
        if (!value)
            continue;
        value += strspn(value, " ");
        Figure figure;
        const char *end = figure_parse(value, false, &figure);
        if (end && !*end && lines->rest[-1] != '\n')
            rows_refuse(rows, lines->number, "the output ends inside a result; is it cut short?");
        if (end && strchr("| ", *end)) {
            block->values[i] = figure.value;
            block->has_values = true;
        } else if (!after_prefix(value, "N/A")) {
            rows_unread(rows, lines->start);
        }
    }
}

/* What a benchmark prints follows its heading, so there only a path in the same file is another. Iai's
 * headings are bare names. */
static bool is_heading(const Block *block, const char *line, const char *next) {
    const char *path = strstr(line, "::");
    if (block->heading && strstr(block->heading, "::") && !block->has_values)
        return strncmp(line, block->heading, strcspn(block->heading, ":") + strlen("::")) == 0;
    return (path && strstr(path + 2, "::") && strstr(path + 2, "::") < strchrnul(line, ' ')) ||
           (!strchr(line, ' ') && after_prefix(next, "  Instructions:"));
}

static void read_text(const char *text, Rows *rows) {
    g_auto(Lines) lines = {text};
    Block block = {0};
    start_block(&block, NULL);
    for (char *line; !rows_refused(rows) && (line = lines_next(&lines));) {
        if (*line && *line != ' ' && is_heading(&block, g_strchomp(line), lines.rest)) {
            add_block(&block, rows);
            start_block(&block, line);
        } else if (after_prefix(line, "  Comparison with ") || after_prefix(line, "  =====")) {
            block.is_in_comparison = line[2] == 'C';
        } else if (after_prefix(line, "  ") && !block.is_in_comparison) {
            read_counter(&block, line + strspn(line, " "), &lines, rows);
        }
    }
    add_block(&block, rows);
    g_free(block.heading);
}

static bool is_text(const char *text) {
    return (strstr(text, "\n  Instructions:  ") &&
            (strstr(text, "\n  Estimated Cycles:  ") || strchr(text, '|'))) ||
           (strstr(text, "\n  Total bytes:  ") && strstr(text, "\n  At t-gmax bytes:  "));
}

static bool is_console(const char *text) {
    return strstr(text, "\"benchmark_exe\"") && strstr(text, "\"module_path\"");
}

const Format format_iai_callgrind = {
    .name = "iai-callgrind",
    .is_text = is_text,
    .read_text = read_text,
    .is_console = is_console,
    .advice = "this is Iai-Callgrind's JSON, whose shape changes with each version; drop --output-format, so "
              "that it prints its usual report",
    .harness = &harness_cargo_bench,
};
