/* git worktrees that leave the user's checkout, index and configuration as they are. */
#pragma once

#include "base/common.h"

/* Checks out `commit` at `path`, with its submodules and LFS files. */
bool worktree_add(const char *repo, const char *commit, const char *path, GError **error);

/* Removes `path`, and git's record of every worktree at or below it. It works after Ctrl-C too. */
bool worktrees_remove(const char *repo, const char *path, GError **error);

/* Whether the tree has LFS files that stayed pointers because git-lfs is not installed. */
bool worktree_lacks_lfs(const char *path);
