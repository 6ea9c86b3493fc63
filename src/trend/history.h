#pragma once

#include "trend/timeline.h"

/* The levels, steps and drift of every series that is neither a flag nor derived from another. `pin` is the
 * pinned commit's id, or NULL. */
History *history_of_timeline(const Timeline *timeline, const char *pin);
