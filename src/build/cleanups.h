/* Cleanup commands that are due, written down so that they still run after a kill. */
#pragma once

#include "base/common.h"

enum { CLEANUP_SECONDS = 60 };

/* Returns the note's path, or NULL. Remove the note once the command has run. `scratch` and `tree` are the
 * build's; the first lies two levels below the workspace's root, where the note goes. A NULL `env` is for a
 * command of benchgate's own, which is safe even after a restart. */
char *cleanup_note(const char *scratch, const char *tree, const char *text, const char *folder,
                   char *const *env);

/* Runs those that this user wrote in a locked workspace, the latest first. Returns whether there were any. */
bool cleanups_run_due(const char *root, Progress progress);
