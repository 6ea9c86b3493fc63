/* Measures one side, for a stored baseline or against one. */
#include "measure/contest.h"

#include "judge/duplicates.h"
#include "judge/pairing.h"
#include "measure/launch.h"
#include "sys/clock.h"

static bool run_contest(const RunnerPair *contest, Report *report, GError **error) {
    Usage usage;
    g_autoptr(Results) results = runner_run(contest->runners[SIDE_HEAD], NULL, &usage, error);
    if (!results || !duplicates_align(contest->runners[SIDE_HEAD]->first, &results, error))
        return false;
    for (size_t i = 0; i < contest->row_count; i++) {
        Series *series = &report_at(report, contest->first_row + i)->series;
        const Result *result = series_result(series, SIDE_HEAD, results);
        if (series->status[SIDE_HEAD] != STATUS_OK)
            continue;
        if (result && result->status == STATUS_OK)
            series_add(series, SIDE_HEAD, (Sample){result->value, result->rounding});
        else if (series->role != ROLE_DETAIL)
            series_set_status(series, SIDE_HEAD, result);
    }
    return true;
}

bool measure_head(const GArray *contests, const MeasureOptions *options, Report *report, GError **error) {
    const Plan *policy = options->policy;
    unsigned rounds =
        MAX(1, policy->max_rounds ? MIN(options->min_rounds, policy->max_rounds) : options->min_rounds);
    double started = clock_seconds();
    for (unsigned round = 0; round < rounds; round++) {
        if (round > 0 && (clock_seconds() - started) * (round + 1) / round > policy->budget)
            break;
        progress_say(options->progress, false, "Measuring: round %u of %u", round + 1, rounds);
        for (size_t i = 0; i < contests->len; i++)
            if (!run_contest(&g_array_index(contests, RunnerPair, i), report, error))
                return false;
    }
    return true;
}
