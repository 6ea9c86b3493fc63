/* Compares files on disk with what git holds. Only this folder includes it. */
#pragma once

#include "git/command.h"
#include "git/mirror.h"

/* Those of `entries` that the tree at `place.dir` does not hold, even once git has undone its own
 * conversions. Of `place`, all but the arguments applies. The list points into `entries`. */
GPtrArray *files_differing(GitCall place, const GArray *entries, GError **error);

/* Makes sure that the tree at `place.dir` holds every file of `entries`. One that a filter has changed beyond
 * recovery is written as it was committed. */
bool files_verify(GitCall place, const GArray *entries, GError **error);

/* The files that the attributes give to LFS. */
GStrv files_in_lfs(GitCall place, GError **error);
bool file_is_lfs_pointer(const char *tree, const char *path);
