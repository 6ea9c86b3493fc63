/* The config file. */
#pragma once

#include "model/plan.h"

#define CONFIG_NAME ".benchgate.yml"

/* Errors start with "SOURCE:LINE:COLUMN: ". A plan may have no suites: `compare` needs only rules. */
Plan *config_parse(const char *source_name, const char *text, GError **error);

/* ERROR_NOT_FOUND if there is no such file. */
Plan *config_read_file(const char *path, GError **error);

/* Where a config is: `text` if that is set, or else `path` in `folder`, or else `path` in `commit`. */
typedef struct {
    const char *name; /* for messages */
    const char *path, *text, *folder;
    const char *repo, *commit;
} ConfigPlace;

/* ERROR_NOT_FOUND if there is none. A commit that the clone lacks is fetched. */
Plan *config_read_place(const ConfigPlace *place, GError **error);

/* Whose config applies: that at `own`, so that a change cannot loosen its own gate. Only where there is no
 * valid one does the head's apply, so that the change which adds or mends it can land. `why_borrowed` then
 * gets the cause. */
Plan *config_read_trusted(const ConfigPlace *own, const ConfigPlace *head, GError **why_borrowed,
                          GError **error);

/* For a verb that measures nothing: the file given, or else the one in `folder`, or else the defaults. A NULL
 * folder is the current one. */
Plan *config_read_optional(const char *folder, const char *given, GError **error);
