#include "trend/history.h"

#include "trend/drift.h"
#include "trend/steps.h"

enum { LEAST_COMMITS = 100 };

static void add_points(const Timeline *timeline, const Track *track, HistorySeries *series) {
    g_autofree double *levels = track_levels(timeline, track);
    size_t count = 0;
    g_array_set_size(series->points, track->marks->len);
    for (size_t i = 0; i < track->marks->len; i++) {
        const Mark *mark = track_mark(track, i);
        bool is_last_job = i + 1 == track->marks->len || track_mark(track, i + 1)->commit != mark->commit;
        if (is_last_job)
            *history_point(series, count++) = (HistoryPoint){
                timeline_commit(timeline, mark->commit)->position, mark->machine, levels[i], mark->value};
    }
    g_array_set_size(series->points, count);
}

History *history_of_timeline(const Timeline *timeline, const char *pin) {
    const Plan *plan = timeline->plan;
    History *history = history_new();
    history->pin = g_strdup(plan->pin);
    for (size_t i = 0; i < timeline->recorded->len; i++) {
        const TimelineCommit *commit =
            timeline_commit(timeline, g_array_index(timeline->recorded, unsigned, i));
        history_add_commit(history, commit->id, commit->subject, commit->time);
    }
    for (size_t i = 0; i < timeline->machines->len; i++)
        history_add_machine(history, timeline->machines->pdata[i]);
    double rate = steps_mark_rate(timeline, LEAST_COMMITS);
    for (size_t i = 0; i < timeline->tracks->len; i++) {
        const Track *track = timeline->tracks->pdata[i];
        const Series *row = &track->series;
        if (!track_is_own(track))
            continue;
        Terms terms = terms_for(plan, row);
        HistorySeries *series =
            history_add_series(history, row->suite, row->name, row->metric, row->unit, terms.better);
        series->variant = g_strdup(row->variant);
        add_points(timeline, track, series);
        steps_find(timeline, track, rate, series->steps);
        Drift drift = drift_of_track(timeline, track, timeline_commit_index(timeline, pin));
        drift_describe(drift, &series->drift, &series->drift_low, &series->drift_high);
        series->drifted = drift_is_past(drift, &terms, track_mark(track, track->marks->len - 1)->value,
                                        plan->drift_limit, plan->false_alarm_rate / timeline->tracks->len);
    }
    return history;
}
