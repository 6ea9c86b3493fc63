/* What is laid over a fresh worktree. */
#pragma once

#include "base/common.h"

/* Brings the `changes` of git_uncommitted_changes into `tree`, except what matches `share`. */
bool overlay_changes(const char *repo, char *const *changes, char *const *share, const char *tree,
                     GError **error);

/* Links each of `share` from the user's checkout into `tree`, around whatever is tracked there. */
bool overlay_shares(const char *repo, char *const *share, const char *tree, GError **error);

/* The files matching `globs` in which two unbuilt trees differ. `alters` tells whether the base has any. */
GStrv harness_differences(char *const *globs, const char *base, const char *head, bool *alters,
                          GError **error);
