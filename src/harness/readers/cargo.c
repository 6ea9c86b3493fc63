/* What `cargo bench` and `cargo criterion` print, and their command lines. One run may hold both
 * Criterion.rs's reports and libtest's lines, so the two formats share a reader. */
#include "base/text.h"
#include "harness/reader.h"
#include "harness/shell.h"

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

static int subcommand(Call *call, const char *name) {
    int cargo = call_program(call, "cargo"), index = cargo + 1;
    while (cargo >= 0 && call_word(call, index) && strchr("+-", *call_word(call, index)))
        index++;
    return cargo >= 0 && same(call_word(call, index), name) ? index : -1;
}

static bool is_bench_call(Call *call) {
    return subcommand(call, "bench") >= 0 && !call_has(call, "--no-run");
}

static bool is_criterion_call(Call *call) {
    return subcommand(call, "criterion") >= 0 && !call_has(call, "--no-run");
}

static void drop_filters(Call *call, size_t from) {
    static const char *const cargo_valued[] = {
        "--bench",          "--bin", "--example",  "--test",   "-p",           "--package",
        "--exclude",        "-F",    "--features", "--target", "--target-dir", "--profile",
        "--manifest-path",  "-j",    "--jobs",     "--config", "-Z",           "--color",
        "--message-format", NULL};
    static const char *const harness_plain[] = {"-n",
                                                "--noplot",
                                                "-v",
                                                "--verbose",
                                                "--quiet",
                                                "-q",
                                                "--quick",
                                                "--nocapture",
                                                "--show-output",
                                                "--exact",
                                                "--discard-baseline",
                                                "--ignored",
                                                "--include-ignored",
                                                NULL};
    int dashes = call_find(call, "--");
    for (size_t i = from; i < call_length(call); i++) {
        bool is_cargo = dashes < 0 || i < (size_t)dashes;
        if (same(call_word(call, i), "--exact") ||
            call_is_operand(call, i, is_cargo ? cargo_valued : harness_plain, is_cargo))
            call_drop_word(call, i);
    }
}

static void append_word(GString *script, const char *word) {
    g_autofree char *quoted = text_shell_word(word);
    g_string_append_printf(script, " %s", quoted);
}

/* Criterion cuts a long name short with "...". */
static char *criterion_filter(const GPtrArray *selectors) {
    g_autofree char *exact = selectors_regex(selectors);
    GString *filter = g_string_new(exact);
    g_string_replace(filter, "\\.\\.\\.", ".*", 0);
    return g_string_free(filter, false);
}

/* Cargo gives every executable the same arguments, and libtest refuses Criterion's. So a runner looks at each
 * executable and gives it its own. Criterion has taken fractions of a second for as long as it has had
 * --exact. */
static char *runner_script(Call *call, const GPtrArray *selectors) {
    static const char *const flags[][2] = {{"--warm-up-time", "$warm"},
                                           {"--measurement-time", "$time"},
                                           {"--sample-size", "10"},
                                           {"--nresamples", "1001"}};
    GString *script =
        g_string_new("if grep -qa warm-up-time \"$1\"; then warm=1 time=1; "
                     "if \"$1\" --help | grep -q -e --exact; then warm=0.05 time=0.2; fi; exec \"$@\"");
    for (size_t i = 0; i < G_N_ELEMENTS(flags); i++)
        if (!call_has(call, flags[i][0]) && !call_has(call, "--quick"))
            g_string_append_printf(script, " %s %s", flags[i][0], flags[i][1]);
    if (!call_has_any(call, "--noplot", "-n", NULL))
        g_string_append(script, " --noplot");
    g_autofree char *filter = selectors ? criterion_filter(selectors) : NULL;
    if (filter)
        append_word(script, filter);
    g_string_append(script,
                    selectors ? "; elif grep -qa RUST_TEST_THREADS \"$1\"; then exec \"$@\" --exact" : "");
    for (size_t i = 0; selectors && i < selectors->len; i++)
        append_word(script, selectors->pdata[i]);
    return g_string_free(g_string_append(script, "; fi; exec \"$@\""), false);
}

static bool edit_bench(Call *call, const HarnessRequest *request) {
    if (request->only_output)
        return false;
    int bench = subcommand(call, "bench");
    if (request->selectors)
        drop_filters(call, bench + 1);
    g_autofree char *script = runner_script(call, request->selectors);
    /* A JSON array of strings is TOML too. */
    g_autoptr(cJSON) runner = cJSON_CreateStringArray((const char *[]){"sh", "-c", script, "sh"}, 4);
    g_autofree char *words = json_print_compact(runner);
    g_autofree char *setting = g_strconcat("target.\"cfg(unix)\".runner=", words, NULL);
    call_insert_pair(call, bench, "--config", setting);
    return false;
}

static bool edit_criterion(Call *call, const HarnessRequest *request) {
    int criterion = subcommand(call, "criterion");
    if (!call_has(call, "--message-format"))
        call_insert_after(call, criterion, "--message-format=json");
    if (!request->only_output && !call_has(call, "--plotting-backend"))
        call_insert_after(call, criterion, "--plotting-backend=disabled");
    return false;
}

static const Harness harness_cargo_bench = {"cargo bench", true, true, is_bench_call, edit_bench};
static const Harness harness_cargo_criterion = {"cargo criterion", true, false, is_criterion_call,
                                                edit_criterion};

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
