/* What is known of the base's records before anything is built. */
#pragma once

#include "gate/run.h"
#include "trend/baseline.h"

/* The records that are like the base for one suite. */
typedef struct {
    char *inputs, *shard_inputs; /* their digest is either of these */
    bool is_split;               /* as in SuiteRun */
    unsigned count;
    char *newest; /* the commit of the last one */
} SuiteRecords;

typedef struct {
    Run *run;
    Timeline *timeline; /* NULL if the store could not be read */
    char *pin;
    bool is_lacking;     /* some of the store could not be read */
    bool head_moves_pin; /* to a commit that exists */

    /* Under `against: baseline`: the rows that were recorded on this machine class with the base's inputs. */
    Timeline *like_base;
    GHashTable *suites; /* from a suite's name to its SuiteRecords */
} BaselineContext;

/* Reads the records for an open run; the two choices are as in GateOptions. The store is closed again before
 * any of the project's code runs. */
bool context_read(BaselineContext *context, Run *run, const char *store_name, bool asks_origin,
                  GError **error);
void context_clear(BaselineContext *context);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BaselineContext, context_clear)

static inline bool context_has_records(const BaselineContext *context) {
    return context->timeline && context->timeline->records > 0;
}

static inline Stored context_stored(const BaselineContext *context) {
    return (Stored){context->timeline, context->run->sides.plans[SIDE_HEAD], context->pin};
}

/* NULL for a folder outside git. */
static inline const char *context_base(const BaselineContext *context) {
    return context->run->sides.revisions[SIDE_BASE].commit;
}

/* The files, records apart, that differ between a recorded commit and the base. None if the base is no
 * commit; NULL if git cannot say. */
GStrv context_changed_since(const BaselineContext *context, const char *commit);

/* The head alone, beside the records. */
typedef struct {
    Report *report; /* NULL if the records are unfit, and nothing was run */
    bool is_cleared, fails_clearly;
} Trial;

/* `against: baseline`. Records only clear a change. Whatever they leave is decided beside the base, so the
 * false-alarm rate is spent on one test; the run then gets an issue that says why. */
bool try_records(const BaselineContext *context, Trial *trial, GError **error);

/* Whether a trial's failure is the verdict after all, because the base could not be run to confirm it. If it
 * is not, `paired` gets the doubt that only the trial saw. */
bool trial_outlasts(Trial *trial, Report *paired);

/* Adds the issues about drift. Where drift is gated, whatever was merged after the newest record is measured
 * and counted in. The run has been released. */
void drift_settle(const BaselineContext *context, Report *report);
