#include "trend/steps.h"

#include "trend/drift.h"

enum { LEAST_COMMITS = 100 };

static void add_points(const Timeline *timeline, const RecordedSeries *recorded, HistorySeries *series) {
    g_autofree double *levels = recorded_levels(timeline, recorded);
    size_t count = 0;
    g_array_set_size(series->points, recorded->points->len);
    for (size_t i = 0; i < recorded->points->len; i++) {
        const RecordedValue *point = recorded_point(recorded, i);
        bool is_last_job =
            i + 1 == recorded->points->len || recorded_point(recorded, i + 1)->commit != point->commit;
        if (is_last_job)
            *history_point(series, count++) = (HistoryPoint){
                timeline_commit(timeline, point->commit)->position, point->machine, levels[i], point->value};
    }
    g_array_set_size(series->points, count);
}

History *history_of_timeline(const Timeline *timeline, const char *pin) {
    const Plan *plan = timeline->plan;
    History *history = history_new();
    history->pin = g_strdup(plan->pin);
    for (size_t i = 0; i < timeline->positions->len; i++) {
        const TimelineCommit *commit =
            timeline_commit(timeline, g_array_index(timeline->positions, unsigned, i));
        history_add_commit(history, commit->id, commit->subject, commit->time);
    }
    for (size_t i = 0; i < timeline->machines->len; i++)
        history_add_machine(history, timeline->machines->pdata[i]);
    double rate = steps_point_rate(timeline, LEAST_COMMITS);
    for (size_t i = 0; i < timeline->series->len; i++) {
        const RecordedSeries *recorded = timeline->series->pdata[i];
        const Series *row = &recorded->series;
        if (!recorded_is_own(recorded))
            continue;
        RowRules rules = rules_for_row(plan, row);
        HistorySeries *series = history_add_series(history, &row->id, rules.better);

        add_points(timeline, recorded, series);
        steps_find(timeline, recorded, rate, series->steps);
        Drift drift = drift_of_recorded(timeline, recorded, timeline_commit_index(timeline, pin));
        drift_describe(drift, &series->drift, &series->drift_low, &series->drift_high);
        series->drifted =
            drift_is_past(drift, &rules, recorded_point(recorded, recorded->points->len - 1)->value,
                          plan->drift_limit, plan->false_alarm_rate / timeline->series->len);
    }
    return history;
}
