/* What is known about each harness's command line. Only text is made here; src/measure runs it, and goes back
 * to the user's own command if the changed one fails or gives other rows than were asked for. */
#pragma once

#include "base/common.h"

typedef struct {
    const char *command;        /* shell text, as the user wrote it */
    const GPtrArray *selectors; /* Result.selector (or name) of the benchmarks wanted; NULL for all */
    const char *results_file;   /* an absolute path that the harness may be told to write */
    const char *scratch;        /* an absolute folder of this side and suite that lasts for the whole run */
    bool repeat;      /* a command from harness_ask for all benchmarks has succeeded with this `scratch` */
    bool only_output; /* ask for results that can be read, but not for a short run; `selectors` is NULL */
    const GPtrArray *names; /* Result.name of all that `selectors` stand for, or NULL if that is not known */
} HarnessRequest;

typedef struct {
    char *command;    /* shell text; the caller frees it */
    bool writes_file; /* results are in `results_file`, not in the output */
} HarnessCommand;

/* A file of benchgate's that a changed command uses. */
typedef struct {
    const char *path; /* from the request's `scratch` */
    const char *text;
} HarnessFile;

struct ShellCall;

typedef struct {
    const char *name; /* for people: "Google Benchmark" */
    bool calibrates;  /* it runs for a set time, so its process must never be timed */
    bool can_select;
    bool (*is_call)(struct ShellCall *call); /* whether this simple command starts the harness */

    /* Changes the call's flags. Returns whether the results will be in `request->results_file`. */
    bool (*edit)(struct ShellCall *call, const HarnessRequest *request);

    /* If set, gives the shell text to run in place of an edited `command` that writes that file. */
    char *(*wrap)(const char *command, const HarnessRequest *request);

    bool may_guess;           /* if no call is recognised and only one could be the harness, that is edited */
    const char *keyword;      /* if set, a command is the harness's only if it holds this too, in any case */
    const HarnessFile *files; /* NULL, or a list that ends in an empty one */
    bool is_load_generator;   /* it sends requests to a server, and its rows are those of harness/load.h */
} Harness;

/* Asks for machine-readable output, a short run and, if it can, just the selected benchmarks. Whatever the
 * user's command already sets, other than a filter that is being narrowed, stays as it is. The command is
 * unchanged if it cannot be told where flags go, or if several calls would write one file. */
HarnessCommand harness_ask(const Harness *harness, const HarnessRequest *request);

/* Writes the files that the harness's changed commands need in `scratch`. */
bool harness_write_files(const Harness *harness, const char *scratch, GError **error);

/* By the command's words, or by the format that it was seen to print. NULL for neither. */
const Harness *harness_for_command(const char *command);
const Harness *harness_for_format(const char *format);

/* A harness that is installed in `folder` and is too slow to be run once unasked, or NULL. */
const Harness *harness_installed_in(const char *folder);

/* "^(a|b)$" for `selectors`, escaped so that POSIX extended, ECMAScript, Go and PCRE all read it alike. */
char *selectors_regex(const GPtrArray *selectors);
