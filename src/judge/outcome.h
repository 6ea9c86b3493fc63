/* From judged rows and issues to the outcome. Nothing else decides it. */
#pragma once

#include "model/report.h"

/* Finds the derived issues anew, and sets `outcome` and `blocking`. It needs only the report, so it can be
 * called again after a change, and on merged or stored reports. */
void report_decide(Report *report);

/* Whether the row's drift fails the gate. */
bool drift_blocks(const Report *report, const Comparison *row);

/* Moves the rows of `parts`, which are judged already, into one report and decides its outcome.
 * Fails if they are about different commits or policies, or if a shard is missing or repeated. `variants`
 * lists those that must be among them, and may be NULL. */
Report *reports_merge(GPtrArray *parts, char *const *variants, GError **error);
