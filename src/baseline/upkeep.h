/* Bringing old records in, and thinning them out. */
#pragma once

#include "baseline/records.h"

typedef struct {
    unsigned found, added; /* records in the input, and those that the store lacked */
    unsigned skipped;      /* entries that name no whole commit or hold no value */
} Imported;

/* `paths` are data.js files, asv's result files, or folders of those. Nothing is stored unless all can be
 * read. `suite` and `variant` may be NULL. */
bool records_import_paths(Store *store, char *const *paths, const char *suite, const char *variant,
                          Imported *imported, GError **error);

typedef struct {
    unsigned removed, relinked, kept;
} Pruned;

/* Of the records that lead to `tip`, keeps those of the newest `keep` commits, of the pin, of the first
 * commit, of both ends of every step, of renames, and of the last commit of each week. A record whose
 * previous one goes is linked to the one before, so that the chain holds. Damaged records stay. */
bool records_prune(Store *store, const Plan *plan, const char *tip, unsigned keep, bool is_trial,
                   Pruned *pruned, GError **error);
