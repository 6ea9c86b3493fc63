/* One side of one suite: where it runs, and how its harness is asked and read. */
#pragma once

#include "build/build.h"
#include "harness/harness.h"
#include "model/result.h"
#include "model/run_error.h"
#include "sys/process.h"

typedef struct {
    const Build *build;
    const Suite *suite;  /* this side's own */
    const Suite *policy; /* the trusted one */
    char *dir, *scratch;
    GStrv env;
    double timeout;

    /* Settled by the warm-up. */
    const char *format; /* NULL until known */
    const Harness *harness;
    bool is_timed;       /* the process itself is what is measured */
    bool is_traced;      /* its GPU work is */
    bool is_fixed_work;  /* it does not calibrate itself */
    bool is_first_whole; /* the warm-up ran every benchmark */
    bool asks;           /* the harness's flags are added */
    bool repeat;         /* as in HarnessRequest */
    Results *first;      /* all that the warm-up gave */
    Results *incomplete; /* an earlier process that lacked some of that, or NULL */

    double first_seconds;
    size_t harmless_false_flags; /* so many have been seen beside an exit status of 0 */
} Runner;

/* `label` tells this runner's scratch folder from the others of its tree. */
Runner *runner_new(const Build *build, const Suite *suite, const Suite *policy, double timeout,
                   const char *label);
void runner_free(Runner *runner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Runner, runner_free)

bool runner_can_select(const Runner *runner);

/* What a result with no name of its own is called. */
const char *runner_result_name(const Runner *runner);

typedef struct {
    const Runner *leader; /* the base's runner once it is warm, or NULL: the head does as it did */
    const Build *other;   /* the tree that this side must not load code from, or NULL */
    char *const *share;
    const GPtrArray *selectors; /* if only some benchmarks are wanted and their selectors are known */
    bool plain;                 /* add none of the harness's flags */
    GArray *issues;
} WarmUp;

/* Runs a first, uncounted process, which settles how the runner is asked and read, and sets `first`. */
bool runner_warm_up(Runner *runner, const WarmUp *warm_up, GError **error);

/* Runs the base once more, since it lacked rows that the head has, and adds any that it now gives to `first`.
 */
bool runner_warm_up_again(Runner *base, GArray *issues, GError **error);
