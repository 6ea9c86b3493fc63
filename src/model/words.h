/* The enumerations that files and reports spell out. Each list is in its enumeration's order, ends in NULL,
 * and is part of the public formats: add to the end, never rename. */
#pragma once

#include "base/common.h"

typedef enum { SIDE_BASE, SIDE_HEAD, SIDE_COUNT } Side;
extern const char *const side_words[];

typedef enum { BETTER_UNKNOWN, BETTER_LOWER, BETTER_HIGHER } Better;
extern const char *const better_words[];

/* Readers never give STATUS_ABSENT: it marks a row that only the other side has. */
typedef enum { STATUS_OK, STATUS_FAILED, STATUS_SKIPPED, STATUS_ABSENT } Status;
extern const char *const status_words[];

/* How a metric is judged. */
typedef enum {
    ROLE_MEASURE,     /* noisy, such as a time */
    ROLE_COUNT,       /* exact: allocations, sizes, kernel launches */
    ROLE_DERIVED,     /* restates its benchmark's first metric, as throughput does time; shown, not tested */
    ROLE_CHECK,       /* a flag, 1 or 0, that must stay true */
    ROLE_PEAK_MEMORY, /* noisy, and differences under 1 MiB are none */
    ROLE_PROCESS_CPU, /* a timed process's CPU time */
    ROLE_DETAIL,      /* explains another row, as one kernel's time does; never gated, and may come and go */
    ROLE_PERCENTILE,  /* of the latencies of a load generator's requests */
    ROLE_SPARSE_PERCENTILE, /* the same from too few requests; shown, and never gated */
    ROLE_FAILED_SHARE,      /* of requests, from 0 to 1 */
    ROLE_FILE_SIZE,  /* of one file of a `size` suite, which may come and go since a total is gated too */
    ROLE_TOTAL_SIZE, /* of all those files */
    ROLE_SERVER_CPU, /* of a suite's server, for each request or for the whole command */
} Role;
extern const char *const role_words[];

/* One look at a file is enough to be sure of its size. */
static inline bool role_is_size(Role role) {
    return role == ROLE_FILE_SIZE || role == ROLE_TOTAL_SIZE;
}

static inline bool role_is_exact(Role role) {
    return role == ROLE_COUNT || role_is_size(role);
}

/* Where a row stands to its `max` or `min`. */
typedef enum {
    LIMIT_UNSET,
    LIMIT_WITHIN,
    LIMIT_UNSURE,
    LIMIT_CROSSED,      /* by this change, which fails the gate */
    LIMIT_ALREADY_PAST, /* on the base too */
    LIMIT_ACCEPTED,
} LimitState;
extern const char *const limit_words[];

typedef enum { MODE_AUTO, MODE_TURNS, MODE_LOCKSTEP } Mode;
extern const char *const mode_words[];

typedef enum { AGAINST_BASE, AGAINST_BASELINE } Against;
extern const char *const against_words[];

/* Of one row. */
typedef enum {
    VERDICT_INCONCLUSIVE,
    VERDICT_REGRESSED,
    VERDICT_IMPROVED,
    VERDICT_UNCHANGED,
    VERDICT_ADDED,
    VERDICT_REMOVED,
    VERDICT_FAILED,
    VERDICT_SKIPPED,
    VERDICT_ACCEPTED,
} Verdict;
extern const char *const verdict_words[];

/* Whether the verdict says that a side has no sound figure, so that nothing was tested. */
static inline bool verdict_lacks_a_side(Verdict verdict) {
    return verdict >= VERDICT_ADDED && verdict <= VERDICT_SKIPPED;
}

/* Of a report, from best to worst. */
typedef enum { OUTCOME_PASS, OUTCOME_INCONCLUSIVE, OUTCOME_FAIL, OUTCOME_ERROR } Outcome;
extern const char *const outcome_words[];

/* Doubts that ride on a row, as bits; caveat_words[i] names bit i. */
typedef enum {
    CAVEAT_UNTESTED = 1 << 0,   /* too few processes for a test, so only a gross change counts */
    CAVEAT_TWO_SPEEDS = 1 << 1, /* flips between two speeds */
    CAVEAT_ROUNDED = 1 << 2,    /* printed with too few digits to settle */
    CAVEAT_RENAMED = 1 << 3,
    CAVEAT_IGNORED = 1 << 4,        /* by a rule */
    CAVEAT_TRADED = 1 << 5,         /* more CPU time, for less wall time */
    CAVEAT_DUPLICATE_NAME = 1 << 6, /* those of its name pair by order, and one is on one side only */
    CAVEAT_FEW_ROUNDS =
        1 << 7, /* it looks unchanged, but a slowdown in one process of five could be unseen */
    CAVEAT_SLOW_PROCESSES = 1 << 8,  /* a few of the head's processes were far worse */
    CAVEAT_REPLAYED = 1 << 9,        /* its values repeat, as those of a cached result do */
    CAVEAT_ZERO = 1 << 10,           /* a time or rate of zero measures nothing */
    CAVEAT_GUESS_MOVED = 1 << 11,    /* it is worse if its reader guessed wrong */
    CAVEAT_DOUBT_ACCEPTED = 1 << 12, /* every RowDoubt that it has */
    CAVEAT_MOVED = 1 << 13,          /* its change as built is gone across layouts */
    CAVEAT_LAYOUTS_UNSURE = 1 << 14, /* the layouts neither confirm its verdict as built nor clear it */
    CAVEAT_MORE_WORK = 1 << 15, /* its time rose with the work of an iteration, and its rate did not fall */
} Caveat;
extern const char *const caveat_words[];

/* The benchmark that `trace-gpu` adds, and how the metric of each kernel's time starts. */
#define GPU_WORK_NAME "GPU work"
#define GPU_KERNEL_PREFIX "kernel "

/* Index of `word` in `words`, or -1. `word` may be NULL. */
int word_index(const char *const *words, const char *word);
