/* The text of `go test -bench` (go.dev/design/14313-benchmark-format). */
#include "harness/documents.h"
#include "harness/meanings.h"
#include "harness/reader.h"

typedef struct {
    Rows *rows;
    const char *text;
    GHashTable *units; /* from each unit to what its "Unit" lines say, as " better=higher " */
    char *package;
    char *waiting; /* a name whose figures have not come yet, because the benchmark printed something */
    const char *waiting_line;
    char *announced; /* by -v, without the suffix, as it starts */
    char *stopped;   /* the last one that failed or was skipped */
    char *procs;     /* "-8" or "", once it has been needed */
    bool is_placed;  /* whether `package` is known to be that of the test binary that is printing */

    /* Of the test binary that is printing. */
    char *crash;        /* the line with which it seemed to die, when no benchmark was waiting */
    bool has_trace;     /* a stack trace followed, so that was no mere log line */
    bool names_failure; /* it has named a benchmark or a test that failed */
    bool has_ended;     /* it came to its last word, or died in a benchmark */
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

/* What `go` itself says of a package that does not build is no event, and nor is another command's output. */
static void append_plain_text(GString *output, const char *start, const char *end) {
    if (start + strspn(start, " \t\n") < end)
        g_string_append_len(output, start, end - start);
}

static void append_output(GString *output, const cJSON *event) {
    g_string_append(output, json_string(event, "Output") ? json_string(event, "Output") : "");
}

/* `go test -json` wraps the same text in events, which jq may have indented or joined in an array. */
static char *unwrap_events(const char *text, Rows *rows) {
    GString *output = g_string_new(NULL);
    g_autoptr(GString) plain = g_string_new(NULL);
    g_auto(Documents) documents = {text, text};
    const char *copied = text;
    for (cJSON *document; (document = documents_next(&documents)); cJSON_Delete(document)) {
        const cJSON *event = NULL;
        append_plain_text(plain, copied, documents.start);
        copied = documents.cursor;
        append_output(output, document);
        cJSON_ArrayForEach(event, document)
            append_output(output, event);
    }
    if (documents.damage)
        rows_refuse(rows, 0, "%s", documents.damage->message);
    append_plain_text(plain, copied, strchr(copied, '\0'));
    if (plain->len)
        g_string_append_printf(output, "\n%s", plain->str);
    return g_string_free(output, false);
}

static bool is_text(const char *text) {
    return has_events(text) || any_line(text, "Benchmark", is_result) ||
           any_line_starts(text, "--- FAIL: Benchmark") ||
           (strstr(text, "Benchmark") && any_line(text, "goarch: ", is_package));
}

static char *full_name(const State *state, const char *name) {
    return state->package ? g_strconcat(state->package, " ", name, NULL) : g_strdup(name);
}

static void select_benchmark(State *state, const char *name) {
    g_autofree char *full = full_name(state, name);
    rows_resume(state->rows, full, name);
}

static Better stated_direction(const char *stated) {
    if (stated && word_is_among("better=higher", stated))
        return BETTER_HIGHER;
    return stated && word_is_among("better=lower", stated) ? BETTER_LOWER : BETTER_UNKNOWN;
}

static void add_figure(const State *state, Figure figure, const char *unit) {
    Rows *rows = state->rows;
    if (same(unit, "B/op") || same(unit, "allocs/op")) {
        rows_add(rows, metric_count(unit, figure.value, *unit == 'B' ? "B" : ""));
        return;
    }
    Result row = metric_in_unit(figure.value, figure.rounding, unit);
    const char *stated = g_hash_table_lookup(state->units, unit);
    Better better = stated_direction(stated);
    if (same(unit, "ns/op") || same(unit, "sec/op")) {
        /* Without a package, lines of one name may be those of several. */
        (state->package || !(row.value >= 0) ? rows_add_headline : rows_add_repeat_or_step)(rows, row);
    } else if (same(unit, "MB/s")) {
        rows_add(rows, metric_derived_rate(row.value, row.rounding, "B/s"));
    } else if (row.better == BETTER_UNKNOWN && !row.guess && better == BETTER_UNKNOWN) {
        Result counter = metric_counter(rows, unit, row.value);
        counter.rounding = row.rounding;
        rows_add(rows, counter);
    } else {
        row.metric = unit;
        row.unit = row.better == BETTER_UNKNOWN ? "" : row.unit;
        row = with_direction(with_name_heeded(row, unit), better);
        row.role = stated && word_is_among("assume=exact", stated) ? ROLE_COUNT : row.role;
        if (isnan(row.value) && row.better != BETTER_UNKNOWN)
            rows_stop_metric(rows, row, STATUS_FAILED, "its value is not a finite number");
        else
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
    g_autofree char *name = state->waiting ? full_name(state, state->waiting) : NULL;
    /* The word alone heads a table's column. */
    if (name && !same(state->waiting, "Benchmark"))
        rows_unread_of(state->rows, name, state->waiting_line);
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
            add_figure(state, figure, unit);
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
    state->names_failure |= failed && name;
    if (failed && name && !is_name(name)) {
        /* Tests run before the "pkg:" line, and two packages may have one of the same name. */
        if (!state->is_placed)
            find_package_ahead(state, following);
        state->is_placed = true;
        g_autofree char *test = full_name(state, name);
        rows_add_failure(state->rows, test, "the test failed");
    }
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
    return after_prefix(line, "panic: ") || after_prefix(line, "fatal error: ") ||
           after_prefix(line, "signal: ");
}

static bool is_end_of_process(const char *line) {
    return is_crash(line) || after_prefix(line, "exit status ") || after_prefix(line, "FAIL\t");
}

/* Accounts for the end of a test binary that no benchmark's failure explains. `summary` follows "FAIL\t", and
 * is NULL where the text just ends. The kind of end is in the name, so that a new one shows beside an old
 * one. */
static void end_package(State *state, const char *summary) {
    const char *bracket = summary ? strchr(summary, '[') : NULL;
    bool has_died = state->crash && !state->has_ended && (summary || state->has_trace);
    if (bracket || has_died || (summary && !(state->names_failure && state->has_ended))) {
        g_autofree char *package =
            summary ? g_strndup(summary, strcspn(summary, " \t")) : g_strdup(state->package);
        const char *kind = has_died ? "[crashed]" : "[failed]";
        g_autofree char *name =
            g_strconcat(package ? package : "go test", " ", bracket ? bracket : kind, NULL);
        rows_add_failure(state->rows, name,
                         has_died ? state->crash : "the package failed outside its benchmarks");
    }
    replace_string(&state->crash, NULL);
    state->names_failure = state->has_ended = state->has_trace = false;
}

/* The benchmark that was waiting is the one that the process died in. */
static void fail_if_ended(State *state, const char *line) {
    if (!state->waiting || !is_end_of_process(line))
        return;
    select_benchmark(state, state->waiting);
    rows_stop(state->rows, metric_time(0), STATUS_FAILED, line);
    replace_string(&state->waiting, NULL);
    state->names_failure = state->has_ended = true;
}

static void follow_failures(State *state, const char *line) {
    if (after_prefix(line, "FAIL\t")) {
        end_package(state, line + strlen("FAIL\t"));
    } else if (after_prefix(line, "ok  \t") || same(line, "PASS")) {
        replace_string(&state->crash, NULL);
        end_package(state, NULL);
    } else if (after_prefix(line, "goos: ") && state->has_ended) {
        end_package(state, NULL);
    } else if (same(line, "FAIL")) {
        state->has_ended = state->names_failure;
    } else if (is_crash(line) && !state->crash) {
        state->crash = g_strdup(line);
    } else if (state->crash && after_prefix(line, "goroutine ")) {
        state->has_trace = true;
    }
}

/* The last digit of the iteration count, wherever the benchmark's own printing has left it; or NULL. */
static char *find_figures(char *line) {
    for (char *tab = line; *tab && (tab = strchr(tab + 1, '\t'));)
        if (starts_figures(tab - 1))
            return strchr(tab, '/') ? tab - 1 : NULL;
    return NULL;
}

static char *next_summary(const char *text) {
    const char *summary = strstr(text, "ok  \t");
    return summary ? g_strndup(summary + strlen("ok  \t"), strcspn(summary + strlen("ok  \t"), " \t\n"))
                   : NULL;
}

/* With no "pkg:" line, only the summaries show that two benchmarks of one name are not repeats. */
static void part_packages(State *state, const char *line, const char *following) {
    if (state->package || !after_prefix(line, "ok  \t"))
        return;
    g_autofree char *own = next_summary(line), *next = next_summary(following);
    if (!same(own, next))
        rows_next_part(state->rows);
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

/* Where the name starts, if what the benchmark printed in its first iteration stands before it; else `line`.
 */
static char *skip_prints(char *line) {
    char *end = strchr(line, '\t');
    if (!end || is_name(line) || strstr(line, ".go:"))
        return line;
    while (end > line && end[-1] == ' ')
        end--;
    char *word = memrchr(line, ' ', end - line), *name = strstr(word ? word : line, "Benchmark");
    const char *dash = name && name < end ? memrchr(name, '-', end - name) : NULL;
    bool has_procs = dash && dash + 1 < end && dash + 1 + strspn(dash + 1, G_CSET_DIGITS) == end;
    return name && name < end && is_name(name) && (has_procs || find_figures(end)) ? name : line;
}

/* Go puts a tab after the name and after the count. What a benchmark prints may look like figures too. */
static bool has_own_figures(char *rest, bool has_tab, bool is_last_line) {
    const char *count = rest + strspn(rest, " \t");
    bool has_second_tab = count[strspn(count, G_CSET_DIGITS)] == '\t';
    return starts_figures(rest) &&
           (is_last_line || (has_tab ? has_second_tab || strstr(rest, "/op") : strchr(rest, '/') != NULL));
}

static void read_line(State *state, char *line, const Lines *lines) {
    line += strspn(line, " \t");
    if (after_prefix(line, "FAIL") || after_prefix(line, "PASS"))
        g_strchomp(line);
    if (read_verdict(state, line, lines->rest))
        return;
    fail_if_ended(state, line);
    follow_failures(state, line);
    follow_package(state, line);
    part_packages(state, line, lines->rest);
    if (after_prefix(line, "cpu: "))
        rows_set_hardware(state->rows, g_strstrip(line + strlen("cpu: ")));
    line = skip_prints(line);
    bool has_name = is_name(line);
    if (has_name) {
        const char *padding = line + strcspn(line, " \t");
        bool has_tab = padding[strspn(padding, " ")] == '\t';
        const char *name = word_next(&line);
        bool is_whole = has_own_figures(line, has_tab, !*lines->rest);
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
    } else {
        fail_if_ended(state, line);
    }
}

/* A line such as "Unit recall better=higher" holds for the whole text, wherever it stands. */
static GHashTable *read_unit_lines(const char *text) {
    GHashTable *units = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_auto(Lines) lines = {strstr(text, "Unit") ? text : ""};
    for (char *line; (line = lines_next(&lines));) {
        const char *unit = same(word_next(&line), "Unit") ? word_next(&line) : NULL;
        const char *known = unit ? g_hash_table_lookup(units, unit) : NULL;
        if (unit && strchr(line, '=') && !(known && strlen(known) > LIMIT_NAME_BYTES))
            g_hash_table_insert(units, g_strdup(unit),
                                g_strconcat(known ? known : " ", g_strdelimit(line, "\t", ' '), " ", NULL));
    }
    return units;
}

static void read_text(const char *text, Rows *rows) {
    g_autofree char *unwrapped = has_events(text) ? unwrap_events(text, rows) : NULL;
    text = unwrapped ? unwrapped : text;
    g_autoptr(GHashTable) units = read_unit_lines(text);
    State state = {rows, text, units};
    g_auto(Lines) lines = {text};
    for (char *line; !rows_refused(rows) && (line = lines_next(&lines));)
        read_line(&state, line, &lines);
    if (state.waiting)
        rows_refuse(rows, lines.number, "the output ends before the result of %s; is it cut short?",
                    state.waiting);
    end_package(&state, NULL);
    g_free(state.package);
    g_free(state.waiting);
    g_free(state.announced);
    g_free(state.stopped);
    g_free(state.procs);
}

static bool is_console(const char *text) {
    return any_line(text, "  \t", is_summary) || any_line(text, "FAIL\t", is_summary);
}

const Format format_go = {
    .name = "go",
    .is_text = is_text,
    .read_text = read_text,
    .is_console = is_console,
    .advice = "'go test' ran no benchmarks; add -bench . to the command, or check its -bench pattern",
    .harness = &harness_go,
};
