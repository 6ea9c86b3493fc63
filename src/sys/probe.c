#include "sys/probe.h"

#include <unistd.h>

#include "sys/tasks.h"

enum { MOST_TASKS = 256, MOST_NEW_TASKS = 512, REST_PER_LOOK = 8 };

struct Probe {
    TaskTimes tasks[MOST_TASKS];
    size_t task_count;
    pid_t newest, tracer;
    bool lost_track;
    double due_at;
    double queued_by_ended, work_queued_by_ended;
    TaskTimes busiest;
    unsigned cores;
    double working, placed; /* tasks over all samples, and those of them that a core could have taken */
    Activity activity;
};

Probe *probe_new(pid_t root, pid_t tracer) {
    Probe *probe = g_new(Probe, 1);
    *probe = (Probe){.tasks = {{root}},
                     .task_count = 1,
                     .newest = root,
                     .tracer = tracer,
                     .cores = g_get_num_processors()};
    return probe;
}

/* The launcher is the parent of the root's threads, and of orphans. */
static bool is_ancestor(const Probe *probe, pid_t parent) {
    for (size_t i = 0; i < probe->task_count; i++)
        if (probe->tasks[i].id == parent)
            return true;
    return parent == getpid();
}

/* Ids are given out in order, so new tasks are found by trying those given out since the last look. Many
 * kernels are built without /proc/PID/task/TID/children. */
static void find_new_tasks(Probe *probe) {
    pid_t newest = tasks_newest();
    for (int tried = 0; probe->newest != newest; tried++) {
        if (tried == MOST_NEW_TASKS) {
            probe->lost_track = true;
            return;
        }
        probe->newest = task_id_after(probe->newest, newest);
        TaskState state;
        if (!task_read_state(probe->newest, &state) || !is_ancestor(probe, state.parent) ||
            probe->newest == probe->tracer)
            continue;
        if (probe->task_count == MOST_TASKS)
            probe->lost_track = true;
        else
            probe->tasks[probe->task_count++] = (TaskTimes){probe->newest};
    }
}

/* The part of a task's wait for a core that stands for work. On a busy machine a timer's thread waits long to
 * do next to nothing, so no task is taken to be held up much more than the busiest. */
static double work_queued(const Probe *probe, const TaskTimes *task) {
    const double telling_seconds = 0.01;
    double usual = probe->busiest.cpu > telling_seconds ? probe->busiest.queued / probe->busiest.cpu : 0;
    return fmin(task->queued, 2 * fmax(1, usual) * task->cpu);
}

typedef struct {
    unsigned runnable;
    double working;  /* those, each weighed by how much of its time stands for work */
    bool is_on_disk; /* a task waits for a device */
} Look;

static Look look_at_tasks(Probe *probe) {
    Look look = {0};
    for (size_t i = probe->task_count; i-- > 0;) {
        TaskTimes *task = &probe->tasks[i];
        TaskState state;
        if (!task_read_state(task->id, &state)) {
            probe->queued_by_ended += task->queued;
            probe->work_queued_by_ended += work_queued(probe, task);
            *task = probe->tasks[--probe->task_count];
            continue;
        }
        task_read_times(task);
        if (task->cpu > probe->busiest.cpu)
            probe->busiest = *task;
        look.is_on_disk |= state.state == 'D';
        look.runnable += state.state == 'R';
        if (state.state == 'R' && task->cpu > 0)
            look.working += (task->cpu + work_queued(probe, task)) / (task->cpu + task->queued);
    }
    return look;
}

static double thread_seconds(void) {
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return used.tv_sec + used.tv_nsec * 1e-9;
}

double probe_sample(Probe *probe, double interval) {
    double now = clock_seconds();
    if (probe->lost_track)
        return 100 * interval;
    if (probe->due_at == 0)
        probe->due_at = now + interval;
    if (now < probe->due_at)
        return probe->due_at - now;
    double cpu = thread_seconds();
    find_new_tasks(probe);
    Look look = look_at_tasks(probe);
    probe->activity.samples++;
    probe->activity.idle += look.runnable == 0;
    probe->activity.single += look.runnable == 1;
    probe->activity.on_disk += look.runnable == 0 && look.is_on_disk;
    probe->working += look.working;
    probe->placed += fmin(look.working, probe->cores);
    /* Looking at many tasks would otherwise take a core from them. */
    interval = fmax(interval, REST_PER_LOOK * (thread_seconds() - cpu));
    probe->due_at = now + interval;
    return interval;
}

void probe_stop(Probe *probe) {
    look_at_tasks(probe);
}

void probe_finish(Probe *probe, Usage *usage) {
    double queued = probe->queued_by_ended, for_work = probe->work_queued_by_ended;
    for (size_t i = 0; i < probe->task_count; i++) {
        queued += probe->tasks[i].queued;
        for_work += work_queued(probe, &probe->tasks[i]);
    }
    Activity *activity = &usage->activity;
    *activity = probe->lost_track ? (Activity){0} : probe->activity;
    activity->blocked = fmax(0, usage->wall - usage->cpu - queued);
    activity->busy_cores =
        (usage->cpu + for_work) / usage->wall * (probe->working > 0 ? probe->placed / probe->working : 1);
    g_free(probe);
}
