#pragma once

#include "trend/timeline.h"

/* Every series of its own with its levels, steps and drift. `pin` is the pinned commit's id, or NULL. */
History *history_of_timeline(const Timeline *timeline, const char *pin);
