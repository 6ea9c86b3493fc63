/* One round of the measuring loop. Every process that it starts ends as samples, an issue or the error. */
#include "measure/loop.h"

#include "harness/shell.h"
#include "judge/pairing.h"
#include "judge/unread.h"
#include "measure/samples.h"

enum { MOST_PADDING = 4096, BASE_FAILURES_TO_GIVE_UP = 3, LOCKSTEP_RETRIES = 10 };

typedef struct {
    Loop *loop;
    const RunnerPair *pair;
    GPtrArray *rows, *tests; /* Series, and the SequentialTest of each */
    size_t benchmarks;
    GPtrArray *selectors[SIDE_COUNT]; /* NULL for a whole suite */
    Round round;
    RoundResult result;
} Batch;

static void batch_clear(Batch *batch) {
    batch->loop->report->seconds += batch->result.seconds;
    g_ptr_array_unref(batch->rows);
    g_ptr_array_unref(batch->tests);
    for (Side side = 0; side < SIDE_COUNT; side++)
        g_clear_pointer(&batch->selectors[side], g_ptr_array_unref);
    round_result_clear(&batch->result);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Batch, batch_clear)

static GPtrArray *selectors_of(const GPtrArray *items, Side side) {
    g_autoptr(GPtrArray) selectors = g_ptr_array_new();
    for (size_t i = 0; i < items->len; i++) {
        const char *selector = ((const WorkItem *)items->pdata[i])->selectors[side];
        if (!selector)
            return NULL;
        g_ptr_array_add(selectors, (char *)selector);
    }
    return selectors_distinct(selectors);
}

static void add_item(Batch *batch, const WorkItem *item) {
    for (size_t row = item->first_row; row < item->first_row + item->row_count; row++) {
        g_ptr_array_add(batch->rows, loop_series(batch->loop, row));
        g_ptr_array_add(batch->tests, &batch->loop->tests[row]);
    }
    batch->benchmarks += item->benchmarks;
}

static const Results *results_of_side(const Batch *batch, Side side) {
    return batch->result.sides[side].results;
}

static bool has_failure(const RoundResult *result) {
    return result->sides[SIDE_BASE].error || result->sides[SIDE_HEAD].error;
}

static bool matters(const Batch *batch, const RowId *id, const Result *row) {
    const MeasureOptions *options = batch->loop->options;
    if (options->filter && !benchmark_matches(options->filter, id->suite, id->name))
        return false;
    RowRules rules = rules_for_row(options->policy, &(Series){*id, .better = row->better, .role = row->role});
    return rules.gated || (row->status == STATUS_FAILED && !rules.ignored);
}

/* The rows were fixed by the warm-up, so one that appears later is compared with nothing. */
static void find_late_rows(const Batch *batch, Side side) {
    const Results *results = results_of_side(batch, side);
    const Runner *runner = batch->pair->runners[side];
    for (size_t i = 0; results && runner->is_first_whole && i < results->rows->len; i++) {
        const Result *row = results_at(results, i);
        bool is_known = results_of(results, row->name)->len > 1
                            ? results_find(runner->first, row->name, row->metric) != NULL
                            : results_of(runner->first, row->name) != NULL;
        bool is_new_failure = row->status == STATUS_FAILED && !is_known;
        if (!result_is_new_value(row, runner->first) && !is_new_failure)
            continue;
        RowId id = result_id(batch->pair->runners[SIDE_HEAD]->suite->name, row);
        if (g_hash_table_contains(batch->loop->late_rows, &id) || !matters(batch, &id, row))
            continue;
        RowId copy = row_id_copy(&id);
        g_hash_table_add(batch->loop->late_rows, g_memdup2(&copy, sizeof copy));
        issues_add(batch->loop->report->issues, &(Issue){ISSUE_LATE_ROW, id, .side = side, .count = 1});
    }
}

static void add_samples_of(const Batch *batch) {
    Results *const results[] = {batch->result.sides[SIDE_BASE].results,
                                batch->result.sides[SIDE_HEAD].results};
    Mode mode = batch->round.kind == ROUND_IN_LOCKSTEP ? MODE_LOCKSTEP : MODE_TURNS;
    for (size_t i = 0; i < batch->rows->len; i++)
        samples_add(batch->rows->pdata[i], results, mode);
    for (Side side = 0; side < SIDE_COUNT; side++)
        find_late_rows(batch, side);
}

/* Whether CPU time is nothing like the warm-up's: the sides get in each other's way. Starting a process
 * varies by some milliseconds, which say nothing of that. */
static bool was_disturbed(const Batch *batch) {
    const double least_seconds = batch->pair->runners[SIDE_HEAD]->is_timed ? 0.02 : 0;
    size_t far_off = 0, clocked = 0;
    for (size_t i = 0; i < batch->rows->len; i++) {
        const Series *series = batch->rows->pdata[i];
        for (Side side = 0; series_is_live(series) && side < SIDE_COUNT; side++) {
            const Result *now = usable_result(series, side, results_of_side(batch, side));
            const Result *first = series_result(series, side, batch->pair->runners[side]->first);
            if (!now || first->cpu_time <= 0)
                continue;
            clocked++;
            far_off += fabs(now->cpu_time - first->cpu_time) > least_seconds &&
                       (now->cpu_time < first->cpu_time / 4 || now->cpu_time > first->cpu_time * 4);
        }
    }
    return far_off > 0 && 2 * far_off >= clocked;
}

static bool lacks_a_selected_benchmark(const Batch *batch) {
    for (size_t i = 0; batch->selectors[SIDE_HEAD] && i < batch->rows->len; i++) {
        const Series *series = batch->rows->pdata[i];
        for (Side side = 0; series_is_live(series) && side < SIDE_COUNT; side++)
            if (!results_of(results_of_side(batch, side), series_name_on(series, side)))
                return true;
    }
    return false;
}

/* Whether a side's process failed, lacked one of the batch's rows or turned a flag false. */
static bool went_wrong(const Batch *batch, const RoundResult *result, Side side) {
    const Results *results = result->sides[side].results;
    for (size_t i = 0; results && i < batch->rows->len; i++) {
        const Series *series = batch->rows->pdata[i];
        if (!series_is_live(series) || series->role == ROLE_DETAIL)
            continue;
        const Result *now = usable_result(series, side, results);
        const Result *first = series_result(series, side, batch->pair->runners[side]->first);
        if (!now || (now->role == ROLE_CHECK && now->value < first->value))
            return true;
    }
    return result->sides[side].error != NULL;
}

/* Lockstep is to blame for what goes wrong on the head only if it does the same to the base, or to the head
 * every time. If it does neither, it counts as in turns, unless it could be a rare collision. That is doubt.
 */
static bool account_for_lockstep_failure(Batch *batch, GError **error) {
    Execution *head = &batch->result.sides[SIDE_HEAD];
    if (!went_wrong(batch, &batch->result, SIDE_HEAD) || went_wrong(batch, &batch->result, SIDE_BASE))
        return true;
    Round round = batch->round;
    bool has_always_failed = true;
    for (unsigned retry = 0; retry < LOCKSTEP_RETRIES; retry++) {
        round.first = retry % SIDE_COUNT;
        g_auto(RoundResult) again = {0};
        if (!round_run(batch->loop->options->executor, &round, &again, error))
            return false;
        batch->result.seconds += again.seconds;
        has_always_failed &= went_wrong(batch, &again, SIDE_HEAD);
        if (went_wrong(batch, &again, SIDE_BASE) || (has_always_failed && retry > 0))
            return true;
    }
    Runner *const *runners = batch->pair->runners;
    /* Two at once take twice the time and the memory, and a timer may fire early by the clock that stops. */
    bool is_own = head->usage.ending == ENDED_ITSELF && !was_killed(head->usage.status) &&
                  !has_read_clock(head) &&
                  !could_collide(runners[SIDE_BASE]->first_trace, runners[SIDE_HEAD]->first_trace);
    if (is_own && !head->error) {
        add_samples_of(batch);
        return true;
    }
    if (head->error && (is_own || has_crashed(head->usage.status, head->trace))) {
        g_propagate_error(error, g_steal_pointer(&head->error));
        return false;
    }
    RowId suite = {batch->pair->runners[SIDE_HEAD]->suite->name};
    const char *what =
        head->error ? head->error->message : "the head left out a benchmark or reported a check as false";
    issues_add(batch->loop->report->issues, &(Issue){ISSUE_FAILED_IN_LOCKSTEP, suite, what});
    return true;
}

static bool account_for_failure(Batch *batch, Group *group, BatchEnding *ending, GError **error) {
    Report *report = batch->loop->report;
    Side side = batch->result.sides[SIDE_HEAD].error ? SIDE_HEAD : SIDE_BASE;
    Execution *failed = &batch->result.sides[side];
    if (batch->selectors[side] && failed->usage.ending == ENDED_ITSELF) {
        if (!round_retry(batch->loop->options->executor, &batch->round, side, &batch->result, report->issues,
                         error))
            return false;
        if (failed->error) {
            *ending = BATCH_FILTER_FAILED;
            return true;
        }
        /* The retry is not of this round, so it is no partner for the head's process. */
        g_clear_pointer(&failed->results, results_free);
    } else if (side == SIDE_HEAD) {
        g_propagate_error(error, g_steal_pointer(&failed->error));
        return false;
    } else if (failed->usage.ending == ENDED_BY_TIMEOUT ||
               ++group->base_failures >= BASE_FAILURES_TO_GIVE_UP) {
        report_add_broken_base(report, batch->pair->runners[SIDE_HEAD]->suite->name, failed->error);
        *ending = BATCH_BASE_BROKEN;
    } else {
        issues_add(report->issues,
                   &(Issue){ISSUE_ROUND_DISCARDED, .detail = failed->error->message, .count = 1});
    }
    add_samples_of(batch);
    return true;
}

static bool run_round(Batch *batch, GError **error) {
    const Loop *loop = batch->loop;
    if (!round_run(loop->options->executor, &batch->round, &batch->result, error))
        return false;
    unread_weigh_round(loop->report->issues, loop->options->policy,
                       batch->pair->runners[SIDE_HEAD]->suite->name, batch->result.sides[SIDE_HEAD].results);
    return true;
}

static Batch batch_of(Loop *loop, const Group *group, const GPtrArray *items, bool is_relinked) {
    Batch batch = {loop, group->pair, g_ptr_array_new(), g_ptr_array_new()};
    for (size_t i = 0; i < items->len; i++)
        add_item(&batch, items->pdata[i]);
    for (Side side = 0; side < SIDE_COUNT; side++) {
        batch.round.runners[side] = group->pair->runners[side];
        batch.round.selectors[side] = batch.selectors[side] = selectors_of(items, side);
    }
    batch.round.first = g_rand_boolean(loop->options->random) ? SIDE_BASE : SIDE_HEAD;
    batch.round.padding = g_rand_int_range(loop->options->random, 0, MOST_PADDING);
    batch.round.is_relinked = is_relinked;
    if (is_relinked)
        batch.round.kind = group->choice.mode == MODE_LOCKSTEP ? ROUND_IN_LOCKSTEP : ROUND_IN_TURNS;
    else
        batch.round.kind = group_next_kind(group, batch.tests);
    if (batch.round.kind == ROUND_IN_LOCKSTEP)
        batch.round.preload = group_preload(group);
    /* Programs that share a lock may wait for each other for ever. */
    batch.round.timeout = 5 + 20 * group->seconds;
    return batch;
}

bool batch_run(Loop *loop, Group *group, const GPtrArray *items, bool is_suspect, BatchEnding *ending,
               GError **error) {
    g_auto(Batch) batch = batch_of(loop, group, items, false);
    if (!run_round(&batch, error))
        return false;

    *ending = BATCH_DONE;
    if (batch.round.kind == ROUND_IN_LOCKSTEP &&
        (went_wrong(&batch, &batch.result, SIDE_BASE) || went_wrong(&batch, &batch.result, SIDE_HEAD) ||
         was_disturbed(&batch))) {
        mode_give_up(&group->choice, "the two sides cannot run at once");
        return account_for_lockstep_failure(&batch, error);
    }
    if (has_failure(&batch.result))
        return account_for_failure(&batch, group, ending, error);
    if (lacks_a_selected_benchmark(&batch)) {
        *ending = BATCH_FILTER_FAILED;
        return true;
    }
    group->base_failures = 0;
    if (batch.round.kind == ROUND_IN_LOCKSTEP)
        group_take_times(loop, group, &batch.result, false);
    add_samples_of(&batch);
    group_update_mode(group, batch.tests, batch.benchmarks, batch.round.kind, &batch.result, is_suspect);
    return true;
}

/* Each layout needs its own count, or they would all share the error of one. */
static bool count_busy_cores(const Batch *batch, Group *group, GError **error) {
    if (batch->round.kind != ROUND_IN_LOCKSTEP || group->choice.timing != TIMING_WORK_AND_CORES)
        return true;
    Round round = batch->round;
    round.kind = ROUND_PROBED;
    round.preload = PRELOAD_NOTHING;
    g_auto(RoundResult) result = {0};
    if (!round_run(batch->loop->options->executor, &round, &result, error))
        return false;
    batch->loop->report->seconds += result.seconds;
    if (!has_failure(&result))
        rechecks_add_round(group->rechecks,
                           (Usage[]){result.sides[SIDE_BASE].usage, result.sides[SIDE_HEAD].usage}, 1);
    return true;
}

bool batch_run_relinked(Loop *loop, Group *group, const GPtrArray *items, bool has_gone_wrong[SIDE_COUNT],
                        GError **error) {
    g_auto(Batch) batch = batch_of(loop, group, items, true);
    if (!count_busy_cores(&batch, group, error) || !run_round(&batch, error))
        return false;
    for (Side side = 0; side < SIDE_COUNT; side++)
        has_gone_wrong[side] = went_wrong(&batch, &batch.result, side);
    if (!has_gone_wrong[SIDE_BASE] && !has_gone_wrong[SIDE_HEAD] && batch.round.kind == ROUND_IN_LOCKSTEP)
        has_gone_wrong[SIDE_BASE] = !group_take_times(loop, group, &batch.result, true);
    for (size_t i = 0; !has_gone_wrong[SIDE_BASE] && !has_gone_wrong[SIDE_HEAD] && i < batch.rows->len; i++)
        samples_add_relinked(batch.rows->pdata[i], results_of_side(&batch, SIDE_BASE),
                             results_of_side(&batch, SIDE_HEAD));
    return true;
}

bool batch_run_head(Loop *loop, const RunnerPair *pair, GError **error) {
    g_auto(Batch) batch = {loop, pair, g_ptr_array_new(), g_ptr_array_new(),
                           .round = round_of_one(pair->runners[SIDE_HEAD], SIDE_HEAD, NULL)};
    add_item(&batch, &(WorkItem){pair->first_row, pair->row_count});
    if (!run_round(&batch, error))
        return false;
    if (has_failure(&batch.result)) {
        g_propagate_error(error, g_steal_pointer(&batch.result.sides[SIDE_HEAD].error));
        return false;
    }
    add_samples_of(&batch);
    return true;
}
