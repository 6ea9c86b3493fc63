/* What a server spent on its suite's command, and how a round's figures follow from that. No I/O happens
 * here. */
#pragma once

#include "model/result.h"

typedef struct {
    double seconds, requests;
    double main_seconds; /* of its busiest thread */
} Effort;

/* Of all its load generators together; 0 if the results, which may be NULL, do not say. */
double count_requests(const Results *results);

/* The three runs of the command that a server gets in a round. In the last, both servers shared one core. */
typedef struct {
    Effort warming, alone, together;
} Efforts;

/* The log ratios of the corrections that the rounds so far called for. Start it at zero. */
typedef struct {
    double count, sum, squares;
} Corrections;

/* Takes noise out of a round in which one thread of each server did most of the work, and leaves any other
 * alone.
 *
 * A runtime's compiler and collector work in bursts, which fall in one run or another by chance. So
 * `together` gets their share of all three runs in place of what they used in that one.
 *
 * The main thread's time for a request, alone and together, shows how the machine's speed changed between the
 * two turns. That is taken out of the throughput and the median, if each thread was kept busy, since waiting
 * does not follow that speed. The geometric mean of the two sides stays as it was. The machine favours
 * neither side, so while the corrections surely lean one way, they stand for a real cost, and none is made.
 */
void efforts_reduce_noise(Corrections *corrections, Efforts efforts[SIDE_COUNT],
                          Results *const results[SIDE_COUNT]);
