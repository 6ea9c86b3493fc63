#include "measure/runner.h"

Runner *runner_new(const Build *build, const Suite *suite, const Suite *policy, double timeout,
                   const char *label) {
    Runner *runner = g_new(Runner, 1);
    *runner = (Runner){
        .build = build,
        .suite = suite,
        .policy = policy,
        .dir = build_folder(build, suite),
        .scratch = g_build_filename(build->scratch, label, NULL),
        .env = build_environment(build, suite),
        .timeout = timeout,
        .service = suite->serve ? g_new0(Service, 1) : NULL,
        .is_timed = same(suite->format, "time"),
        .format = same(suite->format, "time") ? NULL : suite->format,
        .owners = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_hash_table_unref),
    };
    /* Python would otherwise compile a fresh tree in every process. */
    runner->env = g_environ_unsetenv(runner->env, "PYTHONDONTWRITEBYTECODE");
    /* What `prepare` removes, a compiler's cache would only hand back. */
    if (suite->prepare && runner->is_timed) {
        runner->env = g_environ_setenv(runner->env, "CCACHE_DISABLE", "1", false);
        runner->env = g_environ_setenv(runner->env, "SCCACHE_RECACHE", "1", false);
    }
    return runner;
}

void runner_give_sizes(Runner *runner, GStrv globs, const char *other_dir) {
    runner->other_dir = g_strdup(other_dir);
    g_clear_pointer(&runner->service, g_free);
    runner->sized = globs;
    runner->is_timed = false;
}

void runner_free(Runner *runner) {
    if (!runner)
        return;
    g_free(runner->dir);
    g_free(runner->scratch);
    g_free(runner->service);
    g_free(runner->other_dir);
    g_strfreev(runner->env);
    results_free(runner->first);
    results_free(runner->incomplete);
    trace_free(runner->first_trace);
    footprint_free(runner->footprint);
    g_hash_table_unref(runner->owners);
    g_free(runner);
}

Mode runner_mode(const Runner *runner, const Plan *policy) {
    return runner->policy->mode == MODE_AUTO ? policy->mode : runner->policy->mode;
}

bool runner_shares_a_file(const Runner *head) {
    return head->needs_turns || (head->suite->results && g_path_is_absolute(head->suite->results));
}

bool runner_can_select(const Runner *runner) {
    return !runner->is_timed && !runner->is_traced && !runner->service && !runner->sized &&
           (runner->policy->only || (runner->asking == ASK_ALL && runner->harness->can_select));
}

const char *runner_result_name(const Runner *runner) {
    return *runner->suite->name ? runner->suite->name : runner->suite->run;
}

char *runner_describe(const Runner *runner) {
    return *runner->suite->name ? g_strdup_printf("suite '%s'", runner->suite->name) : g_strdup("command");
}

Showing runner_showing(const Runner *runner) {
    return (Showing){runner->first_status, runner->first, runner->first_trace};
}

bool runner_check_endings(const Runner *runner, const Runner *other, GError **error) {
    Showing own = runner_showing(runner), known = other ? runner_showing(other) : (Showing){0};
    /* A base that gave every result had better be compared than be called broken. */
    bool is_head = runner->build->side == SIDE_HEAD;
    own.is_lenient = !is_head && !runner->is_timed;
    g_autofree char *failure = runner->may_break ? NULL : hidden_failure(&own, other ? &known : NULL);
    if (!failure && is_head && other && status_is_new(&own, &known)) {
        g_autofree char *ending = status_describe(own.status);
        failure =
            g_strconcat(ending, ", which the failures that it shares with the base do not explain", NULL);
    }
    g_autofree char *subject = runner_describe(runner);
    return !failure ||
           fail_run(error, RUN_ERROR_FAILED, (RunDetails){runner->build->side, runner->suite->run}, "%s %s",
                    subject, failure);
}

/* A program that had to be let go in the warm-up would not work under the tracer. */
void runners_choose_watch(Runner *const runners[SIDE_COUNT]) {
    bool is_needed = false, is_possible = true;
    for (Side side = runners[SIDE_BASE] ? SIDE_BASE : SIDE_HEAD; side < SIDE_COUNT; side++) {
        Showing showing = runner_showing(runners[side]);
        is_needed |= could_hide_a_failure(&showing, runners[side]->is_timed);
        is_possible &= !runners[side]->footprint->is_blind && !runners[side]->footprint->unseen;
    }
    for (Side side = runners[SIDE_BASE] ? SIDE_BASE : SIDE_HEAD; side < SIDE_COUNT; side++)
        runners[side]->watch = is_needed && is_possible ? WATCH_ENDINGS : WATCH_NOTHING;
}
