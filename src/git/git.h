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

/* The paths that differ between two commits, submodules included. `excluded` is a glob, or NULL. */
GStrv git_changed_files(const char *dir, const char *from, const char *to, const char *excluded,
                        GError **error);

/* The paths in which the working tree differs from HEAD, untracked ones included. Each comes after git's two
 * status letters and a space. */
GStrv git_uncommitted_changes(const char *dir, GError **error);

static inline const char *change_path(const char *change) {
    return change + strlen("XY ");
}

/* The files of a working tree, tracked or not, that git does not ignore. */
GStrv git_working_files(const char *dir, GError **error);

/* The folders at the top of HEAD, or NULL. */
GStrv git_top_folders(const char *dir);

/* The text files below `dir` that match a pathspec and an extended regex. Never NULL. */
GStrv git_grep(const char *dir, const char *regex, char *const *pathspecs);

/* Checks out `commit` at `path`, with its submodules and LFS files. */
bool worktree_add(const char *repo, const char *commit, const char *path, GError **error);

/* Removes `path`, and git's record of every worktree at or below it. It works after Ctrl-C too. */
bool worktrees_remove(const char *repo, const char *path, GError **error);

/* Whether the tree has LFS files that stayed pointers because git-lfs is not installed. */
bool worktree_lacks_lfs(const char *path);
