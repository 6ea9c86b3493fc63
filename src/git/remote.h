/* Questions about commits in a checkout that is usually shallow. Each fetches from origin what it needs, and
 * none checks anything out. Commits are whole ids. */
#pragma once

#include "base/common.h"

bool commit_fetch(const char *commit, GError **error);

/* As the commit itself names them, whether or not they have been fetched; NULL if it cannot be had. */
GStrv commit_parents(const char *commit);

/* The commit that a whole ref names on origin, or NULL. */
char *origin_commit(const char *ref);
char *origin_tag(const char *dir, const char *name);

/* The commits of the refs on origin that match a glob. Never NULL. */
GStrv origin_commits(const char *pattern);

/* The branch's tip on origin; failing that as last fetched, or else NULL. */
char *branch_tip(const char *branch);

/* Deepens the clone until there is one. */
char *commits_merge_base(const char *a, const char *b, GError **error);

bool commit_is_ancestor(const char *ancestor, const char *commit);

/* Deepens the clone until it holds every commit from `ancestor` to `commit`. */
bool commits_fetch_range(const char *ancestor, const char *commit, GError **error);

/* Whether `head` changes something at `path`, since it left the branch whose tip is `tip`.
 * True if unknown. */
bool commits_touch(const char *tip, const char *head, const char *path);
