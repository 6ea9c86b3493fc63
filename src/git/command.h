/* Runs git, with hooks, prompts and background upkeep off. Only this folder includes it. */
#pragma once

#include "git/git.h"

typedef struct {
    const char *dir;
    const char *const *arguments; /* after "git" */
    const GString *input;         /* or NULL */
    const char *git_dir;          /* a repository to use in place of the one at `dir`, or NULL */
    bool cleans_up;               /* it runs even after Ctrl-C */
    bool is_own_tree;       /* `dir` is a tree of benchgate's, which none of the user's settings may shape */
    const char *common_dir; /* in place of the folder that all worktrees share, or NULL */
    bool prefers_https;     /* SSH addresses on the token's server are fetched with the token */
} GitCall;

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* git's whole environment for that call. */
GStrv git_environment(const GitCall *call);

bool git_has_token(void);
bool git_has_lfs(void);

/* False, with git's own complaint, unless it exits 0. `completion`, if given, is filled in either way. */
bool git_call(const GitCall *call, Completion *completion, GError **error);

/* Runs git with the arguments given, and returns its output less the last newline, or NULL. */
char *git_output(const char *dir, GError **error, ...) G_GNUC_NULL_TERMINATED;
bool git_run(const char *dir, GError **error, ...) G_GNUC_NULL_TERMINATED;

/* For output that -z has separated with NULs. */
GStrv git_list(const char *dir, GError **error, ...) G_GNUC_NULL_TERMINATED;
GStrv git_split_output(const Completion *completion);

/* Runs git fetch in the user's repository, leaving word of it for git_clear_killed_fetch. */
bool git_fetch(const char *dir, const char *extent, const char *commit, const char *other_or_null,
               GError **error);

/* Makes worktrees_are_in_use true until this process ends. */
void worktrees_mark_in_use(const char *repo);
