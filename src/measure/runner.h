/* One side of one suite: where it runs, and how its harness is asked and read. */
#pragma once

#include "build/build.h"
#include "build/footprint.h"
#include "harness/harness.h"
#include "measure/effort.h"
#include "measure/failures.h"
#include "model/result.h"
#include "model/run_error.h"
#include "sys/process.h"

/* Which of its harness's flags a command is given. */
typedef enum { ASK_NOTHING, ASK_OUTPUT, ASK_ALL } Asking;

/* What is learnt about a suite's server, in the rounds too. Only the head's says whether the two run at once.
 */
typedef struct {
    bool is_unseen; /* it is not among the processes of `serve`, as in a container */
    bool is_apart, has_run_together;
    const char *why_apart; /* static; NULL if that was asked for */
    Corrections corrections;
} Service;

typedef struct {
    const Build *build;
    const Suite *suite;  /* this side's own */
    const Suite *policy; /* the trusted one */
    char *dir, *scratch;
    GStrv env;
    double timeout;
    bool may_break;   /* it is a base that is known to fail, and whatever it gives before that is read */
    Service *service; /* NULL without `serve` */
    GStrv sized; /* if set, it starts no process, and gives the sizes of the files that these globs match */
    char *other_dir; /* with those, the other side's `dir`, or NULL */

    /* Settled by the warm-up. */
    const char *format; /* NULL until known */
    const Harness *harness;
    bool is_timed;       /* the process itself is what is measured */
    bool is_traced;      /* its GPU work is */
    bool is_fixed_work;  /* it does not calibrate itself */
    bool is_first_whole; /* the warm-up ran every benchmark */
    bool needs_turns;    /* the sides must not run at once */
    bool repeat;         /* as in HarnessRequest */
    Asking asking;
    Watch watch;         /* of each process from now on */
    Results *first;      /* all that the warm-up gave */
    Results *incomplete; /* an earlier process that lacked some of that, or NULL */

    Trace *first_trace;
    Footprint *footprint;
    GHashTable *owners; /* from a selector to the numbers of the glob's executables that have it */
    int first_status;
    unsigned processes; /* that have run so far, before the rounds */
    double first_seconds;
    Usage first_usage;
    size_t harmless_false_flags; /* so many have been seen beside an exit status of 0 */
} Runner;

/* `label` tells this runner's scratch folder from the others of its tree. */
Runner *runner_new(const Build *build, const Suite *suite, const Suite *policy, double timeout,
                   const char *label);
void runner_free(Runner *runner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Runner, runner_free)

/* Makes a new runner one of sizes. */
void runner_give_sizes(Runner *runner, GStrv globs, const char *other_dir);

/* The suite's mode, or else that of the whole policy. */
Mode runner_mode(const Runner *runner, const Plan *policy);

/* Whether the two sides write one file, and so cannot run at once. */
bool runner_shares_a_file(const Runner *head);

bool runner_can_select(const Runner *runner);

/* "suite 'micro'" or "command". */
char *runner_describe(const Runner *runner);

/* How the warm-up ended. */
Showing runner_showing(const Runner *runner);

/* What a result with no name of its own is called. */
const char *runner_result_name(const Runner *runner);

typedef struct {
    const Runner *leader;       /* the base's runner once it is warm, or NULL: the head does as it did */
    const GPtrArray *selectors; /* if only some benchmarks are wanted and their selectors are known */
    Asking most;

    GArray *issues;
} WarmUp;

/* Runs a first, uncounted process, which settles how the runner is asked and read, and sets `first`. */
bool runner_warm_up(Runner *runner, const WarmUp *warm_up, GError **error);

/* Runs the base once more, since it lacked rows that the head has, and adds any that it now gives to `first`.
 */
bool runner_warm_up_again(Runner *base, GArray *issues, GError **error);

/* Fails with a RUN_ERROR if the warm-up had a failure that the other side's, which may be NULL, did not show
 * too. On the base, it looks only at the processes that the command started. */
bool runner_check_endings(const Runner *runner, const Runner *other, GError **error);

/* Has the endings of both sides' later processes watched if one could go unheeded. The base may be NULL. */
void runners_choose_watch(Runner *const runners[SIDE_COUNT]);

/* Runs one more process, only for the files that it makes. */
bool runner_run_idly(Runner *runner, GError **error);

/* Runs the side that has had fewer processes until it has as many, since each may leave files that slow the
 * next. `selectors` are those of the warm-up. */
bool runners_level(Runner *const runners[SIDE_COUNT], const GPtrArray *selectors, GArray *issues,
                   GError **error);
