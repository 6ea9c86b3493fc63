/* When a base's build may be kept for later runs, and when one that was kept is believed. */
#pragma once

#include "gate/run.h"

/* For a base that has just been warmed up. If its build cannot serve a later run, this drops it from the
 * cache and returns a clause that says why. Otherwise it is kept. */
char *run_keep_or_drop_base(Run *run);

/* For warm sides: whether the head gave a result that the base did not. */
bool run_base_lacks_a_result(const Run *run);

typedef enum {
    BASE_IS_CONFIRMED, /* it was fresh, a fresh one gave the same bytes, or it had no part in the error */
    BASE_IS_KEPT,      /* the report stands, as long as it does not fail */
    BASE_IS_IN_DOUBT,
} BaseTrust;

/* Says how far the base's build behind a report is believed, and notes a kept one in it. `report` is NULL if
 * the run ended in `problem`. Afterwards the base may be cold. */
BaseTrust run_check_kept_base(Run *run, Report *report, const GError *problem);

/* Builds the options' head as a base and keeps it, for the changes that will be compared with it. */
bool keep_as_base(const RunOptions *options, GError **error);
