#include "measure/item_status.h"

#include "judge/judge.h"

static void weigh(SequentialTest *test, const Plan *policy, unsigned min_rounds, ItemStatus *status) {
    const Series *series = test->series;
    status->failed |= judge_is_broken(series, &test->rules, policy);
    if (!series_is_live(series) || series->role == ROLE_DETAIL)
        return;
    if (series->role == ROLE_CHECK) {
        status->open |= series_count(series, SIDE_HEAD) < FEWEST_ROUNDS;
        return;
    }
    sequential_update(test);
    status->rounds = MAX(status->rounds, test->rounds);
    status->failed |= test->rules.gated && sequential_verdict(test) == VERDICT_REGRESSED;
    status->open |= test->rounds < MAX(2, test->rules.gated ? min_rounds : 0);
    if (!sequential_is_open(test))
        return;
    status->open = true;
    status->suspicion = fmax(status->suspicion, sequential_suspicion(test));
    status->gross |= sequential_estimate(test) > fmax(log(1.5), test->limit);
}

ItemStatus item_status_of(SequentialTest *tests, size_t count, const Plan *policy, unsigned min_rounds) {
    ItemStatus status = {0};
    for (size_t i = 0; i < count; i++)
        weigh(&tests[i], policy, min_rounds, &status);
    status.failed &= min_rounds == 0;
    return status;
}
