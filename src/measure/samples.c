#include "measure/samples.h"

#include "judge/differences.h"
#include "judge/duplicates.h"
#include "judge/pairing.h"

enum { MISSES_TO_GIVE_UP = 6, HEAD_MISSES_FOR_EACH_OF_BASE = 3 };

const Result *usable_result(const Series *series, Side side, const Results *results) {
    const Result *result = series_result(series, side, results);
    if (!result || result->status != STATUS_OK)
        return NULL;
    bool is_same_kind =
        (series->role == ROLE_CHECK) == (result->role == ROLE_CHECK) && same(result->unit, series->id.unit);
    return is_same_kind ? result : NULL;
}

/* The head's misses break the row, unless the base has nearly as many. The base's end the rounds of a row
 * that it seldom gives. report_decide weighs the misses of rows that remain. */
static void count_miss(Series *series, Side side, const Result *result) {
    if (series->role == ROLE_DETAIL || series->status[SIDE_HEAD] != STATUS_OK)
        return;
    unsigned misses = ++series->misses[side];
    bool is_broken = misses > HEAD_MISSES_FOR_EACH_OF_BASE * series->misses[SIDE_BASE];
    bool is_seldom_given =
        series->paired && misses >= MISSES_TO_GIVE_UP && series_count(series, side) < misses / 2;
    if (side == SIDE_HEAD ? is_broken : is_seldom_given)
        series_set_status(series, side, result && result->status != STATUS_OK ? result : NULL);
}

static const Result *observe(Series *series, Side side, const Results *results) {
    if (!results || series->status[side] != STATUS_OK)
        return NULL;
    const Result *result = usable_result(series, side, results);
    const Result *given = result ? result : series_result(series, side, results);
    if (given && given->is_gap)
        series_set_status(series, side, given);
    else if (!result)
        count_miss(series, side, given);
    else if (side == SIDE_HEAD)
        differences_revise(series, result);
    /* A warm-up is traced, so it makes fewer requests than a round. */
    bool says_what_it_is = side == SIDE_BASE || series->status[SIDE_BASE] != STATUS_OK;
    if (result && says_what_it_is && series->role == ROLE_SPARSE_PERCENTILE &&
        result->role == ROLE_PERCENTILE)
        series->role = ROLE_PERCENTILE;
    return result;
}

static void add_pair(Series *series, const Result *base, const Result *head, Mode mode) {
    bool by_cpu = mode == MODE_LOCKSTEP && base->cpu_time > 0 && head->cpu_time > 0;
    series_add(series, SIDE_BASE, (Sample){by_cpu ? base->cpu_time : base->value, base->rounding});
    series_add(series, SIDE_HEAD, (Sample){by_cpu ? head->cpu_time : head->value, head->rounding});
}

void samples_add(Series *series, Results *const results[SIDE_COUNT], Mode mode) {
    const Result *base = observe(series, SIDE_BASE, results[SIDE_BASE]);
    const Result *head = observe(series, SIDE_HEAD, results[SIDE_HEAD]);
    if (!series->paired) {
        if (base)
            series_add(series, SIDE_BASE, (Sample){base->value, base->rounding});
        if (head)
            series_add(series, SIDE_HEAD, (Sample){head->value, head->rounding});
    } else if (base && head) {
        /* A flag that is false is false in any mode. */
        if (mode == series->mode || series->role == ROLE_CHECK)
            add_pair(series, base, head, mode);
    } else if (head && series->role == ROLE_CHECK && head->value < series->warm_up[SIDE_HEAD]) {
        /* With no partner it cannot be a sample, but it must not be lost. */
        count_miss(series, SIDE_HEAD, &(Result){.status = STATUS_FAILED});
    } else if (head && series->status[SIDE_BASE] != STATUS_OK && mode == MODE_TURNS) {
        g_array_append_vals(series->alone, &(Sample){head->value, head->rounding}, 1);
    }
}

void samples_add_relinked(Series *series, const Results *base, const Results *head) {
    if (series->relinked && series_is_live(series))
        add_pair(series->relinked, usable_result(series, SIDE_BASE, base),
                 usable_result(series, SIDE_HEAD, head), series->mode);
}

void samples_add_warm_up(Series *series, Side side, const Results *results) {
    const Result *result = observe(series, side, results);
    if (result && isnan(series->warm_up[side]))
        series->warm_up[side] = result->value;
}

void samples_restart(Series *series, Mode mode) {
    for (Side side = 0; series->role != ROLE_CHECK && side < SIDE_COUNT; side++)
        g_array_set_size(series->samples[side], 0);
    series_drop_layouts(series);
    series->mode = mode;
}

static bool add_to_union(Results *all, const Result *row, GError **error) {
    if (!results_of(all, row->name))
        return results_add(all, row, error);
    if (row->status != STATUS_OK) {
        Result *headline = results_of(all, row->name)->pdata[0];
        if (headline->status == STATUS_SKIPPED)
            headline->status = row->status;
        return true;
    }
    Result *known = results_find(all, row->name, row->metric);
    if (!known)
        return results_add(all, row, error);
    return same(known->unit, row->unit) ||
           fail(error, "the %s of '%s' is given in both '%s' and '%s'; print it in one unit", row->metric,
                row->name, known->unit, row->unit);
}

/* Whether `row` is one metric that failed beside others, and did so in every process. */
static bool is_failed_metric(const Result *row, const Results *own, const GPtrArray *processes) {
    for (size_t i = 0; row->status != STATUS_OK && i < processes->len; i++) {
        const Result *other = results_find(processes->pdata[i], row->name, row->metric);
        if (other && other->status == STATUS_OK)
            return false;
    }
    return row->status != STATUS_OK && results_of(own, row->name)->len > 1;
}

Results *results_union(GPtrArray *processes, GError **error) {
    const char *format = ((const Results *)processes->pdata[0])->format;
    g_autoptr(Results) names = results_new(format);
    g_autoptr(GHashTable) working = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < processes->len; i++) {
        if (!duplicates_align(names, (Results **)&processes->pdata[i], error))
            return NULL;
        const Results *results = processes->pdata[i];
        for (size_t j = 0; j < results->rows->len; j++) {
            const Result *row = results_at(results, j);
            if (row->status == STATUS_OK)
                g_hash_table_add(working, (char *)row->name);
            if (!results_of(names, row->name) && !results_add(names, row, error))
                return NULL;
        }
    }
    g_autoptr(Results) all = results_new(format);
    for (size_t i = 0; i < processes->len; i++) {
        const Results *results = processes->pdata[i];
        if (i == 0)
            issues_add_all(all->issues, results->issues);
        for (size_t j = 0; j < results->rows->len; j++) {
            const Result *row = results_at(results, j);
            if (is_failed_metric(row, results, processes) && !results_find(all, row->name, row->metric) &&
                !results_add(all, row, error))
                return NULL;
            bool works_elsewhere = row->status != STATUS_OK && g_hash_table_contains(working, row->name);
            if (!works_elsewhere && !add_to_union(all, row, error))
                return NULL;
        }
    }
    return g_steal_pointer(&all);
}
