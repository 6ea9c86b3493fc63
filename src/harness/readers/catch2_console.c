/* Catch2's command line and console reporter. Under a test case's heading and the table's, a benchmark is
 *
 *     a long name, perhaps
 *     wrapped          100      1    1.2503 s     samples, iterations, estimated length of the run
 *               12.4031 ms   12.3 ms   12.5 ms    the mean and its interval
 *               612.334 us    420 us    901 us    the standard deviation
 *
 * or, with --benchmark-no-analysis, one line that ends in the mean. What a benchmark prints comes between its
 * name and the counts. */
#include "base/units.h"
#include "harness/reader.h"
#include "harness/shell.h"

typedef enum {
    PLACE_OUTSIDE,
    PLACE_HEADING,
    PLACE_TABLE_HEADER,
    PLACE_NAME,
    PLACE_MEAN,
    PLACE_DEVIATION
} Place;

typedef struct {
    Rows *rows;
    Place place;
    GString *heading; /* "test case / section" */
    GString *test_case, *name;
    size_t name_width; /* where the table's second column starts */
    size_t last_piece; /* the length of the name's latest line */
    const char *line;  /* the current one, in the text itself */
    bool has_analysis;
    bool names_failure; /* a row says that something in `last_case` failed */
    GString *last_case;
    bool follows_unread; /* the line before was a mean that was not read, so this one is its deviation */
    bool is_interrupted; /* `name` is whole, and the benchmark has printed something in place of the counts */
} State;

static bool is_table_header(char *line) {
    return after_prefix(line, "benchmark name ") && strstr(line, " samples ");
}

static bool is_text(const char *text) {
    return any_line(text, " iterations ", is_table_header);
}

static bool is_rule(const char *line, const char *mark) {
    return strlen(line) >= 20 && !line[strspn(line, mark)];
}

/* A line may break at a space, which is lost, or around punctuation, or inside a word that fills the line. */
static void append_piece(GString *whole, const char *piece, bool was_full) {
    int last = whole->len ? whole->str[whole->len - 1] : '/';
    if (last == '-' && was_full)
        g_string_truncate(whole, whole->len - 1);
    else if (!strchr("/\\", last))
        g_string_append_c(whole, ' ');
    g_string_append(whole, piece);
}

static void read_heading(State *state, char *line) {
    bool is_section = after_prefix(line, "  ") && line[2] != ' ';
    bool is_test_case = !is_section && state->heading->len == state->test_case->len;
    if (is_section)
        g_string_append_printf(state->heading, " / %s", g_strstrip(line));
    else
        append_piece(state->heading, g_strstrip(line), false);
    if (is_test_case)
        g_string_assign(state->test_case, state->heading->str);
}

/* Cuts the last word off `line`. */
static char *pop_word(char *line) {
    char *space = strrchr(g_strchomp(line), ' ');
    if (space)
        *space = '\0';
    return space ? space + 1 : NULL;
}

static bool read_duration(const char *value, const char *unit, Result *time) {
    Figure figure;
    unit = same(unit, "m") ? "min" : unit;
    if (!unit || unit_parse(unit).dimension != DIMENSION_TIME || !figure_parse_word(value, &figure))
        return false;
    *time = metric_in_unit(figure.value, figure.rounding, unit);
    return true;
}

/* Whether the line ends as a mean's does: in durations that are right-aligned in the table's columns. */
static bool ends_like_a_mean(const State *state, const char *line) {
    enum { NARROWEST_COLUMN = 11 };
    g_autofree char *copy = g_strdup(line);
    for (int columns = state->has_analysis ? 2 : 1; columns > 0; columns--) {
        size_t end = strlen(g_strchomp(copy));
        const char *unit = pop_word(copy), *value = pop_word(copy);
        Result time;
        if (!read_duration(value, unit, &time) || end - strlen(g_strchomp(copy)) < NARROWEST_COLUMN)
            return false;
    }
    return true;
}

static void add_to_name(State *state, char *piece) {
    if (*g_strstrip(piece))
        append_piece(state->name, piece,
                     state->last_piece + 3 >= state->name_width && !strchr(state->name->str, ' '));
    state->last_piece = strlen(piece);
}

static void forget_name(State *state) {
    g_string_truncate(state->name, 0);
    state->is_interrupted = false;
}

/* Whether `line` starts with a piece of a name that is padded to the column's width, and goes on. */
static bool fills_name_column(const State *state, const char *line) {
    return *line != ' ' && strlen(line) > state->name_width &&
           after_prefix(line + state->name_width - 2, "  ");
}

static void add_name_column(State *state, char *line) {
    if (fills_name_column(state, line))
        line[state->name_width] = '\0';
    add_to_name(state, line);
}

static void begin_benchmark(State *state, char *last_piece) {
    if (!state->is_interrupted)
        add_name_column(state, last_piece);
    g_autofree char *name =
        g_strconcat(state->heading->str, state->heading->len ? " / " : "", state->name->str, NULL);
    rows_begin(state->rows, name, state->test_case->len ? state->test_case->str : NULL);
    forget_name(state);
}

/* Whether the line ends in "SAMPLES ITERATIONS TIME UNIT", which is then cut off. */
static bool cut_counts(char *line, Result *time) {
    g_autofree char *copy = g_strdup(line);
    const char *unit = pop_word(copy), *value = pop_word(copy), *iterations = pop_word(copy),
               *samples = pop_word(copy);
    Figure figure;
    if (!read_duration(value, unit, time) || !figure_parse_word(iterations, &figure) ||
        !figure_parse_word(samples, &figure))
        return false;
    line[strlen(copy)] = '\0';
    return true;
}

/* A line among the benchmarks that ends in neither counts nor a failure: a piece of a name, or a log line.
 * `width` is its length with its trailing spaces. */
static void read_other_line(State *state, char *line, size_t width) {
    bool is_row = fills_name_column(state, line), is_mean = ends_like_a_mean(state, line);
    if (is_mean && !state->follows_unread)
        rows_unread(state->rows, state->line);
    state->follows_unread = is_mean && state->has_analysis;
    if (state->is_interrupted)
        return;
    if (is_row || (*line && *line != ' ' && strlen(line) < state->name_width)) {
        /* A name's last piece is padded to its column, and the others to the width of the table. */
        state->is_interrupted = is_row || (width >= state->name_width && width < state->name_width + 8);
        add_name_column(state, line);
    } else {
        forget_name(state);
    }
}

static void read_name(State *state, char *line, size_t width) {
    char *failure = strstr(line, "Benchmark failed (");
    bool is_row = fills_name_column(state, line);
    Result time;
    if (failure || (state->is_interrupted && g_str_has_suffix(line, ": FAILED:"))) {
        g_autofree char *message = g_strdup(failure ? failure : line);
        *(failure ? failure : line) = '\0';
        begin_benchmark(state, line);
        rows_stop(state->rows, metric_time(0), STATUS_FAILED, message);
    } else if (cut_counts(line, &time)) {
        /* With a name of its own, what looked like an interrupted one was a log line. */
        if (state->is_interrupted && is_row && strlen(line) > state->name_width)
            forget_name(state);
        begin_benchmark(state, line);
        if (state->has_analysis)
            state->place = PLACE_MEAN;
        else
            rows_add_headline(state->rows, time);
    } else {
        read_other_line(state, line, width);
    }
}

/* The figures that follow an empty name column, wherever the benchmark's printing has pushed it; or NULL. */
static char *after_empty_name(const State *state, char *line) {
    char *figures = NULL;
    for (char *at = line; *at; at += strcspn(at, " ")) {
        size_t gap = strspn(at, " ");
        at += gap;
        if (gap + 2 >= state->name_width && g_ascii_isdigit(*at))
            figures = at;
    }
    return figures;
}

/* Whether `figures` starts with just three durations, of which the mean is the first. */
static bool read_interval(char *figures, Result *mean) {
    Result bound;
    for (unsigned count = 0;; count++) {
        const char *value = word_next(&figures);
        if (!read_duration(value, word_next(&figures), count == 0 ? mean : &bound))
            return count == 3;
    }
}

/* The deviation looks just like the mean, so the first line that may be the mean settles the benchmark. */
static void read_mean(State *state, char *line) {
    const char *failure = strstr(line, "Benchmark failed (");
    if (failure) {
        rows_stop(state->rows, metric_time(0), STATUS_FAILED, failure);
        state->place = PLACE_NAME;
        return;
    }
    char *figures = after_empty_name(state, line);
    bool has_columns = state->name_width > strlen("benchmark name "); /* pasted text may have lost them */
    if (!figures && has_columns && !ends_like_a_mean(state, line))
        return;
    Result time;
    if (read_interval(figures ? figures : line, &time)) {
        rows_add_headline(state->rows, time);
    } else {
        rows_unread(state->rows, state->line);
        rows_stop(state->rows, metric_time(0), STATUS_FAILED, "its mean could not be read");
    }
    state->place = PLACE_DEVIATION;
}

/* Dashes open a heading, close it, and close the table's header. */
static void pass_dashes(State *state) {
    if (state->place == PLACE_MEAN)
        rows_stop(state->rows, metric_time(0), STATUS_FAILED, "it has no result");
    forget_name(state);
    if (state->place == PLACE_HEADING || state->place == PLACE_TABLE_HEADER) {
        state->place = state->place == PLACE_HEADING ? PLACE_OUTSIDE : PLACE_NAME;
        return;
    }
    state->place = PLACE_HEADING;
    g_string_truncate(state->heading, 0);
    g_string_truncate(state->test_case, 0);
}

/* An assertion that fails outside the benchmarks fails its test case. */
static void read_assertion(State *state, const char *line) {
    if (!g_string_equal(state->last_case, state->test_case) && state->place != PLACE_HEADING) {
        g_string_assign(state->last_case, state->test_case->str);
        state->names_failure = false;
    }
    bool is_assertion = g_str_has_suffix(line, ": FAILED:");
    state->names_failure |= strstr(line, "Benchmark failed (") ||
                            (is_assertion && (state->is_interrupted || state->place == PLACE_MEAN));
    if (is_assertion && !state->names_failure && state->test_case->len)
        rows_add_failure(state->rows, state->test_case->str, "the test case failed outside its benchmarks");
    state->names_failure |= is_assertion;
}

static void read_line(State *state, char *line) {
    size_t width = strlen(line);
    read_assertion(state, g_strchomp(line));
    if (is_rule(line, "-")) {
        pass_dashes(state);
    } else if (is_rule(line, "=~")) {
        if (state->place == PLACE_MEAN)
            rows_stop(state->rows, metric_time(0), STATUS_FAILED, "it has no result");
        state->place = PLACE_OUTSIDE;
    } else if (is_table_header(line)) {
        state->place = PLACE_TABLE_HEADER;
        state->name_width = strstr(line, " samples ") + 1 - line;
        state->has_analysis = !g_str_has_suffix(line, " mean");
    } else if (state->place == PLACE_HEADING && *line && state->heading->len <= LIMIT_NAME_BYTES) {
        read_heading(state, line);
    } else if (state->place == PLACE_NAME && state->name->len <= LIMIT_NAME_BYTES) {
        read_name(state, line, width);
    } else if (state->place == PLACE_NAME) {
        /* So long a name is a run of log lines, and whatever follows them must still be read. */
        forget_name(state);
        read_name(state, line, width);
    } else if (state->place == PLACE_MEAN && *line) {
        read_mean(state, line);
    } else if (state->place == PLACE_DEVIATION && *line) {
        state->place = PLACE_NAME;
    }
}

static void read_text(const char *text, Rows *rows) {
    g_autoptr(GString) heading = g_string_new(NULL);
    g_autoptr(GString) test_case = g_string_new(NULL);
    g_autoptr(GString) name = g_string_new(NULL);
    g_autoptr(GString) last_case = g_string_new(NULL);
    State state = {rows, PLACE_OUTSIDE, heading, test_case, name, .last_case = last_case};
    g_auto(Lines) lines = {text};
    for (char *line; !rows_refused(rows) && (line = lines_next(&lines));) {
        state.line = lines.start;
        read_line(&state, line);
    }
    if (state.place == PLACE_MEAN || (state.place == PLACE_NAME && state.is_interrupted))
        rows_refuse(rows, lines.number, "the output ends before a benchmark's mean; is it cut short?");
}

/* Both of its reporters are read, so the user's choice stays. */
static const char *reporter(Call *call) {
    return call_has(call, "-r") ? call_value(call, "-r") : call_value(call, "--reporter");
}

static bool is_call(Call *call) {
    return call_has_any(call, "--benchmark-samples", "--benchmark-resamples", "--benchmark-no-analysis",
                        "--benchmark-warmup-time", "[!benchmark]*", "[benchmark]*", NULL);
}

static bool is_xml_call(Call *call) {
    return is_call(call) && after_prefix(reporter(call), "xml");
}

/* It selects whole test cases. */
static char *test_spec(const GPtrArray *selectors) {
    g_autoptr(GPtrArray) cases = selectors_distinct(selectors);
    GString *spec = g_string_new(NULL);
    for (size_t i = 0; i < cases->len; i++) {
        g_string_append(spec, i ? "," : "");
        for (const char *at = cases->pdata[i]; *at; at++)
            g_string_append_printf(
                spec, strchr("\\,[]*~\"", *at) || (*at == '-' && !spec->len) ? "\\%c" : "%c", *at);
    }
    return g_string_free(spec, false);
}

/* Resampling takes most of a default run, and gives only the interval, which is not read. */
static bool edit(Call *call, const HarnessRequest *request) {
    if (request->only_output || call_program(call, "make") >= 0 || call_program(call, "ctest") >= 0)
        return false;
    call_default(call, "--benchmark-samples", "30");
    call_default(call, "--benchmark-resamples", "100");
    call_default(call, "--benchmark-warmup-time", "20");
    g_autofree char *spec = request->selectors ? test_spec(request->selectors) : NULL;
    if (spec)
        call_append(call, "%s", spec);
    return false;
}

const Harness harness_catch2_xml = {"Catch2", true, true, is_xml_call, edit, .may_guess = true};
static const Harness harness_catch2_console = {"Catch2", true, true, is_call, edit, .may_guess = true};

const Format format_catch2_console = {
    .name = "catch2-console", .is_text = is_text, .read_text = read_text, .harness = &harness_catch2_console};
