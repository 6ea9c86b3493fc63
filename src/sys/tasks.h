/* What /proc says about processes and threads. */
#pragma once

#include <sys/types.h>

#include "sys/usage.h"

typedef struct {
    pid_t process, parent;
    double resident_bytes;
    double data_bytes; /* the part of that which no file backs */
    double peak_bytes;
    bool ignores_interrupt;
} TaskStatus;

/* False if the task is gone. */
bool task_read_status(pid_t task, TaskStatus *status);

typedef struct {
    char state;   /* 'R' is running or waiting for a core */
    pid_t parent; /* of its process */
} TaskState;

typedef struct {
    pid_t id;
    double cpu, queued; /* seconds on a core, and waiting for one */
} TaskTimes;

/* These allocate nothing. If the task is gone, the first is false and the second leaves its times alone. */
bool task_read_state(pid_t task, TaskState *state);
void task_read_times(TaskTimes *task);

/* The process's `data_bytes`, with each page divided among those that share it. This walks its page tables.
 */
double task_share_bytes(pid_t task);

/* How many pages the process has touched for the first time, or copied. */
double task_faults(pid_t task);

/* The id most recently given to a process or thread. */
pid_t tasks_newest(void);

/* The next id on the way from `id` to `newest`. Ids rise to the kernel's limit, and then wrap around. */
pid_t task_id_after(pid_t id, pid_t newest);

/* The real path of what the task would open as `path`, and of its executable. NULL if there is none. */
char *task_resolve(pid_t task, const char *path);
char *task_program(pid_t task);

/* Its command line, the files that it has mapped as code, and the files that `words` would name for it. */
GStrv task_words(pid_t task);
GStrv task_mapped_files(pid_t task);
GStrv task_named_files(pid_t task, char *const *words);

/* The pid_t of each process below `ancestor`, parents first. */
GArray *tasks_descendants(pid_t ancestor);
void tasks_signal_descendants(pid_t ancestor, int signal);

/* CPU seconds of the process's threads, and of the children that it has waited for. */
double task_cpu_seconds(pid_t process);
double task_children_seconds(pid_t process);

/* Kills the caller's children, and returns how many it could. */
unsigned tasks_kill_children(void);
