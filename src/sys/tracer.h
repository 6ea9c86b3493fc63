/* Follows a command's processes with ptrace, from a process of its own, and writes down what they do.
 *
 * It uses no seccomp filter. A filter would make it faster, but can never be taken off again: `sudo` would
 * fail under it, and a daemon would depend on the tracer for ever. Plain ptrace can let any process go. */
#pragma once

#include <sys/types.h>

#include "sys/usage.h"

/* Says on `gate` when `root` may go on, and never returns: the launcher kills it, which frees the others. */
G_NORETURN void tracer_serve(pid_t root, Watch watch, const char *tree, int gate, int records);
