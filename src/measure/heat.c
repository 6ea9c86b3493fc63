#include "measure/heat.h"

#include "judge/duplicates.h"
#include "judge/pairing.h"
#include "measure/launch.h"

enum { MOST_PADDING = 4096, MISSES_TO_GIVE_UP = 6 };

void heat_clear(Heat *heat) {
    g_clear_pointer(&heat->entrants, g_ptr_array_unref);
    for (Side side = 0; side < SIDE_COUNT; side++)
        g_clear_pointer(&heat->results[side], results_free);
}

static GPtrArray *selectors_for(const Heat *heat, Side side) {
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) selectors = g_ptr_array_new();
    for (size_t i = 0; i < heat->entrants->len; i++) {
        const char *selector = ((const WorkItem *)heat->entrants->pdata[i])->selectors[side];
        if (!selector)
            return NULL;
        if (g_hash_table_add(seen, (char *)selector))
            g_ptr_array_add(selectors, (char *)selector);
    }
    return g_steal_pointer(&selectors);
}

static bool collect(Heat *heat, Side side, Launch *launch, GError **error) {
    heat->failed_side = side;
    heat->facts.sides[side] = launch->completion.usage;
    heat->results[side] = launch_collect(launch, heat->contest->runners[side], error);

    return heat->results[side] &&
           duplicates_align(heat->contest->runners[side]->first, &heat->results[side], error);
}

static bool prepare(Heat *heat, Side side, size_t padding, Launch *launch, GError **error) {
    g_autoptr(GPtrArray) selectors = selectors_for(heat, side);
    heat->failed_side = side;
    if (!launch_init(launch, heat->contest->runners[side], selectors, padding, error))
        return false;
    launch->command.probed = heat->kind == ROUND_PROBED;
    if (heat->kind == ROUND_IN_LOCKSTEP)
        launch->command.timeout =
            fmin(2 * launch->command.timeout, heat->timeout > 0 ? heat->timeout : INFINITY);
    return true;
}

bool heat_run(Heat *heat, GRand *random, GError **error) {
    Side first = g_rand_boolean(random) ? SIDE_BASE : SIDE_HEAD, second = !first;
    size_t padding = g_rand_int_range(random, 0, MOST_PADDING);
    g_auto(Launch) one = {0}, other = {0};
    for (size_t i = 0; i < heat->entrants->len; i++)
        heat->facts.benchmarks += ((const WorkItem *)heat->entrants->pdata[i])->benchmarks;
    if (heat->kind != ROUND_IN_LOCKSTEP)
        return prepare(heat, first, padding, &one, error) &&
               process_run(&one.command, &one.completion, error) && collect(heat, first, &one, error) &&
               prepare(heat, second, padding, &other, error) &&
               process_run(&other.command, &other.completion, error) && collect(heat, second, &other, error);

    if (!prepare(heat, first, padding, &one, error) || !prepare(heat, second, padding, &other, error))
        return false;
    Completion completions[2] = {0};
    bool has_run = process_run_together((Command[]){one.command, other.command}, completions, error);
    one.completion = completions[0];
    other.completion = completions[1];
    return has_run && collect(heat, first, &one, error) && collect(heat, second, &other, error);
}

/* Walks the live rows of a heat, with what each side gave for them. */
typedef struct {
    size_t entrant, row;
    Series *series;
    const Result *results[SIDE_COUNT];
} Cursor;

static bool advance(const Heat *heat, const Report *report, Cursor *cursor) {
    for (; cursor->entrant < heat->entrants->len; cursor->entrant++, cursor->row = 0) {
        const WorkItem *entrant = heat->entrants->pdata[cursor->entrant];
        while (cursor->row < entrant->row_count) {
            cursor->series = &report_at(report, entrant->first_row + cursor->row++)->series;
            if (!series_is_live(cursor->series))
                continue;
            for (Side side = 0; side < SIDE_COUNT; side++) {
                const Result *result = series_result(cursor->series, side, heat->results[side]);
                bool is_other_kind = result && result->status == STATUS_OK &&
                                     ((cursor->series->role == ROLE_CHECK) != (result->role == ROLE_CHECK) ||
                                      !same(result->unit, cursor->series->id.unit));
                cursor->results[side] = is_other_kind ? NULL : result;
            }
            return true;
        }
    }
    return false;
}

static bool is_ok(const Result *result) {
    return result && result->status == STATUS_OK;
}

static bool fails_again(const Heat *heat) {
    g_autoptr(GPtrArray) selectors = selectors_for(heat, heat->failed_side);
    Usage usage;
    g_autoptr(Results) results =
        runner_run(heat->contest->runners[heat->failed_side], selectors, &usage, NULL);
    return !results;
}

bool heat_could_blame_filter(const Heat *heat, bool has_run, const Report *report) {
    if (!((const WorkItem *)heat->entrants->pdata[0])->selectors[SIDE_HEAD])
        return false;
    if (!has_run)
        return heat->facts.sides[heat->failed_side].ending == ENDED_ITSELF && fails_again(heat);
    for (Cursor at = {0}; advance(heat, report, &at);) {
        const char *base_name = at.series->former_name ? at.series->former_name : at.series->id.name;
        if (!results_of(heat->results[SIDE_BASE], base_name) ||
            !results_of(heat->results[SIDE_HEAD], at.series->id.name))
            return true;
    }
    return false;
}

bool heat_was_disturbed(const Heat *heat, const Report *report) {
    size_t strays = 0, clocked = 0;
    for (Cursor at = {0}; advance(heat, report, &at);)
        for (Side side = 0; side < SIDE_COUNT; side++) {
            const Result *now = at.results[side],
                         *first = series_result(at.series, side, heat->contest->runners[side]->first);
            if (!is_ok(now) ? at.series->role != ROLE_DETAIL
                            : now->role == ROLE_CHECK && now->value < first->value)
                return true;
            clocked += now && first->cpu_time > 0;
            strays += now && first->cpu_time > 0 &&
                      (now->cpu_time < first->cpu_time / 4 || now->cpu_time > first->cpu_time * 4);
        }
    return strays > 0 && 2 * strays >= clocked;
}

void heat_find_worst_log_ratio(Heat *heat, const Report *report) {
    for (Cursor at = {0}; advance(heat, report, &at);) {
        const Result *base = at.results[SIDE_BASE], *head = at.results[SIDE_HEAD];
        if (is_ok(base) && is_ok(head) && base->cpu_time > 0 && head->cpu_time > 0)
            heat->facts.worst_log_ratio =
                fmax(heat->facts.worst_log_ratio, log(head->cpu_time / base->cpu_time));
    }
}

void heat_record(const Heat *heat, Report *report, bool counts) {
    for (Cursor at = {0}; advance(heat, report, &at);) {
        const Result *base = at.results[SIDE_BASE], *head = at.results[SIDE_HEAD];
        /* A row that the base gives only at times says nothing against the head. */
        if (!is_ok(base)) {
            if (++at.series->misses[SIDE_BASE] >= MISSES_TO_GIVE_UP &&
                series_count(at.series, SIDE_BASE) < at.series->misses[SIDE_BASE] / 2)
                series_set_status(at.series, SIDE_BASE, base);
            continue;
        }
        if (!is_ok(head) && at.series->role != ROLE_DETAIL && at.series->misses[SIDE_BASE] == 0)
            series_set_status(at.series, SIDE_HEAD, head);
        bool by_cpu =
            heat->kind == ROUND_IN_LOCKSTEP && is_ok(head) && base->cpu_time > 0 && head->cpu_time > 0;
        for (Side side = 0; is_ok(head) && (counts || at.series->role == ROLE_CHECK) && side < SIDE_COUNT;
             side++) {
            const Result *result = at.results[side];
            series_add(at.series, side,
                       (Sample){by_cpu ? result->cpu_time : result->value, result->rounding});
        }
    }
}
