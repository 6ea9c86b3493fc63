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
    JobRequest request;
    char *text;
    pid_t pid; /* 0 once reaped */
    double started;
    Stream streams[2];
    Probe *probe;
    Usage usage;
} Job;

/* On failure, `usage` says why and `pid` stays 0. */
void job_start(Job *job, const JobFiles *files);

/* Moves one block from a stream's pipe to its file. False when there was none. */
bool job_drain(Job *job, Stream *stream);

/* Kills the job's process group; the job is still to be reaped. */
void job_stop(Job *job, Ending ending);

/* Reaps a job whose first process has ended. */
void job_finish(Job *job);
