#include "measure/executor.h"

#include "measure/execution.h"
#include "measure/service.h"
#include "measure/sizes.h"

static bool run_side(const Round *round, Side side, Execution *execution, GError **error) {
    const Runner *runner = round->runners[side];
    if (runner->sized)
        return sizes_take(runner, execution, error);
    return runner->service ? service_run_alone(round, side, execution, error)
                           : execution_run(round, side, 0, execution, error);
}

static bool run_in_turns(const Round *round, RoundResult *result, GError **error) {
    const Side order[] = {round->first, !round->first};
    for (size_t turn = 0; turn < SIDE_COUNT && round->runners[order[turn]]; turn++) {
        if (!run_side(round, order[turn], &result->sides[order[turn]], error))
            return false;
        if (result->sides[order[turn]].error)
            break;
    }
    return true;
}

static bool run_in_lockstep(const Round *round, RoundResult *result, GError **error) {
    if (!executions_run_together(round, (unsigned[SIDE_COUNT]){0}, NULL, result, error))
        return false;
    for (Side side = 0; round->preload == PRELOAD_CLOCK && side < SIDE_COUNT; side++)
        result->sides[side].clocked = clock_coverage(round->runners[side]);
    return true;
}

static bool run_services(const Round *round, RoundResult *result, GError **error) {
    if (!services_run_together(round, result, error))
        return false;
    return services_can_run_together(round) || run_in_turns(round, result, error);
}

static bool run_processes(G_GNUC_UNUSED void *self, const Round *round, RoundResult *result, GError **error) {
    double started = clock_seconds();
    bool has_run = round->kind == ROUND_IN_LOCKSTEP   ? run_in_lockstep(round, result, error)
                   : services_can_run_together(round) ? run_services(round, result, error)
                                                      : run_in_turns(round, result, error);
    result->seconds = clock_seconds() - started;
    return has_run;
}

const Executor process_executor = {run_processes};
