/* How the launcher starts one command, in a process group of its own and with default signals. */
#pragma once

#include <sys/types.h>

#include "sys/usage.h"

typedef struct {
    const char *program, *folder;
    char **argv, **env;
    int streams[3]; /* -1 is /dev/null */

    Watch watch;
    const char *tree; /* this and the next are for the tracer */
    int records;
} Spawn;

/* Returns 0, or the errno that kept it from starting. `tracer` is set only for a watched command, and its
 * start is over by the time in `started`. */
int spawn_command(const Spawn *spawn, pid_t *pid, pid_t *tracer, double *started);
