/* Decides what to run next and when to stop. It is fed numbers and does no I/O, so it can be simulated. */
#pragma once

#include "judge/sequential.h"

/* Where the rows of one benchmark or suite stand, as far as scheduling goes. */
typedef struct {
    bool open;             /* more rounds could change the gate's verdict */
    bool has_steady_count; /* which two rounds settle, though it could differ in some later process */
    bool is_unsure;        /* it is open, and not merely short of ROUNDS_TO_CLEAR */
    bool is_doubted;       /* a recheck in turns has yet to bear its lockstep out */
    bool failed;           /* it fails the gate already */
    bool may_overrun;      /* it looks more than 1.5 times worse, or its few long rounds all look worse */
    double suspicion;      /* 0 to 1 */
    unsigned rounds;       /* that count */
} ItemStatus;

/* By its own rounds or by its layouts. */
bool row_is_settled(const SequentialTest *test);

/* Brings the tests up to date first. `min_rounds` is as in MeasureOptions. */
ItemStatus item_status_of(SequentialTest *tests, size_t count, const Plan *policy, unsigned min_rounds);

/* What can be run alone: one benchmark, or a whole suite that has no filter. */
typedef struct {
    size_t group; /* items of one group may share a process */
    ItemStatus status;
    double cost;       /* its share of a round's seconds */
    double least_cost; /* the lowest that has been seen */
    double batch_cost; /* of the whole round that it last ran in */
    double turn;       /* the item with the lowest goes next */
    unsigned runs;     /* rounds that it was in, counted or not */
    size_t allowance;  /* which pays for it */
} Item;

/* Seconds for the items of one suite, or for all that have none of their own. */
typedef struct {
    double budget, spent;
} Allowance;

typedef struct {
    GArray *items;        /* Item */
    GArray *allowances;   /* Allowance; the first is the shared one */
    double budget, spent; /* of them all */
    unsigned max_rounds;
    double deadline;       /* this and the next two are set by a first failure */
    double brief_deadline; /* for items that show no sign of a regression */
    unsigned round_cap;
} Schedule;

/* A `max_rounds` of 0 is no limit. */
void schedule_init(Schedule *schedule, double budget, unsigned max_rounds);
void schedule_clear(Schedule *schedule);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Schedule, schedule_clear)

/* Returns its index. */
size_t schedule_add_allowance(Schedule *schedule, double budget);

static inline Allowance *schedule_allowance(const Schedule *schedule, size_t index) {
    return &g_array_index(schedule->allowances, Allowance, index);
}

/* `cost` is a guess from the warm-up. Returns the item's index. */
size_t schedule_add(Schedule *schedule, size_t group, double cost);

static inline Item *schedule_item(const Schedule *schedule, size_t index) {
    return &g_array_index(schedule->items, Item, index);
}

/* Fills `batch` (of size_t) with items of one group to run for one round. False when measuring is over. */
bool schedule_next(const Schedule *schedule, GArray *batch);

/* After a round: update each item's status, then record what the round took. */
void schedule_update(Schedule *schedule, size_t index, ItemStatus status);
void schedule_record(Schedule *schedule, const GArray *batch, double seconds);

/* Takes back the early end that a failure brought, when its rounds have been discarded. */
void schedule_reopen(Schedule *schedule);

/* Seconds that the fewest rounds of that allowance's items would take; 0 until every open item has been
 * timed. */
double schedule_least_budget(const Schedule *schedule, size_t allowance);

/* How many benchmarks a harness could run in the time that it takes to start, from the times of all `count`
 * together and of one alone. */
double start_up_in_benchmarks(size_t count, double all_seconds, double one_seconds);

/* How many to run in one process. */
size_t group_size(size_t count, double start_up);
