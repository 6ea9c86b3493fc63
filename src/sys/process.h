/* Runs other programs. Each gets its own process group and no terminal, and none outlives benchgate. */
#pragma once

#include <sched.h>

#include "sys/trace.h"
#include "sys/usage.h"

/* Zero is a sane default for every field, given `argv` or `shell`. */
typedef struct {
    const char *const *argv; /* a bare program name is looked up in the PATH of `env` */
    const char *shell;       /* text for `sh -e -c` */
    const char *dir;
    char *const *env; /* the whole environment; NULL is environment_for_children() */
    GBytes *input;    /* NULL is /dev/null */
    Capture capture;
    size_t output_limit; /* bytes of each stream; 0 is the limit for its kind of capture */
    double timeout;      /* seconds; 0 is none */
    bool keeps_daemons;  /* what it leaves running may stay until benchgate ends */
    bool cleans_up;      /* it runs even after Ctrl-C */
    bool probed;         /* fills in `activity` */
    bool gauged;         /* `peak_bytes` is of all its processes together */
    Watch watch;
    const char *tree;       /* whose code a watched process may count as its own */
    const cpu_set_t *cores; /* for process_run_together, in place of one core */
} Command;

typedef struct {
    Usage usage;
    char *out, *err; /* raw bytes with a NUL after them */
    size_t out_length, err_length;
    Trace *trace; /* if it was watched */
} Completion;

void completion_clear(Completion *completion);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Completion, completion_clear)

/* False only if benchgate itself could not go on (ERROR_CANCELLED after Ctrl-C): a command that fails or
 * cannot start is described by its completion. */
bool process_run(const Command *command, Completion *completion, GError **error);

/* Starts both at once on one core, the first one first. */
bool process_run_together(const Command commands[2], Completion completions[2], GError **error);

/* A command that runs beside others, under a launcher of its own, from which all its processes descend. */
typedef struct Background Background;

Background *background_start(const Command *command, GError **error);
pid_t background_launcher(const Background *background);

/* Waits up to that many seconds for its first process to end. */
bool background_has_ended(const Background *background, double seconds);

/* Asks all its processes to end, kills those that do not, and frees it. The ending is ENDED_BY_CANCEL if it
 * was still running. */
void background_stop(Background *background, Completion *completion);

/* Kills whatever earlier commands have left running. */
void process_end_daemons(void);

bool completion_succeeded(const Completion *completion);

/* How it failed, to follow a subject: "exited with status 3", "timed out after 10 s". */
char *completion_describe(const Completion *completion);

/* The same for a status from wait. */
char *status_describe(int status);

/* The last lines that it printed, as safe text. */
char *completion_tail(const Completion *completion);

/* benchgate's own, less tokens, the runner's command files and whatever ties git to one repository. */
GStrv environment_for_children(void);
