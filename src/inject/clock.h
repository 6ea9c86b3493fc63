/* A clock that stands still while its process waits for a core. It is preloaded in lockstep, so that a
 * harness that reads the wall clock gets the time that its own side took. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

/* Turns the clock on. It names a file of one int64_t, to which each process adds the nanoseconds of CPU time
 * that it had used when it last read the clock. */
#define CLOCK_VARIABLE "BENCHGATE_CLOCK"

/* A process whose cores are to be reported as the caller's, so that a program on one core starts the threads
 * that it would start on all. */
#define CORES_VARIABLE "BENCHGATE_CORES_OF"

/* The rest is for the library's own files. Times are in nanoseconds. */

#define EXPORTED __attribute__((visibility("default")))

/* The function that `name` replaces. */
#define REAL(name)                                                                                           \
    ({                                                                                                       \
        static void *found;                                                                                  \
        (__typeof__(name) *)(found ? found : (found = find_real(#name)));                                    \
    })
void *find_real(const char *name);

/* Whether the clock is one that stops. They all stop together. */
bool clock_stops(clockid_t clock);

/* Such a clock's time, and how far it is behind the real one. */
int64_t clock_read(clockid_t clock);
int64_t clock_lag(void);

enum { NS_PER_SECOND = 1000000000 };

/* Programs wait for ever by asking for the largest time, so more than a century counts as a century. */
static inline int64_t ns_of(struct timespec time) {
    const int64_t longest = 4000000000;
    return (time.tv_sec < longest ? time.tv_sec : longest) * NS_PER_SECOND + time.tv_nsec;
}

static inline struct timespec timespec_of(int64_t ns) {
    return (struct timespec){ns / NS_PER_SECOND, ns % NS_PER_SECOND};
}
