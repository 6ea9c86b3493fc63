/* What a round says about whether its group's benchmarks suit lockstep. */
#include "measure/loop.h"

#include "measure/samples.h"

/* How much longer than its CPU time a row took, as a log ratio, in the probes so far. */
typedef struct {
    double most_on_base, least_on_head;
} Waiting;

static const Series *series_at(const GPtrArray *tests, size_t index) {
    return ((const SequentialTest *)tests->pdata[index])->series;
}

static const Result *clocked_result(const Series *series, Side side, const RoundResult *round) {
    const Result *result = usable_result(series, side, round->sides[side].results);
    return result && result->cpu_time > 0 && result->value > 0 ? result : NULL;
}

/* Whether a row has waited longer on the head in every one of these probes than on the base in any. */
static bool has_waiting_row(Group *group, const GPtrArray *tests, const RoundResult *round) {
    bool found = false;
    for (size_t i = 0; i < tests->len; i++) {
        const Result *base = clocked_result(series_at(tests, i), SIDE_BASE, round);
        const Result *head = clocked_result(series_at(tests, i), SIDE_HEAD, round);
        if (!base || !head)
            continue;
        if (!g_hash_table_contains(group->waiting, tests->pdata[i]))
            g_hash_table_insert(group->waiting, tests->pdata[i],
                                g_memdup2(&(Waiting){-INFINITY, INFINITY}, sizeof(Waiting)));
        Waiting *waiting = g_hash_table_lookup(group->waiting, tests->pdata[i]);
        waiting->most_on_base = fmax(waiting->most_on_base, log(base->value / base->cpu_time));
        waiting->least_on_head = fmin(waiting->least_on_head, log(head->value / head->cpu_time));
        found |= waiting->least_on_head - waiting->most_on_base > group->choice.limit / 2;
    }
    return found;
}

/* A busy machine delays either side alike, so it sets the sides of n probes apart once in C(2n, n). */
static bool is_beyond_chance(unsigned probes, size_t rows) {
    return lgamma(2.0 * probes + 1) - 2 * lgamma(probes + 1.0) >= log(100.0 * rows);
}

/* A wait may be large beside one benchmark and small beside its process, so the harness's own two clocks are
 * compared too. Returns whether that is all that this probe has to say. */
static bool follow_waiting(Group *group, const GPtrArray *tests, const RoundResult *round) {
    if (group->pair->runners[SIDE_HEAD]->is_timed || !has_waiting_row(group, tests, round)) {
        g_hash_table_remove_all(group->waiting);
        group->waiting_probes = 0;
        return false;
    }
    if (is_beyond_chance(++group->waiting_probes, g_hash_table_size(group->waiting)))
        mode_give_up(&group->choice, "a benchmark waits longer on the head");
    return true;
}

static double worst_log_ratio(const GPtrArray *tests, const RoundResult *round) {
    double worst = 0;
    for (size_t i = 0; i < tests->len; i++) {
        const Result *base = clocked_result(series_at(tests, i), SIDE_BASE, round);
        const Result *head = clocked_result(series_at(tests, i), SIDE_HEAD, round);
        if (base && head)
            worst = fmax(worst, log(head->cpu_time / base->cpu_time));
    }
    return worst;
}

/* How many benchmarks a process lasted as long as. */
static double length_of(const Group *group, const RoundFacts *facts) {
    enum { LONGEST_START_UP = 20 };
    return facts->benchmarks + fmin(group->start_up, LONGEST_START_UP);
}

/* Adds a round in turns to the rechecks, if the choice is theirs by now. */
static void add_recheck(Group *group, const GPtrArray *tests, const RoundFacts *facts,
                        const RoundResult *round) {
    if (!group->choice.is_handed_over)
        return;
    if (!group->rechecks)
        group->rechecks = rechecks_new(&group->choice, runs_go_test(group->pair->runners[SIDE_HEAD]));
    rechecks_add_round(group->rechecks, facts->sides, length_of(group, facts));
    for (size_t i = 0; i < tests->len; i++) {
        const Result *base = usable_result(series_at(tests, i), SIDE_BASE, round->sides[SIDE_BASE].results);
        const Result *head = usable_result(series_at(tests, i), SIDE_HEAD, round->sides[SIDE_HEAD].results);
        rechecks_add_row(group->rechecks, tests->pdata[i], facts->sides,
                         (double[]){base ? base->value : 0, head ? head->value : 0});
    }
}

static double smallest_limit(const GPtrArray *tests) {
    double limit = INFINITY;
    for (size_t i = 0; i < tests->len; i++) {
        const SequentialTest *test = tests->pdata[i];
        if (test->series->role == ROLE_MEASURE && test->rules.gated)
            limit = fmin(limit, log1p(test->rules.threshold));
    }
    return limit;
}

void group_start_mode(const Loop *loop, Group *group, bool is_slow) {
    g_autoptr(GPtrArray) tests = group_tests(loop, group);
    Runner *const *runners = group->pair->runners;
    ModeChoice *choice = &group->choice;
    /* Even where lockstep is asked for, rounds in turns have to show that the clock takes effect. */
    mode_start(choice, group->timing == TIMING_CLOCK ? MODE_AUTO : group->wanted, smallest_limit(tests));
    choice->timing = group->timing;
    choice->may_divide = runners[SIDE_HEAD]->is_timed && !pair_works_elsewhere(group->pair);
    choice->is_serial_clock = group->timing == TIMING_CLOCK && clock_is_serial(runners[SIDE_HEAD]);
    if (!is_slow || choice->mode != MODE_AUTO)
        return;
    RoundFacts facts = {{runners[SIDE_BASE]->first_usage, runners[SIDE_HEAD]->first_usage},
                        g_hash_table_size(runners[SIDE_HEAD]->first->benchmarks)};
    mode_after_warm_up(choice, &facts);
    add_recheck(
        group, tests, &facts,
        &(RoundResult){{{.results = runners[SIDE_BASE]->first}, {.results = runners[SIDE_HEAD]->first}}});
}

RoundKind group_next_kind(const Group *group, const GPtrArray *tests) {
    const Runner *head = group->pair->runners[SIDE_HEAD];
    const Suite *policy = head->policy;
    if (head->service || head->sized)
        return ROUND_IN_TURNS;
    if (group->choice.mode == MODE_TURNS && !policy->needs_gpu && !policy->trace_gpu &&
        free_cores_want_a_probe(&group->free_cores, group->choice.limit))
        return ROUND_PROBED;
    if (group->choice.mode != MODE_LOCKSTEP || !group->rechecks)
        return mode_next(&group->choice);
    for (size_t i = 0; i < tests->len; i++)
        if (rechecks_are_due(group->rechecks, tests->pdata[i]))
            return ROUND_PROBED;
    return ROUND_IN_LOCKSTEP;
}

Preload group_preload(const Group *group) {
    static const Preload preloads[] = {
        [TIMING_CLOCK] = PRELOAD_CLOCK, [TIMING_WORK_AND_CORES] = PRELOAD_CORES};
    return preloads[group->choice.timing];
}

/* A selection may be too small for its share of the work to tell. */
static bool has_used_clock(const Group *group, const Execution *execution) {
    return group->has_used_clock ? execution->clocked > 0 : has_read_clock(execution);
}

bool group_take_times(const Loop *loop, Group *group, RoundResult *round, bool is_relinked) {
    for (Side side = 0; group->choice.timing == TIMING_WORK_AND_CORES && side < SIDE_COUNT; side++)
        results_at(round->sides[side].results, 0)->cpu_time /= rechecks_busy_cores(group->rechecks, side);
    if (group->choice.timing != TIMING_CLOCK)
        return true;
    if (has_used_clock(group, &round->sides[SIDE_BASE]) && has_used_clock(group, &round->sides[SIDE_HEAD]))
        return group->has_used_clock = true;
    if (is_relinked)
        return false;
    mode_give_up(&group->choice, CLOCK_IGNORED);
    /* The suite's other groups need not find that out again. */
    for (size_t i = 0; i < loop->groups->len; i++) {
        Group *other = loop->groups->pdata[i];
        if (other->pair == group->pair && other->timing == TIMING_CLOCK && other->choice.mode == MODE_AUTO)
            mode_give_up(&other->choice, NULL);
    }
    return false;
}

static void follow_tasks(Group *group, const GPtrArray *tests, RoundFacts *facts, RoundKind kind,
                         const RoundResult *round, bool is_suspect) {
    ModeChoice *choice = &group->choice;
    if (kind == ROUND_IN_LOCKSTEP)
        mode_after_lockstep(choice, facts);
    if (kind != ROUND_PROBED || (choice->timing == TIMING_CPU && follow_waiting(group, tests, round)))
        return;
    /* A slowdown that lockstep sees for itself is no reason to leave it. */
    if (choice->mode != MODE_LOCKSTEP || !is_suspect)
        facts->worst_log_ratio = worst_log_ratio(tests, round);
    mode_after_probe(choice, facts);
}

void group_update_mode(Group *group, const GPtrArray *tests, size_t benchmarks, RoundKind kind,
                       const RoundResult *round, bool is_suspect) {
    RoundFacts facts = {{round->sides[SIDE_BASE].usage, round->sides[SIDE_HEAD].usage}, benchmarks};
    if (kind == ROUND_PROBED)
        free_cores_add(&group->free_cores, facts.sides, length_of(group, &facts));
    if (!group->rechecks && group->choice.mode != MODE_TURNS)
        follow_tasks(group, tests, &facts, kind, round, is_suspect);
    if (group->choice.mode != MODE_LOCKSTEP || !group->choice.is_handed_over)
        return;
    for (size_t i = 0; i < tests->len; i++)
        sequential_update(tests->pdata[i]);
    if (kind == ROUND_PROBED)
        add_recheck(group, tests, &facts, round);
    const char *fault = rechecks_weigh(group->rechecks);
    if (fault)
        mode_give_up(&group->choice, fault);
}
