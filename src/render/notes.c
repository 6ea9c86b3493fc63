/* The remarks below a report's tables, whatever the medium. `Backticks` mark code. */
#include "render/findings.h"

#include "base/quantity.h"
#include "base/text.h"
#include "render/cells.h"

static bool never_varied(const Series *series) {
    return series->paired && series_is_speed(series) && series_is_constant(series);
}

/* One row stands for all, since each gives its own figures in the table. */
static void add_layout_note(const Findings *findings, Section section, Caveat caveat, const char *ending,
                            GPtrArray *notes) {
    for (size_t i = 0; i < findings->sections[section]->len; i++) {
        const Comparison *row = findings_at(findings, section, i)->lead;
        if (!(row->caveats & caveat))
            continue;
        g_autofree char *name = row_label(&row->series.id, 120),
                        *as_built = percent_change_format(row->change),
                        *across = percent_change_format(row->across.change);
        notes_add(notes,
                  "The change moved code in memory, which can alter its speed by luck. `%s` changed by %s as "
                  "built, and by %s on average when both sides were linked again in %u layouts. %s",
                  g_strdelimit(name, "`", '\''), as_built, across, row->across.layouts, ending);
        return;
    }
}

static void add_mean_note(const SuiteMean *mean, GPtrArray *notes) {
    g_autofree char *label =
        mean->variant ? g_strdup_printf("[%s] %s", mean->variant, mean->suite) : g_strdup(mean->suite);
    g_autofree char *name = *label ? text_code(label, 120) : g_strdup(""),
                    *change = percent_change_format(mean->change),
                    *interval = percent_interval_format(mean->low, mean->high);
    g_autofree char *range =
        isnan(mean->low) ? g_strdup("") : g_strdup_printf(" (95%% interval %s)", interval);
    notes_add(notes,
              "Over the %u benchmarks of the suite%s%s, the geometric mean of the time changed by %s%s.",
              mean->benchmarks, *name ? " " : "", name, change, range);
}

GPtrArray *sentences_notes(const Findings *findings) {
    const Report *report = findings->report;
    GPtrArray *notes = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < report->means->len; i++)
        add_mean_note(&g_array_index(report->means, SuiteMean, i), notes);
    bool lacks_direction = false, lost_coverage = false, flips = false, replays = false, has_zeros = false,
         is_steady = false;
    for (size_t i = 0; i < report->comparisons->len; i++) {
        const Comparison *row = report_at(report, i);
        bool is_headline = report_is_headline(report, i);
        lacks_direction |= is_headline && row->better == BETTER_UNKNOWN && row->series.role <= ROLE_COUNT &&
                           !(row->caveats & CAVEAT_IGNORED) && !isnan(row->head);
        lost_coverage |= row->blocking && row->verdict == VERDICT_REMOVED;
        replays |= row->gated && row->caveats & CAVEAT_REPLAYED;
        is_steady |= row->blocking && row->verdict == VERDICT_REGRESSED && never_varied(&row->series);
        has_zeros |= row->doubtful && row->caveats & CAVEAT_ZERO;
        flips |= row->doubtful && row->caveats & CAVEAT_TWO_SPEEDS;
    }
    if (report->blocking && report->outcome == OUTCOME_INCONCLUSIVE)
        notes_add(notes, "This fails the gate because `on-inconclusive` is `fail`.");
    add_layout_note(findings, SECTION_MOVED, CAVEAT_MOVED, "So it counts as unchanged.", notes);
    add_layout_note(
        findings, SECTION_DOUBTFUL, CAVEAT_LAYOUTS_UNSURE,
        "A row fails only if it is surely slower across layouts, and looks slower as built too. A larger "
        "`budget` may settle it.",
        notes);
    if (lacks_direction)
        notes_add(notes, "Rows with no known direction are not gated. Give them one with a "
                         "rule: `{metric: NAME, better: lower}`.");
    if (lost_coverage)
        notes_add(notes, "If a missing benchmark was renamed, say so with a rule: `{match: NEW, was: OLD}`.");
    if (replays)
        notes_add(
            notes,
            "A time that never varied was probably cached, so it counts as one run. Turn the cache off, or "
            "if the time is computed, say so with a rule: `{match: NAME, exact: true}`.");
    else if (is_steady)
        notes_add(notes, "The failing time never varied. Check that the command does not cache its result.");
    if (has_zeros)
        notes_add(notes,
                  "A time of zero measures nothing. Print more digits, or give the benchmark more work.");
    if (flips)
        notes_add(notes, "An unstable row can be set aside with a rule: `{match: NAME, ignore: true}`.");
    g_autoptr(GPtrArray) sentences = issues_sentences(report->issues);
    for (size_t i = 0; i < sentences->len; i++)
        g_ptr_array_add(notes, text_printable(sentences->pdata[i], 600));
    return notes;
}
