/* Whether a change touches a suite's `paths`. */
#pragma once

#include "gate/sides.h"

/* Set `sides` to start. git is asked for the rest when a suite first needs it. */
typedef struct {
    const Sides *sides;
    GArray *entries;        /* the base's tree */
    GStrv changed;          /* paths that differ between the two commits */
    GHashTable *submodules; /* the base's, by path */
} Differences;

void differences_clear(Differences *differences);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Differences, differences_clear)

/* False only if the suite has `paths` and it is certain that no file in them, in `harness` or the config
 * differs between the sides. */
bool suite_is_affected(const Suite *policy, Differences *differences, Report *report);
