/* Chooses between turns and lockstep for one group of benchmarks, from what its processes were seen to do.
 *
 * Lockstep compares the work done on one core, so it is blind to lost parallelism, and by CPU time to
 * sleeping too. Work that keeps exactly one task runnable and that blocks no longer on the head is vouched
 * for here, until that stops being so. For other work, rechecks.h takes over once lockstep has begun. No I/O
 * happens here. */
#pragma once

#include "model/words.h"
#include "sys/process.h"

enum { PROBE_ROUNDS = 3, RECHECK_EVERY = 8 };

#define RECHECK_DISAGREED "a recheck in turns showed what lockstep cannot see"
#define CLOCK_IGNORED "their times do not come from a clock that benchgate can stop"

/* Where a time comes from in lockstep. */
typedef enum {
    TIMING_CPU,            /* the CPU time of the process, or that which its harness reports */
    TIMING_CLOCK,          /* the harness's own figure, from a clock that stops while it waits for the core */
    TIMING_WORK_AND_CORES, /* a process's CPU time, divided by the cores that it kept busy in turns */
} Timing;

typedef enum { ROUND_IN_TURNS, ROUND_PROBED, ROUND_IN_LOCKSTEP } RoundKind;

typedef struct {
    Usage sides[SIDE_COUNT];
    size_t benchmarks;      /* that ran in each process */
    double worst_log_ratio; /* of their times, head against base */
} RoundFacts;

typedef struct {
    Mode mode; /* auto while undecided */
    bool is_forced;
    Timing timing;
    bool may_divide;      /* it is a timed process, whose timing may become work and cores */
    bool is_serial_clock; /* its clock counts the CPU time of one thread at a time, as Go's does */
    bool is_handed_over;  /* to rechecks.h */
    double limit;         /* the smallest T of the group's rows */
    RoundFacts probes[PROBE_ROUNDS];
    unsigned probe_count;
    unsigned rounds_unchecked;
    long extra_waits;        /* of the head's, that probes have found harmless */
    const char *why_stopped; /* static: why lockstep was given up, or NULL */
    bool is_only_slower;     /* nothing keeps it in turns but that the head is plainly slower */
    bool is_unlucky;         /* that was found to be the luck of layout */
} ModeChoice;

/* Set `timing`, `may_divide` and `is_serial_clock` afterwards. */
void mode_start(ModeChoice *choice, Mode wanted, double limit);

/* Decides from the warm-up alone, for a suite that is too slow to spare a round. A harness's warm-up may be
 * mostly its compiler's, so it neither rules the clock out nor shows that a serial one will do. */
void mode_after_warm_up(ModeChoice *choice, const RoundFacts *facts);

RoundKind mode_next(const ModeChoice *choice);

/* Each may change `mode`. Observations from one mode must not be mixed with the other's. */
void mode_after_probe(ModeChoice *choice, const RoundFacts *facts);
void mode_after_lockstep(ModeChoice *choice, const RoundFacts *facts);
void mode_give_up(ModeChoice *choice, const char *why);
void mode_after_bad_luck(ModeChoice *choice);

/* The log ratio from which the head is plainly slower, where T is `limit`. */
double plain_slowdown(double limit);
