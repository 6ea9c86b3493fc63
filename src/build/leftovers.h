/* What a run that was killed has left in a workspace: cleanup commands that are still due, processes, trees
 * and a bisection's files. */
#pragma once

#include "build/build.h"

/* In a workspace's root. */
#define BISECT_BUILDS "bisect-builds"
#define BISECT_JOURNAL "bisect-journal"
#define BISECT_LOCK "bisect.lock"
#define BISECT_PAUSED BISECT_BUILDS "/paused" /* made after Ctrl-C, so that other runs leave the builds */

/* For a workspace that has just been locked, before its `work` is emptied. It also clears this repository's
 * workspaces from before a move or in another cache folder, and those of repositories that are gone. */
void leftovers_clear(const Workspace *workspace, Progress progress);

/* Whether the workspace has a bisection's journal that is recent enough to go on from. */
bool bisection_is_recent(const char *root);
