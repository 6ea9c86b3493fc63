/* What a watched command was seen to do. */
#pragma once

#include <signal.h>

#include "base/common.h"

enum {
    PROCESS_IS_OWN = 1,        /* it ran code from the side's tree */
    PROCESS_IS_UNHEEDED = 2,   /* a shell started it in a pipeline or in the background */
    PROCESS_WAS_STOPPED = 4,   /* a signal told it to end, or its reader went away */
    PROCESS_IS_FORK = 8,       /* it executed nothing, and has its parent's name */
    PROCESS_IS_IN_SCRIPT = 16, /* a shell script started it, and may go on whatever becomes of it */
    PROCESS_MAY_FAIL = 32,     /* its errors were silenced, or a shell inside its pipeline saw its status */
    PROCESS_IS_WORKER = 64,    /* a fork of the project's own program, which is no shell */
};

typedef struct {
    char *name;       /* "./app", "python3 bench.py" */
    unsigned command; /* a hash of its whole command line */
    unsigned flags;
    int status; /* from wait */
} ProcessEnding;

typedef struct {
    bool is_whole;         /* the tracer was allowed to begin, and lasted */
    bool has_gaps;         /* some files may have been opened unseen, in a long loop of system calls */
    char *unseen;          /* a program that had to be let go, such as sudo, or NULL */
    GHashTable *files;     /* the real paths of those that were read or executed */
    GHashTable *programs;  /* those of them that were executed */
    GHashTable *addresses; /* those of this machine that were connected to */
    GHashTable
        *claims;   /* files and folders outside its tree that it wrote or made, and addresses that it bound */
    char *busiest; /* the program of the process that used the most CPU time, if that was much; or NULL */
    double busiest_seconds;
    GArray *endings; /* ProcessEnding, in order, of every process but the first */
} Trace;

/* A record is one of these letters, a text and a NUL. */
enum {
    RECORD_BEGUN = 'b',
    RECORD_FILE = 'f',    /* the real path of a file that was opened, executed or mapped */
    RECORD_PROGRAM = 'x', /* the same of one that was executed */
    RECORD_ADDRESS = 'a', /* as address_of gives it */
    RECORD_CLAIM = 'c',   /* as in Trace */
    RECORD_ENDING = 'e',  /* "STATUS FLAGS COMMAND OUTPUT NAME", where OUTPUT is a pipe or 0 */
    RECORD_WORK = 'w',    /* "MILLISECONDS PROGRAM", of a process that used much CPU time */
    RECORD_PIPE = 'p',    /* one that is some process's standard input */
    RECORD_GAP = 'g',     /* a task was left to run freely */
    RECORD_UNSEEN = 'u',  /* the name of a process that had to be let go */
};

/* From the tracer's records. */
Trace *trace_parse(const char *records, size_t length);
void trace_free(Trace *trace);

/* Adds all but the endings of `other`. */
void trace_absorb(Trace *trace, const Trace *other);

static inline bool signal_asks_to_stop(long number) {
    return number == SIGPIPE || number == SIGTERM || number == SIGINT || number == SIGHUP;
}
