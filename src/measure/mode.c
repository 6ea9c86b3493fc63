#include "measure/mode.h"

#include "stats/summary.h"

enum { RECHECK_EVERY = 8, FEWEST_SAMPLES = 4, STRAY_WAITS = 1, FEW_WAITS = 4 };

void mode_start(ModeChoice *choice, Mode wanted, double limit) {
    *choice = (ModeChoice){.mode = wanted, .is_forced = wanted != MODE_AUTO, .limit = limit};
}

RoundKind mode_next(const ModeChoice *choice) {
    if (choice->mode == MODE_TURNS)
        return ROUND_IN_TURNS;
    bool is_due =
        choice->mode == MODE_AUTO || choice->probe_count > 0 || choice->rounds_unchecked >= RECHECK_EVERY - 1;
    return is_due && !choice->is_forced ? ROUND_PROBED : ROUND_IN_LOCKSTEP;
}

void mode_give_up(ModeChoice *choice, const char *why) {
    choice->why_stopped = choice->mode == MODE_LOCKSTEP ? why : NULL;
    choice->mode = MODE_TURNS;
}

/* The lower of the sides' shares of samples with exactly one runnable task. */
static double serial_share(const ModeChoice *choice) {
    double lowest = 1;
    for (Side side = 0; side < SIDE_COUNT; side++) {
        double samples = 0, single = 0;
        for (size_t i = 0; i < choice->probe_count; i++) {
            samples += choice->probes[i].sides[side].activity.samples;
            single += choice->probes[i].sides[side].activity.single;
        }
        lowest = fmin(lowest, samples < FEWEST_SAMPLES * choice->probe_count ? 0 : single / samples);
    }
    return lowest;
}

static long waits_gained(const RoundFacts *facts) {
    return facts->sides[SIDE_HEAD].waits - facts->sides[SIDE_BASE].waits;
}

/* A busy machine blurs blocked time, but a head that was never seen idle and waited no more often has none to
 * add. */
static bool is_spotless(const RoundFacts *facts) {
    return facts->sides[SIDE_HEAD].activity.idle == 0 && waits_gained(facts) <= 0;
}

/* As a share of one benchmark's time, since all of it could belong to one. */
static double blocking_gained(const RoundFacts *facts) {
    const Usage *base = &facts->sides[SIDE_BASE], *head = &facts->sides[SIDE_HEAD];
    double benchmark_seconds = (base->cpu + base->activity.blocked) / facts->benchmarks;
    return is_spotless(facts) ? 0 : (head->activity.blocked - base->activity.blocked) / benchmark_seconds;
}

/* Many new waits cost more than their blocked time: after each, the task queues for a core again. */
static bool blocks_no_more(const ModeChoice *choice) {
    double gains[PROBE_ROUNDS], excess_waits[PROBE_ROUNDS];
    for (size_t i = 0; i < choice->probe_count; i++) {
        const RoundFacts *probe = &choice->probes[i];
        gains[i] = blocking_gained(probe);
        excess_waits[i] = waits_gained(probe) - probe->sides[SIDE_BASE].waits / 4.0;
    }
    return median_of(gains, choice->probe_count) <= choice->limit / 2 &&
           median_of(excess_waits, choice->probe_count) <= FEW_WAITS;
}

double mode_plain_slowdown(const ModeChoice *choice) {
    return fmax(3 * choice->limit, 0.2);
}

void mode_after_bad_luck(ModeChoice *choice) {
    *choice = (ModeChoice){MODE_LOCKSTEP, .limit = choice->limit, .extra_waits = choice->extra_waits,
                           .is_unlucky = true};
}

/* Sharing a core shrinks cache effects, so a slowdown that is plain in turns is judged in turns. */
static bool is_plainly_slower(const ModeChoice *choice) {
    for (size_t i = 0; i < choice->probe_count; i++)
        if (choice->probes[i].worst_log_ratio < mode_plain_slowdown(choice))
            return false;
    return !choice->is_unlucky;
}

void mode_after_probe(ModeChoice *choice, const RoundFacts *facts) {
    choice->probes[choice->probe_count++] = *facts;
    double share = serial_share(choice);
    bool is_serial = share >= 1 - 0.1 / facts->benchmarks;
    bool could_suit = is_serial && blocks_no_more(choice),
         is_suited = could_suit && !is_plainly_slower(choice);
    /* One round is enough to begin only if it leaves no doubt. */
    bool is_enough = choice->probe_count == PROBE_ROUNDS ||
                     (choice->probe_count == 1 && (choice->mode == MODE_LOCKSTEP || is_spotless(facts)));
    if (is_suited && is_enough) {
        choice->mode = MODE_LOCKSTEP;
        choice->extra_waits = MAX(choice->extra_waits, waits_gained(facts));
        choice->probe_count = choice->rounds_unchecked = 0;
    } else if (choice->probe_count == PROBE_ROUNDS || (choice->mode == MODE_AUTO && share < 0.5)) {
        mode_give_up(choice, "a recheck in turns showed what lockstep cannot see");
        choice->is_only_slower = could_suit;
    }
}

void mode_after_lockstep(ModeChoice *choice, const RoundFacts *facts) {
    choice->rounds_unchecked++;
    if (waits_gained(facts) > choice->extra_waits + STRAY_WAITS)
        choice->rounds_unchecked = RECHECK_EVERY;
}
