/* Whether a file that both sides use was made from the project. A dependency, a download, a log or a cache
 * that is keyed by its sources was not. */
#pragma once

#include "build/footprint.h"
#include "build/inventory.h"

typedef struct {
    const Build *builds[SIDE_COUNT];
    const Footprint *footprints[SIDE_COUNT];
    const Suite *suites[SIDE_COUNT]; /* each side's own */
    const Plan *policy;
    Inventory *inventory;
} SidesSeen;

/* For a file outside the trees, a clause that says why, such as "is the base's 'src/a.py'"; or NULL. */
char *origin_in_project(const SidesSeen *seen, const char *path);

/* For a file that the side's own build wrote, the same clause if it is a copy of the other side's code. */
char *origin_in_other_side(const SidesSeen *seen, Side side, const char *path);

/* The file of the side's tree that `path` is an installed Python module of, or NULL. */
char *origin_of_module(const Build *build, const Suite *suite, const char *path);

/* Whether a file of its own tree that the side used is not the same in the other's. */
bool side_used_a_difference(const SidesSeen *seen, Side side);

/* Whether the file is one that the system's packages would hold. */
bool path_is_systems(const char *path);

/* Whether it is among the thousands that a package manager or an interpreter brings, some of which are bound
 * to be named like the project's. */
bool path_is_in_installation(const char *path);

/* A changed source that only the other side's build opened, if nothing that the sides used differs; or NULL.
 */
char *source_passed_over(const SidesSeen *seen, Side side);
