/* The small process that starts all others, and what benchgate says to it. A child's peak memory is floored
 * by its parent's, so it is forked before benchgate grows. When benchgate ends, however it ends, the launcher
 * kills every process that descends from it. */
#pragma once

#include <sched.h>

#include "sys/usage.h"

enum { LAUNCH_MOST_CHILDREN = 2 };

/* Memory files that both processes hold. */
typedef struct {
    int input, out, err, records;
} ChildFiles;

/* Sent with `text_bytes` of NUL-terminated strings: program, folder, tree, arguments, environment. */
typedef struct {
    size_t text_bytes, argument_count, variable_count;
    size_t output_limit;
    double timeout;
    Capture capture;
    Watch watch;
    cpu_set_t cores; /* or none */
    bool has_input, keeps_daemons, cleans_up, probed, gauged, is_server;
} ChildRequest;

/* Answers each child count and that many requests with that many Usage records, until the socket closes.
 * A count of 0 kills every daemon, and is answered with itself.
 * A server that is running when the socket closes is answered for then, and is asked to end before it is
 * killed. SIGUSR1 cancels every child, then and later, that does not clean up. SIGUSR2 says that a server is
 * ready. */
G_NORETURN void launcher_serve(int socket, const ChildFiles files[LAUNCH_MOST_CHILDREN]);

bool socket_send(int socket, const void *data, size_t length);
bool socket_receive(int socket, void *data, size_t length);
