#include "bisect/row_searches.h"

#include "judge/judge.h"

typedef struct {
    Lab *lab;
    char *const *line;
    size_t last;
    const GPtrArray *rows;
    GPtrArray *searches;
} Hunt;

/* The row of `report` that is the same as `row` of the journal's first report, or NULL. */
static const Comparison *same_row(const Hunt *hunt, const Report *report, const Series *series) {
    const Report *first = hunt->lab->journal->pdata[0];
    g_autofree Comparison **matches = report_match(first, report);
    for (size_t i = 0; i < first->comparisons->len; i++)
        if (&report_at(first, i)->series == series)
            return matches[i];
    return NULL;
}

static const Series *row_series(const Hunt *hunt, size_t index) {
    return &((const Comparison *)hunt->rows->pdata[index])->series;
}

static void skip(const Hunt *hunt, Search *search, int commit) {
    if (commit > 0 && (size_t)commit < hunt->last)
        search_skip(search, commit);
}

static void feed(const Hunt *hunt, const Report *report) {
    int places[SIDE_COUNT];
    for (Side side = 0; side < SIDE_COUNT; side++)
        places[side] = word_index((const char *const *)hunt->line, report->revisions[side].commit);
    for (size_t i = 0; i < hunt->rows->len; i++) {
        Search *search = hunt->searches->pdata[i];
        const Comparison *row = same_row(hunt, report, row_series(hunt, i));
        if (report->outcome == OUTCOME_ERROR)
            skip(hunt, search, places[SIDE_HEAD]);
        if (!row || places[SIDE_BASE] < 0 || places[SIDE_HEAD] < 0)
            continue;
        /* A time of zero is a benchmark that did nothing. */
        bool works[] = {row->series.status[SIDE_BASE] == STATUS_OK,
                        row->series.status[SIDE_HEAD] == STATUS_OK && row->verdict != VERDICT_FAILED};
        for (Side side = 0; side < SIDE_COUNT; side++)
            if (!works[side])
                skip(hunt, search, places[side]);
        if (works[SIDE_BASE] && works[SIDE_HEAD])
            search_add(search, places[SIDE_BASE], places[SIDE_HEAD], &row->series, report->seconds);
    }
}

/* The widest pair goes first, which keeps the rows in step. False when every search is over. */
static bool choose_probe(const Hunt *hunt, Probe *chosen, GPtrArray *askers) {
    for (size_t i = 0; i < hunt->rows->len; i++) {
        Probe probe;
        if (!search_next(hunt->searches->pdata[i], &probe))
            continue;
        if (askers->len == 0 || probe.high - probe.low > chosen->high - chosen->low) {
            g_ptr_array_set_size(askers, 0);
            *chosen = probe;
        }
        if (probe.low == chosen->low && probe.high == chosen->high) {
            g_ptr_array_add(askers, (Series *)row_series(hunt, i));
            chosen->rounds = MAX(chosen->rounds, probe.rounds);
        }
    }
    return askers->len > 0;
}

/* Every answer must move the search on. It cannot step over the ends of its line, and a row that neither
 * commit gave has to say so. */
static bool check_answer(const Hunt *hunt, const Probe *probe, const GPtrArray *askers, Report *report,
                         GError **error) {
    const char *faulty = report->outcome == OUTCOME_ERROR ? report->revisions[SIDE_HEAD].commit : NULL;
    if (same(faulty, hunt->line[0]) || same(faulty, hunt->line[hunt->last]))
        return fail_as(error, ERROR_NO_RESULTS, "%.7s, where the search ends, cannot be measured: %s", faulty,
                       report->failure.message);
    for (size_t i = 0; !faulty && i < askers->len; i++) {
        const Series *series = askers->pdata[i];
        const Comparison *row = same_row(hunt, report, series);
        if (!row)
            row = report_add_like(report, series);
        bool lacks_first = probe->low == 0 && row->series.status[SIDE_BASE] != STATUS_OK;
        bool lacks_last = probe->high == hunt->last &&
                          (row->series.status[SIDE_HEAD] != STATUS_OK || row->verdict == VERDICT_FAILED);
        if (lacks_first || lacks_last)
            return fail_as(error, ERROR_NO_RESULTS, "%.7s, where the search ends, gave no result for '%s'",
                           hunt->line[lacks_first ? 0 : hunt->last], series->id.name);
    }
    return true;
}

static bool answer(const Hunt *hunt, const Probe *probe, const GPtrArray *askers, GError **error) {
    g_autoptr(GHashTable) benchmarks = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < askers->len; i++) {
        const RowId *id = &((const Series *)askers->pdata[i])->id;
        g_hash_table_add(benchmarks, benchmark_path(id->suite, row_id_stem(id)));
    }
    const char *commits[] = {hunt->line[probe->low], hunt->line[probe->high]};
    g_autoptr(Report) report = lab_compare(hunt->lab, commits, benchmarks, probe->rounds, error);
    if (!report || !check_answer(hunt, probe, askers, report, error))
        return false;
    if (report->outcome == OUTCOME_ERROR)
        progress_say(hunt->lab->builds.request->progress, true, "Skipping %.7s: %s",
                     report->revisions[SIDE_HEAD].commit, report->failure.message);
    feed(hunt, report);
    return lab_record(hunt->lab, g_steal_pointer(&report), error);
}

GPtrArray *hunt(Lab *lab, char *const *line, const GPtrArray *rows, double rate, GError **error) {
    const Plan *policy = lab->builds.ends->policy;
    const Report *first = lab->journal->pdata[0];
    g_autoptr(GPtrArray) searches = g_ptr_array_new_with_free_func((GDestroyNotify)search_free);
    Hunt state = {lab, line, g_strv_length((char **)line) - 1, rows, searches};
    for (size_t i = 0; i < rows->len; i++) {
        unsigned index = 0;
        g_ptr_array_find(first->comparisons, rows->pdata[i], &index);
        SearchOptions options = {judge_row_rules(first, index, policy), rate, rows->len, policy->budget,
                                 policy->max_rounds};
        g_ptr_array_add(searches, search_new(state.last, options));
    }
    for (size_t i = 0; i < lab->journal->len; i++)
        feed(&state, lab->journal->pdata[i]);
    for (;;) {
        g_autoptr(GPtrArray) askers = g_ptr_array_new();
        Probe probe = {0};
        if (!choose_probe(&state, &probe, askers))
            return g_steal_pointer(&searches);
        if (!answer(&state, &probe, askers, error))
            return NULL;
    }
}
