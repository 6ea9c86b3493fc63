/* Searches for several rows at once, measuring together those that want the same pair of commits. */
#include "bisect/state.h"

#include "judge/judge.h"
#include "judge/layouts.h"

typedef struct {
    BisectState *state;
    char *const *line;
    size_t last;
    const GPtrArray *rows;
    GPtrArray *searches;
} RowSearches;

/* Of `matches`, which report_match gave for the journal's first report, the one for this row of that report.
 */
static const Comparison *match_of(const RowSearches *all, Comparison *const *matches, const Series *series) {
    const Report *first = all->state->journal->pdata[0];
    for (size_t i = 0; i < first->comparisons->len; i++)
        if (&report_at(first, i)->series == series)
            return matches[i];
    return NULL;
}

static const Series *row_series(const RowSearches *all, size_t index) {
    return &((const Comparison *)all->rows->pdata[index])->series;
}

static void skip(const RowSearches *all, Search *search, int commit) {
    if (commit > 0 && (size_t)commit < all->last)
        search_skip(search, commit);
}

static void feed(const RowSearches *all, const Report *report) {
    g_autofree Comparison **matches = report_match(all->state->journal->pdata[0], report);
    int places[SIDE_COUNT];
    for (Side side = 0; side < SIDE_COUNT; side++)
        places[side] = word_index((const char *const *)all->line, report->revisions[side].commit);
    for (size_t i = 0; i < all->rows->len; i++) {
        Search *search = all->searches->pdata[i];
        const Comparison *row = match_of(all, matches, row_series(all, i));
        if (report->outcome == OUTCOME_ERROR)
            skip(all, search, places[SIDE_HEAD]);
        if (!row || places[SIDE_BASE] < 0 || places[SIDE_HEAD] < 0)
            continue;
        /* A time of zero is a benchmark that did nothing. */
        bool works[] = {row->series.status[SIDE_BASE] == STATUS_OK,
                        row->series.status[SIDE_HEAD] == STATUS_OK && row->verdict != VERDICT_FAILED};
        for (Side side = 0; side < SIDE_COUNT; side++)
            if (!works[side])
                skip(all, search, places[side]);
        if (!works[SIDE_BASE] || !works[SIDE_HEAD])
            continue;
        Series rounds;
        series_across_layouts(&rounds, &row->series);
        search_add(search, places[SIDE_BASE], places[SIDE_HEAD], &rounds, report->seconds);
        series_clear(&rounds);
    }
}

/* The widest pair goes first, which keeps the rows in step. False when every search is over. */
static bool choose_probe(const RowSearches *all, Probe *chosen, GPtrArray *askers) {
    for (size_t i = 0; i < all->rows->len; i++) {
        Probe probe;
        Search *search = all->searches->pdata[i];
        bool asks = search_next(search, &probe);
        while (!asks && reverts_suspect(all->state, all->line, search))
            asks = search_next(search, &probe);
        if (!asks)
            continue;
        if (askers->len == 0 || probe.high - probe.low > chosen->high - chosen->low) {
            g_ptr_array_set_size(askers, 0);
            *chosen = probe;
        }
        if (probe.low == chosen->low && probe.high == chosen->high) {
            g_ptr_array_add(askers, (Series *)row_series(all, i));
            chosen->rounds = MAX(chosen->rounds, probe.rounds);
        }
    }
    return askers->len > 0;
}

/* Every answer must move the search on. It cannot step over the ends of its line, and a row that neither
 * commit gave has to say so. */
static bool check_answer(const RowSearches *all, const Probe *probe, const GPtrArray *askers, Report *report,
                         GError **error) {
    const char *faulty = report->outcome == OUTCOME_ERROR ? report->revisions[SIDE_HEAD].commit : NULL;
    if (same(faulty, all->line[0]) || same(faulty, all->line[all->last]))
        return fail_as(error, ERROR_NO_RESULTS, "%.7s, where the search ends, cannot be measured: %s", faulty,
                       report->failure.message);
    g_autofree Comparison **matches = report_match(all->state->journal->pdata[0], report);
    for (size_t i = 0; !faulty && i < askers->len; i++) {
        const Series *series = askers->pdata[i];
        const Comparison *row = match_of(all, matches, series);
        if (!row)
            row = report_add_like(report, series);
        bool lacks_first = probe->low == 0 && row->series.status[SIDE_BASE] != STATUS_OK;
        bool lacks_last = probe->high == all->last &&
                          (row->series.status[SIDE_HEAD] != STATUS_OK || row->verdict == VERDICT_FAILED);
        if (lacks_first || lacks_last)
            return fail_as(error, ERROR_NO_RESULTS, "%.7s, where the search ends, gave no result for '%s'",
                           all->line[lacks_first ? 0 : all->last], series->id.name);
    }
    return true;
}

static bool answer(const RowSearches *all, const Probe *probe, const GPtrArray *askers, GError **error) {
    g_autoptr(GHashTable) benchmarks = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < askers->len; i++)
        g_hash_table_add(benchmarks, row_id_stem_path(&((const Series *)askers->pdata[i])->id));
    const char *commits[] = {all->line[probe->low], all->line[probe->high]};
    g_autoptr(Report) report = compare_commits(all->state, commits, benchmarks, probe->rounds, error);
    if (!report || !check_answer(all, probe, askers, report, error))
        return false;
    if (report->outcome == OUTCOME_ERROR)
        progress_say(all->state->options->progress, true, "Skipping %.7s: %s",
                     report->revisions[SIDE_HEAD].commit, report->failure.message);
    feed(all, report);
    return journal_add(all->state, g_steal_pointer(&report), error);
}

GPtrArray *search_rows(BisectState *state, char *const *line, const GPtrArray *rows, double rate,
                       GError **error) {
    const Plan *policy = state->ends.policy;
    const Report *first = state->journal->pdata[0];
    g_autoptr(GPtrArray) searches = g_ptr_array_new_with_free_func((GDestroyNotify)search_free);
    RowSearches all = {state, line, g_strv_length((char **)line) - 1, rows, searches};
    for (size_t i = 0; i < rows->len; i++) {
        unsigned index = 0;
        g_ptr_array_find(first->comparisons, rows->pdata[i], &index);
        SearchOptions options = {judge_row_rules(first, index, policy), rate, rows->len,
                                 plan_whole_budget(policy), policy->max_rounds};
        g_ptr_array_add(searches, search_new(all.last, options));
    }
    for (size_t i = 0; i < state->journal->len; i++)
        feed(&all, state->journal->pdata[i]);
    for (;;) {
        g_autoptr(GPtrArray) askers = g_ptr_array_new();
        Probe probe = {0};
        if (!choose_probe(&all, &probe, askers))
            return g_steal_pointer(&searches);
        if (!answer(&all, &probe, askers, error))
            return NULL;
    }
}
