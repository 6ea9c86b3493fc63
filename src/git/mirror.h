/* A scratch repository that talks to the checkout's origin with the checkout's credentials, so that fetching
 * and pushing change nothing of the user's. A checkout with no origin is its own. While one is open, Ctrl-C
 * unwinds instead of ending benchgate. */
#pragma once

#include "git/git.h"

typedef struct {
    char *repo, *path;
    int lock;
} Mirror;

/* If it `borrows`, what a full clone holds already is not fetched again. */
Mirror *mirror_open(const char *repo, bool borrows, GError **error);
void mirror_close(Mirror *mirror);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Mirror, mirror_close)

#define MIRROR_NEW_COMMIT "refs/benchgate/made"

/* Runs a script for git fast-import that makes MIRROR_NEW_COMMIT, and pushes that to `branch` on origin. */
bool mirror_push(const Mirror *mirror, const GString *script, const char *branch, GError **error);

/* Fetches the last `depth` commits of `revision`, less what `filter` leaves out, and gives the tip's id.
 * ERROR_NOT_FOUND means that origin answered, and has no such ref. */
char *mirror_fetch(const Mirror *mirror, const char *revision, unsigned depth, const char *filter,
                   GError **error);

/* Fetches, in one request, those of the blobs in `tip` whose ids are in `wanted` and that are not here. */
bool mirror_fetch_blobs(const Mirror *mirror, const char *tip, GHashTable *wanted, GError **error);

/* What follows asks the mirror, or the checkout at `repo` if `mirror` is NULL. */

typedef struct {
    char *id, *path;
    bool is_submodule;
    unsigned mode; /* as in st_mode */
} TreeEntry;

/* A TreeEntry for each file and submodule below `tree`. */
GArray *git_tree_entries(const char *repo, const Mirror *mirror, const char *tree, GError **error);

/* A line for each of at most `limit` commits, newest first: its id, then its parents'. */
char *git_ancestors(const char *repo, const Mirror *mirror, const char *tip, unsigned limit, GError **error);

/* Runs git cat-file with a `mode` such as "--batch", on the lines of `ids`. */
bool git_read_objects(const char *repo, const Mirror *mirror, const char *mode, const GString *ids,
                      Completion *completion, GError **error);
