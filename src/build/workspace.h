/* A repository's folder in the user's cache, which one run at a time may use. Its path is the same from run
 * to run, so that compiler caches hit. While it is open, Ctrl-C unwinds instead of ending benchgate. */
#pragma once

#include "base/progress.h"

typedef struct {
    char *repo; /* the user's checkout, or NULL outside git */
    char *root; /* what is put directly in here outlives the run */
    char *work; /* emptied before and after each run */
    int lock;
} Workspace;

/* Waits for any other run, and clears away what a killed one left. */
Workspace *workspace_open(const char *repo, Progress progress, GError **error);
void workspace_close(Workspace *workspace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Workspace, workspace_close)

/* The `root` that workspace_open would give, without taking it. */
char *workspace_root(const char *repo, GError **error);
