/* Runs a benchmark under a profiler. Each error is a sentence of advice, for a report's notes. */
#pragma once

#include "profile/stacks.h"
#include "sys/process.h"

typedef struct {
    const Command *command; /* with its `shell` text set */
    double seconds;         /* that it takes, roughly */
    const char *scratch;    /* a folder for the profiler's files */
} Subject;

/* Adds the samples of `perf`. A short command is repeated, equally often for equal `seconds`. */
bool perf_sample(const Subject *subject, Stacks *stacks, GError **error);

/* Adds what `perf script -F ip,sym,dso` printed. Programs in the tree or in `scratch` are the project's. */
void perf_read_script(const char *text, const char *scratch, Stacks *stacks);

/* Cuts off what tells copies of one function apart, such as ".constprop.0" or a list of parameters. */
void symbol_simplify(char *name);

/* Runs a suite's `profile`, in which {command} is the benchmark's command and {output} a file for folded
 * stacks. Without {output}, they are read from what it prints. */
bool custom_sample(const char *profile, const Subject *subject, Stacks *stacks, GError **error);

/* Whether the text is one program and its arguments, with nothing for a shell to do but unquote them. */
bool is_plain_command(const char *shell);
