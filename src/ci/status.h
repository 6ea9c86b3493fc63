/* The commit status. A late run never replaces a newer one's result, and green takes evidence that nothing
 * else stands in its way. */
#pragma once

#include "ci/stamp.h"
#include "ci/target.h"

/* This job's stamp. `report` is NULL if there is none, and a pending state is a start. */
Stamp status_stamp(const CiJob *job, const Target *target, const Report *report, State state,
                   const char *description);

/* A status that is about to be set, with what is known of the earlier ones. */
typedef struct {
    Stamp own;
    const Stamp *commented; /* what the gate's comment says, or NULL */
    Ledger ledger;
    GError *unread; /* why the ledger is empty */
} StatusUpdate;

/* Reads the ledger, and gives the stamp that will stand: `own`, unless another outranks it. */
const Stamp *status_prepare(const CiJob *job, const Target *target, StatusUpdate *update);

/* Shows the stamp that stands. What GitHub does not take is left in the job's `undelivered`. */
bool status_send(CiJob *job, const Target *target, StatusUpdate *update);

void status_update_clear(StatusUpdate *update);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(StatusUpdate, status_update_clear)

/* Both steps, for a job that has no report. */
void status_set(CiJob *job, const Target *target, State state, const char *description);

/* Gives the result that the gate's comment shows a new state, unless a later run has taken the commit up.
 * False if the status neither shows it nor is going to. */
bool status_amend(CiJob *job, const Target *target, State state, const char *description, const char *url);

/* What the status shows in place of a success. */
typedef struct {
    State state;
    char *description; /* NULL if nothing stands in the way */
    char *url;         /* or NULL, for the run's own */
} Obstacle;

/* Always true, for returning. */
bool obstacle_set(Obstacle *obstacle, State state, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* These give whether they found one. */
bool pulls_find_obstacle(CiJob *job, const Target *target, const Stamp *own, const Ledger *ledger,
                         Obstacle *obstacle);
bool queue_find_obstacle(const CiJob *job, const Target *target, Obstacle *obstacle);

/* The commits of the entries in the target branch's merge queue. Never NULL. */
GStrv queue_entries(const Target *target);
