/* What a round says about whether its group's benchmarks suit lockstep. */
#include "measure/loop.h"

#include "measure/samples.h"

/* How much longer than its CPU time a row took, as a log ratio, in the probes so far. */
typedef struct {
    double most_on_base, least_on_head;
} Waiting;

static const Result *clocked_result(const Series *series, Side side, const RoundResult *round) {
    const Result *result = usable_result(series, side, round->sides[side].results);
    return result && result->cpu_time > 0 && result->value > 0 ? result : NULL;
}

/* Whether a row has waited longer on the head in every one of these probes than on the base in any. */
static bool has_waiting_row(Group *group, const GPtrArray *rows, const RoundResult *round) {
    bool found = false;
    for (size_t i = 0; i < rows->len; i++) {
        const Result *base = clocked_result(rows->pdata[i], SIDE_BASE, round);
        const Result *head = clocked_result(rows->pdata[i], SIDE_HEAD, round);
        if (!base || !head)
            continue;
        if (!g_hash_table_contains(group->waiting, rows->pdata[i]))
            g_hash_table_insert(group->waiting, rows->pdata[i],
                                g_memdup2(&(Waiting){-INFINITY, INFINITY}, sizeof(Waiting)));
        Waiting *waiting = g_hash_table_lookup(group->waiting, rows->pdata[i]);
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
static bool follow_waiting(Group *group, const GPtrArray *rows, const RoundResult *round) {
    if (group->pair->runners[SIDE_HEAD]->is_timed || !has_waiting_row(group, rows, round)) {
        g_hash_table_remove_all(group->waiting);
        group->waiting_probes = 0;
        return false;
    }
    if (is_beyond_chance(++group->waiting_probes, g_hash_table_size(group->waiting)))
        mode_give_up(&group->choice, "a benchmark waits longer on the head");
    return true;
}

static double worst_log_ratio(const GPtrArray *rows, const RoundResult *round) {
    double worst = 0;
    for (size_t i = 0; i < rows->len; i++) {
        const Result *base = clocked_result(rows->pdata[i], SIDE_BASE, round);
        const Result *head = clocked_result(rows->pdata[i], SIDE_HEAD, round);
        if (base && head)
            worst = fmax(worst, log(head->cpu_time / base->cpu_time));
    }
    return worst;
}

void group_update_mode(Group *group, const GPtrArray *rows, size_t benchmarks, RoundKind kind,
                       const RoundResult *round, bool is_suspect) {
    ModeChoice *choice = &group->choice;
    RoundFacts facts = {{round->sides[SIDE_BASE].usage, round->sides[SIDE_HEAD].usage}, benchmarks};
    if (kind == ROUND_IN_LOCKSTEP)
        mode_after_lockstep(choice, &facts);
    if (kind != ROUND_PROBED || follow_waiting(group, rows, round))
        return;
    /* A slowdown that lockstep sees for itself is no reason to leave it. */
    if (choice->mode != MODE_LOCKSTEP || !is_suspect)
        facts.worst_log_ratio = worst_log_ratio(rows, round);
    mode_after_probe(choice, &facts);
}
