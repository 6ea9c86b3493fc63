/* A server's port, and its processes taken together. */
#pragma once

#include "sys/process.h"

/* Gives a port that nothing on this machine uses now. Its server may be slow to bind it, so no benchgate
 * gives it out again until the descriptor `reservation` is closed. */
bool port_reserve(unsigned *port, int *reservation, GError **error);

/* Whether a connection to that port of the loopback interface is accepted. */
bool port_is_open(unsigned port);

/* The HTTP status with which it answers a GET of `path`, or 0. */
long port_get(unsigned port, const char *path);

/* Whether it is one of the server's own processes that listens there, and not a container's proxy. */
bool server_owns_port(const Background *server, unsigned port);

/* Of all its processes so far, those that have ended included. */
double server_cpu_seconds(const Background *server);

/* What it had used at one moment. */
typedef struct {
    double seconds;
    GArray *threads; /* TaskTimes */
} ServerClock;

ServerClock server_clock_read(const Background *server);
void server_clock_clear(ServerClock *clock);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ServerClock, server_clock_clear)

/* The most CPU seconds that any one of those threads has used since. */
double server_busiest_since(const ServerClock *clock);

/* Makes the `peak_bytes` of a gauged server the most that the next figure comes to from now on, which takes
 * in workers that end. */
void server_watch_peaks(const Background *server);

/* The sum of the most that each of its living processes has held. A compiler that ran first is not among
 * them. */
double server_peak_bytes(const Background *server);

void server_pause(const Background *server, bool is_paused);

/* Moves all its threads to those cores. */
void server_pin(const Background *server, const cpu_set_t *cores);
