/* Finds the files that the globs of `size` match. */
#pragma once

#include "base/common.h"

/* Their paths from `folder`, which end just past LIMIT_SIZED_FILES. Links are followed, and a file that has
 * several names counts once, by a name with no link in it if it has one. */
GPtrArray *sized_files_find(const char *folder, char *const *globs);

/* Whether a glob that excludes nothing matches no file there. */
bool sized_glob_is_dead(const char *folder, const char *glob);
