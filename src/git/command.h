/* Runs git, with hooks, prompts and background upkeep off. Only this folder includes it. */
#pragma once

#include "git/git.h"

typedef struct {
    const char *dir;
    const char *const *arguments; /* after "git" */
    const GString *input;         /* or NULL */
    const char *git_dir;          /* a repository to use in place of the one at `dir`, or NULL */
    bool cleans_up;               /* it runs even after Ctrl-C */
} GitCall;

/* False, with git's own complaint, unless it exits 0. `completion`, if given, is filled in either way. */
bool git_call(const GitCall *call, Completion *completion, GError **error);

/* Runs git with the arguments given, and returns its output less the last newline, or NULL. */
char *git_output(const char *dir, GError **error, ...) G_GNUC_NULL_TERMINATED;
bool git_run(const char *dir, GError **error, ...) G_GNUC_NULL_TERMINATED;

/* For output that -z has separated with NULs. */
GStrv git_list(const char *dir, GError **error, ...) G_GNUC_NULL_TERMINATED;
GStrv git_split_output(const Completion *completion);
