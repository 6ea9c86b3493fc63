#include "measure/round.h"

#include "harness/fixed_time.h"
#include "judge/duplicates.h"
#include "measure/launch.h"
#include "sys/process.h"

static void execution_clear(Execution *execution) {
    g_free(execution->fixed_time);
    g_clear_pointer(&execution->results, results_free);
    g_clear_error(&execution->error);
    g_clear_pointer(&execution->trace, trace_free);
}

void round_result_clear(RoundResult *result) {
    for (Side side = 0; side < SIDE_COUNT; side++)
        execution_clear(&result->sides[side]);
}

/* A side that cannot be started has failed like any other, so that error goes into its execution. */
static bool prepare(const Round *round, Side side, Launch *launch, Execution *execution, GError **error) {
    g_autoptr(GError) problem = NULL;
    if (!launch_init(launch, round->runners[side], round->selectors[side], round->padding, &problem)) {
        g_propagate_error(run_error_details(problem) ? &execution->error : error, g_steal_pointer(&problem));
        return execution->error != NULL;
    }
    if (round->is_relinked)
        launch->env = link_watch_go_environment(round->runners[side]->build, launch->env);
    if (!clock_prepare(round->runners[side], round->preload, &launch->env, error))
        return false;
    launch->command.env = launch->env;
    launch->command.watch = round->runners[side]->watch;
    launch->command.probed = round->kind == ROUND_PROBED;
    if (round->kind == ROUND_IN_LOCKSTEP)
        launch->command.timeout =
            fmin(2 * launch->command.timeout, round->timeout > 0 ? round->timeout : INFINITY);
    return true;
}

static void collect(Launch *launch, const Runner *runner, Execution *execution) {
    execution->usage = launch->completion.usage;
    execution->results = launch_collect(launch, runner, &execution->error);
    if (runner->watch == WATCH_ALL && !*runner->suite->name) {
        g_autofree char *output = g_strjoin("\n", launch->completion.out ? launch->completion.out : "",
                                            launch->completion.err, NULL);
        execution->fixed_time = fixed_time_sign(output);
    }
    execution->trace = g_steal_pointer(&launch->completion.trace);
}

static bool run_in_turns(const Round *round, RoundResult *result, GError **error) {
    const Side order[] = {round->first, !round->first};
    for (size_t turn = 0; turn < SIDE_COUNT && round->runners[order[turn]]; turn++) {
        Side side = order[turn];
        Execution *execution = &result->sides[side];
        g_auto(Launch) launch = {0};
        if (!prepare(round, side, &launch, execution, error))
            return false;
        if (execution->error)
            break;
        if (!process_run(&launch.command, &launch.completion, error))
            return false;
        collect(&launch, round->runners[side], execution);
        if (execution->error)
            break;
    }
    return true;
}

static bool run_in_lockstep(const Round *round, RoundResult *result, GError **error) {
    Side first = round->first, second = !first;
    g_auto(Launch) one = {0}, other = {0};
    if (!prepare(round, first, &one, &result->sides[first], error) ||
        !prepare(round, second, &other, &result->sides[second], error))
        return false;
    if (result->sides[first].error || result->sides[second].error)
        return true;
    Completion completions[2] = {0};
    bool has_run = process_run_together((Command[]){one.command, other.command}, completions, error);
    one.completion = completions[0];
    other.completion = completions[1];
    if (!has_run)
        return false;
    collect(&one, round->runners[first], &result->sides[first]);
    collect(&other, round->runners[second], &result->sides[second]);
    for (Side side = 0; round->preload == PRELOAD_CLOCK && side < SIDE_COUNT; side++)
        result->sides[side].clocked = clock_coverage(round->runners[side]);
    return true;
}

static bool run_processes(G_GNUC_UNUSED void *self, const Round *round, RoundResult *result, GError **error) {
    double started = clock_seconds();
    bool has_run = round->kind == ROUND_IN_LOCKSTEP ? run_in_lockstep(round, result, error)
                                                    : run_in_turns(round, result, error);
    result->seconds = clock_seconds() - started;
    return has_run;
}

const Executor process_executor = {run_processes};

bool round_run(const Executor *executor, const Round *round, RoundResult *result, GError **error) {
    if (!executor->run(executor->self, round, result, error))
        return false;
    for (Side side = 0; side < SIDE_COUNT; side++) {
        Results **results = &result->sides[side].results;
        if (*results && round->runners[side]->first &&
            !duplicates_align(round->runners[side]->first, results, error))
            return false;
    }
    return true;
}

Round round_of_one(const Runner *runner, Side side, const GPtrArray *selectors) {
    Round round = {.first = side};
    round.runners[side] = runner;
    round.selectors[side] = selectors;
    return round;
}

bool round_retry(const Executor *executor, const Round *round, Side side, RoundResult *result, GArray *issues,
                 GError **error) {
    Round alone = round_of_one(round->runners[side], side, round->selectors[side]);
    g_auto(RoundResult) again = {0};
    if (!round_run(executor, &alone, &again, error))
        return false;
    result->seconds += again.seconds;
    Execution *failed = &result->sides[side];
    if (again.sides[side].error)
        return true;
    if (side == SIDE_HEAD) {
        g_propagate_error(error, g_steal_pointer(&failed->error));
        return false;
    }
    issues_add(issues, &(Issue){ISSUE_ROUND_DISCARDED, .detail = failed->error->message, .count = 1});
    execution_clear(failed);
    *failed = again.sides[side];
    again.sides[side] = (Execution){0};
    return true;
}
