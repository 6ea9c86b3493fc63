/* The config file. */
#pragma once

#include "model/plan.h"

#define CONFIG_NAME ".benchgate.yml"

/* Errors start with "SOURCE:LINE:COLUMN: ". A plan may have no suites: `compare` needs only rules. */
Plan *config_parse(const char *source_name, const char *text, GError **error);

/* Where a config is: `text` if that is set, or else `path` in `folder`, or else `path` in `commit`. */
typedef struct {
    const char *name; /* for messages */
    const char *path, *text, *folder;
    const char *repo, *commit;
} ConfigPlace;

/* ERROR_NOT_FOUND if there is none. A commit that the clone lacks is fetched. */
char *config_read_text(const ConfigPlace *place, GError **error);
Plan *config_read_place(const ConfigPlace *place, GError **error);

/* Whose config applies: that at `own`, so that a change cannot loosen its own gate. Only where there is no
 * valid one does the head's apply, so that the change which adds or mends it can land. `why_borrowed` then
 * gets the cause. */
Plan *config_read_trusted(const ConfigPlace *own, const ConfigPlace *head, GError **why_borrowed,
                          GError **error);

/* For a verb that measures nothing: the file given, or else the one in `folder`, or else the defaults. A NULL
 * folder is the current one. */
Plan *config_read_optional(const char *folder, const char *given, GError **error);

/* Covers all that the base decides, and nothing that a side supplies for itself. */
char *policy_hash(const Plan *plan);

/* The other keys, which say how a side builds, runs and reads this suite, with one line for each that is set.
 */
char *suite_commands_text(const Plan *plan, const Suite *suite);

/* The keys that differ, as "`threshold`, `micro.timeout`", or NULL for none: of the policy, or with
 * `per_side` of how the sides are built, run and read. Suites that only one plan has do not count. */
char *plans_differences(const Plan *base, const Plan *head, bool per_side);

/* The threshold, the budget, and every other setting that is not at its default. It is for the plans that
 * `init` makes, which have no rules and no `env`. */
char *plan_to_yaml(const Plan *plan);
