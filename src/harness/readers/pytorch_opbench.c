/* The console output of PyTorch's benchmarks/operator_benchmark. */
#include "harness/reader.h"

typedef struct {
    Rows *rows;
    char *name, *mode;
    const char *name_line;
    bool is_measured; /* whether the block under `name` has given a time */
} State;

static const char time_label[] = " Execution Time (us) : ";

static bool is_text(const char *text) {
    return any_line_starts(text, "# Benchmarking PyTorch: ") ||
           (any_line_starts(text, "# Name: ") && strstr(text, time_label));
}

static void read_time(State *state, const char *line, const char *value, const Lines *lines) {
    Figure figure = {NAN};
    bool is_number = figure_parse_word(value, &figure) || is_non_finite_word(value);
    /* It always prints three decimals. */
    bool is_cut = lines->rest[-1] != '\n' && figure.rounding > 0.001;
    if (!is_number || is_cut)
        rows_refuse(state->rows, lines->number,
                    "expected a time after 'Execution Time (us) :'; is the output cut short?");
    bool is_eager = !state->mode || same(state->mode, "Eager");
    g_autofree char *name = g_strjoin(" ", state->name, strstr(line, "Backward") ? "Backward" : "Forward",
                                      is_eager ? NULL : state->mode, NULL);
    (state->is_measured ? rows_resume : rows_begin)(state->rows, name, NULL);
    rows_add_headline(state->rows, metric_in_unit(figure.value, figure.rounding, "us"));
    state->is_measured = true;
}

static void read_line(State *state, const char *line, const Lines *lines) {
    const char *rest = NULL;
    Figure figure;
    if (after_prefix(line, "# Benchmarking ")) {
        replace_string(&state->mode, NULL);
    } else if ((rest = after_prefix(line, "# Mode: "))) {
        replace_string(&state->mode, g_strdup(rest));
    } else if ((rest = after_prefix(line, "# Name: "))) {
        if (state->name && !state->is_measured)
            rows_unread(state->rows, state->name_line);
        replace_string(&state->name, g_strdup(rest));
        state->name_line = lines->start;
        state->is_measured = false;
    } else if (state->name && (rest = strstr(line, time_label))) {
        read_time(state, line, rest + strlen(time_label), lines);
    } else if (state->is_measured && figure_parse_word(after_prefix(line, "Peak Memory (KB) : "), &figure)) {
        rows_add(state->rows, metric_peak_memory(figure.value * 1024));
    } else if (state->is_measured &&
               figure_parse_word(after_prefix(line, "Memory Bandwidth (GB/s) : "), &figure)) {
        rows_add(state->rows, metric_derived_rate(figure.value * 1e9, figure.rounding * 1e9, "B/s"));
    }
}

static void read_text(const char *text, Rows *rows) {
    State state = {rows};
    g_auto(Lines) lines = {text};
    for (char *line; !rows_refused(rows) && (line = lines_next(&lines));)
        read_line(&state, g_strstrip(line), &lines);
    if (state.name && !state.is_measured)
        rows_refuse(rows, lines.number, "the output ends before the time of '%s'; is it cut short?",
                    state.name);
    g_free(state.name);
    g_free(state.mode);
}

const Format format_pytorch_opbench = {.name = "pytorch-opbench", .is_text = is_text, .read_text = read_text};
