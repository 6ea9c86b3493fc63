/* The text of `go test -bench` (go.dev/design/14313-benchmark-format), and the command lines of `go test` and
 * of the test binaries that it builds. */
#include "base/text.h"
#include "harness/documents.h"
#include "harness/reader.h"
#include "harness/shell.h"

typedef struct {
    Rows *rows;
    const char *text;
    char *package;
    char *waiting; /* a name whose figures have not come yet, because the benchmark printed something */
    const char *waiting_line;
    char *announced; /* by -v, without the suffix, as it starts */
    char *stopped;   /* the last one that failed or was skipped */
    char *procs;     /* "-8" or "", once it has been needed */
    bool is_placed;  /* whether `package` is known to be that of the test binary that is printing */
} State;

static bool is_name(const char *word) {
    const char *rest = after_prefix(word, "Benchmark");
    return rest && !g_ascii_islower(*rest) && *rest != ':';
}

/* Whether the line starts with an iteration count and a value. */
static bool starts_figures(const char *line) {
    line += strspn(line, " \t");
    size_t digits = strspn(line, "0123456789"), gap = strspn(line + digits, " \t");
    const char *value = line + digits + gap;
    Figure figure;
    const char *end = digits && gap ? figure_parse(value, false, &figure) : NULL;
    if (!end && digits && gap && (after_prefix(value, "NaN") || after_prefix(value, "+Inf")))
        end = value + strcspn(value, " \t");
    return end && (!*end || *end == ' ' || *end == '\t');
}

static bool is_result(char *line) {
    return is_name(word_next(&line)) && starts_figures(line) && strchr(line, '/');
}

static bool is_package(char *line) {
    return after_prefix(line, "pkg: ") || after_prefix(line, "goarch: ");
}

static bool is_summary(char *line) {
    return after_prefix(line, "ok  \t") || after_prefix(line, "?   \t") || after_prefix(line, "FAIL\t");
}

static bool is_last_word(const char *line) {
    return same(line, "PASS") || same(line, "FAIL");
}

static bool has_events(const char *text) {
    return (strstr(text, "\"Action\":\"output\"") || strstr(text, "\"Action\": \"output\"")) &&
           strstr(text, "\"Output\":");
}

static void append_output(GString *output, const cJSON *event) {
    g_string_append(output, json_string(event, "Output") ? json_string(event, "Output") : "");
}

/* `go test -json` wraps the same text in events, which jq may have indented or joined in an array. */
static char *unwrap_events(const char *text, Rows *rows) {
    GString *output = g_string_new(NULL);
    g_auto(Documents) documents = {text, text};
    for (cJSON *document; (document = documents_next(&documents)); cJSON_Delete(document)) {
        const cJSON *event = NULL;
        append_output(output, document);
        cJSON_ArrayForEach(event, document)
            append_output(output, event);
    }
    if (documents.damage)
        rows_refuse(rows, 0, "%s", documents.damage->message);
    return g_string_free(output, false);
}

static bool is_text(const char *text) {
    return has_events(text) || any_line(text, "Benchmark", is_result) ||
           any_line_starts(text, "--- FAIL: Benchmark") ||
           (any_line_starts(text, "Benchmark") && any_line(text, "goarch: ", is_package));
}

static void select_benchmark(State *state, const char *name) {
    g_autofree char *full = state->package ? g_strconcat(state->package, " ", name, NULL) : NULL;
    rows_resume(state->rows, full ? full : name, name);
}

static void add_figure(Rows *rows, Figure figure, const char *unit) {
    if (same(unit, "B/op") || same(unit, "allocs/op")) {
        rows_add(rows, metric_count(unit, figure.value, *unit == 'B' ? "B" : ""));
        return;
    }
    Result row = metric_in_unit(figure.value, figure.rounding, unit);
    if (same(unit, "ns/op") || same(unit, "sec/op")) {
        rows_add_headline(rows, row);
    } else if (same(unit, "MB/s")) {
        rows_add(rows, metric_derived_rate(row.value, "B/s"));
    } else {
        row.metric = unit;
        row.unit = row.better == BETTER_UNKNOWN ? "" : row.unit;
        rows_add(rows, row);
    }
}

static bool is_start_of_a_unit(const char *word) {
    static const char *const units[] = {"ns/op", "B/op", "allocs/op", "MB/s"};
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
        if (after_prefix(units[i], word) && !same(units[i], word))
            return true;
    return false;
}

/* The figures of the name that was waiting never came in a form that could be read. */
static void stop_waiting(State *state) {
    if (state->waiting)
        rows_unread(state->rows, state->waiting_line);
    replace_string(&state->waiting, NULL);
}

static void read_figures(State *state, const char *name, char *line, const Lines *lines) {
    state->is_placed = true;
    select_benchmark(state, name);
    word_next(&line);
    for (const char *value; (value = word_next(&line));) {
        bool has_more_units = strstr(line, "/op");
        const char *unit = word_next(&line);
        Figure figure = {NAN};
        bool is_number = figure_parse_word(value, &figure) || is_non_finite_word(value);
        if (!is_number && has_more_units)
            rows_unread(state->rows, lines->start);
        if (!is_number)
            break;
        if (unit && (lines->rest[-1] == '\n' || *line || !is_start_of_a_unit(unit)))
            add_figure(state->rows, figure, unit);
        else
            rows_refuse(state->rows, lines->number, "%s has a value with no unit; is the output cut short?",
                        name);
    }
    replace_string(&state->waiting, NULL);
}

/* The "-8" that every measured name ends in, or "". */
static char *common_procs(const char *text) {
    g_auto(Lines) lines = {text};
    g_autofree char *common = NULL;
    for (char *line; (line = lines_next(&lines));) {
        const char *name = word_next(&line), *dash = name ? strrchr(name, '-') : NULL;
        if (!is_name(name) || !starts_figures(line))
            continue;
        if (!dash || dash[1 + strspn(dash + 1, "0123456789")] || (common && !same(common, dash)))
            return g_strdup("");
        replace_string(&common, g_strdup(dash));
    }
    return g_strdup(common ? common : "");
}

/* The "pkg:" line comes only when a benchmark has got through its first iteration. If none does, only the
 * summary names the package. */
static void find_package_ahead(State *state, const char *following) {
    g_auto(Lines) lines = {following};
    const char *package = NULL;
    bool has_ended = false;
    for (char *line; (line = lines_next(&lines));) {
        char *rest = after_prefix(line, "pkg: ") ? line + strlen("pkg: ") : NULL;
        if (is_summary(line) || (rest && !has_ended)) {
            rest = rest ? rest : strchr(line, '\t');
            package = word_next(&rest);
            break;
        }
        if (has_ended && !after_prefix(line, "exit status "))
            break;
        has_ended |= is_last_word(g_strchomp(line));
        if (is_result(line))
            return;
    }
    replace_string(&state->package, same(package, "command-line-arguments") ? NULL : g_strdup(package));
}

/* A benchmark that stops in its first iteration is named without the suffix that its results would have. */
static void stop(State *state, const char *name, Status status, const char *following) {
    const char *below = after_prefix(state->stopped, name);
    if (below && *below == '/')
        return;
    if (!state->is_placed)
        find_package_ahead(state, following);
    state->is_placed = true;
    state->procs = state->procs ? state->procs : common_procs(state->text);
    bool has_suffix =
        same(state->waiting, name) ||
        (state->announced && *state->procs && same(after_prefix(name, state->announced), state->procs));
    g_autofree char *full = g_strconcat(name, has_suffix ? "" : state->procs, NULL);
    g_autofree char *message = g_strndup(following, *following == ' ' ? strcspn(following, "\n") : 0);
    select_benchmark(state, full);
    rows_stop(state->rows, metric_time(0), status, g_strstrip(message));
    replace_string(&state->stopped, g_strdup(name));
    replace_string(&state->waiting, NULL);
}

/* Whether the line is "--- FAIL: NAME" or "--- SKIP: NAME", perhaps after the name that was waiting. */
static bool read_verdict(State *state, char *line, const char *following) {
    char *verdict = strstr(line, "--- "), *failed = after_prefix(verdict, "--- FAIL: ");
    char *rest = failed ? failed : after_prefix(verdict, "--- SKIP: ");
    const char *name = rest ? word_next(&rest) : NULL;
    if (!is_name(name))
        return rest;
    if (!after_prefix(state->waiting, name))
        stop_waiting(state);
    if (line < verdict && after_prefix(line, name))
        replace_string(&state->waiting, g_strdup(name));
    stop(state, name, failed ? STATUS_FAILED : STATUS_SKIPPED, following);
    return true;
}

static bool is_crash(const char *line) {
    return after_prefix(line, "panic: ") || after_prefix(line, "exit status ") ||
           after_prefix(line, "signal: ") || after_prefix(line, "FAIL\t");
}

/* The last digit of the iteration count, wherever the benchmark's own printing has left it; or NULL. */
static char *find_figures(char *line) {
    for (char *tab = line; *tab && (tab = strchr(tab + 1, '\t'));)
        if (starts_figures(tab - 1))
            return strchr(tab, '/') ? tab - 1 : NULL;
    return NULL;
}

/* Follows the test binaries of one run. Files named on the command line have a header with no "pkg:". */
static void follow_package(State *state, char *line) {
    char *package = after_prefix(line, "pkg: ");
    if (package || (after_prefix(line, "goos: ") && !state->is_placed)) {
        replace_string(&state->package, package ? g_strdup(g_strstrip(package)) : NULL);
        state->is_placed = true;
    } else if (is_last_word(line) || is_summary(line)) {
        replace_string(&state->stopped, NULL);
        state->is_placed = false;
    }
}

/* Whether the line holds figures with no name to give them to. What b.Log prints starts with its place. */
static bool has_stray_figures(char *line, bool follows_name) {
    return strstr(line, " ns/op") && !strstr(line, ".go:") && (follows_name || find_figures(line));
}

static void read_line(State *state, char *line, const Lines *lines) {
    line += strspn(line, " \t");
    if (read_verdict(state, line, lines->rest))
        return;
    follow_package(state, line);
    bool has_name = is_name(line);
    if (has_name) {
        const char *padding = line + strcspn(line, " \t");
        bool has_tab = padding[strspn(padding, " ")] == '\t';
        const char *name = word_next(&line);
        bool is_whole = starts_figures(line) && (has_tab || strchr(line, '/') || !*lines->rest);
        if (is_whole || has_tab) {
            stop_waiting(state);
            state->waiting_line = lines->start;
        }
        if (is_whole) {
            read_figures(state, name, line, lines);
            return;
        }
        replace_string(has_tab ? &state->waiting : &state->announced, g_strdup(name));
    }
    char *figures = state->waiting ? find_figures(line) : NULL;
    if (figures) {
        read_figures(state, state->waiting, figures, lines);
    } else if (!state->waiting && has_stray_figures(line, has_name)) {
        rows_unread(state->rows, lines->start);
    } else if (state->waiting && is_crash(line)) {
        select_benchmark(state, state->waiting);
        rows_stop(state->rows, metric_time(0), STATUS_FAILED, line);
        replace_string(&state->waiting, NULL);
    }
}

static void read_text(const char *text, Rows *rows) {
    g_autofree char *unwrapped = has_events(text) ? unwrap_events(text, rows) : NULL;
    text = unwrapped ? unwrapped : text;
    State state = {rows, text};
    g_auto(Lines) lines = {text};
    for (char *line; !rows_refused(rows) && (line = lines_next(&lines));)
        read_line(&state, line, &lines);
    if (state.waiting)
        rows_refuse(rows, lines.number, "the output ends before the result of %s; is it cut short?",
                    state.waiting);
    g_free(state.package);
    g_free(state.waiting);
    g_free(state.announced);
    g_free(state.stopped);
    g_free(state.procs);
}

static bool is_console(const char *text) {
    return any_line(text, "  \t", is_summary) || any_line(text, "FAIL\t", is_summary);
}

/* `go test` takes -bench, --bench and -test.bench alike. */
static const char *const prefixes[] = {"-", "--", "-test.", "--test."};

static bool has_flag(Call *call, const char *name) {
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++) {
        g_autofree char *flag = g_strconcat(prefixes[i], name, NULL);
        if (call_has(call, flag))
            return true;
    }
    return false;
}

static int test_word(Call *call) {
    int go = call_program(call, "go");
    return go >= 0 && same(call_word(call, go + 1), "test") ? go + 1 : -1;
}

static bool is_call(Call *call) {
    return test_word(call) >= 0 ? has_flag(call, "bench") && !has_flag(call, "c")
                                : call_has(call, "-test.bench");
}

/* Go matches each level of a name against its own regex, and knows nothing of the "-8" that it prints. That
 * cannot be told from the end of "size-8", so it is optional. */
static char *bench_pattern(const GPtrArray *selectors) {
    GString *pattern = g_string_new(NULL);
    for (size_t i = 0; i < selectors->len; i++) {
        const char *name = selectors->pdata[i], *dash = strrchr(name, '-');
        const char *end = dash && !dash[1 + strspn(dash + 1, "0123456789")] ? dash : strchr(name, '\0');
        g_string_append(pattern, i ? "|^" : "^");
        for (const char *at = name; at < end; at++)
            if (*at == '/')
                g_string_append(pattern, "$/^");
            else if (*at == ']')
                g_string_append(pattern, "\\]");
            else
                regex_append_literal(pattern, at, 1);
        g_string_append_printf(pattern, *end ? "(%s)?$" : "%s$", end);
    }
    return g_string_free(pattern, false);
}

/* Flags after -args are not go's, so ours go before it. */
static void add_flag(Call *call, const char *name, const char *value) {
    int arguments = call_find(call, "-args");
    g_autofree char *flag = g_strconcat(test_word(call) >= 0 ? "-" : "-test.", name, "=", value, NULL);
    if (arguments > 0)
        call_insert_after(call, arguments - 1, flag);
    else
        call_append(call, "%s", flag);
}

/* Run by `go test -exec` as FOLDER BINARY ARGUMENT...: keeps the binary, where it runs and its arguments.
 * Go's quoting has no escapes, so this has no single quotes. */
static const char keep_script[] = "kept=$1/go-$(pwd | cksum | tr -dc 0-9); binary=$2; shift 2; mkdir -p "
                                  "\"$kept\" && cp -f \"$binary\" \"$kept/test\" && "
                                  "ln -sfn \"$PWD\" \"$kept/cwd\" && printf \"%s\\n\" \"$@\" "
                                  ">\"$kept/arguments\" && exec \"$binary\" \"$@\"";

/* Run as FOLDER ARGUMENT...: runs each kept binary again, with these arguments after its own. */
static const char rerun_script[] =
    "folder=$1; shift; status=0; for kept in \"$folder\"/go-*; do (IFS='\n'; set -f; cd -P \"$kept/cwd\" && "
    "exec \"$kept/test\" $(cat \"$kept/arguments\") \"$@\") || status=$?; done; exit $status";

/* Linking the tests takes longer than a short run of them. Profiles and coverage are written to a folder that
 * `go test` removes, and -json is its own doing. */
static bool can_keep_binaries(Call *call, const HarnessRequest *request) {
    return test_word(call) >= 0 && call_is_alone(call) && !strpbrk(request->scratch, "'\n") &&
           !has_flag(call, "exec") && !has_flag(call, "json") && !call_has(call, "-cover*") &&
           !has_flag(call, "cpuprofile") && !has_flag(call, "memprofile");
}

static bool edit(Call *call, const HarnessRequest *request) {
    if (request->only_output)
        return false;
    /* The last -bench wins. */
    g_autofree char *pattern = request->selectors ? bench_pattern(request->selectors) : NULL;
    if (request->repeat && can_keep_binaries(call, request)) {
        g_autofree char *bench = pattern ? g_strconcat("-test.bench=", pattern, NULL) : NULL;
        g_autofree char *rerun = text_shell_command(
            (const char *[]){"sh", "-c", rerun_script, "sh", request->scratch, bench, NULL});
        call_replace_from(call, test_word(call) - 1, rerun);
        return false;
    }
    if (!has_flag(call, "run"))
        add_flag(call, "run", "^$");
    if (!has_flag(call, "benchtime"))
        add_flag(call, "benchtime", "50ms");
    if (pattern)
        add_flag(call, "bench", pattern);
    if (!pattern && can_keep_binaries(call, request)) {
        g_autofree char *keep = g_strdup_printf("sh -c '%s' sh '%s'", keep_script, request->scratch);
        call_insert_pair(call, test_word(call), "-exec", keep);
    }
    return false;
}

const Format format_go = {
    .name = "go",
    .is_text = is_text,
    .read_text = read_text,
    .is_console = is_console,
    .advice = "'go test' ran no benchmarks; add -bench . to the command, or check its -bench pattern",
    .harness = &(const Harness){"Go", true, true, is_call, edit},
};
