/* Joins the reports of a run's shards and variants. */
#pragma once

#include "model/report.h"

/* Moves the rows of `parts`, which are judged already, into one report and decides its outcome.
 * Fails if they are about different commits or policies, or if a shard is missing or repeated. `variants`
 * lists those that must be among them, and may be NULL. */
Report *reports_merge(GPtrArray *parts, char *const *variants, GError **error);
