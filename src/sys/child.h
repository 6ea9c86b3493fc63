/* One running command, as the launcher sees it. */
#pragma once

#include <sys/resource.h>

#include "sys/launcher.h"
#include "sys/probe.h"

typedef struct {
    int pipe, file; /* `pipe` is -1 once closed */
    bool keeps_all;
    size_t total, kept;
    double rests_until; /* after a small block, so that a command which prints a line at a time wakes nobody
                           for each */
} Stream;

typedef struct {
    ChildRequest request;
    char *text;
    pid_t pid; /* 0 once reaped */
    double started;
    Stream streams[2];
    Probe *probe;
    Usage usage;
} ChildProcess;

/* On failure, `usage` says why and `pid` stays 0. */
void child_start(ChildProcess *child, const ChildFiles *files);

/* Moves one block from a stream's pipe to its file. False when there was none. */
bool child_drain(ChildProcess *child, Stream *stream);

/* Kills the child's process group; the child is still to be reaped. */
void child_stop(ChildProcess *child, Ending ending);

/* Reaps a child whose first process has ended. */
void child_finish(ChildProcess *child);
