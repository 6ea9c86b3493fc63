#include "measure/launch.h"

#include <sys/stat.h>
#include <sys/wait.h>

#include "base/file.h"
#include "base/paths.h"
#include "base/text.h"
#include "build/places.h"
#include "harness/formats.h"

static char *file_version(const char *path) {
    struct stat status = {0};
    stat(path, &status);
    return g_strdup_printf("%ld.%ld %s", (long)status.st_ctim.tv_sec, status.st_ctim.tv_nsec, path);
}

/* A file left by an earlier process must never be read as this one's. A glob could match the user's own
 * files, so those are noted instead of removed. */
static void forget_old_results(Launch *launch, const Runner *runner) {
    launch->stale = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_auto(GStrv) paths = paths_matching(runner->dir, launch->results);
    for (char **path = paths; *path; path++)
        if (strpbrk(launch->results, "*?[") || !g_file_test(*path, G_FILE_TEST_IS_REGULAR) ||
            remove(*path) != 0)
            g_hash_table_add(launch->stale, file_version(*path));
}

/* LeakSanitizer uses ptrace itself, and aborts where it cannot. */
static GStrv without_leak_check(GStrv env) {
    const char *options = g_environ_getenv(env, "LSAN_OPTIONS");
    g_autofree char *more = g_strconcat(options ? options : "", ":detect_leaks=0", NULL);
    return g_environ_setenv(env, "LSAN_OPTIONS", more, true);
}

GStrv launch_environment(const Runner *runner, size_t padding) {
    g_autofree char *filler = g_strnfill(padding, 'x');
    GStrv env = g_environ_setenv(g_strdupv(runner->env), "BENCHGATE_PADDING", filler, true);
    /* Both sides of a round get one seed, so that Python's sets and dicts are lucky or unlucky alike. */
    g_autofree char *seed = g_strdup_printf("%zu", padding + 1);
    env = g_environ_setenv(env, "PYTHONHASHSEED", seed, false);
    if (runner->watch != WATCH_NOTHING)
        env = without_leak_check(env);
    return runner->watch == WATCH_ALL ? link_watch_environment(runner->build, LINKED_IN_RUN, env) : env;
}

GStrv environment_with_port(GStrv env, unsigned port) {
    g_autofree char *number = g_strdup_printf("%u", port);
    for (char **entry = env; *entry; entry++) {
        GString *text = g_string_new(*entry);
        g_string_replace(text, PORT_PLACEHOLDER, number, 0);
        replace_string(entry, g_string_free(text, false));
    }
    return g_environ_setenv(env, "PORT", number, true);
}

bool launch_prepare(const Launch *launch, const Runner *runner, GError **error) {
    g_auto(GStrv) env = g_strdupv(runner->env);
    env = launch->port ? environment_with_port(env, launch->port) : env;
    Command command = {.shell = runner->suite->prepare,
                       .dir = runner->dir,
                       .env = env,
                       .capture = CAPTURE_LOG,
                       .timeout = runner->timeout};
    g_auto(Completion) completion = {0};
    if (!command.shell)
        return true;
    if (!process_run(&command, &completion, error))
        return false;
    g_autofree char *subject = runner_describe(runner), *ending = completion_describe(&completion),
                    *tail = completion_tail(&completion);
    return completion_succeeded(&completion) ||
           fail_run(error, RUN_ERROR_FAILED, (RunDetails){runner->build->side, command.shell, tail},
                    "'prepare' of %s %s", subject, ending);
}

bool launch_init(Launch *launch, const Runner *runner, const GPtrArray *selectors, size_t padding,
                 GError **error) {
    g_autofree char *own_file = g_build_filename(runner->scratch, "results", NULL);
    g_autoptr(GError) problem = NULL;
    HarnessCommand invocation = {0};
    bool has_folder = runner->first || g_file_test(runner->dir, G_FILE_TEST_IS_DIR);
    if (!runner->first && !folder_make(runner->scratch, error))
        return false;
    if (runner->watch == WATCH_ALL && runner->asking == ASK_ALL &&
        !harness_write_files(runner->harness, runner->scratch, error))
        return false;
    if (!has_folder)
        fail(&problem, "there is no folder '%s'", runner->suite->cwd);
    if (problem || !invocation_for(runner, selectors, own_file, &invocation, &problem)) {
        g_autofree char *subject = runner_describe(runner);
        return fail_run(error, RUN_ERROR_FAILED, (RunDetails){runner->build->side, runner->suite->run},
                        "%s could not start: %s", subject, problem->message);
    }
    launch->shell = invocation.command;
    launch->env = launch_environment(runner, padding);
    launch->results =
        invocation.writes_file ? g_strconcat(own_file, "*", NULL) : g_strdup(runner->suite->results);
    if (runner->is_traced && !gpu_trace_prepare(runner->scratch, &launch->env, error))
        return false;
    if (launch->results)
        forget_old_results(launch, runner);
    Capture capture = runner->is_timed && runner->first ? CAPTURE_NONE : CAPTURE_LOG;
    if (!runner->is_timed && !runner->is_traced && !launch->results)
        capture = CAPTURE_ALL;
    launch->command = (Command){
        .argv = same(launch->shell, runner->suite->run) ? (const char *const *)runner->suite->argv : NULL,
        .shell = launch->shell,
        .dir = runner->dir,
        .env = launch->env,
        .capture = capture,
        .timeout = runner->timeout,
        .gauged = runner->is_timed,
        .tree = runner->build->path,
    };
    return true;
}

void launch_clear(Launch *launch) {
    g_free(launch->shell);
    g_strfreev(launch->env);
    g_free(launch->results);
    g_clear_pointer(&launch->stale, g_hash_table_unref);
    completion_clear(&launch->completion);
    *launch = (Launch){0};
}

Results *timing_results(const char *name, const Usage *usage) {
    g_autofree char *short_name = text_printable(name, 200);
    const Result rows[] = {
        {short_name, "time", "s", BETTER_LOWER, .value = usage->wall, .cpu_time = usage->cpu},
        {short_name, "cpu", "s", BETTER_LOWER, .role = ROLE_PROCESS_CPU, .value = usage->cpu},
        {short_name, "memory", "B", BETTER_LOWER, .role = ROLE_PEAK_MEMORY, .value = usage->peak_bytes},
    };
    Results *results = results_new("time");
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        results_add(results, &rows[i], NULL);
    return results;
}

static char *read_result_files(const Launch *launch, const Runner *runner, GError **error) {
    g_auto(GStrv) paths = paths_matching(runner->dir, launch->results);
    g_autoptr(GString) text = NULL;
    for (char **path = paths; *path; path++) {
        g_autofree char *version = file_version(*path);
        if (g_hash_table_contains(launch->stale, version))
            continue;
        text = text ? g_string_append_c(text, '\n') : g_string_new(NULL);
        g_autofree char *part =
            file_read_text(*path, LIMIT_INPUT_BYTES - MIN(text->len, LIMIT_INPUT_BYTES), error);
        if (!part)
            return NULL;
        const char *number = runner->suite->results ? NULL : strrchr(basename(*path), '.');
        if (number && runner->watch == WATCH_ALL)
            g_string_append_printf(text, PROGRAM_HEADING "%s\n", number + 1);
        g_string_append(text, part);
        remove(*path);
    }
    if (!text)
        fail(error, "it did not write '%s'",
             runner->suite->results ? runner->suite->results : "its results file");
    return text ? g_string_free(g_steal_pointer(&text), false) : NULL;
}

static char *read_output(const Launch *launch, const Runner *runner) {
    const Completion *completion = &launch->completion;
    g_autofree char *out = text_clean(completion->out, completion->out_length);
    g_autofree char *err =
        runner->suite->pattern ? text_clean(completion->err, completion->err_length) : NULL;
    return err ? g_strconcat(out, "\n", err, NULL) : g_steal_pointer(&out);
}

static Results *read_text(const Runner *runner, const char *text, GError **error) {
    g_autofree char *name = text_printable(runner_result_name(runner), 200);
    const Suite *suite = runner->suite;
    return results_read(text, &(ReadOptions){runner->format, suite->pattern, suite->sections, name}, error);
}

static void note_owner(const Runner *runner, const Results *results, unsigned number) {
    for (size_t i = 0; results && i < results->rows->len; i++) {
        char *selector = places_restore(runner->build, result_selector(results_at(results, i)));
        GHashTable *owners = g_hash_table_lookup(runner->owners, selector);
        g_hash_table_replace(runner->owners, selector,
                             owners = owners ? g_hash_table_ref(owners) : g_hash_table_new(NULL, NULL));
        g_hash_table_add(owners, GUINT_TO_POINTER(number));
    }
}

/* Notes which executable gave which benchmark, and returns the text without the headings. */
static char *take_headings(const Runner *runner, const char *text) {
    g_auto(GStrv) parts = g_strsplit(text, PROGRAM_HEADING, -1);
    GString *rest = g_string_new(*parts);
    for (size_t i = 1; *parts && parts[i]; i++) {
        const char *output = strchrnul(parts[i], '\n');
        g_autoptr(Results) results = read_text(runner, output, NULL);
        note_owner(runner, results, strtoul(parts[i], NULL, 10));
        g_string_append(rest, output + (*output == '\n'));
    }
    return g_string_free(rest, false);
}

/* Each server has another port, which a benchmark's name may hold. */
static char *hide_port(const char *text, unsigned port) {
    g_autofree char *pattern = g_strdup_printf("(?<=localhost:|127\\.0\\.0\\.1:|\\[::1\\]:)%u\\b", port);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    return g_regex_replace_literal(regex, text, -1, 0, "0", 0, NULL);
}

static Results *read_results(const Launch *launch, const Runner *runner, GError **error) {
    if (runner->is_traced)
        return gpu_trace_read(runner->scratch, runner->is_fixed_work, error);
    if (runner->is_timed)
        return timing_results(runner_result_name(runner), &launch->completion.usage);
    g_autofree char *printed =
        launch->results ? read_result_files(launch, runner, error) : read_output(launch, runner);
    if (!printed)
        return NULL;
    g_autofree char *text = places_hide(runner->build, printed);
    if (launch->port)
        replace_string(&text, hide_port(text, launch->port));
    if (runner->watch == WATCH_ALL)
        replace_string(&text, take_headings(runner, text));
    return read_text(runner, text, error);
}

/* A shell reports a child's death by signal as 128 or more. */
static bool has_exited(int status) {
    return WIFEXITED(status) && WEXITSTATUS(status) < 126;
}

/* Harnesses exit with an error when one benchmark fails, which is a finding and not a crash. A failure that
 * the warm-up had too explains only the status that it had there. */
static bool is_explained(const Showing *now, const Runner *runner) {
    bool is_warm = runner->watch != WATCH_ALL;
    if (now->status == 0 || (runner->may_break && (!is_warm || now->status == runner->first_status)))
        return true;
    Showing known = runner_showing(runner);
    bool has_failure =
        has_failed_row(now->results) || count_false_flags(now->results) > runner->harmless_false_flags;
    return has_exited(now->status) && has_failure && !(is_warm && status_is_new(now, &known));
}

/* A side's paths are in no name, so that the two sides' processes can be compared. */
static void hide_places_in(Trace *trace, const Build *build) {
    for (size_t i = 0; trace && i < trace->endings->len; i++) {
        ProcessEnding *ending = &g_array_index(trace->endings, ProcessEnding, i);
        replace_string(&ending->name, places_hide(build, ending->name));
    }
}

Results *launch_collect(Launch *launch, const Runner *runner, GError **error) {
    const Completion *completion = &launch->completion;
    int status = completion->usage.status;
    hide_places_in(completion->trace, runner->build);
    g_autoptr(GError) problem = NULL;
    g_autoptr(Results) results =
        completion->usage.ending == ENDED_ITSELF ? read_results(launch, runner, &problem) : NULL;
    Showing now = {status, results, completion->trace}, known = runner_showing(runner);
    bool is_sound = results && is_explained(&now, runner);
    g_autofree char *hidden =
        is_sound && runner->watch == WATCH_ENDINGS ? hidden_failure(&now, &known) : NULL;
    if (is_sound && !hidden)
        return g_steal_pointer(&results);
    g_autofree char *subject = runner_describe(runner),
                    *ending = hidden ? g_strdup(hidden) : completion_describe(completion);
    g_autofree char *tail = completion_tail(completion);
    RunDetails details = {runner->build->side, launch->shell, tail};
    if (!completion_succeeded(completion) || !problem) {
        bool is_missing =
            completion->usage.ending == NEVER_STARTED || (WIFEXITED(status) && WEXITSTATUS(status) == 127);
        bool is_unbuilt = is_missing && !runner->build->plan->build && !runner->suite->build &&
                          strchr(runner->suite->run, '/');
        fail_run(error, results ? RUN_ERROR_CUT_SHORT : RUN_ERROR_FAILED, details, "%s %s%s", subject, ending,
                 is_unbuilt
                     ? "; each side is a fresh checkout, so say how to build it with --build or 'build'"
                     : "");
        return NULL;
    }
    bool could_be_timed = error_is(problem, ERROR_NO_RESULTS) && !launch->results;
    fail_run(error, could_be_timed ? RUN_ERROR_NO_RESULTS : RUN_ERROR_FAILED, details,
             "%s gave no results that can be read: %s%s", subject, problem->message,
             could_be_timed && !runner->format && !runner->suite->argv
                 ? "; to time the process, set 'format: time'"
                 : "");

    return NULL;
}
