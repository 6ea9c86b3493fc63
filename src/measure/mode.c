#include "measure/mode.h"

#include "stats/summary.h"

enum { FEWEST_SAMPLES = 4, STRAY_WAITS = 1, FEW_WAITS = 4 };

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

/* The shares of samples in each state, on the side where they suit lockstep least. */
typedef struct {
    double single, idle;
    double more_cores; /* that are busy beyond the first, if one benchmark used them all */
} Shares;

static Shares shares_of(const ModeChoice *choice) {
    Shares worst = {.single = 1};
    for (Side side = 0; side < SIDE_COUNT; side++) {
        double samples = 0;
        Shares sums = {0};
        for (size_t i = 0; i < choice->probe_count; i++) {
            const Activity *activity = &choice->probes[i].sides[side].activity;
            samples += activity->samples;
            sums = (Shares){sums.single + activity->single, sums.idle + activity->idle,
                            sums.more_cores + (activity->busy_cores - 1) * choice->probes[i].benchmarks};
        }
        if (samples < FEWEST_SAMPLES * choice->probe_count)
            return (Shares){0, 1, 0};
        worst = (Shares){fmin(worst.single, sums.single / samples), fmax(worst.idle, sums.idle / samples),
                         fmax(worst.more_cores, sums.more_cores / choice->probe_count)};
    }
    return worst;
}

static bool is_serial(const ModeChoice *choice, const RoundFacts *facts) {
    return shares_of(choice).single >= 1 - 0.1 / facts->benchmarks;
}

/* Work that needs the disk waits for it in every process. A harness that only saves its results does so now
 * and then, when the disk stalls. A probe of fewer benchmarks may have left out the one that waits. */
static bool always_waits_for_disk(const ModeChoice *choice, Side side) {
    for (size_t i = 0; i < choice->probe_count; i++) {
        const Activity *activity = &choice->probes[i].sides[side].activity;
        if (choice->probes[i].benchmarks >= choice->probes[0].benchmarks &&
            activity->samples >= FEWEST_SAMPLES && activity->on_disk <= 0.1 * activity->samples)
            return false;
    }
    return true;
}

/* The two sides would share a disk. A serial clock has room for a garbage collector, but not for sleeping or
 * for work in parallel. */
static bool suits_rechecks(const ModeChoice *choice) {
    Shares shares = shares_of(choice);
    return !always_waits_for_disk(choice, SIDE_BASE) && !always_waits_for_disk(choice, SIDE_HEAD) &&
           (!choice->is_serial_clock || (shares.idle <= 0.2 && shares.more_cores <= 0.55));
}

static void hand_over(ModeChoice *choice, Timing timing) {
    choice->mode = MODE_LOCKSTEP;
    choice->timing = timing;
    choice->is_handed_over = true;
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
    double gains[PROBE_ROUNDS] = {0}, excess_waits[PROBE_ROUNDS] = {0};
    for (size_t i = 0; i < choice->probe_count; i++) {
        const RoundFacts *probe = &choice->probes[i];
        gains[i] = blocking_gained(probe);
        excess_waits[i] = waits_gained(probe) - probe->sides[SIDE_BASE].waits / 4.0;
    }
    return median_of(gains, choice->probe_count) <= choice->limit / 2 &&
           median_of(excess_waits, choice->probe_count) <= FEW_WAITS;
}

double plain_slowdown(double limit) {
    return fmax(3 * limit, 0.2);
}

void mode_after_bad_luck(ModeChoice *choice) {
    *choice = (ModeChoice){MODE_LOCKSTEP, .limit = choice->limit, .extra_waits = choice->extra_waits,
                           .is_unlucky = true};
}

/* Sharing a core shrinks cache effects, so a slowdown that is plain in turns is judged in turns. */
static bool is_plainly_slower(const ModeChoice *choice) {
    for (size_t i = 0; i < choice->probe_count; i++)
        if (choice->probes[i].worst_log_ratio < plain_slowdown(choice->limit))
            return false;
    return !choice->is_unlucky;
}

void mode_after_probe(ModeChoice *choice, const RoundFacts *facts) {
    choice->probes[choice->probe_count++] = *facts;
    bool is_last = choice->probe_count == PROBE_ROUNDS;
    if (choice->timing == TIMING_CLOCK) {
        if (suits_rechecks(choice))
            hand_over(choice, TIMING_CLOCK);
        else if (is_last)
            mode_give_up(choice, NULL);
        return;
    }
    bool could_suit = is_serial(choice, facts) && blocks_no_more(choice),
         is_suited = could_suit && !is_plainly_slower(choice);
    /* One round is enough to begin only if it leaves no doubt. */
    bool is_enough =
        is_last || (choice->probe_count == 1 && (choice->mode == MODE_LOCKSTEP || is_spotless(facts)));
    if (is_suited && is_enough) {
        choice->mode = MODE_LOCKSTEP;
        choice->extra_waits = MAX(choice->extra_waits, waits_gained(facts));
        choice->probe_count = choice->rounds_unchecked = 0;
    } else if (is_last || (choice->mode == MODE_AUTO && shares_of(choice).single < 0.5)) {
        Shares shares = shares_of(choice);
        bool has_threads = 1 - shares.single - shares.idle > shares.idle;
        if (choice->mode == MODE_AUTO && choice->may_divide && !is_serial(choice, facts) && has_threads &&
            shares.idle <= 0.2 && suits_rechecks(choice)) {
            hand_over(choice, TIMING_WORK_AND_CORES);
            return;
        }
        mode_give_up(choice, RECHECK_DISAGREED);
        choice->is_only_slower = could_suit;
    }
}

void mode_after_warm_up(ModeChoice *choice, const RoundFacts *facts) {
    choice->probes[choice->probe_count++] = *facts;
    if (choice->timing == TIMING_CLOCK ? !choice->is_serial_clock && suits_rechecks(choice)
                                       : is_serial(choice, facts))
        hand_over(choice, choice->timing);
    else if (choice->timing == TIMING_CLOCK)
        choice->probe_count = 0;
    else
        mode_give_up(choice, NULL);
}

void mode_after_lockstep(ModeChoice *choice, const RoundFacts *facts) {
    choice->rounds_unchecked++;
    if (waits_gained(facts) > choice->extra_waits + STRAY_WAITS)
        choice->rounds_unchecked = RECHECK_EVERY;
}
