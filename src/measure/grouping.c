/* Divides a suite's benchmarks into the groups that share a process and a mode. */
#include "measure/loop.h"

#include "judge/pairing.h"

/* One argument may hold 128 kB, and escaping can double a name. */
enum { MOST_SELECTOR_BYTES = 30000 };

void group_free(Group *group) {
    g_array_unref(group->items);
    g_hash_table_unref(group->waiting);
    rechecks_free(group->rechecks);
    g_free(group);
}

GPtrArray *group_tests(const Loop *loop, const Group *group) {
    GPtrArray *tests = g_ptr_array_new();
    for (size_t i = 0; i < group->items->len; i++) {
        const WorkItem *item = &g_array_index(group->items, WorkItem, i);
        for (size_t row = item->first_row; row < item->first_row + item->row_count; row++)
            g_ptr_array_add(tests, &loop->tests[row]);
    }
    return tests;
}

static const Result *first_result(const RunnerPair *pair, const Series *series, Side side) {
    return series_result(series, side, pair->runners[side]->first);
}

static size_t count_benchmarks(const RunnerPair *pair) {
    return g_hash_table_size(pair->runners[SIDE_HEAD]->first->benchmarks);
}

static double warm_up_seconds(const RunnerPair *pair) {
    return pair->runners[SIDE_BASE]->first_seconds + pair->runners[SIDE_HEAD]->first_seconds;
}

/* One item for each benchmark that both sides give. */
static GArray *list_items(const Loop *loop, const RunnerPair *pair) {
    GArray *items = g_array_new(false, false, sizeof(WorkItem));
    for (size_t next = pair->first_row, end = next + pair->row_count; next < end;) {
        const RowId *benchmark = &loop_series(loop, next)->id;
        const Series *live = NULL;
        WorkItem item = {.first_row = next, .benchmarks = 1};
        for (; next < end && same_benchmark(&loop_series(loop, next)->id, benchmark); next++)
            if (!live && series_is_live(loop_series(loop, next)))
                live = loop_series(loop, next);
        if (!live)
            continue;
        item.row_count = next - item.first_row;
        for (Side side = 0; side < SIDE_COUNT; side++)
            item.selectors[side] = result_selector(first_result(pair, live, side));
        g_array_append_val(items, item);
    }
    return items;
}

/* How an item is measured. */
typedef struct {
    Mode mode;
    Timing timing;
} Method;

/* CPU time serves if it can stand in for every noisy figure that is gated. Otherwise the clock has to. */
static bool find_timing(const Loop *loop, const RunnerPair *pair, const WorkItem *item, Timing *timing) {
    bool has_cpu_time = false, has_speed = false, needs_clock = false;
    for (size_t row = item->first_row; row < item->first_row + item->row_count; row++) {
        const Series *series = loop_series(loop, row);
        if (!series_is_live(series) || series->role != ROLE_MEASURE)
            continue;
        bool is_clocked = first_result(pair, series, SIDE_BASE)->cpu_time > 0 &&
                          first_result(pair, series, SIDE_HEAD)->cpu_time > 0;
        bool is_noisy = loop->tests[row].rules.gated && !loop->tests[row].rules.exact;
        has_cpu_time |= is_clocked;
        needs_clock |= is_noisy && !is_clocked;
        has_speed |= is_noisy && series_is_speed(series);
    }
    *timing = needs_clock ? TIMING_CLOCK : TIMING_CPU;
    return needs_clock ? has_speed && !pair_works_elsewhere(pair) : has_cpu_time;
}

/* Lockstep keeps the ratio of two times, and not the times themselves. */
static bool has_limit_on_speed(const Loop *loop, const WorkItem *item) {
    for (size_t row = item->first_row; row < item->first_row + item->row_count; row++)
        if (rules_have_limit(&loop->tests[row].rules) && series_is_speed(loop_series(loop, row)))
            return true;
    return false;
}

static Method method_for(const Loop *loop, const RunnerPair *pair, const WorkItem *item) {
    const Runner *head = pair->runners[SIDE_HEAD];
    Method method = {runner_mode(head, loop->options->policy)};
    if (head->sized || head->service || pair->runners[SIDE_BASE]->service)
        return (Method){MODE_TURNS};
    bool may_share_a_core = !runner_shares_a_file(head) && !head->policy->needs_gpu &&
                            !head->policy->trace_gpu && !has_limit_on_speed(loop, item);
    if (method.mode != MODE_TURNS && may_share_a_core && find_timing(loop, pair, item, &method.timing))
        return method;
    if (method.mode == MODE_LOCKSTEP)
        issues_add(loop->report->issues, &(Issue){ISSUE_LOCKSTEP_UNSUITED});
    return (Method){MODE_TURNS};
}

/* Runs one benchmark on one side. `works` says whether the filter gave it. */
static bool run_trial(Loop *loop, const RunnerPair *pair, const WorkItem *item, Side side,
                      RoundResult *result, bool *works, GError **error) {
    const Executor *executor = loop->options->executor;
    g_autoptr(GPtrArray) selectors = g_ptr_array_new();
    g_ptr_array_add(selectors, (char *)item->selectors[side]);
    Round round = round_of_one(pair->runners[side], side, selectors);
    const Execution *trial = &result->sides[side];
    if (!round_run(executor, &round, result, error))
        return false;
    if (trial->error && !round_retry(executor, &round, side, result, loop->report->issues, error))
        return false;
    loop->report->seconds += result->seconds;
    *works =
        !trial->error && results_of(trial->results, series_name_on(loop_series(loop, item->first_row), side));
    return true;
}

/* Sets `start_up` as in Group, and leaves it alone if the filter does not work. A
 * process may leave files that slow the next, so the base gets a trial too. */
static bool try_filter(Loop *loop, const RunnerPair *pair, const WorkItem *item, double *start_up,
                       GError **error) {
    g_auto(RoundResult) of_head = {0}, of_base = {0};
    bool works_on_head = false, works_on_base = false;
    if (!run_trial(loop, pair, item, SIDE_HEAD, &of_head, &works_on_head, error) ||
        !run_trial(loop, pair, item, SIDE_BASE, &of_base, &works_on_base, error))
        return false;
    const Execution *trial = &of_head.sides[SIDE_HEAD];
    size_t all = count_benchmarks(pair);
    if (works_on_head && works_on_base && (all == 1 || g_hash_table_size(trial->results->benchmarks) < all))
        *start_up = start_up_in_benchmarks(
            all, fmin(pair->runners[SIDE_HEAD]->first_seconds, pair->runners[SIDE_BASE]->first_seconds),
            trial->usage.wall);
    return true;
}

static Group *start_group(Loop *loop, const RunnerPair *pair, Method method) {
    Group *group = g_new(Group, 1);
    *group = (Group){pair, g_array_new(false, false, sizeof(WorkItem)), method.mode, method.timing,
                     .waiting = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    g_ptr_array_add(loop->groups, group);
    return group;
}

static void add_small_groups(Loop *loop, const RunnerPair *pair, const GArray *items, double start_up) {
    /* One process must show which benchmark works in parallel, unless that is far dearer. */
    bool goes_alone = clock_is_serial(pair->runners[SIDE_HEAD]) && start_up < 2;
    size_t size = goes_alone ? 1 : group_size(count_benchmarks(pair), start_up);
    struct {
        Group *group;
        size_t bytes;
    } filling[MODE_LOCKSTEP + 1][TIMING_CLOCK + 1] = {0}, *last;
    for (size_t i = 0; i < items->len; i++) {
        const WorkItem *item = &g_array_index(items, WorkItem, i);
        Method method = method_for(loop, pair, item);
        last = &filling[method.mode][method.timing];
        if (!last->group || last->group->items->len >= size || last->bytes > MOST_SELECTOR_BYTES) {
            last->group = start_group(loop, pair, method);
            last->group->start_up = start_up;
            last->bytes = 0;
        }
        g_array_append_vals(last->group->items, item, 1);
        last->group->seconds += warm_up_seconds(pair) / count_benchmarks(pair);
        last->bytes += MAX(strlen(item->selectors[SIDE_BASE]), strlen(item->selectors[SIDE_HEAD])) + 4;
    }
}

bool groups_add(Loop *loop, const RunnerPair *pair, bool may_select, GError **error) {
    const Runner *head = pair->runners[SIDE_HEAD];
    g_autoptr(GArray) items = list_items(loop, pair);
    if (items->len == 0)
        return true;
    bool can_select = may_select && runner_can_select(pair->runners[SIDE_BASE]) && runner_can_select(head);
    if (can_select && (items->len > 1 || pair->is_filtered)) {
        double start_up = NAN;
        if (!try_filter(loop, pair, &g_array_index(items, WorkItem, items->len / 2), &start_up, error))
            return false;
        if (!isnan(start_up)) {
            add_small_groups(loop, pair, items, start_up);
            return true;
        }
        if (head->policy->only)
            issues_add(loop->report->issues, &(Issue){ISSUE_SELECTION_FAILED, {head->suite->name}});
    }
    WorkItem whole = {pair->first_row, pair->row_count, .benchmarks = count_benchmarks(pair)};
    Group *group = start_group(loop, pair, method_for(loop, pair, &whole));
    g_array_append_val(group->items, whole);
    group->seconds = warm_up_seconds(pair);
    return true;
}
