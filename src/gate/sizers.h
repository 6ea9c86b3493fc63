/* The policy's `size` globs on each side. */
#pragma once

#include "gate/run.h"

/* Makes a new runner one of sizes, and warms it. A glob that finds nothing on the head is doubt, unless the
 * head has put another in its place. */
bool run_warm_sizer(Run *run, const SuiteRun *suite, Runner *runner, GError **error);
