/* Tells when a timed command is a build tool that has nothing left to do, from what its processes were seen
 * to do. `cargo run` and `make bench` build once too, but go on to run the project's code. */
#pragma once

#include "measure/round.h"

/* Whether a build tool, a compiler or a bundler was at work in the warm-up. */
bool warm_up_builds(const Runner *runner);

/* A static clause that says how `second`, a watched process that began at `started` by file_clock, shows
 * that; or NULL. */
const char *idle_build_sign(const Runner *runner, const Execution *second, struct timespec started);
