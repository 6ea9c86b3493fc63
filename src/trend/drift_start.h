/* Where drift is measured from: the pin, or else the last release, or else the oldest record. */
#pragma once

#include "trend/drift.h"

typedef struct {
    bool is_pinned;
    unsigned commit;     /* an index into the timeline; NO_INDEX if it lacks the pin, or has no records */
    const char *release; /* the tag that chose the commit, or NULL */
    enum { START_AT_RELEASE, START_AFTER_RELEASE, START_BEFORE_RELEASE } place; /* of the commit */
} DriftStart;

/* For a change that follows the timeline. `pin` is the pinned commit's id, or NULL. */
DriftStart drift_start_of_change(const Timeline *timeline, const char *pin);

/* For the timeline itself. A release with no record after it is passed over, since it would hide what led up
 * to it and show nothing in its place. */
DriftStart drift_start_of_history(const Timeline *timeline, const char *pin);

/* "the release `v1.2`", to follow "since" in a sentence; NULL if there is no start. */
char *drift_start_describe(const Timeline *timeline, const DriftStart *start);

typedef struct {
    Drift drift;
    unsigned from; /* the commit that it is measured from */
} SeriesDrift;

/* Up to the series' last point. With no pin, a series whose records do not lead back to the start is measured
 * from the oldest record that they do lead to. */
SeriesDrift drift_since(const Timeline *timeline, const RecordedSeries *recorded, const DriftStart *start);

/* The sum of the steps after commit `from` that each came with a single commit, as a log ratio. The gate has
 * shown those, and someone chose to merge them. `steps` is a list of HistoryStep. */
double drift_in_single_commits(const Timeline *timeline, const GArray *steps, unsigned from);

/* What is left once `known`, such a sum, is taken out. A gain stays in, and offsets the rest. */
Drift drift_without(Drift drift, double known, Better better);
