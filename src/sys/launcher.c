#include "sys/launcher.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "sys/memory.h"
#include "sys/probe.h"
#include "sys/spawn.h"
#include "sys/tasks.h"
#include "sys/usage.h"

typedef struct {
    int pipe, file; /* `pipe` is -1 once closed */
    bool keeps_all;
    size_t total, kept;
    double rests_until; /* after a small block, so that a command which prints a line at a time wakes nobody
                           for each */
} Stream;

/* One running command. */
typedef struct {
    ChildRequest request;
    char *text;
    pid_t pid, tracer; /* 0 once reaped */
    double started;
    Stream streams[2];
    Probe *probe;
    Gauge *gauge;
    Usage usage;
} ChildProcess;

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

static double seconds_of(struct timeval time) {
    return time.tv_sec + time.tv_usec * 1e-6;
}

static void end_tracer(ChildProcess *child) {
    int status = 0;
    struct rusage resources = {0};
    if (child->tracer && kill(child->tracer, SIGKILL) == 0 &&
        wait4(child->tracer, &status, 0, &resources) > 0 && WIFSIGNALED(status) &&
        WTERMSIG(status) == SIGKILL)
        child->usage.tracer_cpu = fmax(1e-6, seconds_of(resources.ru_utime) + seconds_of(resources.ru_stime));
    child->tracer = 0;
}

static int spawn(ChildProcess *child, const ChildFiles *files, int out, int err) {
    char *cursor = child->text;
    g_autofree char **places = take_strings(&cursor, 3);
    g_autofree char **argv = take_strings(&cursor, child->request.argument_count);
    g_autofree char **env = take_strings(&cursor, child->request.variable_count);
    int input = child->request.has_input ? files->input : -1;
    Spawn command = {places[0], places[1],     argv, env, {input, out, err}, child->request.watch,
                     places[2], files->records};
    return spawn_command(&command, &child->pid, &child->tracer, &child->started);
}

/* On failure, `usage` says why and `pid` stays 0. */
static void child_start(ChildProcess *child, const ChildFiles *files) {
    bool keeps_all = child->request.capture == CAPTURE_ALL;
    child->streams[0].pipe = -1;
    int out = keeps_all ? stream_open(&child->streams[0], files->out, true) : -1;
    int err = stream_open(&child->streams[1], files->err, keeps_all);
    int problem = err < 0 || (keeps_all && out < 0) ? errno : 0;
    if (!problem)
        problem = spawn(child, files, child->request.capture == CAPTURE_LOG ? err : out, err);
    if (out >= 0)
        close(out);
    if (err >= 0)
        close(err);
    if (problem) {
        end_tracer(child);
        child->pid = 0;
        child->usage = (Usage){.ending = NEVER_STARTED, .status = problem};
        return;
    }
    child->probe = child->request.probed ? probe_new(child->pid, child->tracer) : NULL;
    child->gauge = child->request.gauged ? gauge_new(child->pid) : NULL;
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

/* Kills the child's process group; the child is still to be reaped. */
static void child_stop(ChildProcess *child, Ending ending) {
    if (child->usage.ending == ENDED_ITSELF)
        child->usage.ending = ending;
    if (child->pid)
        kill(-child->pid, SIGKILL);
}

/* Moves one block from a stream's pipe to its file. False when there was none. */
static bool child_drain(ChildProcess *child, Stream *stream) {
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

/* Reaps a child whose first process has ended. */
static void child_finish(ChildProcess *child) {
    Usage *usage = &child->usage;
    usage->wall = clock_seconds() - child->started;
    if (child->probe)
        probe_stop(child->probe);
    end_tracer(child);
    if (!child->request.keeps_daemons)
        kill(-child->pid, SIGKILL);
    struct rusage resources = {0};
    wait4(child->pid, &usage->status, 0, &resources);
    child->pid = 0;
    usage->cpu = seconds_of(resources.ru_utime) + seconds_of(resources.ru_stime);
    double together = child->gauge ? gauge_finish(g_steal_pointer(&child->gauge)) : 0;
    usage->peak_bytes = fmax(together, resources.ru_maxrss * 1024.0);
    usage->waits = resources.ru_nvcsw;
    if (child->probe)
        probe_finish(g_steal_pointer(&child->probe), usage);
    /* A daemon may write without end, but the command's own output is already in the pipe. */
    for (int stream = 0; stream < 2; stream++)
        for (int blocks = 0; blocks <= PIPE_BYTES / BLOCK_BYTES; blocks++)
            if (!child_drain(child, &child->streams[stream]))
                break;
}

enum { MOST_DAEMON_PIPES = 32, GRACE_MILLISECONDS = 2000 };
static const double probe_interval = 0.001;

typedef struct {
    int socket, signals;
    bool cancelled;
    ChildProcess children[LAUNCH_MOST_CHILDREN];
    size_t child_count;
    int daemon_pipes[MOST_DAEMON_PIPES]; /* read and discarded, so that their writers live on */
    size_t daemon_pipe_count;
} Launcher;

bool socket_send(int socket, const void *data, size_t length) {
    for (size_t done = 0; done < length;) {
        ssize_t count =
            TEMP_FAILURE_RETRY(send(socket, (const char *)data + done, length - done, MSG_NOSIGNAL));
        if (count <= 0)
            return false;
        done += count;
    }
    return true;
}

bool socket_receive(int socket, void *data, size_t length) {
    for (size_t done = 0; done < length;) {
        ssize_t count = TEMP_FAILURE_RETRY(recv(socket, (char *)data + done, length - done, 0));
        if (count <= 0)
            return false;
        done += count;
    }
    return true;
}

/* As the subreaper, the launcher inherits each generation of orphans in turn. */
static void kill_descendants(void) {
    while (waitpid(-1, NULL, WNOHANG) >= 0 && tasks_kill_children() > 0)
        waitpid(-1, NULL, 0);
}

/* A server may have a lock file to remove, or a container to stop. Its output is still read meanwhile. */
static void end_server(const Launcher *launcher, ChildProcess *child) {
    end_tracer(child);
    child->usage.ending = ENDED_BY_CANCEL;
    child->usage.peak_bytes = child->gauge ? gauge_finish(g_steal_pointer(&child->gauge)) : 0;
    socket_send(launcher->socket, &child->usage, sizeof child->usage);
    tasks_signal_descendants(getpid(), SIGCONT);
    tasks_signal_descendants(getpid(), SIGTERM);
    for (int waits = 0; waits < GRACE_MILLISECONDS; waits++) {
        pid_t ended = waitpid(-1, NULL, WNOHANG);
        if (ended < 0)
            break;
        if (ended == 0 && !child_drain(child, &child->streams[1]))
            g_usleep(1000);
    }
    child->pid = 0;
}

G_NORETURN static void shut_down(Launcher *launcher) {
    if (launcher->children->pid && launcher->children->request.is_server)
        end_server(launcher, launcher->children);
    for (ChildProcess *child = launcher->children; child < launcher->children + launcher->child_count;
         child++) {
        for (int waits = 0; child->pid && child->request.cleans_up && waits < GRACE_MILLISECONDS; waits++)
            if (waitpid(child->pid, NULL, WNOHANG) == 0)
                g_usleep(1000);
            else
                child->pid = 0;
        child_stop(child, ENDED_BY_CANCEL);
    }
    kill_descendants();
    _exit(0);
}

static void reap(Launcher *launcher) {
    for (siginfo_t child = {0}; waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT) == 0 && child.si_pid;
         child.si_pid = 0) {
        size_t i = 0;
        for (; i < launcher->child_count && launcher->children[i].pid != child.si_pid; i++)
            if (launcher->children[i].tracer == child.si_pid)
                launcher->children[i].tracer = 0;
        if (i < launcher->child_count)
            child_finish(&launcher->children[i]);
        else
            waitpid(child.si_pid, NULL, 0);
    }
}

static void take_signals(Launcher *launcher) {
    struct signalfd_siginfo received;
    while (read(launcher->signals, &received, sizeof received) > 0) {
        launcher->cancelled |= received.ssi_signo != SIGCHLD && received.ssi_signo != SIGUSR2;
        if (received.ssi_signo == SIGUSR2 && launcher->children->gauge)
            gauge_restart_with_peaks(launcher->children->gauge);
    }
    reap(launcher);
}

/* Does what is due for one child, and returns the seconds until more will be. */
static double attend(const Launcher *launcher, ChildProcess *child) {
    double left =
        child->request.timeout > 0 ? child->started + child->request.timeout - clock_seconds() : INFINITY;
    if (launcher->cancelled && !child->request.cleans_up)
        child_stop(child, ENDED_BY_CANCEL);
    if (left <= 0)
        child_stop(child, ENDED_BY_TIMEOUT);
    double wait = left > 0 ? left : INFINITY;
    if (child->probe)
        wait = fmin(wait, probe_sample(child->probe, probe_interval));
    return child->gauge ? fmin(wait, gauge_sample(child->gauge)) : wait;
}

static void discard_daemon_output(Launcher *launcher, const struct pollfd *polled) {
    char block[4096];
    for (size_t i = launcher->daemon_pipe_count; i-- > 0;)
        if (polled[i].revents && read(polled[i].fd, block, sizeof block) == 0) {
            close(polled[i].fd);
            launcher->daemon_pipes[i] = launcher->daemon_pipes[--launcher->daemon_pipe_count];
        }
}

/* Waits for one event and handles it. False when no child is running. */
static bool supervise(Launcher *launcher) {
    struct pollfd polled[2 + 2 * LAUNCH_MOST_CHILDREN + MOST_DAEMON_PIPES] = {{launcher->socket, POLLIN},
                                                                              {launcher->signals, POLLIN}};
    size_t count = 2;
    double wait = 3600;
    bool running = false;
    for (ChildProcess *child = launcher->children; child < launcher->children + launcher->child_count;
         child++) {
        running |= child->pid != 0;
        wait = child->pid ? fmin(wait, attend(launcher, child)) : wait;
        for (const Stream *stream = child->streams; stream < child->streams + 2; stream++) {
            double rest = stream->rests_until - clock_seconds();
            wait = rest > 0 ? fmin(wait, rest) : wait;
            polled[count++] = (struct pollfd){child->pid && rest <= 0 ? stream->pipe : -1, POLLIN};
        }
    }
    if (!running)
        return false;
    for (size_t i = 0; i < launcher->daemon_pipe_count; i++)
        polled[count + i] = (struct pollfd){launcher->daemon_pipes[i], POLLIN};
    ppoll(polled, count + launcher->daemon_pipe_count, &(struct timespec){wait, fmod(wait, 1) * 1e9}, NULL);

    if (polled[0].revents)
        shut_down(launcher);
    if (polled[1].revents)
        take_signals(launcher);
    for (size_t i = 2; i < count; i++) {
        ChildProcess *child = &launcher->children[i / 2 - 1];
        if (polled[i].revents && child->pid)
            child_drain(child, &child->streams[i % 2]);
    }
    discard_daemon_output(launcher, polled + count);
    return true;
}

/* Children inherit the launcher's affinity, which posix_spawn offers no other way to set. */
static void start_children(Launcher *launcher, const ChildFiles *files) {
    cpu_set_t allowed, one;
    bool pins = launcher->child_count > 1 && sched_getaffinity(0, sizeof allowed, &allowed) == 0;
    if (pins) {
        CPU_ZERO(&one);
        CPU_SET(MAX(0, sched_getcpu()), &one);
        const cpu_set_t *given = &launcher->children->request.cores;
        sched_setaffinity(0, sizeof one, CPU_COUNT(given) > 0 ? given : &one);
    }
    for (size_t i = 0; i < launcher->child_count; i++)
        child_start(&launcher->children[i], &files[i]);
    if (pins)
        sched_setaffinity(0, sizeof allowed, &allowed);
}

static bool receive_children(Launcher *launcher) {
    size_t count = 0;
    if (!socket_receive(launcher->socket, &count, sizeof count))
        return false;
    for (launcher->child_count = 0; launcher->child_count < count; launcher->child_count++) {
        ChildProcess *child = &launcher->children[launcher->child_count];
        *child = (ChildProcess){0};
        if (!socket_receive(launcher->socket, &child->request, sizeof child->request))
            return false;
        child->text = g_malloc(child->request.text_bytes);
        if (!socket_receive(launcher->socket, child->text, child->request.text_bytes))
            return false;
    }
    return true;
}

static void release_child(Launcher *launcher, ChildProcess *child) {
    for (Stream *stream = child->streams; stream < child->streams + 2; stream++)
        if (stream->pipe >= 0 && child->request.keeps_daemons &&
            launcher->daemon_pipe_count < MOST_DAEMON_PIPES)
            launcher->daemon_pipes[launcher->daemon_pipe_count++] = stream->pipe;
        else if (stream->pipe >= 0)
            close(stream->pipe);
    g_free(child->text);
}

/* Out of reach of the terminal's Ctrl-C, and with no terminal at which a child could ask for a password. A
 * new session would do both, but would also escape `nice` where the kernel schedules by session. */
static void leave_terminal(void) {
    setpgid(0, 0);
    int terminal = open("/dev/tty", O_RDWR | O_CLOEXEC);
    if (terminal >= 0) {
        ioctl(terminal, TIOCNOTTY);
        close(terminal);
    }
}

void launcher_serve(int socket, const ChildFiles files[LAUNCH_MOST_CHILDREN]) {
    sigset_t watched;
    sigemptyset(&watched);
    const int numbers[] = {SIGCHLD, SIGUSR1, SIGUSR2, SIGTERM, SIGINT, SIGHUP};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        sigaddset(&watched, numbers[i]);
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &watched, NULL);
    leave_terminal();
    /* With another name it outlives `killall -9 benchgate`, and can still end the others. */
    prctl(PR_SET_NAME, "launcher");
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    Launcher launcher = {.socket = socket, .signals = signalfd(-1, &watched, SFD_NONBLOCK | SFD_CLOEXEC)};

    while (receive_children(&launcher)) {
        if (launcher.child_count == 0) {
            kill_descendants();
            socket_send(socket, &launcher.child_count, sizeof launcher.child_count);
        }
        start_children(&launcher, files);
        while (supervise(&launcher)) {
        }
        for (size_t i = 0; i < launcher.child_count; i++) {
            socket_send(socket, &launcher.children[i].usage, sizeof(Usage));
            release_child(&launcher, &launcher.children[i]);
        }
    }
    shut_down(&launcher);
}
