/* What `cargo bench` and `cargo criterion` print. One run may hold both Criterion.rs's reports and libtest's
 * lines, so the two formats share a reader. */
#include "harness/reader.h"

typedef struct {
    Rows *rows;
    char *previous;        /* the line before, where Criterion puts a long name */
    char *running;         /* the benchmark that has started and has no result yet */
    const char *test_line; /* where libtest announced `running`, or NULL if Criterion did */
    bool has_time;         /* whether the line before gave a time */
    bool names_failure;    /* whether the executable that is printing has named a benchmark that failed */
} State;

/* The middle of "[1.0 ms 1.1 ms 1.2 ms]", from after its bracket. */
static bool read_estimate(char *interval, Figure *figure, const char **unit) {
    word_next(&interval);
    word_next(&interval);
    bool is_number = figure_parse_word(word_next(&interval), figure);
    *unit = word_next(&interval);
    return is_number && *unit && strchr(interval, ']');
}

/* What follows "LABEL  [", unless that is a change in percent. */
static char *interval_after(const char *line, const char *label) {
    char *at = g_strrstr(line, label);
    if (!at)
        return NULL;
    at += strlen(label);
    at += strspn(at, " ");
    return *at == '[' && !strchr(at, '%') ? at + 1 : NULL;
}

/* Leaves the running benchmark behind. If libtest announced it, its outcome was never read. */
static void start(State *state, char *name, const char *test_line) {
    if (state->running && state->test_line)
        rows_unread(state->rows, state->test_line);
    replace_string(&state->running, name);
    state->test_line = test_line;
}

static void finish(State *state, const char *name, Result cost) {
    rows_begin(state->rows, name, NULL);
    rows_add_headline(state->rows, cost);
    replace_string(&state->running, NULL);
}

static void read_time(State *state, char *line, char *interval, unsigned number) {
    Figure figure;
    const char *unit = NULL;
    *g_strrstr(line, "time:") = '\0';
    const char *name = *g_strstrip(line) ? line : state->previous;
    if (!name || !read_estimate(interval, &figure, &unit))
        rows_refuse(state->rows, number,
                    "expected 'NAME time: [low estimate high]'; is the output cut short?");
    else
        finish(state, name, metric_cost(figure.value, figure.rounding, unit));
}

static void read_throughput(State *state, char *interval, const Lines *lines) {
    Figure figure;
    const char *unit = NULL;
    if (!read_estimate(interval, &figure, &unit)) {
        rows_unread(state->rows, lines->start);
        return;
    }
    Result rate = metric_in_unit(figure.value, figure.rounding, unit);
    if (rate.better == BETTER_HIGHER)
        rows_add(state->rows, metric_derived_rate(rate.value, rate.rounding, rate.unit));
}

/* libtest drops the fraction of its MB/s. */
static Result libtest_rate(double megabytes) {
    return metric_derived_rate(megabytes * 1e6, 1e6, "B/s");
}

/* "1,234.5 ns/iter (+/- 12) = 100 MB/s" */
static void read_bench(State *state, char *rest, unsigned number) {
    char *rate = strstr(rest, ") = ");
    Figure figure;
    bool is_number = figure_parse_word(word_next(&rest), &figure);
    const char *unit = word_next(&rest);
    if (!is_number || !unit || !g_str_has_suffix(unit, "/iter")) {
        rows_refuse(state->rows, number, "expected 'bench: N ns/iter'; is the output cut short?");
        return;
    }
    finish(state, state->running, metric_cost(figure.value, figure.rounding, unit));
    const char *end = rate ? figure_parse(rate + strlen(") = "), false, &figure) : NULL;
    if (after_prefix(end, " MB/s"))
        rows_add(state->rows, libtest_rate(figure.value));
}

static void fail_running(State *state, const char *message) {
    rows_begin(state->rows, state->running, NULL);
    rows_stop(state->rows, metric_time(0), STATUS_FAILED, message);
    replace_string(&state->running, NULL);
    state->names_failure = true;
}

/* What cargo says of an executable that failed or a crate that does not build. It quotes which. */
static void read_cargo_error(State *state, const char *line) {
    bool has_run = after_prefix(line, "error: bench failed");
    const char *quote = has_run || after_prefix(line, "error: could not compile") ? strchr(line, '`') : NULL;
    g_autofree char *name = quote ? g_strndup(quote + 1, strcspn(quote + 1, "`")) : NULL;
    if (name && !(has_run && state->names_failure))
        rows_add_failure(state->rows, name, line);
    state->names_failure &= !has_run;
}

/* "test NAME ... OUTCOME". The outcome comes on a later line if the benchmark prints. */
static void read_libtest_line(State *state, char *line, const Lines *lines) {
    char *dots = after_prefix(line, "test ") ? g_strrstr(line + 4, " ...") : NULL, *rest = NULL;
    if (dots) {
        *dots = '\0';
        start(state, g_strdup(g_strstrip(line + 4)), lines->start);
        line = g_strchug(dots + 4);
    }
    if (!state->running && strstr(line, "bench: ") && strstr(line, "/iter"))
        rows_unread(state->rows, lines->start);
    if (!state->running)
        return;
    if ((rest = after_prefix(line, "bench:")))
        read_bench(state, rest, lines->number);
    else if (same(line, "FAILED") || after_prefix(line, "error: bench failed") ||
             (after_prefix(line, "thread '") && strstr(line, " panicked at ")))
        fail_running(state, line);
    else if (after_prefix(line, "ignored") || same(line, "ok") || after_prefix(line, "ok <"))
        replace_string(&state->running, NULL);
}

/* Whether a line with no readable interval is Criterion's "NAME time:   [...]" all the same. */
static bool is_damaged_time(const State *state, const char *line) {
    const char *rest = state->running ? after_prefix(line, state->running) : NULL;
    if (rest && after_prefix(rest + strspn(rest, " "), "time:"))
        return true;
    return strstr(line, "time:   ") && g_str_has_suffix(line, "s]") && !strchr(line, '%');
}

static void read_line(State *state, char *line, const Lines *lines) {
    char *time = interval_after(line, "time:"), *rate = interval_after(line, "thrpt:");
    char *name = after_prefix(line, "Benchmarking "),
         *warming = name ? g_strrstr(name, ": Warming up for ") : NULL;
    if (time)
        read_time(state, line, time, lines->number);
    else if (rate && state->has_time)
        read_throughput(state, rate, lines);
    else if (is_damaged_time(state, line))
        rows_unread(state->rows, lines->start);
    else if (warming)
        start(state, g_strndup(name, warming - name), NULL);
    else if (!name)
        read_libtest_line(state, line, lines);
    read_cargo_error(state, line);
    state->has_time = time;
}

static void read_text(const char *text, Rows *rows) {
    State state = {rows};
    g_auto(Lines) lines = {text};
    for (char *line; !rows_refused(rows) && (line = lines_next(&lines));) {
        if (!*g_strstrip(line))
            continue;
        char *whole = g_strdup(line);
        read_line(&state, line, &lines);
        replace_string(&state.previous, whole);
    }
    if (state.running)
        rows_refuse(rows, lines.number, "the output ends before the result of '%s'; is it cut short?",
                    state.running);
    g_free(state.previous);
    g_free(state.running);
}

static bool is_time_line(char *line) {
    Figure figure;
    const char *unit = NULL;
    char *interval = interval_after(line, "time:");
    return interval && read_estimate(interval, &figure, &unit) && g_unichar_isalpha(g_utf8_get_char(unit));
}

static bool is_criterion(const char *text) {
    return any_line(text, "time: ", is_time_line);
}

static bool is_bench_line(char *line) {
    return after_prefix(line, "bench: ") || (after_prefix(line, "test ") && strstr(line, "... bench: "));
}

static bool is_libtest(const char *text) {
    return any_line(text, "/iter", is_bench_line);
}

/* libtest's --format json. Its other events have nothing to read. */
static bool is_event(const cJSON *event) {
    const char *type = json_string(event, "type");
    return json_string(event, "name") &&
           ((same(type, "bench") && json_get(event, "median")) ||
            (same(type, "test") && same(json_string(event, "event"), "failed")));
}

static void read_event(const cJSON *event, Rows *rows) {
    rows_begin(rows, json_string(event, "name"), NULL);
    rows_add_headline(rows, metric_in_unit(json_number(event, "median"), 0, "ns"));
    /* Despite its name, this is the console's MB/s. */
    rows_add(rows, libtest_rate(json_number(event, "mib_per_second")));
}

static bool is_progress(char *line) {
    return after_prefix(line, "Benchmarking ");
}

static bool is_console(const char *text) {
    return any_line(text, ": Warming up for ", is_progress) ||
           any_line(text, ": Profiling for ", is_progress);
}

/* Of `cargo criterion --message-format=json`. */
static bool is_message(const cJSON *document) {
    return same(json_string(document, "reason"), "benchmark-complete");
}

static void read_message(const cJSON *document, Rows *rows) {
    const cJSON *typical = json_get(document, "typical");
    Result cost = metric_cost(json_number(typical, "estimate"), 0, json_string(typical, "unit"));
    rows_begin(rows, rows_name_of(rows, document, "id"), NULL);
    rows_add_headline(rows, cost);
    for (const cJSON *work = json_first(document, "throughput"); work; work = work->next) {
        const char *unit = json_string(work, "unit");
        double rate = json_number(work, "per_iteration") / cost.value;
        if (same(cost.unit, "s"))
            rows_add(rows,
                     metric_derived_rate(rate, 0, unit && strcasestr(unit, "bytes") ? "B/s" : "items/s"));
    }
}

const Format format_criterion_console = {
    .name = "criterion-console",
    .is_text = is_criterion,
    .read_text = read_text,
    .is_console = is_console,
    .advice = "Criterion.rs printed its progress but no 'time:' line; read its standard output too, and drop "
              "--profile-time",
    .restates = "criterion-json",
    .harness = &harness_cargo_bench,
};

const Format format_libtest = {
    .name = "libtest",
    .is_document = is_event,
    .read_document = read_event,
    .is_text = is_libtest,
    .read_text = read_text,
    .restates = "criterion-json",
    .harness = &harness_cargo_bench,
};

const Format format_criterion_json = {
    .name = "criterion-json",
    .is_document = is_message,
    .read_document = read_message,
    .telltale = "\"benchmark-complete\"",
    .harness = &harness_cargo_criterion,
};
