#include "measure/item_status.h"

#include "judge/judge.h"

static void weigh(Trial *trial, const Plan *policy, unsigned min_rounds, Standing *standing) {
    const Series *series = trial->series;
    standing->failed |= judge_is_broken(series, &trial->terms, policy);
    if (!series_is_live(series) || series->role == ROLE_DETAIL)
        return;
    if (series->role == ROLE_CHECK) {
        standing->open |= series_count(series, SIDE_HEAD) < FEWEST_ROUNDS;
        return;
    }
    trial_update(trial);
    standing->rounds = MAX(standing->rounds, trial->rounds);
    standing->failed |= trial->terms.gated && trial_verdict(trial) == VERDICT_REGRESSED;
    standing->open |= trial->rounds < MAX(2, trial->terms.gated ? min_rounds : 0);
    if (!trial_is_open(trial))
        return;
    standing->open = true;
    standing->suspicion = fmax(standing->suspicion, trial_suspicion(trial));
    standing->gross |= trial_estimate(trial) > fmax(log(1.5), trial->limit);
}

Standing standing_of(Trial *trials, size_t count, const Plan *policy, unsigned min_rounds) {
    Standing standing = {0};
    for (size_t i = 0; i < count; i++)
        weigh(&trials[i], policy, min_rounds, &standing);
    standing.failed &= min_rounds == 0;
    return standing;
}
