#include "render/history.h"

#include "base/quantity.h"
#include "base/text.h"
#include "render/grid.h"
#include "render/log.h"

enum { TREND_CELLS = 24 };

static char *value_text(double value, const char *unit) {
    g_autofree char *printable = text_printable(unit, 24);
    return quantity_format(value, printable);
}

/* The whole series, however long, with each cell the mean of its share of the points. */
static char *trend_of(const HistorySeries *series) {
    size_t count = series->points->len, cells = MIN(count, TREND_CELLS);
    double means[TREND_CELLS] = {0}, least = INFINITY, most = -INFINITY;
    for (size_t cell = 0; cell < cells; cell++) {
        size_t first = cell * count / cells, end = (cell + 1) * count / cells;
        for (size_t i = first; i < end; i++)
            means[cell] += history_point(series, i)->value / (end - first);
        least = fmin(least, means[cell]);
        most = fmax(most, means[cell]);
    }
    GString *trend = g_string_new(NULL);
    for (size_t cell = 0; cell < cells; cell++) {
        /* Eight heights of block, which span at least 20% so that noise looks flat. */
        double height = (means[cell] - least) / fmax(most - least, 0.2 * fabs(least));
        g_string_append_unichar(trend, 0x2581 + (height > 0 && height <= 1 ? lround(7 * height) : 0));
    }
    return g_string_free(trend, false);
}

static void append_series(GString *out, const History *history) {
    g_autofree char *pin = history->pin ? text_printable(history->pin, 12) : NULL;
    g_autofree char *since = pin ? g_strconcat("Drift since ", pin, NULL) : g_strdup("");
    g_auto(Grid) grid =
        grid_start("lrrlrr", (const char *[]){"Benchmark", "Latest", "Commits", "History", "Overall", since});
    for (size_t i = 0; i < history->series->len; i++) {
        const HistorySeries *series = history_series(history, i);
        const HistoryPoint *first = history_point(series, 0),
                           *last = history_point(series, series->points->len - 1);
        g_autofree char *drift = percent_change_format(series->drift);
        grid_add(&grid, history_series_label(series));
        grid_add(&grid, value_text(last->measured, series->id.unit));
        grid_add(&grid, g_strdup_printf("%u", series->points->len));
        grid_add(&grid, trend_of(series));
        grid_add(&grid, percent_change_format(first == last ? NAN : last->value / first->value - 1));
        grid_add(&grid, g_strconcat(series->drifted ? "past the limit: " : "", drift, NULL));
    }
    grid_append(out, &grid, "  ");
}

static void append_steps(GString *out, const History *history, const SeriesStep *steps, size_t count) {
    const HistoryCommit *after = history_commit(history, steps->step->after);
    g_autofree char *subject = text_printable(after->subject, 72),
                    *date = time_format(after->time, "%Y-%m-%d");
    g_string_append_printf(out, "\n%.7s..%.7s  %s  %s\n", history_commit(history, steps->step->before)->id,
                           after->id, date, subject);
    g_auto(Grid) grid = grid_start("llrl", NULL);
    for (const SeriesStep *each = steps; each < steps + count; each++) {
        const HistorySeries *series = history_series(history, each->series);
        grid_add(&grid, g_strdup(each->step->worse                  ? "worse"
                                 : series->better == BETTER_UNKNOWN ? "moved"
                                                                    : "better"));
        grid_add(&grid, history_series_label(series));
        grid_add(&grid, percent_change_format(each->step->change));
        grid_add(&grid, change_interval(each->step->low, each->step->high));
    }
    grid_append(out, &grid, "  ");
}

static const char no_records[] = "There are no records; 'benchgate baseline record' makes one.\n";

char *render_history_terminal(const History *history) {
    g_autoptr(GString) out = g_string_new(history->series->len ? "" : no_records);
    g_autoptr(GArray) steps = history_steps_by_range(history);
    if (history->series->len > 0) {
        size_t commits = history->commits->len;
        g_autofree char *from = time_format(history_commit(history, 0)->time, "%Y-%m-%d");
        g_autofree char *to = time_format(history_commit(history, commits - 1)->time, "%Y-%m-%d");
        g_string_printf(out, "%u series over %zu commit%s, %s to %s: %u step%s\n\n", history->series->len,
                        commits, plural(commits), from, to, steps->len, plural(steps->len));
        append_series(out, history);
    }
    if (steps->len > 0)
        g_string_append(out, "\nSteps, newest first, with their 95% intervals:\n");
    for (size_t first = 0, count = 0; first < steps->len; first += count) {
        count = steps_sharing_range(steps, first);
        append_steps(out, history, &g_array_index(steps, SeriesStep, first), count);
    }
    for (size_t i = 0; i < history->notes->len; i++)
        g_string_append_printf(out, "%s%s\n", i ? "" : "\n", (char *)history->notes->pdata[i]);
    return log_safe(out->str);
}

char *render_baselines_terminal(const GArray *baselines) {
    g_autoptr(GString) out = g_string_new(baselines->len ? "" : no_records);
    for (size_t i = 0; i < baselines->len;) {
        const char *machine = g_array_index(baselines, Baseline, i).machine;
        g_autofree char *heading = text_printable(machine, 200);
        g_string_append_printf(out, "%s%s\n", i ? "\n" : "", heading);
        g_auto(Grid) grid =
            grid_start("lrrrl", (const char *[]){"Benchmark", "Baseline", "Spread", "Records", "Newest"});
        for (; i < baselines->len && same(g_array_index(baselines, Baseline, i).machine, machine); i++) {
            const Baseline *row = &g_array_index(baselines, Baseline, i);
            grid_add(&grid, series_label(row->id.variant, row->id.suite, row->id.name, row->id.metric));
            grid_add(&grid, value_text(row->value, row->id.unit));
            grid_add(&grid,
                     isnan(row->spread) ? g_strdup("") : g_strdup_printf("±%.1f%%", 100 * row->spread));
            grid_add(&grid, g_strdup_printf("%u", row->records));
            grid_add(&grid, g_strndup(row->commit, 7));
        }
        grid_append(out, &grid, "  ");
    }
    return log_safe(out->str);
}
