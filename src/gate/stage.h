/* Brings both sides from commits to warm runners. */
#pragma once

#include "build/workspace.h"
#include "gate/suites.h"

typedef struct {
    const GateRequest *request;
    const Sides *sides;
    GArray *lineup; /* Entry */
    Report *report;

    Workspace *workspace;
    Tree trees[SIDE_COUNT];
} Stage;

/* Afterwards every entry has a warm head runner, and either a warm base runner or a `base_failure`. A fault
 * of the head's is an error, with the report's `failure` set. */
bool stage_prepare(Stage *stage, GError **error);

/* Runs the cleanup commands and removes the trees. */
void stage_clear(Stage *stage);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Stage, stage_clear)

/* Warms up one side of every entry that is still in. */
bool stage_warm_up(Stage *stage, Side side, GError **error);

/* Fails if both sides turn out to run one copy of the project, and notes identical executables. */
bool stage_check_apart(const Stage *stage, GError **error);

/* Takes the error of a step: a fault of the base's puts `entry` (or with NULL, every entry) out, and is
 * cleared; anything else stands. Returns whether the run goes on. */
bool stage_absorb(Stage *stage, Side side, Entry *entry, GError **problem, GError **error);
