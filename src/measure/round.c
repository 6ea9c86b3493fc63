#include "measure/round.h"

#include "judge/duplicates.h"

void execution_clear(Execution *execution) {
    g_free(execution->fixed_time);
    g_clear_pointer(&execution->results, results_free);
    g_clear_error(&execution->error);
    g_clear_pointer(&execution->trace, trace_free);
    *execution = (Execution){0};
}

void round_result_clear(RoundResult *result) {
    for (Side side = 0; side < SIDE_COUNT; side++)
        execution_clear(&result->sides[side]);
}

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
