/* Signs that a program runs for a set time, so that timing its process would show nothing. */
#pragma once

#include "base/common.h"

/* The first such sign in what it printed, as code for a sentence; or NULL. A sign is a rate, a time for each
 * iteration, or a length that it announces. */
char *fixed_time_sign(const char *output);
