/* What /proc says about processes and threads. */
#pragma once

#include <sys/types.h>

#include "sys/usage.h"

/* Kills the caller's children, and returns how many it could. */
unsigned tasks_kill_children(void);

/* Counts the runnable tasks of a process tree that the launcher started. */
typedef struct Probe Probe;

Probe *probe_new(pid_t root);

/* Takes a sample if `interval` has passed since the last, and returns the seconds until the next. */
double probe_sample(Probe *probe, double interval);

/* Call before the root is reaped. Frees the probe and returns the seconds that the tree waited for a core. */
double probe_finish(Probe *probe, Activity *activity);
