/* Whose `size` globs apply to a side. */
#pragma once

#include "gate/run.h"

/* Makes a new runner one of sizes, and warms it. The policy's globs always count. Where one has lost its
 * files on the head, the head's own new globs count too, so that a change can move the files but cannot hide
 * them. */
bool run_warm_sizer(Run *run, const SuiteRun *suite, Runner *runner, GError **error);
