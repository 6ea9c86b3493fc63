/* What a server spent on one process of its suite's command. No I/O happens here. */
#pragma once

#include "model/result.h"

typedef struct {
    double seconds, requests;
} Effort;

/* Of all its load generators together; 0 if the results, which may be NULL, do not say. */
double count_requests(const Results *results);

/* The log ratios of the corrections that the rounds so far called for. Start it at zero. */
typedef struct {
    double count, sum, squares;
} Corrections;

/* Takes out of the throughput and the median what the machine's speed changed between the two turns. The CPU
 * time of a request shows that: it was `alone` in each side's turn, and `together` where both met the same
 * noise. It is done only if each server kept one core busy, since waiting does not follow that speed, and one
 * core hides contention. The geometric mean of the two sides stays as it was.
 *
 * The machine favours neither side. So while the corrections surely lean one way, one side costs more only
 * when it has all the cores, and none is made. */
void efforts_level_speed(Corrections *corrections, const Effort alone[SIDE_COUNT],
                         const Effort together[SIDE_COUNT], Results *const results[SIDE_COUNT]);
