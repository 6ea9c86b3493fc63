/* Matches the base's results with the head's. */
#pragma once

#include "model/report.h"

typedef struct {
    const char *suite;
    const char *former_suite;         /* the base's name for the suite, if that differs */
    const Results *sides[SIDE_COUNT]; /* one may be NULL */
    const Plan *renames;              /* whose `was` rules apply: the head's */
    const Plan *policy;               /* or NULL */
} Pairing;

/* Appends a row with both statuses and no samples for each metric that either side has. Fails if the sides
 * give one metric in units that cannot be compared. */
bool pair_results(const Pairing *pairing, Report *report, GError **error);

/* What `side` of `series` is in `results`: its own row, the row that says that its benchmark failed or was
 * skipped, or NULL. */
const Result *series_result(const Series *series, Side side, const Results *results);
