/* One side of one suite: where it runs, and how its harness is asked and read. */
#pragma once

#include "build/tree.h"
#include "harness/harness.h"

typedef struct {
    const Tree *tree;
    const Suite *suite;  /* this side's own */
    const Suite *policy; /* the trusted one */
    char *dir, *scratch;
    GStrv env;
    double timeout;

    /* Settled by the warm-up. */
    const char *format; /* NULL until known */
    bool is_timed;      /* the process itself is what is measured */
    bool is_traced;     /* its GPU work is */
    bool is_fixed_work; /* it does not calibrate itself */
    const Harness *harness;
    bool asks;   /* the harness's flags are added */
    bool repeat; /* as in HarnessRequest */
    Results *first;
    double first_seconds;
    size_t harmless_false_flags; /* so many have been seen beside an exit status of 0 */
} Runner;

/* `label` tells this runner's scratch folder from the others of its tree. */
Runner *runner_new(const Tree *tree, const Suite *suite, const Suite *policy, double timeout,
                   const char *label);
void runner_free(Runner *runner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Runner, runner_free)

bool runner_can_select(const Runner *runner);

/* What a result with no name of its own is called. */
const char *runner_result_name(const Runner *runner);
