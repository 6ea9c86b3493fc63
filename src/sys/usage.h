/* What is kept of a process: its output, how it ended, and what it used. */
#pragma once

#include <time.h>

#include "base/common.h"

typedef enum {
    CAPTURE_ALL,  /* both streams, whole */
    CAPTURE_LOG,  /* both streams as one, in `err`; only its end is kept */
    CAPTURE_NONE, /* standard output goes to /dev/null, and the end of standard error is kept */
} Capture;

/* What the tracer is to see of a command. */
typedef enum {
    WATCH_NOTHING,
    WATCH_ENDINGS, /* how each process ends, which stops it only as it starts, ends or gets a signal */
    WATCH_ALL,     /* its files and connections too, which slows every system call */
} Watch;

/* What a process tree did, from a look at its tasks every millisecond. */
typedef struct {
    unsigned samples;
    unsigned idle, single; /* samples with no runnable task, and with exactly one */
    double blocked;        /* seconds neither running nor waiting for a core */
    unsigned on_disk;      /* idle samples in which a task waited for a device */
    double busy_cores;     /* how many it would keep busy on average, with the machine to itself */
} Activity;

typedef enum { ENDED_ITSELF, ENDED_BY_TIMEOUT, ENDED_BY_OUTPUT_LIMIT, ENDED_BY_CANCEL, NEVER_STARTED } Ending;

typedef struct {
    Ending ending;
    int status;       /* from wait4, or the errno that kept it from starting */
    double wall, cpu; /* seconds */
    double peak_bytes;
    long waits; /* times that it gave up the core to wait for something */
    Activity activity;
    double tracer_cpu; /* seconds; 0 if there was no tracer, or it did not last */
} Usage;

/* Monotonic, with nanosecond resolution. */
static inline double clock_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec + now.tv_nsec * 1e-9;
}
