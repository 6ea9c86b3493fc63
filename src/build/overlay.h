/* What is laid over a fresh worktree. */
#pragma once

#include "base/common.h"

/* Brings the `changes` of git_uncommitted_changes into `tree`, except what matches `share`. */
bool overlay_changes(const char *repo, char *const *changes, char *const *share, const char *tree,
                     GError **error);

/* Links each of `share` from the user's checkout into `tree`, around whatever is tracked there. */
bool overlay_shares(const char *repo, char *const *share, const char *tree, GError **error);

/* Makes the files of `tree` that match `globs` those of `source`. Neither has been built. `differed` is set
 * if any had to change. */
bool overlay_harness(char *const *globs, const char *source, const char *tree, bool *differed,
                     GError **error);
