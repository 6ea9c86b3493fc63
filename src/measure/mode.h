/* Chooses between turns and lockstep for one group of benchmarks, from what its processes were seen to do.
 *
 * Lockstep compares CPU time on one core, so it is blind to sleeping, waiting and lost parallelism. It is
 * chosen only for work that keeps exactly one task runnable and that blocks no longer on the head, and it is
 * given up when that stops being so. No I/O happens here. */
#pragma once

#include "model/words.h"
#include "sys/process.h"

enum { PROBE_ROUNDS = 3 };

typedef enum { ROUND_IN_TURNS, ROUND_PROBED, ROUND_IN_LOCKSTEP } RoundKind;

typedef struct {
    Usage sides[SIDE_COUNT];
    size_t benchmarks;      /* that ran in each process */
    double worst_log_ratio; /* of their times, head against base */
} RoundFacts;

typedef struct {
    Mode mode; /* auto while undecided */
    bool is_forced;
    double limit; /* the smallest T of the group's rows */
    RoundFacts probes[PROBE_ROUNDS];
    unsigned probe_count;
    unsigned rounds_unchecked;
    long extra_waits;        /* of the head's, that probes have found harmless */
    const char *why_stopped; /* static: why lockstep was given up, or NULL */
    bool is_only_slower;     /* nothing keeps it in turns but that the head is plainly slower */
    bool is_unlucky;         /* that was found to be the luck of layout */
} ModeChoice;

void mode_start(ModeChoice *choice, Mode wanted, double limit);

RoundKind mode_next(const ModeChoice *choice);

/* Each may change `mode`. Observations from one mode must not be mixed with the other's. */
void mode_after_probe(ModeChoice *choice, const RoundFacts *facts);
void mode_after_lockstep(ModeChoice *choice, const RoundFacts *facts);
void mode_give_up(ModeChoice *choice, const char *why);
void mode_after_bad_luck(ModeChoice *choice);

/* The log ratio from which the head is plainly slower. */
double mode_plain_slowdown(const ModeChoice *choice);
