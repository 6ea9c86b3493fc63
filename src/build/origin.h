/* Whether a file that both sides use was made from the project. A dependency, a download, a log or a cache
 * that is keyed by its sources was not. */
#pragma once

#include "build/sides_seen.h"

/* For a file outside the trees, a clause that says why, such as "was built from 'src/a.c'"; or NULL. */
char *origin_in_project(const SidesSeen *seen, const char *path);

/* For a file that the side's own build wrote, the same clause if it is a copy of the other side's code. */
char *origin_in_other_side(const SidesSeen *seen, Side side, const char *path);

/* The file of the side's tree that `path` is an installed Python module of, or NULL. */
char *origin_of_module(const Build *build, const Suite *suite, const char *path);
