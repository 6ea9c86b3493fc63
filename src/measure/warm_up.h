/* A runner's first, uncounted process, which also settles how the runner is asked and read. */
#pragma once

#include "measure/runner.h"

typedef struct {
    const Runner *leader; /* the base's runner once it is warm, or NULL: the head does as it did */
    const Tree *other;    /* the tree that this side must not load code from, or NULL */
    char *const *share;
    const GPtrArray *selectors; /* if only some benchmarks are wanted and their selectors are known */
    bool plain;                 /* add none of the harness's flags */
} WarmUp;

/* Sets `first`. A fault of the side's own is ERROR_SIDE, with `failure` set. */
bool runner_warm_up(Runner *runner, const WarmUp *warm_up, GError **error);
