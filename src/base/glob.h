/* Wildcards for names and paths. */
#pragma once

#include "base/common.h"

/* For benchmark names: `*` is any text, slashes too, `?` is one character, and brackets are themselves. */
bool glob_matches_name(const char *glob, const char *name);

/* For paths from the repository's root: `*` and `?` stay inside a folder and `**` crosses folders. `{a,b}` is
 * either. A glob that names a folder matches all that is in it. The last glob that matches decides, and `!`
 * before one excludes. */
bool globs_match_path(char *const *globs, const char *path);

/* The same for a list of paths, which may be NULL. */
bool globs_match_any(char *const *globs, char *const *paths);

/* Whether some path in `folder` could match. */
bool glob_reaches_into(const char *glob, const char *folder);
