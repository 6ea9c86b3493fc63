#include "baseline/record_rounds.h"

#include "trend/timeline.h"

/* The same rows, with no samples. */
static Report *copy_rows(const Report *report) {
    Report *copy = report_new();
    for (size_t i = 0; i < report->comparisons->len; i++) {
        const Series *row = &report_at(report, i)->series;
        Series *series = &report_add_like(copy, row)->series;
        series->paired = row->paired;
        memcpy(series->status, row->status, sizeof row->status);
        memcpy(series->warm_up, row->warm_up, sizeof row->warm_up);
    }
    return copy;
}

Report *records_measure_alone(const GArray *contests, const MeasureOptions *options, const Report *report,
                              GError **error) {
    g_autoptr(Report) alone = copy_rows(report);
    return measure_head(contests, options, alone, error) ? g_steal_pointer(&alone) : NULL;
}

void records_sharpen_changes(const GArray *contests, const MeasureOptions *options, Report *report) {
    Plan policy = *options->policy;
    policy.budget -= report->seconds;
    policy.max_rounds = 0;
    for (size_t i = 0; i < report->comparisons->len; i++) {
        const Comparison *row = report_at(report, i);
        unsigned needed = row->gated ? paired_rounds_needed(&row->series, row->threshold) : 0;
        policy.max_rounds = MAX(policy.max_rounds, needed > row->rounds ? needed - row->rounds : 0);
    }
    if (policy.max_rounds < 3 || policy.budget <= 0)
        return;
    /* If these rounds go wrong, the first ones still make a paired change. */
    g_autoptr(Report) more = copy_rows(report);
    if (!measure_rounds(contests, &(MeasureOptions){&policy, policy.max_rounds, options->progress}, more,
                        NULL))
        return;
    for (size_t i = 0; i < report->comparisons->len; i++) {
        const Series *series = &report_at(more, i)->series;
        size_t rounds = series_rounds(series);
        for (Side side = 0; side < SIDE_COUNT; side++)
            g_array_append_vals(report_at(report, i)->series.samples[side], series->samples[side]->data,
                                rounds);
    }
}
