/* Follows a command's processes with ptrace, from a process of its own, and writes down what they do.
 *
 * It uses no seccomp filter. A filter would make it faster, but can never be taken off again: `sudo` would
 * fail under it, and a daemon would depend on the tracer for ever. Plain ptrace can let any process go. */
#pragma once

#include <sys/types.h>

#include "sys/usage.h"

/* A record is one of these letters, a text and a NUL. */
enum {
    RECORD_BEGUN = 'b',
    RECORD_FILE = 'f',    /* the real path of a file that was opened, executed or mapped */
    RECORD_ADDRESS = 'a', /* as address_of gives it */
    RECORD_ENDING = 'e',  /* "STATUS FLAGS COMMAND OUTPUT NAME", where OUTPUT is a pipe or 0 */
    RECORD_PIPE = 'p',    /* one that is some process's standard input */
    RECORD_UNSEEN = 'u',  /* the name of a process that had to be let go */
};

/* Says on `gate` when `root` may go on, and never returns: the launcher kills it, which frees the others. */
G_NORETURN void tracer_serve(pid_t root, Watch watch, const char *tree, int gate, int records);
