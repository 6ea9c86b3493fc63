/* Files in and between trees. */
#pragma once

#include "base/common.h"

/* What follows `folder` in `path`, without the slash; NULL if `path` is not inside it. */
const char *path_within(const char *folder, const char *path);

/* Sorted paths that match a shell glob, taken from `folder` unless it is absolute. Never NULL. */
GStrv paths_matching(const char *folder, const char *pattern);

/* Whether two files or links hold the same. */
bool files_equal(const char *a, const char *b);

/* Whether they are two names of one file. */
bool files_are_one(const char *a, const char *b);

bool file_is_elf(const char *path);

/* For an absolute path: a program or library that was compiled; that, or a script. */
bool file_is_compiled(const char *path);
bool file_is_code(const char *path);

/* Copies a file or link from one tree to the same place in another, replacing whatever is in the way. If
 * there is none to copy, removes the one in `to`. */
bool path_mirror(const char *from, const char *to, const char *relative, bool keeps_time, GError **error);

/* The strings of a file in which each ends in a NUL. Never NULL. */
GStrv file_read_strings(const char *path);

/* Whether it belongs to this user, is no link, and is not open for all to write; nor, if a file, for a group.
 */
bool path_is_own(const char *path);
