/* One server process of a suite, from its start until it has been stopped. */
#pragma once

#include "measure/round.h"

typedef struct {
    const Runner *runner;
    Background *process; /* NULL once it has been stopped */
    unsigned port;
    int reservation;   /* of the port, once `runner` is set */
    double peak_bytes; /* this and the next are known then */
    Completion completion;
} Served;

/* Starts the side's server on a free port, and waits until it is ready. */
bool served_start(Served *served, const Round *round, Side side, GError **error);

/* That a server has ended by itself, or that its port outlives it, is a RUN_ERROR with the end of its log. */
bool served_check(Served *served, double seconds_to_wait, GError **error);
bool served_stop(Served *served, GError **error);

void served_clear(Served *served);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Served, served_clear)
