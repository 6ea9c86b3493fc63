#include "measure/execution.h"

#include "harness/fixed_time.h"

bool execution_fail(Execution *execution, GError *problem, GError **error) {
    if (!run_error_details(problem)) {
        g_propagate_error(error, problem);
        return false;
    }
    g_clear_pointer(&execution->results, results_free);
    g_clear_error(&execution->error);
    execution->error = problem;
    return true;
}

bool execution_prepare(const Round *round, Side side, unsigned port, Launch *launch, Execution *execution,
                       GError **error) {
    const Runner *runner = round->runners[side];
    GError *problem = NULL;
    launch->port = port;
    if (!launch_init(launch, runner, round->selectors[side], round->padding, &problem) ||
        !launch_prepare(launch, runner, &problem))
        return execution_fail(execution, problem, error);
    if (port)
        launch->env = environment_with_port(launch->env, port);
    if (round->is_relinked)
        launch->env = link_watch_go_environment(runner->build, launch->env);
    if (!clock_prepare(runner, round->preload, &launch->env, error))
        return false;
    launch->command.env = launch->env;
    launch->command.watch = runner->watch;
    launch->command.probed = round->kind == ROUND_PROBED;
    if (round->kind == ROUND_IN_LOCKSTEP)
        launch->command.timeout =
            fmin(2 * launch->command.timeout, round->timeout > 0 ? round->timeout : INFINITY);
    return true;
}

void execution_collect(Launch *launch, const Runner *runner, Execution *execution) {
    execution->usage = launch->completion.usage;
    execution->results = launch_collect(launch, runner, &execution->error);
    if (runner->watch == WATCH_ALL && !*runner->suite->name) {
        g_autofree char *output = g_strjoin("\n", launch->completion.out ? launch->completion.out : "",
                                            launch->completion.err, NULL);
        execution->fixed_time = fixed_time_sign(output);
    }
    execution->trace = g_steal_pointer(&launch->completion.trace);
}

bool execution_run(const Round *round, Side side, unsigned port, Execution *execution, GError **error) {
    g_auto(Launch) launch = {0};
    if (!execution_prepare(round, side, port, &launch, execution, error))
        return false;
    if (execution->error)
        return true;
    if (!process_run(&launch.command, &launch.completion, error))
        return false;
    execution_collect(&launch, round->runners[side], execution);
    return true;
}

bool executions_run_together(const Round *round, const unsigned ports[SIDE_COUNT], const cpu_set_t *cores,
                             RoundResult *result, GError **error) {
    Side first = round->first, second = !first;
    g_auto(Launch) one = {0}, other = {0};
    if (!execution_prepare(round, first, ports[first], &one, &result->sides[first], error) ||
        !execution_prepare(round, second, ports[second], &other, &result->sides[second], error))
        return false;
    if (result->sides[first].error || result->sides[second].error)
        return true;
    one.command.cores = cores;
    Completion completions[2] = {0};
    bool has_run = process_run_together((Command[]){one.command, other.command}, completions, error);
    one.completion = completions[0];
    other.completion = completions[1];
    if (!has_run)
        return false;
    execution_collect(&one, round->runners[first], &result->sides[first]);
    execution_collect(&other, round->runners[second], &result->sides[second]);
    return true;
}
