/* Counts the runnable tasks of a process tree that the launcher started. */
#pragma once

#include <sys/types.h>

#include "sys/usage.h"

typedef struct Probe Probe;

/* `tracer` may be 0. It is not counted. */
Probe *probe_new(pid_t root, pid_t tracer);

/* Takes a sample if `interval` has passed since the last, and returns the seconds until the next. */
double probe_sample(Probe *probe, double interval);

/* Call the first before the root is reaped. The second frees the probe, and fills in the `activity` of a
 * usage that has its times. */
void probe_stop(Probe *probe);
void probe_finish(Probe *probe, Usage *usage);
