/* What `doctor` prints. */
#include "render/terminal.h"

#include "base/quantity.h"
#include "base/text.h"
#include "render/cells.h"
#include "render/grid.h"

enum { NAME_CHARACTERS = 80, FIGURE_WIDTH = 9, SHOWN_RULES = 12 };

static char *tenths_of_percent(double fraction) {
    return isinf(fraction) ? g_strdup("nothing") : g_strdup_printf("%.*f%%", fraction < 0.2, 100 * fraction);
}

static bool has_layouts(const GArray *sensitivities) {
    for (size_t i = 0; i < sensitivities->len; i++)
        if (!isnan(g_array_index(sensitivities, Sensitivity, i).layout_spread))
            return true;
    return false;
}

static char *layout_cell(const Sensitivity *sensitivity) {
    if (isnan(sensitivity->layout_spread))
        return g_strdup("");
    g_autofree char *size = tenths_of_percent(sensitivity->layout_spread);
    return g_strconcat(sensitivity->is_layout_bound ? "under " : "", size, NULL);
}

static void append_table(GString *out, const GArray *sensitivities) {
    bool shows_layout = has_layouts(sensitivities);
    g_auto(Grid) grid =
        grid_start(shows_layout ? "lrrrlr" : "lrrrl",
                   (const char *[]){"Benchmark", "Value", "Noise", "Detects", "Mode", "Layout"});
    for (size_t i = 0; i < sensitivities->len; i++) {
        const Sensitivity *sensitivity = &g_array_index(sensitivities, Sensitivity, i);
        const Series *series = &sensitivity->row->series;
        grid_add(&grid, row_label(&series->id, NAME_CHARACTERS));
        grid_add(&grid, quantity_format(sensitivity->row->base, series->id.unit));
        grid_add(&grid, tenths_of_percent(sensitivity->row->noise));
        grid_add(&grid, tenths_of_percent(ceil(1000 * sensitivity->least_caught) / 1000));
        grid_add(&grid, g_strdup(mode_words[series->mode]));
        if (shows_layout)
            grid_add(&grid, layout_cell(sensitivity));
    }
    grid.widths[1] = grid.widths[2] = grid.widths[3] = FIGURE_WIDTH;
    grid_append(out, &grid, "");
}

static void append_quoted(GString *out, const char *text) {
    g_autofree char *printable = text_printable(text, G_MAXSIZE);
    g_autoptr(GString) quoted = g_string_new(printable);
    g_string_replace(quoted, "'", "''", 0);
    g_string_append_printf(out, "'%s'", quoted->str);
}

/* Returns how many rows want a rule. */
static size_t append_rules(GString *out, const Diagnosis *diagnosis) {
    size_t count = 0;
    for (size_t i = 0; i < diagnosis->sensitivities->len; i++) {
        const Sensitivity *sensitivity = &g_array_index(diagnosis->sensitivities, Sensitivity, i);
        bool is_ruled = sensitivity->row->threshold != diagnosis->report->threshold;
        if (sensitivity->threshold <=
                (is_ruled ? sensitivity->row->threshold : diagnosis->advised_threshold) ||
            ++count > SHOWN_RULES)
            continue;
        g_autofree char *path = row_id_path(&sensitivity->row->series.id),
                        *threshold = percent_format(sensitivity->threshold);
        g_string_append_printf(out, "%s    - {match: ", count == 1 ? "    rules:\n" : "");
        append_quoted(out, path);
        g_string_append(out, ", metric: ");
        append_quoted(out, sensitivity->row->series.id.metric);
        g_string_append_printf(
            out, isinf(sensitivity->threshold) ? ", ignore: true}\n" : ", threshold: %s}\n", threshold);
    }
    if (count > SHOWN_RULES)
        g_string_append_printf(out, "    # and %zu more\n", count - SHOWN_RULES);
    return count;
}

static void append_advice(GString *out, const Diagnosis *diagnosis) {
    g_autofree char *threshold = percent_format(diagnosis->advised_threshold),
                    *budget = duration_setting(diagnosis->advised_budget);
    g_string_append_printf(out,
                           "To pass unchanged code and catch twice the threshold on this machine, use:\n\n"
                           "    threshold: %s\n    budget: %s\n",
                           threshold, budget);
    bool is_looser =
        append_rules(out, diagnosis) > 0 || diagnosis->advised_threshold > diagnosis->report->threshold;
    if (isinf(diagnosis->settling_budget)) {
        g_string_append(out, "\nNo budget would settle every benchmark at its present threshold.\n");
        return;
    }
    g_autofree char *settling = is_looser
                                    ? duration_setting(fmax(diagnosis->settling_budget, diagnosis->budget))
                                    : duration_format(diagnosis->settling_budget);
    g_string_append_printf(out,
                           is_looser ? "\nOr keep the present thresholds, with a budget of %s.\n"
                                     : "\nA run stops once it is settled, which here takes up to about %s.\n",
                           settling);
}

static void append_sensitivities(GString *out, const Diagnosis *diagnosis) {
    const Report *report = diagnosis->report;
    g_autofree char *machine = machine_class(&report->machine), *budget = duration_format(diagnosis->budget),
                    *round = duration_format(diagnosis->round_seconds);
    append_table(out, diagnosis->sensitivities);
    g_string_append_printf(
        out,
        "\nFrom up to %u rounds of %.7s against itself on %s.\n"
        "Noise is the spread of head over base in one round, which takes %s.\n"
        "Detects is the smallest slowdown that fails 9 times in 10, in the %u rounds that a "
        "budget of %s gives.\n",
        report->rounds, report->revisions[SIDE_HEAD].commit, machine, round, diagnosis->rounds, budget);
    if (has_layouts(diagnosis->sensitivities))
        g_string_append(
            out,
            "Layout is how much slower the same code runs at its worst place in memory than at its best.\n");
    g_string_append_c(out, '\n');
    if (isnan(diagnosis->advised_threshold))
        return;
    append_advice(out, diagnosis);
    g_string_append_c(out, '\n');
}

static void append_sentences(GString *out, const char *mark, const GPtrArray *sentences) {
    for (size_t i = 0; i < sentences->len; i++)
        g_string_append_printf(out, "%s %s\n", mark, (const char *)sentences->pdata[i]);
}

char *render_diagnosis(const Diagnosis *diagnosis) {
    g_autoptr(GString) out = g_string_new(NULL);
    if (diagnosis->sensitivities->len > 0)
        append_sensitivities(out, diagnosis);
    append_sentences(out, "·", diagnosis->remarks);
    append_sentences(out, "✗", diagnosis->problems);
    if (diagnosis->problems->len > 0)
        g_string_append_printf(out, "%u problem%s.\n", diagnosis->problems->len,
                               plural(diagnosis->problems->len));
    else
        g_string_append(out, "No problems found.\n");
    return log_safe(out->str);
}
