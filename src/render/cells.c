#include "render/cells.h"

#include "base/quantity.h"
#include "base/text.h"

enum {
    NAME_CHARACTERS = 160,
    METRIC_CHARACTERS = 100,
    UNIT_CHARACTERS = 24,
    MESSAGE_CHARACTERS = 160,
    SPARKS = 16
};

const char *const column_titles[COLUMN_COUNT] = {"Base",        "Head",  "Change",  "95% interval",
                                                 "vs baseline", "Drift", "History", "Note"};

static char *value_cell(const Comparison *row, Side side) {
    double value = side == SIDE_BASE ? row->base : row->head;
    if (row->series.role == ROLE_FAILED_SHARE && !isnan(value))
        return percent_format(value);
    if (row->series.role == ROLE_CHECK && (value == 0 || value == 1))
        return g_strdup(value == 1 ? "true" : "false");
    if (row->series.role == ROLE_CHECK && !isnan(value))
        return g_strdup("varies");
    g_autofree char *unit = text_printable(row->series.id.unit, UNIT_CHARACTERS);
    /* One scale for both sides, unless they are too far apart for it. */
    bool shares_scale = row->change > -0.99 && row->change < 99;
    return quantity_format_like(value, unit, shares_scale ? fmin(row->base, row->head) : value);
}

static char *change_cell(const Comparison *row) {
    if (verdict_lacks_a_side(row->verdict))
        return g_strdup(verdict_words[row->verdict]);
    if (row->series.role == ROLE_FAILED_SHARE && row->base == 0)
        return g_strdup(row->head > 0 ? "from none" : "");
    if (row_is_restatement(row) && row->series.paired)
        return g_strdup("");
    return percent_change_format(
        row->base == 0 && row->head > 0 && row->series.role != ROLE_CHECK ? INFINITY : row->change);
}

static char *interval_cell(const Comparison *row) {
    if (isnan(row->low) || isnan(row->high) || row->high - row->low < 5e-4 || row_is_restatement(row))
        return g_strdup("");
    if (row->series.role == ROLE_FAILED_SHARE && row->base == 0)
        return g_strdup("");
    /* A floor makes every round equal, which leaves no interval to speak of. */
    if (row->noise == 0 && (row->series.role == ROLE_PEAK_MEMORY || row->series.role == ROLE_PERCENTILE))
        return g_strdup("");
    return percent_interval_format(row->low, row->high);
}

static char *flagged_change(double change, bool is_flagged, bool is_untested) {
    g_autofree char *text = percent_change_format(change);
    if (!*text || !(is_flagged || is_untested))
        return g_steal_pointer(&text);
    return g_strconcat(text, is_flagged ? " ⚠" : " (untested)", NULL);
}

static char *sparkline(const GArray *history) {
    static const char *const bars[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    GString *line = g_string_new(NULL);
    size_t count = history && history->len > 1 ? history->len : 0,
           first = count > SPARKS ? count - SPARKS : 0;
    double least = INFINITY, most = -INFINITY;
    for (size_t i = first; i < count; i++) {
        least = fmin(least, g_array_index(history, double, i));
        most = fmax(most, g_array_index(history, double, i));
    }
    /* The full height stands for 20% or more, so that noise looks flat. */
    double range = fmax(most - least, 0.2 * fabs(least));
    for (size_t i = first; i < count; i++) {
        double height = (g_array_index(history, double, i) - least) / range;
        g_string_append(line, bars[height > 0 && height <= 1 ? (int)(height * 7.49) : 0]);
    }
    return g_string_free(line, false);
}

G_GNUC_PRINTF(2, 3) static void remark(GString *note, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_string_append(note, note->len ? "; " : "");
    g_string_append_vprintf(note, format, arguments);
    va_end(arguments);
}

static void remark_on_evidence(GString *note, const Comparison *row) {
    bool has_changed = row->verdict != VERDICT_UNCHANGED || row->caveats & CAVEAT_MOVED;
    if (row->across.layouts > 0 && has_changed && !row_is_restatement(row)) {
        g_autofree char *change = percent_change_format(row->across.change);
        remark(note, "%s across %u layouts of the code in memory", change, row->across.layouts);
    }
    if (row->caveats & CAVEAT_ROUNDED)
        remark(note, "printed with too few digits");
    if (row->caveats & CAVEAT_REPLAYED)
        remark(note, "never varied");
    if (row->caveats & CAVEAT_ZERO)
        remark(note,
               row->base > 0 && row->base != row->head ? "zero in some processes" : "zero on both sides");
    if (row->caveats & CAVEAT_SLOW_PROCESSES)
        remark(note, "far worse in some processes");
    if (row->caveats & CAVEAT_FEW_ROUNDS)
        remark(note, "only %u rounds", row->rounds);
}

char *limit_cell(const Comparison *row) {
    g_autofree char *unit = text_printable(row->series.id.unit, UNIT_CHARACTERS);
    return row->series.role == ROLE_FAILED_SHARE ? percent_format(row->limit.value)
                                                 : quantity_format(row->limit.value, unit);
}

static void remark_on_limit(GString *note, const Comparison *row) {
    const LimitCheck *limit = &row->limit;
    if (limit->state == LIMIT_UNSET)
        return;
    g_autofree char *unit = text_printable(row->series.id.unit, UNIT_CHARACTERS);
    g_autofree char *value = limit_cell(row);
    g_autofree char *excess = quantity_format(fabs(row->head - limit->value), unit);
    const char *key = limit->is_min ? "min" : "max";
    if (limit->state == LIMIT_WITHIN)
        remark(note, "%s %s", key, value);
    else if (limit->state == LIMIT_UNSURE)
        remark(note,
               (row->head > limit->value) != limit->is_min ? "past its %s of %s, but not surely"
                                                           : "not surely within its %s of %s",
               key, value);
    else if (row->series.role == ROLE_FAILED_SHARE)
        remark(note, "past its %s of %s", key, value);
    else
        remark(note, "%s %s its %s of %s", excess, limit->is_min ? "under" : "over", key, value);
}

static void remark_on_gating(GString *note, const Report *report, const Comparison *row) {
    const Series *series = &row->series;
    if (series->role == ROLE_SPARSE_PERCENTILE)
        remark(note, "too few requests to gate");
    if (series->role == ROLE_FILE_SIZE && !series_is_live(series) && same(series->id.metric, "size"))
        remark(note, "counts in the total");
    if (row->gated && series->role == ROLE_DERIVED)
        remark(note, "does not follow from the time");
    if (row->caveats & CAVEAT_UNTESTED && row->gated)
        remark(note, "untested");
    if (row->caveats & CAVEAT_TRADED)
        remark(note, "traded for less time");
    else if (row->caveats & CAVEAT_IGNORED)
        remark(note, "ignored");
    else if (((series->guess && !row->gated) ||
              (row->better == BETTER_UNKNOWN && series->role <= ROLE_COUNT)) &&
             !isnan(row->head))
        remark(note, "not gated");
    if (row->gated && row->threshold != report->threshold && series->role != ROLE_CHECK) {
        g_autofree char *threshold = percent_format(row->threshold);
        remark(note, "threshold %s", threshold);
    }
    if (row->gated && row->better == BETTER_HIGHER && !g_str_has_suffix(series->id.unit, "/s"))
        remark(note, "higher is better");
}

static char *note_cell(const Report *report, const Comparison *row, bool is_first) {
    g_autoptr(GString) note = g_string_new(NULL);
    const Series *series = &row->series;
    if (series->message && is_first)
        remark(note, "%s", series->message);
    if (row->verdict == VERDICT_FAILED && row->head <= 0 && series->role != ROLE_CHECK)
        remark(note, row->head < 0 ? "its time is negative" : "its time fell to zero");
    if (series->former_name && is_first && !same(series->former_name, series->id.name))
        remark(note, "was %s", series->former_name);
    if (row->caveats & CAVEAT_TWO_SPEEDS) {
        g_autofree char *fast = quantity_format(row->speeds[0], series->id.unit),
                        *slow = quantity_format(row->speeds[1], series->id.unit);
        remark(note, "unstable: flips between %s and %s", fast, slow);
    }
    if (row->caveats & CAVEAT_DUPLICATE_NAME && series_is_live(series))
        remark(note, "paired by order alone");
    else if (row->caveats & CAVEAT_DUPLICATE_NAME && is_first)
        remark(note, "shares its name with others, so they may be paired wrongly; give each its own");
    remark_on_limit(note, row);
    remark_on_evidence(note, row);
    remark_on_gating(note, report, row);
    return text_printable(note->str, MESSAGE_CHARACTERS);
}

char *benchmark_label(const RowId *id) {
    g_autofree char *path = row_id_path(id);
    return id->variant ? g_strdup_printf("[%s] %s", id->variant, path) : g_steal_pointer(&path);
}

char *row_label(const RowId *id, size_t max_characters) {
    g_autofree char *name = benchmark_label(id);
    g_autofree char *label = g_strjoin(" ", name, same(id->metric, "time") ? NULL : id->metric, NULL);
    return text_printable(label, max_characters);
}

static char *name_cell(const Findings *findings, RowId id) {
    id.suite = findings->names_suites ? id.suite : "";
    g_autofree char *name = benchmark_label(&id);
    g_autofree char *whole = text_printable(name, G_MAXSIZE);
    long length = g_utf8_strlen(whole, -1);
    if (length <= NAME_CHARACTERS)
        return g_steal_pointer(&whole);
    /* Long names differ at their end, where the parameters are. */
    g_autofree char *start = g_utf8_substring(whole, 0, NAME_CHARACTERS / 2);
    return g_strconcat(start, "…", g_utf8_offset_to_pointer(whole, length - NAME_CHARACTERS / 2), NULL);
}

Cells cells_of(const Findings *findings, const Comparison *row, bool is_first) {
    const BaselineDelta *baseline = &row->baseline;
    bool is_own = row->series.role != ROLE_DERIVED && row->series.role != ROLE_CHECK;
    bool names_metric = !is_first || !same(row->series.id.metric, "time");
    return (Cells){
        .row = row,
        .name = is_first ? name_cell(findings, row->series.id) : g_strdup(""),
        .metric = text_printable(names_metric ? row->series.id.metric : "", METRIC_CHARACTERS),
        .columns =
            {
                [COLUMN_BASE] = value_cell(row, SIDE_BASE),
                [COLUMN_HEAD] = value_cell(row, SIDE_HEAD),
                [COLUMN_CHANGE] = change_cell(row),
                [COLUMN_INTERVAL] = interval_cell(row),
                [COLUMN_BASELINE] =
                    flagged_change(is_own ? baseline->change : NAN, baseline->verdict == VERDICT_REGRESSED,
                                   isnan(baseline->low)),
                [COLUMN_DRIFT] = flagged_change(is_own ? baseline->drift : NAN, baseline->drifted, false),
                [COLUMN_HISTORY] = sparkline(is_own ? baseline->history : NULL),
                [COLUMN_NOTE] = note_cell(findings->report, row, is_first),
            },
    };
}

void cells_clear(Cells *cells) {
    g_free(cells->name);
    g_free(cells->metric);
    for (Column column = 0; column < COLUMN_COUNT; column++)
        g_free(cells->columns[column]);
}

char *hotspot_gain(const Hotspot *hotspot) {
    return percent_change_format(hotspot->head - hotspot->base);
}

char *hotspot_place(const Hotspot *hotspot) {
    if (!hotspot->file)
        return g_strdup("");
    g_autofree char *file = text_printable(hotspot->file, NAME_CHARACTERS);
    return hotspot->line ? g_strdup_printf("%s:%u", file, hotspot->line) : g_steal_pointer(&file);
}
