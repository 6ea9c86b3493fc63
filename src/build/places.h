/* Keeps a side's own folders out of its results, since a name that holds one would match no other side's. */
#pragma once

#include "build/build.h"

/* `text` with $BENCHGATE_TREE and $BENCHGATE_SCRATCH in place of the paths of those folders. */
char *places_hide(const Build *build, const char *text);

/* The reverse, for a name that goes back to the harness. */
char *places_restore(const Build *build, const char *text);
