/* What a request's two sides are, and which plan governs. Nothing is checked out or run here. */
#pragma once

#include "gate/gate.h"

typedef struct {
    char *repo;                /* the checkout's root; NULL outside git, which needs two folders */
    char *commits[SIDE_COUNT]; /* NULL for a folder */
    char *folders[SIDE_COUNT]; /* absolute; NULL for a commit */
    GStrv changes;             /* as git_uncommitted_changes gives them, if the head is the working tree */
    char *config_path;         /* from the root, or NULL if the config is outside the trees */

    Plan *plans[SIDE_COUNT]; /* how each side is built, run and read */
    Plan *policy;
    bool base_borrows; /* the base has no valid config of its own */
} Sides;

/* Also fills in the report's revisions, policy hash and command to reproduce, and notes what the head's
 * config changes. */
bool sides_resolve(Sides *sides, const GateRequest *request, Report *report, GError **error);
void sides_clear(Sides *sides);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sides, sides_clear)

/* Reads the three plans, once the sides are known. */
bool sides_read_plans(Sides *sides, const GateRequest *request, Report *report, GError **error);
