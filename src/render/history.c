/* What the media share. */
#include "render/history.h"

#include "base/quantity.h"
#include "base/text.h"
#include "model/series.h"

enum { LABEL_CHARACTERS = 160 };

static int by_range(const void *a, const void *b) {
    const HistoryStep *first = ((const SeriesStep *)a)->step, *second = ((const SeriesStep *)b)->step;
    if (first->after != second->after)
        return first->after < second->after ? 1 : -1;
    if (first->before != second->before)
        return first->before < second->before ? 1 : -1;
    double sizes[] = {fabs(log1p(first->change)), fabs(log1p(second->change))};
    return first->worse != second->worse ? second->worse - first->worse
                                         : (sizes[0] < sizes[1]) - (sizes[0] > sizes[1]);
}

GArray *history_steps_by_range(const History *history) {
    GArray *steps = g_array_new(false, false, sizeof(SeriesStep));
    for (unsigned i = 0; i < history->series->len; i++)
        for (size_t j = 0; j < history_series(history, i)->steps->len; j++)
            g_array_append_val(steps, ((SeriesStep){i, history_step(history_series(history, i), j)}));
    g_array_sort(steps, by_range);
    return steps;
}

size_t steps_sharing_range(const GArray *steps, size_t first) {
    const SeriesStep *group = &g_array_index(steps, SeriesStep, first);
    size_t count = 1;
    while (first + count < steps->len && group[count].step->before == group->step->before &&
           group[count].step->after == group->step->after)
        count++;
    return count;
}

char *series_label(const char *variant, const char *suite, const char *name, const char *metric) {
    g_autofree char *path = benchmark_path(suite, name);
    g_autoptr(GString) label = g_string_new(NULL);
    if (variant)
        g_string_printf(label, "[%s] ", variant);
    g_string_append(label, path);
    if (!same(metric, "time"))
        g_string_append_printf(label, " %s", metric);
    return text_printable(label->str, LABEL_CHARACTERS);
}

char *history_series_label(const HistorySeries *series) {
    return series_label(series->id.variant, series->id.suite, series->id.name, series->id.metric);
}

char *change_interval(double low, double high) {
    if (isnan(low) || low == high)
        return g_strdup(isnan(low) ? "untested" : "exact");
    return percent_interval_format(low, high);
}
