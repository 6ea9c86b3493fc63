#include "measure/schedule.h"

#include "judge/judge.h"
#include "judge/layouts.h"
#include "judge/limits.h"
#include "judge/values.h"

bool row_is_settled(const SequentialTest *test) {
    return !sequential_is_open(test) || test->is_confirmed || layouts_clear_row(test);
}

static void weigh(SequentialTest *test, const Plan *policy, unsigned min_rounds, ItemStatus *status) {
    const Series *series = test->series;
    status->failed |= judge_is_broken(series, &test->rules, policy);
    if (!series_is_live(series) || series->role == ROLE_DETAIL)
        return;
    if (series->role == ROLE_CHECK) {
        status->open |= series_count(series, SIDE_HEAD) < FEWEST_ROUNDS;
        return;
    }
    sequential_update(test);
    status->rounds = MAX(status->rounds, test->rounds);

    bool has_regressed =
        test->is_confirmed || (sequential_verdict(test) == VERDICT_REGRESSED && !test->is_unconfirmed);
    status->failed |=
        test->rules.gated && has_regressed && (test->rules.exact || !values_are_replayed(series));
    bool is_size = role_is_size(series->role);
    status->open |= test->rounds < MAX(is_size ? 1 : 2, test->rules.gated ? min_rounds : 0);
    LimitState limit = limit_check(series, &test->rules, (LimitTest){test->row_rate}).state;
    status->failed |= limit == LIMIT_CROSSED;
    status->open |= limit == LIMIT_UNSURE;
    status->is_unsure |= limit == LIMIT_UNSURE;
    status->has_steady_count |=
        test->rules.gated && !is_size && sequential_is_fixed(test) && test->rounds < ROUNDS_TO_CLEAR;
    if (row_is_settled(test))
        return;
    status->open = true;
    status->is_unsure |= test->rounds >= ROUNDS_TO_CLEAR || !sequential_rules_out_regression(test);
    status->suspicion = fmax(status->suspicion, sequential_suspicion(test));
    status->may_overrun |=
        sequential_estimate(test) > fmax(log(1.5), test->limit) || sequential_leans_worse(test);
}

ItemStatus item_status_of(SequentialTest *tests, size_t count, const Plan *policy, unsigned min_rounds) {
    ItemStatus status = {0};
    for (size_t i = 0; i < count; i++)
        weigh(&tests[i], policy, min_rounds, &status);
    status.failed &= min_rounds == 0;
    return status;
}

/* A failure with few rounds behind it, or none, still leaves the other rows time to show themselves. */
enum {
    ROUNDS_AFTER_ANY_FAILURE = ROUNDS_TO_CLEAR,
    SWEEPS_AFTER_A_REGRESSION = 4,
    MOST_SECONDS_AFTER_A_FAILURE = 90,
    BRIEF_SECONDS_AFTER_A_REGRESSION = 2
};

/* Less suspicion than this is what noise gives a row now and then. */
static const double slight_suspicion = 0.1;

/* A count seldom differs between processes, so only this much of the budget goes to making sure. */
static const double steady_count_share = 0.1;

void schedule_init(Schedule *schedule, double budget, unsigned max_rounds) {
    *schedule =
        (Schedule){g_array_new(false, false, sizeof(Item)), g_array_new(false, false, sizeof(Allowance)),
                   .max_rounds = max_rounds ? max_rounds : G_MAXUINT};
    schedule_add_allowance(schedule, budget);
    schedule_reopen(schedule);
}

void schedule_clear(Schedule *schedule) {
    g_clear_pointer(&schedule->items, g_array_unref);
    g_clear_pointer(&schedule->allowances, g_array_unref);
}

size_t schedule_add_allowance(Schedule *schedule, double budget) {
    g_array_append_vals(schedule->allowances, &(Allowance){budget}, 1);
    schedule->budget += budget;
    return schedule->allowances->len - 1;
}

size_t schedule_add(Schedule *schedule, size_t group, double cost) {
    g_array_append_val(schedule->items, ((Item){group, {.open = true}, cost, cost, cost}));
    return schedule->items->len - 1;
}

/* Whether a pass lacks only rounds that a second budget has room for. They take at most twice as long as it
 * took to clear the usual process, so a budget that is enough for that need not be raised. */
static bool is_nearly_cleared(const Schedule *schedule) {
    double seconds = schedule->spent;
    for (size_t i = 0; i < schedule->items->len; i++) {
        const Item *item = schedule_item(schedule, i);
        if (item->status.open && (item->status.is_unsure || item->status.rounds >= ROUNDS_TO_CLEAR))
            return false;
        seconds += item->status.open ? (ROUNDS_TO_CLEAR - item->status.rounds) * item->least_cost : 0;
    }
    return isinf(schedule->deadline) && schedule->max_rounds >= ROUNDS_TO_CLEAR &&
           seconds <= 2 * schedule->budget;
}

static bool may_run(const Schedule *schedule, const Item *item, bool may_overrun) {
    const ItemStatus *status = &item->status;
    const Allowance *allowance = schedule_allowance(schedule, item->allowance);
    double share = (allowance->spent + item->batch_cost) / allowance->budget;
    if (status->rounds >= MIN(schedule->max_rounds, schedule->round_cap))
        return false;
    if (!status->open)
        return status->has_steady_count && isinf(schedule->deadline) && share <= steady_count_share;
    if (status->rounds < FEWEST_ROUNDS)
        return true;
    if (status->may_overrun || may_overrun)
        return share <= 2;
    bool shows_no_sign = status->rounds >= SWEEPS_AFTER_A_REGRESSION && status->suspicion < slight_suspicion;
    return share <= 1 && schedule->spent + item->batch_cost <=
                             (shows_no_sign ? schedule->brief_deadline : schedule->deadline);
}

static double cost_of_fewest_rounds(const Schedule *schedule) {
    double seconds = 0;
    for (size_t i = 0; i < schedule->items->len; i++) {
        const Item *item = schedule_item(schedule, i);
        if (item->status.open && item->status.rounds < FEWEST_ROUNDS)
            seconds += (FEWEST_ROUNDS - item->status.rounds) * item->cost;
    }
    return seconds;
}

bool schedule_next(const Schedule *schedule, GArray *batch) {
    /* When time is short, every item gets its fewest rounds before any gets more. */
    double owed = cost_of_fewest_rounds(schedule);
    bool is_tight = owed > 0 && schedule->spent + 2 * owed > schedule->budget;
    bool may_overrun = is_nearly_cleared(schedule);
    const Item *lead = NULL;
    for (size_t i = 0; i < schedule->items->len; i++) {
        const Item *item = schedule_item(schedule, i);
        if (!may_run(schedule, item, may_overrun))
            continue;
        if (!lead || (is_tight ? item->status.rounds < lead->status.rounds : item->turn < lead->turn))
            lead = item;
    }
    g_array_set_size(batch, 0);
    for (size_t i = 0; lead && i < schedule->items->len; i++) {
        const Item *item = schedule_item(schedule, i);
        bool is_due = is_tight ? item->status.rounds == lead->status.rounds : item->turn < lead->turn + 0.5;
        if (item->group == lead->group && is_due && may_run(schedule, item, may_overrun))
            g_array_append_val(batch, i);
    }
    return lead != NULL;
}

/* The verdict is known, so what remains is to tell its author a little more. */
static void wind_down(Schedule *schedule, unsigned rounds) {
    double sweep = 0;
    for (size_t i = 0; i < schedule->items->len; i++)
        sweep += schedule_item(schedule, i)->cost;
    double sweeps = sweep * (rounds ? SWEEPS_AFTER_A_REGRESSION : ROUNDS_AFTER_ANY_FAILURE);
    schedule->deadline =
        schedule->spent + CLAMP(fmax(schedule->spent / 2, sweeps), BRIEF_SECONDS_AFTER_A_REGRESSION,
                                MOST_SECONDS_AFTER_A_FAILURE);
    schedule->brief_deadline =
        rounds ? fmin(schedule->deadline, schedule->spent + BRIEF_SECONDS_AFTER_A_REGRESSION)
               : schedule->deadline;
    schedule->round_cap = MAX(2 * rounds, ROUNDS_AFTER_ANY_FAILURE);
}

void schedule_reopen(Schedule *schedule) {
    schedule->deadline = schedule->brief_deadline = INFINITY;
    schedule->round_cap = G_MAXUINT;
}

void schedule_update(Schedule *schedule, size_t index, ItemStatus status) {
    schedule_item(schedule, index)->status = status;
    if (status.failed && isinf(schedule->deadline))
        wind_down(schedule, status.rounds);
}

void schedule_record(Schedule *schedule, const GArray *batch, double seconds) {
    schedule->spent += seconds;
    for (size_t i = 0; i < batch->len; i++) {
        Item *item = schedule_item(schedule, g_array_index(batch, size_t, i));
        item->cost = seconds / batch->len;
        schedule_allowance(schedule, item->allowance)->spent += item->cost;
        item->least_cost = fmin(item->least_cost, item->cost);
        item->batch_cost = seconds;
        item->runs++;
        /* A suspect comes round 4 to 16 times as often, the more so the nearer it is to failing. */
        item->turn += item->status.suspicion > 0 ? 1 / (4 + 12 * item->status.suspicion) : 1;
    }
}

double schedule_least_budget(const Schedule *schedule, size_t allowance) {
    double seconds = 0;
    for (size_t i = 0; i < schedule->items->len; i++) {
        const Item *item = schedule_item(schedule, i);
        if (item->allowance != allowance)
            continue;
        if (item->status.open && !item->runs)
            return 0;
        seconds += item->runs ? FEWEST_ROUNDS * item->least_cost : 0;
    }
    return seconds;
}

double start_up_in_benchmarks(size_t count, double all_seconds, double one_seconds) {
    if (count < 2 || all_seconds <= one_seconds)
        return count;
    double each = (all_seconds - one_seconds) / (count - 1);
    return fmax(one_seconds - each, 0) / each;
}

/* Starting the harness may take a fifth as long as its benchmarks. */
size_t group_size(size_t count, double start_up) {
    return fmax(1, fmin(ceil(5 * start_up), count));
}
