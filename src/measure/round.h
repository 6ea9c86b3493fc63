/* One round: a process of each side, or of one side. The gate and the simulations differ only in the
 * Executor. */
#pragma once

#include "measure/clock.h"
#include "measure/mode.h"
#include "measure/runner.h"
#include "model/issue.h"

/* Zero is a sane default for every field after `first`. */
typedef struct {
    const Runner *runners[SIDE_COUNT]; /* NULL for a side that does not run */
    Side first;
    RoundKind kind;
    const GPtrArray *selectors[SIDE_COUNT]; /* of the benchmarks to run; NULL for all */
    size_t padding;                         /* bytes of environment, which move the stack */
    double timeout;                         /* in lockstep, if that is less than twice the runners' */
    Preload preload;                        /* in lockstep */
    bool is_relinked;                       /* a layout is in place */
} Round;

/* One process. It has results or a RUN_ERROR, or neither if it was not started. */
typedef struct {
    Usage usage;
    double clocked; /* the CPU seconds that the clock covered, if it was given that */
    Results *results;
    GError *error;
    Trace *trace;     /* if it was watched */
    char *fixed_time; /* of a warm-up, as fixed_time_sign gives it */
} Execution;

void execution_clear(Execution *execution);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Execution, execution_clear)

/* A wrapper, such as a shell or cargo, reads the clock too, but does little of the work. */
static inline bool has_read_clock(const Execution *execution) {
    return execution->clocked > execution->usage.cpu / 10;
}

typedef struct {
    Execution sides[SIDE_COUNT];
    double seconds;
} RoundResult;

void round_result_clear(RoundResult *result);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RoundResult, round_result_clear)

/* `run` is false only if benchgate cannot go on. In turns, the second side need not run if the first fails.
 */
typedef struct {
    bool (*run)(void *self, const Round *round, RoundResult *result, GError **error);
    void *self;
} Executor;

/* Runs the round, and gives its benchmarks the names that they had in the warm-up. */
bool round_run(const Executor *executor, const Round *round, RoundResult *result, GError **error);

/* A round in which only this side runs. */
Round round_of_one(const Runner *runner, Side side, const GPtrArray *selectors);

/* Runs a side that failed once more, alone, and puts that in place of its execution. A failure that recurs
 * may be due to how the side was run. One that does not is the program's own: on the head it is the error,
 * and on the base an issue. */
bool round_retry(const Executor *executor, const Round *round, Side side, RoundResult *result, GArray *issues,
                 GError **error);
