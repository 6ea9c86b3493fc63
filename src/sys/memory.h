/* The most memory that a command's processes held at one time. The kernel keeps that only for each alone. */
#pragma once

#include <sys/types.h>

#include "base/common.h"

typedef struct Gauge Gauge;

/* For a process that the launcher has just started. */
Gauge *gauge_new(pid_t root);

/* From now on it gives the most that the peaks of the living processes add up to, even if there is only one.
 * That counts a shared page several times, but is cheap and misses no short peak. */
void gauge_restart_with_peaks(Gauge *gauge);

/* Takes a look if one is due, and returns the seconds until the next. */
double gauge_sample(Gauge *gauge);

/* Frees the gauge and returns the peak in bytes, which is 0 if there was never more than one process. */
double gauge_finish(Gauge *gauge);
