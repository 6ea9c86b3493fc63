#include "trend/steps.h"

#include "trend/drift_start.h"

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

static bool is_past_limit(const Timeline *timeline, const RowRules *rules, const HistorySeries *series,
                          Drift drift) {
    const Plan *plan = timeline->plan;
    return drift_is_past(drift, rules, history_point(series, series->points->len - 1)->measured,
                         plan->drift_limit, plan->false_alarm_rate / timeline->series->len);
}

/* Past the limit, even without the steps that came with single commits. */
static bool has_crept(const Timeline *timeline, const RowRules *rules, const HistorySeries *series,
                      SeriesDrift found) {
    double known = drift_in_single_commits(timeline, series->steps, found.from);
    return is_past_limit(timeline, rules, series, drift_without(found.drift, known, rules->better));
}

static void add_drift(const Timeline *timeline, const RecordedSeries *recorded, const RowRules *rules,
                      const DriftStart *start, HistorySeries *series) {
    SeriesDrift found = drift_since(timeline, recorded, start);
    if (start->is_pinned || found.from != recorded_point(recorded, recorded->points->len - 1)->commit) {
        drift_describe(found.drift, &series->drift, &series->drift_low, &series->drift_high);
        series->drifted = start->is_pinned ? is_past_limit(timeline, rules, series, found.drift)
                                           : has_crept(timeline, rules, series, found);
    }
    if (!isnan(series->drift) && found.from != start->commit)
        series->drift_start = g_strdup(timeline_commit(timeline, found.from)->id);
    DriftStart oldest = {.commit = recorded_point(recorded, 0)->commit};
    series->has_crept =
        has_crept(timeline, rules, series,
                  found.from == oldest.commit ? found : drift_since(timeline, recorded, &oldest));
}

History *history_of_timeline(const Timeline *timeline, const char *pin) {
    const Plan *plan = timeline->plan;
    History *history = history_new();
    DriftStart start = drift_start_of_history(timeline, pin);
    history->pin = g_strdup(plan->pin);
    history->release = g_strdup(start.release);
    history->drift_start =
        g_strdup(start.commit == NO_INDEX ? pin : timeline_commit(timeline, start.commit)->id);
    history->drift_name =
        g_strdup(start.release && start.place == START_AT_RELEASE ? start.release : plan->pin);
    history->drift_from = history->drift_start ? drift_start_describe(timeline, &start) : NULL;
    history->drift_limit = plan->drift_limit;
    for (size_t i = 0; i < timeline->positions->len; i++) {
        const TimelineCommit *commit =
            timeline_commit(timeline, g_array_index(timeline->positions, unsigned, i));
        history_add_commit(history, commit->id, commit->subject, commit->time);
        history_commit(history, i)->after_gap = !timeline_follows_directly(timeline, i);
    }
    for (size_t i = 0; i < timeline->machines->len; i++)
        history_add_machine(history, timeline->machines->pdata[i]);
    double rate = steps_point_rate(timeline, STEPS_LEAST_COMMITS);
    for (size_t i = 0; i < timeline->series->len; i++) {
        const RecordedSeries *recorded = timeline->series->pdata[i];
        const Series *row = &recorded->series;
        if (!recorded_is_own(recorded))
            continue;
        RowRules rules = rules_for_row(plan, row);
        HistorySeries *series = history_add_series(history, &row->id, rules.better);

        add_points(timeline, recorded, series);
        steps_find(timeline, recorded, rate, series->steps);
        add_drift(timeline, recorded, &rules, &start, series);
    }
    return history;
}
