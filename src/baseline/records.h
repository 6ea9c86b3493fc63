/* What the flows that use a store have in common. */
#pragma once

#include "gate/run.h"
#include "store/store.h"
#include "trend/timeline.h"

/* How far back a pull request or a merge looks for records, in commits. */
enum { RECENT_ANCESTORS = 2000 };

/* The recorded commits of the page that every merge writes again, and so the most that a pull request reads
 * to reach the last release. */
enum { PAGE_COMMITS = 200 };

typedef struct {
    const char *variant;
    bool has_every_variant;
    unsigned commits; /* the newest that have records; 0 is all */
    const char *pin;  /* a commit whose records are wanted however old they are, or NULL */
} Window;

/* The part of store_order's list that a window takes. */
GPtrArray *records_in_window(const GPtrArray *ordered, const Window *window);

Timeline *records_read_timeline(Store *store, const GPtrArray *files, const Plan *plan, GError **error);

/* The whole id of the policy's pin, also in a shallow clone that lacks it; NULL if there is none, with a note
 * if it cannot be found. */
char *records_find_pin(Store *store, const Plan *policy);

/* For the list that store_order last gave; NULL if there is no record or no repository. It has releases only
 * where the policy has no pin, and origin is asked for its tags only if it was asked for records. */
Lineage *records_find_lineage(const Store *store, const GPtrArray *ordered, const Plan *policy);

/* How many recorded commits there are from the last release on; 0 if there is none, or no lineage. */
unsigned records_since_release(const GPtrArray *ordered, const Lineage *lineage);

/* The named store, or else the one that `baseline` writes to: the checkout's baselines/. */
Store *records_open_to_write(const char *dir, const char *name, GError **error);

/* Origin's web address, with no credentials in it; or NULL. */
char *records_repository_url(const char *repo);

/* Moves the store's notes to the end of `notes`. */
void records_take_notes(Store *store, GPtrArray *notes);

/* Bringing old records in, and thinning them out. */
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

/* Of the records that lead to `tip`, keeps those of the newest `keep` commits, of the pin or else the last
 * release, of the first commit, of both ends of every step, of renames, and of the last commit of each week.
 * A record whose previous one goes is linked to the one before, so that the chain holds. Damaged records
 * stay. */
bool records_prune(Store *store, const Plan *plan, const char *tip, unsigned keep, bool is_trial,
                   Pruned *pruned, GError **error);
