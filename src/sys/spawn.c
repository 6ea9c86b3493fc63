#include "sys/spawn.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "sys/tracer.h"

static int spawn_unwatched(const Spawn *spawn, pid_t *pid) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int target = 0; target < 3; target++)
        if (spawn->streams[target] < 0)
            posix_spawn_file_actions_addopen(&actions, target, "/dev/null", O_RDWR, 0);
        else
            posix_spawn_file_actions_adddup2(&actions, spawn->streams[target], target);
    posix_spawn_file_actions_addchdir_np(&actions, spawn->folder);

    posix_spawnattr_t attributes;
    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

    int problem = posix_spawn(pid, spawn->program, &actions, &attributes, spawn->argv, spawn->env);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return problem;
}

/* What posix_spawn does, with a wait for the tracer before the exec. The time goes to `report`, and then any
 * errno. */
G_NORETURN static void become_command(const Spawn *spawn, int gate, int report) {
    setpgid(0, 0);
    /* Under Yama, only an ancestor may trace a process that has not named another. */
    prctl(PR_SET_PTRACER, getppid());
    char byte = 0;
    bool is_ready = send(gate, &byte, 1, MSG_NOSIGNAL) < 0 || read(gate, &byte, 1) <= 0;
    for (int target = 0; target < 3; target++) {
        int source = spawn->streams[target];
        is_ready &= dup2(source < 0 ? open("/dev/null", O_RDWR | O_CLOEXEC) : source, target) >= 0;
    }
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    double now = clock_seconds();
    if (write(report, &now, sizeof now) > 0 && is_ready && chdir(spawn->folder) == 0)
        execve(spawn->program, spawn->argv, spawn->env);
    int problem = errno;
    _exit(write(report, &problem, sizeof problem) < 0 ? 126 : 127);
}

/* It must hold none of the launcher's pipes open. */
G_NORETURN static void become_tracer(const Spawn *spawn, pid_t root, int gate) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(gate, STDIN_FILENO);
    dup2(spawn->records, STDOUT_FILENO);
    closefrom(STDERR_FILENO + 1);
    tracer_serve(root, spawn->watch, spawn->tree, STDIN_FILENO, STDOUT_FILENO);
}

int spawn_command(const Spawn *spawn, pid_t *pid, pid_t *tracer, double *started) {
    *started = clock_seconds();
    int gate[2], report[2];
    if (spawn->watch == WATCH_NOTHING || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, gate) != 0)
        return spawn_unwatched(spawn, pid);
    *pid = pipe2(report, O_CLOEXEC) == 0 ? fork() : -1;
    int problem = *pid < 0 ? errno : 0;
    if (*pid == 0) {
        close(gate[1]);
        become_command(spawn, gate[0], report[1]);
    }
    pid_t second = *pid > 0 ? fork() : -1;
    if (second == 0)
        become_tracer(spawn, *pid, gate[1]);
    *tracer = MAX(0, second);
    close(gate[0]);
    close(gate[1]);
    if (*pid < 0)
        return problem;
    close(report[1]);
    if (read(report[0], started, sizeof *started) > 0 && read(report[0], &problem, sizeof problem) > 0)
        waitpid(*pid, NULL, 0);
    close(report[0]);
    return problem;
}
