/* Questions about a repository. `dir` is any folder of it, and NULL is the current one. */
#pragma once

#include "base/common.h"
#include "sys/process.h"

/* Gives later calls a token for `server_url`, through their environment alone; NULL withdraws it. */
void git_use_token(const char *server_url, const char *token);

char *git_toplevel(const char *dir, GError **error);

/* The .git folder that all worktrees share. It answers even after Ctrl-C. */
char *git_common_dir(const char *dir, GError **error);

/* Whether the folder is the top of a checkout, a worktree or a submodule. It does not run git. */
bool git_is_top(const char *folder);
bool git_is_shallow(const char *dir);
bool git_is_valid_ref(const char *dir, const char *ref);

/* These give NULL if there is none. The default branch is a revision, such as "origin/main". */
char *git_default_branch(const char *dir);
char *git_current_branch(const char *dir);
char *git_origin_url(const char *dir);
char *git_merge_base(const char *dir, const char *a, const char *b);
char *git_parent(const char *dir, const char *commit, unsigned number_from_one);

/* The whole id of the commit that `revision` names; ERROR_NOT_FOUND if there is none. */
char *git_resolve(const char *dir, const char *revision, GError **error);

/* The commit's subject, made printable. `time`, if given, gets when it was committed. */
char *git_subject(const char *dir, const char *commit, gint64 *time, GError **error);

/* The first parents of `tip` that `start` lacks, oldest first, after the commit that they grow from. That is
 * not `start` if `start` came in by a merge. */
GStrv git_first_parents(const char *dir, const char *start, const char *tip, GError **error);

/* Fetches the commit with this whole id from origin unless it is here. A full clone stays full. */
bool git_ensure_commit(const char *dir, const char *commit, GError **error);

/* A text file as of `commit`, cleaned like any other; ERROR_NOT_FOUND if the commit lacks it. */
char *git_read_file(const char *dir, const char *commit, const char *path, size_t max_bytes, GError **error);
bool git_has_folder(const char *dir, const char *commit, const char *path);

/* Where the link at `path`, whose blob is `id`, leads: a path from the root, or an absolute one if it leaves
 * the repository. NULL if git cannot say. */
char *git_link_target(const char *repo, const char *path, const char *id);

/* The paths that differ between two commits, submodules included. `excluded` is a glob, or NULL. */
GStrv git_changed_files(const char *dir, const char *from, const char *to, const char *excluded,
                        GError **error);

/* The paths in which the working tree differs from HEAD, untracked ones included. Each comes after git's two
 * status letters and a space. `dir` is the top of the tree. */
GStrv git_uncommitted_changes(const char *dir, GError **error);

static inline const char *change_path(const char *change) {
    return change + strlen("XY ");
}

/* The files below `folder`, a path from the root, that git does not track, ignored ones too. */
GStrv git_untracked_files(const char *dir, const char *folder, GError **error);

/* The names of the branches on origin, or else of all that the clone knows. NULL if git
 * cannot say. */
GStrv git_branches(const char *dir, bool asks_origin);

/* The folders at the top of HEAD, or NULL. */
GStrv git_top_folders(const char *dir);

/* The text files below `dir` that match a pathspec and an extended regex. Never NULL. */
GStrv git_grep(const char *dir, const char *regex, char *const *pathspecs);

/* Removes the lock and the partial packs of a fetch that a killed benchgate was making. */
void git_clear_killed_fetch(const char *dir);

/* Checks out all of `commit` at `path`, with its submodules and LFS files, whatever the user's settings. */
bool worktree_add(const char *repo, const char *commit, const char *path, GError **error);

/* Whether that failed for what the commit holds, such as a submodule that cannot be had, and not for a fault
 * of this machine. */
bool worktree_blames_commit(const GError *error);

/* Replaces `path` with a checkout of the commit that the user's submodule at `source` is on. */
bool worktree_take_submodule(const char *source, const char *path, GError **error);

/* Gives `tree` the file or submodule that is staged in `repo` at `path`, which the user has not checked out.
 */
bool worktree_take_staged(const char *repo, const char *tree, const char *path, GError **error);

/* What a tree has only a stand-in for: LFS pointers, and the empty folders of submodules that could not be
 * had. Adds each one's path, after `prefix`, with a text that identifies what it stands for. */
bool worktree_stubs(const char *tree, const char *prefix, GHashTable *stubs, GError **error);

/* Whether a benchgate that is alive, here or in another container, has made worktrees in the repository. */
bool worktrees_are_in_use(const char *repo);

/* Where git's records say that the repository's worktrees are. Never NULL. */
GStrv worktrees_list(const char *repo);

/* Removes `path`, and git's record of every worktree at or below it. It works after Ctrl-C too. */
bool worktrees_remove(const char *repo, const char *path, GError **error);
