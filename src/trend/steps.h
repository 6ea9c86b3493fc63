/* Where a series stepped. */
#pragma once

#include "trend/timeline.h"

enum { STEPS_LEAST_COMMITS = 100 }; /* for the steps that a history shows */

/* Each point's share of the false-alarm rate, which covers the whole timeline. A short history gets no more
 * than one of `least_commits` would, since it is looked at again after every merge. */
double steps_point_rate(const Timeline *timeline, unsigned least_commits);

/* Appends to `steps` (HistoryStep, whose commits are positions) each change that is past the series'
 * threshold and differs from none at `rate`, oldest first. */
void steps_find(const Timeline *timeline, const RecordedSeries *recorded, double rate, GArray *steps);

/* Whether two steps may be one change, seen twice. `slack` commits apart still counts. */
bool steps_coincide(const HistoryStep *a, const HistoryStep *b, unsigned slack);

/* The levels, steps and drift of every series that is neither a flag nor derived from another. `pin` is the
 * pinned commit's id, or NULL. With no pin, drift starts where drift_start_of_history says. */
History *history_of_timeline(const Timeline *timeline, const char *pin);
