/* What the parts of the measuring loop share. */
#pragma once

#include "measure/free_cores.h"
#include "measure/measure.h"
#include "measure/rechecks.h"
#include "measure/schedule.h"

/* Rows that are measured together: one benchmark's, or all of a suite that has no filter. */
typedef struct {
    size_t first_row, row_count;
    const char *selectors[SIDE_COUNT]; /* NULL for a whole suite */
    size_t benchmarks;
} WorkItem;

/* Work items that share a process and a mode. */
typedef struct {
    const RunnerPair *pair;
    GArray *items;   /* WorkItem */
    Mode wanted;     /* turns where lockstep cannot serve */
    Timing timing;   /* that it would begin with */
    double seconds;  /* a guess at one round */
    double start_up; /* of a process, as a number of benchmarks; 0 if it is not known */
    ModeChoice choice;
    Rechecks *rechecks; /* once the choice has been handed over to them */
    FreeCores free_cores;
    unsigned base_failures; /* in a row */
    GHashTable *waiting; /* from a SequentialTest to how long it waited in the last `waiting_probes` probes */
    unsigned waiting_probes;
    bool has_used_clock;
    bool is_closed; /* its filter failed, or its base broke */
} Group;

/* How far one suite has come with its layouts. */
typedef struct {
    unsigned layouts;   /* so far */
    double set_seconds; /* of the last set */
    const char *fault;  /* why there will be no more, or NULL */
} Relinking;

typedef struct {
    const MeasureOptions *options;
    Report *report;
    GPtrArray *groups;      /* Group */
    GPtrArray *items;       /* WorkItem, for each item of the schedule */
    SequentialTest *tests;  /* for each row */
    GHashTable *allowances; /* from a Suite of the policy that has a budget to its index in the schedule */
    GHashTable *late_rows;  /* the RowId of each one that has been reported */
    Schedule schedule;
    double row_rate;
    unsigned batches; /* so far */

    GHashTable *relinkings; /* from a RunnerPair to its Relinking */
    double layout_seconds;
    size_t layout_cap; /* for a row, once the layouts have confirmed a failure; until then G_MAXSIZE */
} Loop;

static inline Series *loop_series(const Loop *loop, size_t row) {
    return &report_at(loop->report, row)->series;
}

static inline Group *loop_group_of(const Loop *loop, size_t item) {
    return loop->groups->pdata[schedule_item(&loop->schedule, item)->group];
}

static inline size_t loop_allowance_of(const Loop *loop, const RunnerPair *pair) {
    return GPOINTER_TO_SIZE(g_hash_table_lookup(loop->allowances, pair->runners[SIDE_HEAD]->policy));
}

static inline bool pair_works_elsewhere(const RunnerPair *pair) {
    return works_elsewhere(pair->runners[SIDE_BASE]) || works_elsewhere(pair->runners[SIDE_HEAD]);
}

/* Appends the pair's groups to the loop's. With `may_select`, one round is run to try the harness's filter
 * and to learn how quickly it starts. Otherwise, or if the filter does not work, the suite stays whole. */
bool groups_add(Loop *loop, const RunnerPair *pair, bool may_select, GError **error);
void group_free(Group *group);

/* The SequentialTest of each of its rows. */
GPtrArray *group_tests(const Loop *loop, const Group *group);

/* Chooses how the group begins. With `is_slow`, no round can be spared for that. */
void group_start_mode(const Loop *loop, Group *group, bool is_slow);

/* The kind of the next round of some of the group's rows (SequentialTest), and what it preloads in lockstep.
 */
RoundKind group_next_kind(const Group *group, const GPtrArray *tests);
Preload group_preload(const Group *group);

/* Makes a round in lockstep ready to be sampled. Returns false, having left lockstep, if the clock did not
 * take effect. */
bool group_take_times(const Loop *loop, Group *group, RoundResult *round, bool is_relinked);

/* Takes in a sound round of such rows, which belong to that many benchmarks. It may change the group's mode.
 * `is_suspect` says that they look slower already. */
void group_update_mode(Group *group, const GPtrArray *tests, size_t benchmarks, RoundKind kind,
                       const RoundResult *round, bool is_suspect);

/* What the loop has to do after a batch. */
typedef enum {
    BATCH_DONE,
    BATCH_FILTER_FAILED, /* the suite has to be run whole */
    BATCH_BASE_BROKEN,   /* the suite cannot be compared any further */
} BatchEnding;

/* Runs one round of some items (WorkItem) of a group, and takes in all that it shows. It may change the
 * group's mode. `is_suspect` says that the items look slower already. */
bool batch_run(Loop *loop, Group *group, const GPtrArray *items, bool is_suspect, BatchEnding *ending,
               GError **error);

/* Runs one round of such items on the layout that is in place, and adds it to their rows' relinked rounds,
 * unless it `has_gone_wrong` on a side. */
bool batch_run_relinked(Loop *loop, Group *group, const GPtrArray *items, bool has_gone_wrong[SIDE_COUNT],
                        GError **error);

/* Gives layouts to those of the pair's rows that want them, until none does. */
bool relinked_measure(Loop *loop, const RunnerPair *pair, GError **error);

/* Whether layouts are to take the place of the item's further rounds as built. */
bool relinked_replaces_rounds(const Loop *loop, size_t index);

/* After a round, gives layouts to those of the group's rows that should not wait for the end: one that
 * lingers near its threshold, and one whose plain slowdown is all that keeps the group in turns. `is_unlucky`
 * says that the layouts put the latter down to luck. */
bool relinked_measure_early(Loop *loop, const Group *group, bool *has_run, bool *is_unlucky, GError **error);

/* Runs the head's whole suite once, alone. */
bool batch_run_head(Loop *loop, const RunnerPair *pair, GError **error);

/* Does that for each pair once, and then up to `rounds` times while the budget lasts. */
bool head_alone_run(Loop *loop, const GArray *pairs, unsigned rounds, GError **error);

/* After the rounds, runs the head for the rows that they left out. */
bool head_alone_finish(Loop *loop, const GArray *pairs, GError **error);
