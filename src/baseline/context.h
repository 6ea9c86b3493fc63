/* What is known of the base's records before anything is built. */
#pragma once

#include "gate/run.h"
#include "trend/baseline.h"

typedef struct {
    Run *run;
    Timeline *timeline; /* NULL if the store could not be read */
    char *pin;
    bool is_lacking; /* some of the store could not be read */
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

/* `against: baseline`: builds only the head, and makes the records the gate. If the base must be measured
 * after all, `report` is left NULL and the run gets an issue that says why. */
bool measure_against_records(const BaselineContext *context, Report **report, GError **error);

/* Adds the issues about drift. Before drift fails the gate, whatever was merged after the newest record is
 * measured and counted in, since it may be the cure. The run has been released. */
void drift_settle(const BaselineContext *context, Report *report);
