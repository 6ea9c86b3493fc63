/* Hides from a program that lockstep has pinned it to one core, so that it takes the paths that it takes in
 * turns. */
#include "clock.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

static pid_t unpinned;

__attribute__((constructor)) static void start(void) {
    const char *process = getenv(CORES_VARIABLE);
    unpinned = process ? strtol(process, NULL, 10) : 0;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

EXPORTED int sched_getaffinity(pid_t task, size_t size, cpu_set_t *cores) {
    bool is_own = task == 0 || task == getpid() || task == gettid();
    return is_own && REAL(sched_getaffinity)(unpinned, size, cores) == 0
               ? 0
               : REAL(sched_getaffinity)(task, size, cores);
}

EXPORTED int pthread_getaffinity_np(pthread_t thread, size_t size, cpu_set_t *cores) {
    if (!pthread_equal(thread, pthread_self()))
        return REAL(pthread_getaffinity_np)(thread, size, cores);
    return sched_getaffinity(0, size, cores) == 0 ? 0 : errno;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
