#include "gate/rows.h"

#include "judge/pairing.h"

typedef struct {
    const Sides *sides;
    const GateRequest *request;
    Report *report;
    size_t wanted; /* rows that the filters took, in any shard */
} Filling;

static Report *pair_entry(const Filling *filling, const Entry *entry, const Results *base,
                          const Results *head, GError **error) {
    const char *base_name = entry->suites[SIDE_BASE]->name;
    Pairing pairing = {entry->name,
                       same(base_name, entry->name) ? NULL : base_name,
                       {base, head},
                       filling->sides->plans[SIDE_HEAD]};
    g_autoptr(Report) rows = report_new();
    if (!pair_results(&pairing, rows, error))
        return NULL;
    for (size_t i = 0; i < rows->comparisons->len; i++) {
        Series *series = &report_at(rows, i)->series;
        series->paired = !filling->request->head_only;
        for (Side side = 0; side < SIDE_COUNT; side++)
            if (series->status[side] == STATUS_OK)
                series->warm_up[side] = series_result(series, side, pairing.sides[side])->value;
    }
    return g_steal_pointer(&rows);
}

/* Benchmarks that the base's own harness files gave, and the head's do not, take the place of whatever the
 * head's files made of them on the base. */
static bool add_lost_rows(const Filling *filling, const Entry *entry, Report *rows, GError **error) {
    g_autoptr(Report) own =
        pair_entry(filling, entry, entry->own_listing, entry->runners[SIDE_HEAD]->first, error);
    if (!own)
        return false;
    g_autoptr(GHashTable) lost = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) on_base = g_hash_table_new(g_str_hash, g_str_equal);
    size_t kept = rows->comparisons->len;
    for (size_t i = 0; i < kept; i++)
        if (report_at(rows, i)->series.status[SIDE_BASE] != STATUS_ABSENT)
            g_hash_table_add(on_base, (char *)report_at(rows, i)->series.id.name);
    for (size_t i = 0; i < own->comparisons->len; i++) {
        const Series *series = &report_at(own, i)->series;
        const GPtrArray *now = results_of(entry->runners[SIDE_HEAD]->first, series->id.name);
        bool benchmark_lives = now && ((const Result *)now->pdata[0])->status == STATUS_OK;
        if (series_is_live(series) && entry->runners[SIDE_BASE] &&
            !g_hash_table_contains(on_base, series->id.name))
            issues_add(filling->report->issues, &(Issue){ISSUE_HARNESS_LOST_ROW, series->id, .count = 1});
        if (series->status[SIDE_BASE] != STATUS_OK || series->status[SIDE_HEAD] == STATUS_OK)
            continue;
        if (!benchmark_lives)
            g_hash_table_add(lost, (char *)series->id.name);
        g_ptr_array_add(rows->comparisons, g_steal_pointer(&own->comparisons->pdata[i]));
    }
    while (kept-- > 0)
        if (g_hash_table_contains(lost, report_at(rows, kept)->series.id.name))
            g_ptr_array_remove_index(rows->comparisons, kept);
    return true;
}

static void remember_selector(GHashTable *selectors, const Series *series, const Results *results) {
    const Result *result = series_result(series, SIDE_HEAD, results);
    if (selectors && result)
        g_hash_table_insert(selectors, benchmark_path(series->id.suite, row_id_stem(&series->id)),
                            g_strdup(result_selector(result)));
}

static bool add_contest(Filling *filling, const Entry *entry, Runner *const *runners, GArray *contests,
                        GError **error) {
    const Runner *base = runners[SIDE_BASE], *head = runners[SIDE_HEAD];
    g_autoptr(Report) rows = pair_entry(filling, entry, base ? base->first : NULL, head->first, error);
    if (!rows || (entry->own_listing && !head->is_traced && !add_lost_rows(filling, entry, rows, error)))
        return false;
    RunnerPair contest = {{runners[SIDE_BASE], runners[SIDE_HEAD]}, filling->report->comparisons->len};
    for (size_t i = 0; i < rows->comparisons->len; i++) {
        Series *series = &report_at(rows, i)->series;
        bool is_wanted = request_wants(filling->request, series);
        filling->wanted += is_wanted;
        if (!is_wanted || !shard_owns(filling->request, entry, series)) {
            contest.is_filtered = true;
            continue;
        }
        remember_selector(filling->request->selectors, series, head->first);
        g_ptr_array_add(filling->report->comparisons, g_steal_pointer(&rows->comparisons->pdata[i]));
        contest.row_count++;
    }
    contest.is_filtered |= filling->request->benchmarks != NULL;
    if (contest.row_count > 0)
        g_array_append_val(contests, contest);
    return true;
}

static void note_base_failure(const Entry *entry, Report *report) {
    if (entry->base_error && entry->is_new)
        issues_add(report->issues, &(Issue){ISSUE_SUITE_ADDED, {entry->name}, entry->base_error->message});
    else if (entry->base_error)
        report_add_broken_base(report, entry->name, entry->base_error);
}

GArray *rows_from_lineup(const GArray *lineup, const Sides *sides, const GateRequest *request, Report *report,
                         GError **error) {
    g_autoptr(GArray) contests = g_array_new(false, false, sizeof(RunnerPair));
    Filling filling = {sides, request, report};
    for (size_t i = 0; i < lineup->len; i++) {
        const Entry *entry = lineup_at(lineup, i);
        if (!add_contest(&filling, entry, entry->runners, contests, error) ||
            (entry->tracers[SIDE_HEAD] && !add_contest(&filling, entry, entry->tracers, contests, error)))
            return NULL;
    }
    /* Another shard's suites may hold what the filter is after. */
    if (request->filter && filling.wanted == 0 &&
        (!request->shards || lineup->len == sides->plans[SIDE_HEAD]->suites->len)) {
        fail(error, "the filter '%s' matches no benchmark; it is a glob over suite/name, as in '*parse*'",
             request->filter);
        return NULL;
    }
    for (size_t i = 0; i < lineup->len; i++)
        note_base_failure(lineup_at(lineup, i), report);
    return g_steal_pointer(&contests);
}
