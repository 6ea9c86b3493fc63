/* Divides a contest's benchmarks into the groups that share a process and a mode. */
#pragma once

#include "measure/heat.h"

typedef struct {
    const RunnerPair *contest;
    GArray *entrants;       /* WorkItem */
    Mode mode;              /* the one wanted, or turns where lockstep cannot serve */
    double seconds;         /* a guess at one round */
    unsigned base_failures; /* in a row */
} Group;

/* Appends the contest's groups to `groups`. With `may_select`, one process is run to try the harness's filter
 * and to learn how quickly it starts; otherwise, or if the filter does not work, the suite stays whole. */
bool groups_add(GArray *groups, const RunnerPair *contest, bool may_select, const Plan *policy,
                Report *report, GError **error);

/* An array for groups_add. */
GArray *groups_new(void);
