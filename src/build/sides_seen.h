/* What is known of both sides of one suite after its warm-up, and small questions about that. */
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

/* These take a path from the root of a tree. */
char *side_path(const SidesSeen *seen, Side side, const char *relative);
bool side_has(const SidesSeen *seen, Side side, const char *relative);
bool side_used(const SidesSeen *seen, Side side, const char *relative);
bool is_unused(const SidesSeen *seen, const char *relative);

/* Whether a file of its own tree that the side used is not the same in the other's. */
bool side_used_a_difference(const SidesSeen *seen, Side side);

/* A changed file of that side's, other than prose or a setting, that was opened at one of those times and
 * that no warm-up used; or NULL. */
const char *source_opened(const SidesSeen *seen, Side side, unsigned marks);

/* A changed source that only the other side's build opened, if nothing that the sides used differs; or NULL.
 */
const char *source_passed_over(const SidesSeen *seen, Side side);

/* A changed source of which both builds opened the checkout's copy, and neither its own; or NULL. */
const char *source_from_checkout(const SidesSeen *seen);

/* What a path alone says of a file. */
bool path_is_systems(const char *path);
bool is_prose_or_setting(const char *path);
bool needs_compiling(const char *path);

/* Whether it is among the thousands that a package manager or an interpreter brings, some of which are bound
 * to be named like the project's. */
bool path_is_in_installation(const char *path);
