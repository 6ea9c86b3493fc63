/* Processes of the head that have no partner on the base. */
#include "measure/loop.h"

#include "judge/judge.h"
#include "judge/limits.h"

bool head_alone_run(Loop *loop, const GArray *pairs, unsigned rounds, GError **error) {
    rounds = CLAMP(rounds, 1, loop->schedule.max_rounds);
    for (unsigned round = 0; round < rounds && pairs->len > 0; round++) {
        progress_say(loop->options->progress, false, "Measuring the head alone: round %u of %u", round + 1,
                     rounds);
        double before = loop->report->seconds;
        for (size_t i = 0; i < pairs->len; i++)
            if (!batch_run_head(loop, &g_array_index(pairs, RunnerPair, i), error))
                return false;
        double cost = loop->report->seconds - before;
        if (loop->report->seconds + cost > loop->schedule.budget)
            break;
    }
    return true;
}

static bool has_run_whole(const Loop *loop, const RunnerPair *pair) {
    for (size_t i = 0; i < loop->items->len; i++) {
        const WorkItem *item = loop->items->pdata[i];
        if (loop_group_of(loop, i)->pair == pair && !item->selectors[SIDE_HEAD] &&
            schedule_item(&loop->schedule, i)->runs > 0)
            return true;
    }
    return false;
}

static bool has_new_row(const Loop *loop, const RunnerPair *pair) {
    for (size_t row = pair->first_row; row < pair->first_row + pair->row_count; row++) {
        const Series *series = loop_series(loop, row);
        if (loop->tests[row].rules.gated && series->status[SIDE_HEAD] == STATUS_OK && !series_is_live(series))
            return true;
    }
    return false;
}

/* Rounds that select their benchmarks run neither a new one, which has to keep working after its warm-up, nor
 * one that the warm-up lacked. So the head of such a suite is run whole again. */
static bool check_other_rows(Loop *loop, const GArray *pairs, GError **error) {
    g_autoptr(GArray) unchecked = g_array_new(false, false, sizeof(RunnerPair));
    bool could_earn_a_pass = !loop->report->partial && isinf(loop->schedule.deadline);
    unsigned rounds = 1;
    for (size_t i = 0; i < pairs->len; i++) {
        const RunnerPair *pair = &g_array_index(pairs, RunnerPair, i);
        if (has_run_whole(loop, pair))
            continue;
        if (has_new_row(loop, pair))
            rounds = FEWEST_ROUNDS;
        if (has_new_row(loop, pair) || could_earn_a_pass)
            g_array_append_vals(unchecked, pair, 1);
    }
    return head_alone_run(loop, unchecked, rounds, error);
}

static bool has_new_row_near_limit(const Loop *loop, const RunnerPair *pair) {
    for (size_t row = pair->first_row; row < pair->first_row + pair->row_count; row++) {
        const Series *series = loop_series(loop, row);
        RowRules rules = judge_row_rules(loop->report, row, loop->options->policy);
        if (!series_is_live(series) && series->alone->len < loop->schedule.max_rounds &&
            series->misses[SIDE_HEAD] == 0 &&
            limit_check(series, &rules, (LimitTest){loop->row_rate}).state == LIMIT_UNSURE)
            return true;
    }
    return false;
}

/* A row that the base lacks has no rounds to hold against its limit, so the head goes on alone. */
static bool settle_new_limits(Loop *loop, const GArray *pairs, GError **error) {
    enum { MOST_PROCESSES = 100 };
    for (size_t i = 0; i < pairs->len && isinf(loop->schedule.deadline); i++) {
        const RunnerPair *pair = &g_array_index(pairs, RunnerPair, i);
        Allowance *allowance = schedule_allowance(&loop->schedule, loop_allowance_of(loop, pair));
        for (int runs = 0;
             runs < MOST_PROCESSES && (runs < FEWEST_ROUNDS || allowance->spent < allowance->budget) &&
             has_new_row_near_limit(loop, pair);
             runs++) {
            progress_say(loop->options->progress, false, "Measuring a new benchmark against its limit");
            double before = loop->report->seconds;
            if (!batch_run_head(loop, pair, error))
                return false;
            allowance->spent += loop->report->seconds - before;
        }
    }
    return true;
}

bool head_alone_finish(Loop *loop, const GArray *pairs, GError **error) {
    return check_other_rows(loop, pairs, error) && settle_new_limits(loop, pairs, error);
}
