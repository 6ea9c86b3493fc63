#include "render/history.h"

#include "base/quantity.h"
#include "base/text.h"
#include "render/markup.h"

/* With these, and labels of a bounded length, a comment stays far under GitHub's limit. */
enum { MOST_ROWS = 40, MOST_RANGES = 10 };

static void append_row(GString *out, const char *sign, const HistorySeries *series, double change, double low,
                       double high) {
    g_autofree char *label = history_series_label(series), *size = percent_change_format(change);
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
    size_t worse = 0, better = 0;
    for (size_t i = 0; i < count; i++) {
        worse += steps[i].step->worse;
        better += !steps[i].step->worse && history_series(history, steps[i].series)->better != BETTER_UNKNOWN;
    }
    size_t counted = worse ? worse : better ? better : count;
    GString *out = g_string_new(NULL);
    g_string_printf(out, "### %s benchgate: %zu measurement%s %s with `%.7s`\n", worse ? "⚠️" : "ℹ️",
                    counted, plural(counted),
                    worse    ? "got worse"
                    : better ? "improved"
                             : "changed",
                    history_commit(history, steps->step->after)->id);
    append_range(out, history, steps->step);
    g_string_append(out, "| | Benchmark | Step | 95% interval |\n|---|---|--:|--:|\n");
    for (size_t i = 0; i < MIN(count, MOST_ROWS); i++) {
        const HistorySeries *series = history_series(history, steps[i].series);
        const HistoryStep *step = steps[i].step;
        append_row(out,
                   step->worse                        ? "🔴"
                   : series->better == BETTER_UNKNOWN ? "⚪"
                                                      : "🟢",
                   series, step->change, step->low, step->high);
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
            markup_code(out, history->pin, false);
            g_string_append(out, "\n| | Benchmark | Drift | 95% interval |\n|---|---|--:|--:|\n");
        }
        append_row(out, "🟠", series, series->drift, series->drift_low, series->drift_high);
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
