#include "measure/runner.h"

#include "build/isolation.h"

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
        .is_timed = same(suite->format, "time"),
        .format = same(suite->format, "time") ? NULL : suite->format,
    };
    if (build_is_python_project(build, suite))
        runner->env = with_module_list(runner->env, build);
    return runner;
}

void runner_free(Runner *runner) {
    if (!runner)
        return;
    g_free(runner->dir);
    g_free(runner->scratch);
    g_strfreev(runner->env);
    results_free(runner->first);
    results_free(runner->incomplete);
    g_free(runner);
}

bool runner_can_select(const Runner *runner) {
    return !runner->is_timed && !runner->is_traced &&
           (runner->policy->only || (runner->asks && runner->harness->can_select));
}

const char *runner_result_name(const Runner *runner) {
    return *runner->suite->name ? runner->suite->name : runner->suite->run;
}
