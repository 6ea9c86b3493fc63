#include "sys/child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "sys/clock.h"

enum { BLOCK_BYTES = 1 << 16, TAIL_BYTES = 1 << 14, PIPE_BYTES = 1 << 20, SMALL_BLOCK_BYTES = 4096 };
static const double rest_seconds = 0.001;

/* Returns the pipe's writing end. */
static int stream_open(Stream *stream, int file, bool keeps_all) {
    int ends[2] = {-1, -1};
    if (pipe2(ends, O_CLOEXEC) == 0) {
        fcntl(ends[0], F_SETFL, O_NONBLOCK);
        /* Room enough that the benchmark seldom waits for its reader. */
        fcntl(ends[0], F_SETPIPE_SZ, PIPE_BYTES);
    }
    *stream = (Stream){.pipe = ends[0], .file = file, .keeps_all = keeps_all};
    return ends[1];
}

static char **take_strings(char **cursor, size_t count) {
    char **strings = g_new0(char *, count + 1);
    for (size_t i = 0; i < count; i++) {
        strings[i] = *cursor;
        *cursor += strlen(*cursor) + 1;
    }
    return strings;
}

static int spawn(ChildProcess *child, int input, int out, int err) {
    char *cursor = child->text;
    g_autofree char **places = take_strings(&cursor, 2);
    g_autofree char **argv = take_strings(&cursor, child->request.argument_count);
    g_autofree char **env = take_strings(&cursor, child->request.variable_count);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    const int sources[] = {input, out, err};
    for (int target = 0; target < 3; target++)
        if (sources[target] < 0)
            posix_spawn_file_actions_addopen(&actions, target, "/dev/null", O_RDWR, 0);
        else
            posix_spawn_file_actions_adddup2(&actions, sources[target], target);
    posix_spawn_file_actions_addchdir_np(&actions, places[1]);

    posix_spawnattr_t attributes;
    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

    child->started = clock_seconds();
    int problem = posix_spawn(&child->pid, places[0], &actions, &attributes, argv, env);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return problem;
}

void child_start(ChildProcess *child, const ChildFiles *files) {
    bool keeps_all = child->request.capture == CAPTURE_ALL;
    child->streams[0].pipe = -1;
    int out = keeps_all ? stream_open(&child->streams[0], files->out, true) : -1;
    int err = stream_open(&child->streams[1], files->err, keeps_all);
    int problem = err < 0 || (keeps_all && out < 0) ? errno : 0;
    if (!problem)
        problem = spawn(child, child->request.has_input ? files->input : -1,
                        child->request.capture == CAPTURE_LOG ? err : out, err);
    if (out >= 0)
        close(out);
    if (err >= 0)
        close(err);
    if (problem) {
        child->pid = 0;
        child->usage = (Usage){.ending = NEVER_STARTED, .status = problem};
    } else if (child->request.probed) {
        child->probe = probe_new(child->pid);
    }
}

static bool stream_keep(Stream *stream, const char *block, size_t length) {
    if (!stream->keeps_all && stream->kept > 4 * BLOCK_BYTES) {
        char tail[TAIL_BYTES];
        if (pread(stream->file, tail, sizeof tail, stream->kept - sizeof tail) != sizeof tail ||
            pwrite(stream->file, tail, sizeof tail, 0) != sizeof tail || ftruncate(stream->file, sizeof tail))
            return false;
        stream->kept = sizeof tail;
    }
    if (pwrite(stream->file, block, length, stream->kept) != (ssize_t)length)
        return false;
    stream->kept += length;
    return true;
}

bool child_drain(ChildProcess *child, Stream *stream) {
    static char block[BLOCK_BYTES];
    ssize_t length = stream->pipe < 0 ? -1 : read(stream->pipe, block, sizeof block);
    if (length == 0) {
        close(stream->pipe);
        stream->pipe = -1;
    }
    if (length <= 0)
        return false;
    stream->total += length;
    stream->rests_until = length < SMALL_BLOCK_BYTES ? clock_seconds() + rest_seconds : 0;
    if (stream->total <= child->request.output_limit && stream_keep(stream, block, length))
        return true;
    child_stop(child, ENDED_BY_OUTPUT_LIMIT);
    return false;
}

void child_stop(ChildProcess *child, Ending ending) {
    if (child->usage.ending == ENDED_ITSELF)
        child->usage.ending = ending;
    if (child->pid)
        kill(-child->pid, SIGKILL);
}

static double seconds_of(struct timeval time) {
    return time.tv_sec + time.tv_usec * 1e-6;
}

void child_finish(ChildProcess *child) {
    Usage *usage = &child->usage;
    usage->wall = clock_seconds() - child->started;
    double queued = child->probe ? probe_finish(g_steal_pointer(&child->probe), &usage->activity) : 0;
    if (!child->request.keeps_daemons)
        kill(-child->pid, SIGKILL);
    struct rusage resources = {0};
    wait4(child->pid, &usage->status, 0, &resources);
    child->pid = 0;
    usage->cpu = seconds_of(resources.ru_utime) + seconds_of(resources.ru_stime);
    usage->peak_bytes = resources.ru_maxrss * 1024.0;
    usage->waits = resources.ru_nvcsw;
    usage->activity.blocked = fmax(0, usage->wall - usage->cpu - queued);
    /* A daemon may write without end, but the command's own output is already in the pipe. */
    for (int stream = 0; stream < 2; stream++)
        for (int blocks = 0; blocks <= PIPE_BYTES / BLOCK_BYTES; blocks++)
            if (!child_drain(child, &child->streams[stream]))
                break;
}
