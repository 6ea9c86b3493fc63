/* Gives a runner's processes the clock of inject/clock.h, and tells whether they used it. */
#pragma once

#include "measure/runner.h"

/* What a process in lockstep is given. Each includes the one before. */
typedef enum {
    PRELOAD_NOTHING,
    PRELOAD_CORES, /* it is told of all the cores, though it has one */
    PRELOAD_CLOCK,
} Preload;

/* Puts the library in the runner's scratch folder. */
bool clock_install(const Runner *runner, GError **error);

/* Adds to the environment of the runner's next process. */
bool clock_prepare(const Runner *runner, Preload preload, GStrv *env, GError **error);

/* The CPU seconds that the clock covered in the process that has just ended; 0 if it was not read. */
double clock_coverage(const Runner *runner);

/* Whether the warm-up had work done where no clock of the process could follow it: by a server, or on a GPU.
 */
bool works_elsewhere(const Runner *runner);

/* Whether its clock is Go's timer, which counts no sleeping and runs one thread at a time. */
bool clock_is_serial(const Runner *runner);

/* Whether the command itself is `go test`, whose timer is the one that benchgate supplies. */
bool runs_go_test(const Runner *runner);
