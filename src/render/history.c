#include "render/history.h"

#include "base/quantity.h"
#include "base/text.h"
#include "model/series.h"
#include "render/cells.h"
#include "render/grid.h"
#include "render/markup.h"
#include "render/terminal.h"

enum { LABEL_CHARACTERS = 160, TREND_CELLS = 24 };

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

/* "+18% … +23%", "exact", or "untested". */
static char *change_interval(double low, double high) {
    if (isnan(low) || low == high)
        return g_strdup(isnan(low) ? "untested" : "exact");
    return percent_interval_format(low, high);
}

typedef enum { DIRECTION_WORSE, DIRECTION_BETTER, DIRECTION_UNKNOWN, DIRECTION_COUNT } Direction;

static const struct {
    const char *word, *verb, *icon;
} directions[] = {{"worse", "got worse", "🔴"}, {"better", "improved", "🟢"}, {"moved", "changed", "⚪"}};

static Direction direction_of(const History *history, const SeriesStep *step) {
    if (step->step->worse)
        return DIRECTION_WORSE;
    return history_series(history, step->series)->better == BETTER_UNKNOWN ? DIRECTION_UNKNOWN
                                                                           : DIRECTION_BETTER;
}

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

char *history_drift_sentence(const History *history) {
    if (!history->drift_from)
        return NULL;
    g_autofree char *from = text_printable(history->drift_from, LABEL_CHARACTERS),
                    *limit = percent_format(history->drift_limit);
    bool has_steps = false;
    for (size_t i = 0; i < history->series->len; i++)
        has_steps |= history_series(history, i)->steps->len > 0;
    return g_strdup_printf("Drift is the change since %s, and its limit is %s.%s", from, limit,
                           has_steps && !history->pin
                               ? " A step that came with a single commit does not count towards the limit."
                               : "");
}

static char *drift_remark(const HistorySeries *series) {
    const char *flag = series->drifted ? "past the limit" : "";
    return series->drift_start
               ? g_strdup_printf("since %.7s%s%s", series->drift_start, *flag ? ", " : "", flag)
               : g_strdup(flag);
}

static void append_headline(GString *out, const History *history, unsigned steps) {
    size_t commits = history->commits->len, drifted = 0;
    for (size_t i = 0; i < history->series->len; i++)
        drifted += history_series(history, i)->drifted;
    gint64 oldest = G_MAXINT64, newest = G_MININT64;
    for (size_t i = 0; i < commits; i++) {
        oldest = MIN(oldest, history_commit(history, i)->time);
        newest = MAX(newest, history_commit(history, i)->time);
    }
    g_autofree char *from = time_format(oldest, "%Y-%m-%d"), *to = time_format(newest, "%Y-%m-%d");
    g_autofree char *days =
        same(from, to) ? g_strconcat("on ", from, NULL) : g_strconcat("from ", from, " to ", to, NULL);
    g_string_append_printf(out, "The records hold %u series over %zu commit%s, made %s (UTC).\n",
                           history->series->len, commits, plural(commits), days);
    g_string_append_printf(out, "They show %u step%s", steps, plural(steps));
    if (history->drift_from)
        g_string_append_printf(out, ", and %zu series drifted past the limit", drifted);
    g_string_append(out, ".\n\n");
}

static void append_series(GString *out, const History *history) {
    g_auto(Grid) grid =
        grid_start("lrrlrrl", (const char *[]){"Benchmark", "Latest", "Commits", "History", "Overall",
                                               history->drift_from ? "Drift" : "", ""});
    for (size_t i = 0; i < history->series->len; i++) {
        const HistorySeries *series = history_series(history, i);
        const HistoryPoint *first = history_point(series, 0),
                           *last = history_point(series, series->points->len - 1);
        grid_add(&grid, row_label(&series->id, LABEL_CHARACTERS));
        grid_add(&grid, value_text(last->measured, series->id.unit));
        grid_add(&grid, g_strdup_printf("%u", series->points->len));
        grid_add(&grid, trend_of(series));
        grid_add(&grid, percent_change_format(first == last ? NAN : last->value / first->value - 1));
        grid_add(&grid, percent_change_format(series->drift));
        grid_add(&grid, drift_remark(series));
    }
    grid_append(out, &grid, "  ");
    g_string_append(out, "\nOverall is the change since a series' first record.\n");
    g_autofree char *drift = history_drift_sentence(history);
    if (drift)
        g_string_append_printf(out, "%s\n", drift);
}

static void append_steps(GString *out, const History *history, const SeriesStep *steps, size_t count) {
    const HistoryCommit *after = history_commit(history, steps->step->after);
    g_autofree char *subject = text_printable(after->subject, 72),
                    *date = time_format(after->time, "%Y-%m-%d");
    g_string_append_c(out, '\n');
    if (steps->step->after != steps->step->before + 1 || after->after_gap)
        g_string_append_printf(out, "%.7s..", history_commit(history, steps->step->before)->id);
    g_string_append_printf(out, "%.7s  %s  %s\n", after->id, date, subject);
    g_auto(Grid) grid = grid_start("llrl", NULL);
    for (const SeriesStep *each = steps; each < steps + count; each++) {
        const HistorySeries *series = history_series(history, each->series);
        grid_add(&grid, g_strdup(directions[direction_of(history, each)].word));
        grid_add(&grid, row_label(&series->id, LABEL_CHARACTERS));
        grid_add(&grid, percent_change_format(each->step->change));
        grid_add(&grid, change_interval(each->step->low, each->step->high));
    }
    grid_append(out, &grid, "  ");
}

static const char no_records[] = "There are no records yet. Run 'benchgate baseline record' to make one.\n";

char *render_history_terminal(const History *history) {
    g_autoptr(GString) out = g_string_new(history->series->len ? "" : no_records);
    g_autoptr(GArray) steps = history_steps_by_range(history);
    if (history->series->len > 0) {
        append_headline(out, history, steps->len);
        append_series(out, history);
    }
    if (steps->len > 0)
        g_string_append(
            out,
            "\nA step is a sudden change that is past the threshold and too large to be noise.\n"
            "Each is listed with its size and 95% interval, under the commits that could have caused it.\n");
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
            grid_add(&grid, row_label(&row->id, LABEL_CHARACTERS));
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

/* With these, and labels of a bounded length, a comment stays far under GitHub's limit. */
enum { MOST_ROWS = 40, MOST_RANGES = 10 };

static void append_row(GString *out, const char *sign, const HistorySeries *series, const char *since,
                       double change, double low, double high) {
    g_autofree char *label = row_label(&series->id, LABEL_CHARACTERS),
                    *percent = percent_change_format(change);
    g_autofree char *size = since ? g_strdup_printf("%s since %.7s", percent, since) : g_strdup(percent);
    g_autofree char *interval = change_interval(low, high);
    const TableCell row[] = {{sign}, {label, CELL_CODE}, {size, CELL_BOLD}, {interval}};
    markup_table_row(out, row, G_N_ELEMENTS(row));
}

static void append_range(GString *out, const History *history, const HistoryStep *step) {
    const char *before = history_commit(history, step->before)->id,
               *after = history_commit(history, step->after)->id;
    const char *url = history->repository_url;
    g_string_append_printf(out, "After `%.7s`, up to and including `%.7s`", before, after);
    if (url && g_str_has_prefix(url, "http") && !strpbrk(url, " ()<>\n"))
        g_string_append_printf(out, " ([changes](%s/compare/%s...%s))", url, before, after);
    g_string_append(out,
                    step->paired ? ", measured side by side.\n\n" : ", going by separate jobs' values.\n\n");
}

char *render_steps_markdown(const History *history, const SeriesStep *steps, size_t count) {
    size_t counts[DIRECTION_COUNT] = {0};
    for (size_t i = 0; i < count; i++)
        counts[direction_of(history, &steps[i])]++;
    Direction lead = DIRECTION_WORSE;
    while (lead < DIRECTION_UNKNOWN && counts[lead] == 0)
        lead++;
    GString *out = g_string_new(NULL);
    g_string_printf(out, "### %s benchgate: %zu measurement%s %s with `%.7s`\n",
                    lead == DIRECTION_WORSE ? "⚠️" : "ℹ️", counts[lead], plural(counts[lead]),
                    directions[lead].verb, history_commit(history, steps->step->after)->id);
    append_range(out, history, steps->step);
    g_string_append(out, "| | Benchmark | Step | 95% interval |\n|---|---|--:|--:|\n");
    for (size_t i = 0; i < MIN(count, MOST_ROWS); i++) {
        const HistorySeries *series = history_series(history, steps[i].series);
        const HistoryStep *step = steps[i].step;
        append_row(out, directions[direction_of(history, &steps[i])].icon, series, NULL, step->change,
                   step->low, step->high);
    }
    if (count > MOST_ROWS)
        g_string_append_printf(out, "\n`benchgate history` lists %zu more.\n", count - MOST_ROWS);
    g_string_append_printf(out, "\nTo measure it again: `benchgate run --base %.12s --head %.12s`\n",
                           history_commit(history, steps->step->before)->id,
                           history_commit(history, steps->step->after)->id);
    return g_string_free(out, false);
}

static void append_drift(GString *out, const History *history) {
    size_t shown = 0;
    for (size_t i = 0; i < history->series->len; i++) {
        const HistorySeries *series = history_series(history, i);
        if (!series->drifted || shown++ >= MOST_ROWS)
            continue;
        if (shown == 1) {
            g_string_append(out, "\n### ⚠️ Drift past the limit since ");
            markup_sentence(out, history->drift_from);
            g_string_append(out, "\n| | Benchmark | Drift | 95% interval |\n|---|---|--:|--:|\n");
        }
        append_row(out, "🟠", series, series->drift_start, series->drift, series->drift_low,
                   series->drift_high);
    }
    if (shown > MOST_ROWS)
        g_string_append_printf(out, "\n`benchgate history` lists %zu more.\n", shown - MOST_ROWS);
}

char *render_refresh_markdown(const History *history, const char *sentence, const GArray *steps) {
    GString *out = g_string_new("### benchgate: baselines refreshed\n");
    markup_sentence(out, sentence);
    g_string_append(out, steps->len ? "\n" : " There is no new step.\n");
    for (size_t first = 0, count = 0, ranges = 0; first < steps->len && ranges < MOST_RANGES;
         first += count, ranges++) {
        count = steps_sharing_range(steps, first);
        g_autofree char *comment =
            render_steps_markdown(history, &g_array_index(steps, SeriesStep, first), count);
        g_string_append_printf(out, "\n%s", comment);
    }
    append_drift(out, history);
    for (size_t i = 0; i < history->notes->len; i++) {
        g_string_append(out, i ? "- " : "\n- ");
        markup_sentence(out, history->notes->pdata[i]);
        g_string_append_c(out, '\n');
    }
    return g_string_free(out, false);
}
