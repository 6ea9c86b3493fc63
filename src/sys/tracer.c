#include "sys/tracer.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdint.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/paths.h"
#include "sys/listeners.h"
#include "sys/tasks.h"
#include "sys/trace.h"

/* Each system call costs two stops. After so many in a row that found nothing new, the command is in its
 * measuring loop, and a task that is past its start runs freely until something new is found. */
enum { MOST_IDLE_CALLS = 20000, CALLS_AT_START = 1000, MOST_ARGUMENTS = 64 };

/* While it is being measured, a task that gets more signals than this is let go. */
enum { MOST_SIGNALS = 100 };

/* A helper that only answers a question takes less CPU time than this. */
enum { BUSY_MILLISECONDS = 20 };

static const long usual_options = PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
                                  PTRACE_O_TRACEEXEC | PTRACE_O_TRACEEXIT;

typedef struct {
    pid_t id;
    char *name;
    unsigned command, flags;
    pid_t parent;
    ino_t output;
    bool is_shell, is_script, has_shell_parent, has_script_parent, has_executed;
    bool was_stopped; /* a signal told it to end */
} Process;

typedef struct {
    pid_t id;
    Process *process;
    unsigned calls, signals;
    bool is_opening;
} Task;

typedef struct {
    pid_t root;
    Watch watch;
    const char *tree;
    int records;
    GHashTable *tasks, *processes; /* by id */
    GHashTable *written;           /* records of files and addresses */
    unsigned idle_calls;
} Tracer;

static void write_record(const Tracer *tracer, char letter, const char *text) {
    struct iovec parts[] = {{&letter, 1}, {(char *)text, strlen(text) + 1}};
    if (writev(tracer->records, parts, 2) < 0)
        _exit(1);
}

static bool write_once(Tracer *tracer, char letter, const char *text) {
    bool is_new = g_hash_table_add(tracer->written, g_strdup_printf("%c%s", letter, text));
    if (is_new)
        write_record(tracer, letter, text);
    return is_new;
}

static void note_file(Tracer *tracer, Process *process, const char *path, bool is_written) {
    if (*path != '/' || path_within("/proc", path) || path_within("/sys", path))
        return;
    if (!(process->flags & PROCESS_IS_OWN) && !is_written && path_within(tracer->tree, path) &&
        (file_is_code(path) || g_str_has_suffix(path, ".pyc")))
        process->flags |= PROCESS_IS_OWN;
    if (write_once(tracer, RECORD_FILE, path) && !is_written)
        tracer->idle_calls = 0;
}

static void note_files(Tracer *tracer, Process *process, GStrv paths) {
    for (char **path = paths; *path; path++)
        note_file(tracer, process, *path, false);
    g_strfreev(paths);
}

static void note_claim(Tracer *tracer, const char *path) {
    if (*path == '/' && !path_within(tracer->tree, path) && !path_within("/proc", path))
        write_once(tracer, RECORD_CLAIM, path);
}

/* The link's own mode says how the file was opened. */
static void note_descriptor(Tracer *tracer, const Task *task, long descriptor) {
    g_autofree char *link = g_strdup_printf("/proc/%d/fd/%ld", task->id, descriptor);
    struct stat file, opening;
    if (stat(link, &file) != 0 || !S_ISREG(file.st_mode) || lstat(link, &opening) != 0)
        return;
    g_autofree char *path = g_file_read_link(link, NULL);
    if (path && opening.st_mode & S_IWUSR)
        note_claim(tracer, path);
    if (path && opening.st_mode & S_IRUSR)
        note_file(tracer, task->process, path, opening.st_mode & S_IWUSR);
}

static ssize_t read_memory(pid_t task, guint64 address, void *into, size_t length) {
    g_autofree char *path = g_strdup_printf("/proc/%d/mem", task);
    int memory = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t count = memory < 0 ? -1 : pread(memory, into, length, address);
    if (memory >= 0)
        close(memory);
    return count;
}

static char *read_string(pid_t task, guint64 address) {
    char text[PATH_MAX];
    ssize_t length = read_memory(task, address, text, sizeof text);
    return g_strndup(text, strnlen(text, MAX(0, length)));
}

static GStrv read_arguments(pid_t task, guint64 address) {
    guintptr pointers[MOST_ARGUMENTS] = {0};
    read_memory(task, address, pointers, sizeof pointers);
    GStrv words = g_new0(char *, MOST_ARGUMENTS + 1);
    for (size_t i = 0; i < MOST_ARGUMENTS && pointers[i]; i++)
        words[i] = read_string(task, pointers[i]);
    return words;
}

static void note_address(Tracer *tracer, char letter, pid_t task, guint64 address, size_t length) {
    struct sockaddr_storage peer = {0};
    length = MIN(length, sizeof peer - 1);
    read_memory(task, address, &peer, length);
    g_autofree char *text = address_of(&peer, length, task);
    if (text && write_once(tracer, letter, text))
        tracer->idle_calls = 0;
}

/* The kernel gives a traced process none of the rights of such a program. */
static bool is_privileged(pid_t task, const char *program) {
    g_autofree char *path = task_resolve(task, program);
    struct stat status;
    return geteuid() != 0 && path && stat(path, &status) == 0 &&
           (status.st_mode & (S_ISUID | S_ISGID) || getxattr(path, "security.capability", NULL, 0) > 0);
}

static int event_of(int status) {
    return status >> 16;
}

static bool is_call_stop(int status) {
    return WSTOPSIG(status) == (SIGTRAP | 0x80);
}

/* The signal that a stopped task was about to get, or 0. */
static long signal_due(int status) {
    return event_of(status) || is_call_stop(status) ? 0 : WSTOPSIG(status);
}

static void let_go_of_running(Tracer *tracer, pid_t task) {
    int status = 0;
    if (ptrace(PTRACE_INTERRUPT, task, NULL, NULL) == 0 && waitpid(task, &status, __WALL) == task)
        ptrace(PTRACE_DETACH, task, NULL, signal_due(status));
    g_hash_table_remove(tracer->tasks, GINT_TO_POINTER(task));
}

/* Of a process that is let go, only what its command line names can be known. It takes `words`. */
static void note_unseen(Tracer *tracer, const Task *task, GStrv words) {
    write_record(tracer, RECORD_UNSEEN, *words ? basename(*words) : "");
    note_files(tracer, task->process, task_named_files(task->id, words));
    g_strfreev(words);
}

/* LeakSanitizer is about to trace every thread of its own process. */
static void let_go_of_other_threads(Tracer *tracer, const Task *task) {
    g_autoptr(GList) tasks = g_hash_table_get_values(tracer->tasks);
    for (const GList *link = tasks; link; link = link->next) {
        const Task *other = link->data;
        if (other != task && other->process == task->process)
            let_go_of_running(tracer, other->id);
    }
}

/* A task can have only one tracer. False if it is this task that a debugger wants. */
static bool make_way_for_debugger(Tracer *tracer, const Task *task, long request, pid_t target) {
    if (request == PTRACE_TRACEME) {
        note_unseen(tracer, task, task_words(task->id));
        return false;
    }
    if ((request == PTRACE_ATTACH || request == PTRACE_SEIZE) && target != task->id) {
        note_unseen(tracer, task, task_words(task->id));
        let_go_of_running(tracer, target);
    }
    return true;
}

static bool opens_a_file(guint64 number) {
#ifdef SYS_open
    if (number == SYS_open)
        return true;
#endif
    return number == SYS_openat || number == SYS_openat2;
}

static char *folder_being_made(pid_t task, guint64 number, const uint64_t *arguments) {
#ifdef SYS_mkdir
    if (number == SYS_mkdir)
        return read_string(task, arguments[0]);
#endif
    return number == SYS_mkdirat ? read_string(task, arguments[1]) : NULL;
}

/* False if the task must be let go. */
static bool see_call(Tracer *tracer, Task *task) {
    struct __ptrace_syscall_info call = {0};
    if (ptrace(PTRACE_GET_SYSCALL_INFO, task->id, sizeof call, &call) < 0 && errno == EIO)
        _exit(1);
    if (call.op == PTRACE_SYSCALL_INFO_EXIT && task->is_opening && !call.exit.is_error)
        note_descriptor(tracer, task, call.exit.rval);
    task->is_opening = call.op == PTRACE_SYSCALL_INFO_ENTRY && opens_a_file(call.entry.nr);
    if (call.op != PTRACE_SYSCALL_INFO_ENTRY)
        return true;
    task->calls++;
    tracer->idle_calls++;
    const uint64_t *arguments = call.entry.args;
    if (call.entry.nr == SYS_connect)
        note_address(tracer, RECORD_ADDRESS, task->id, arguments[1], arguments[2]);
    if (call.entry.nr == SYS_bind)
        note_address(tracer, RECORD_CLAIM, task->id, arguments[1], arguments[2]);
    g_autofree char *folder = folder_being_made(task->id, call.entry.nr, arguments);
    if (folder)
        note_claim(tracer, folder);
    if (call.entry.nr == SYS_sendto && arguments[4])
        note_address(tracer, RECORD_ADDRESS, task->id, arguments[4], arguments[5]);
    if (call.entry.nr == SYS_ptrace)
        return make_way_for_debugger(tracer, task, arguments[0], arguments[1]);
    if (call.entry.nr == SYS_prctl && (unsigned)arguments[0] == PR_SET_PTRACER) {
        note_unseen(tracer, task, task_words(task->id));
        let_go_of_other_threads(tracer, task);
        return false;
    }
    g_autofree char *program = call.entry.nr == SYS_execve ? read_string(task->id, arguments[0]) : NULL;
    if (!program || !is_privileged(task->id, program))
        return true;
    note_unseen(tracer, task, read_arguments(task->id, arguments[1]));
    return false;
}

static ino_t pipe_behind(pid_t task, int descriptor) {
    g_autofree char *link = g_strdup_printf("/proc/%d/fd/%d", task, descriptor);
    struct stat status;
    return stat(link, &status) == 0 && S_ISFIFO(status.st_mode) ? status.st_ino : 0;
}

/* A shell drops the status of a job in the background, which it starts with SIGINT ignored. It also drops
 * that of a command that writes to another's input, but which pipes those are is known only at the end. */
static void see_whether_heeded(Tracer *tracer, Process *process) {
    ino_t input = pipe_behind(process->id, STDIN_FILENO), output = pipe_behind(process->id, STDOUT_FILENO);
    g_autofree char *number = g_strdup_printf("%ju", (uintmax_t)input);
    if (input)
        write_once(tracer, RECORD_PIPE, number);
    if (!process->has_shell_parent)
        return;
    process->output = output;
    TaskStatus status = {0};
    if (task_read_status(process->id, &status) && status.ignores_interrupt)
        process->flags |= PROCESS_IS_UNHEEDED;
    g_autofree char *link = g_strdup_printf("/proc/%d/fd/%d", process->id, STDERR_FILENO);
    g_autofree char *errors = g_file_read_link(link, NULL);
    bool is_inside = output && output == pipe_behind(process->parent, STDOUT_FILENO);
    if (same(errors, "/dev/null") || (is_inside && !status.ignores_interrupt))
        process->flags |= PROCESS_MAY_FAIL;
}

/* The program, and for one from outside the tree also the script or the subcommand that it was given. */
static char *name_of(char **words, bool is_own_program) {
    for (size_t i = 1; *words && words[i] && !is_own_program; i++)
        if (*words[i] != '-')
            return g_strconcat(basename(*words), " ", words[i], NULL);
    return g_strdup(*words && !is_own_program ? basename(*words) : *words);
}

static void see_program(Tracer *tracer, Task *task) {
    static const char *const shells[] = {"sh", "dash", "bash", "ksh", "zsh", NULL};
    Process *process = task->process;
    g_auto(GStrv) words = task_words(task->id);
    g_autofree char *program = task_program(task->id), *command = g_strjoinv("\n", words);
    process->flags = 0;
    if (program) {
        note_file(tracer, process, program, false);
        write_once(tracer, RECORD_PROGRAM, program);
    }
    replace_string(&process->name, name_of(words, process->flags & PROCESS_IS_OWN));
    process->command = g_str_hash(command);
    process->is_shell = *words && g_strv_contains(shells, basename(*words));
    process->is_script = process->is_shell && words[1] && *words[1] != '-';
    process->has_executed = true;
    /* While it is being measured, a program's own children are its own affair. */
    if (tracer->watch == WATCH_ENDINGS && !process->is_shell)
        ptrace(PTRACE_SETOPTIONS, task->id, NULL, (long)PTRACE_O_TRACEEXEC);
    if (tracer->watch == WATCH_ENDINGS && process->is_shell)
        ptrace(PTRACE_SETOPTIONS, task->id, NULL, usual_options);
    task->calls = 0;
    see_whether_heeded(tracer, process);
}

static void see_last_moment(Tracer *tracer, const Task *task) {
    Process *process = task->process;
    if (task->id != process->id)
        return;
    if (!process->has_executed)
        see_whether_heeded(tracer, process);
    if (tracer->watch == WATCH_ALL && task->calls >= CALLS_AT_START)
        note_files(tracer, process, task_mapped_files(task->id));
    double milliseconds = tracer->watch == WATCH_ALL ? 1000 * task_cpu_seconds(task->id) : 0;
    g_autofree char *program = milliseconds >= BUSY_MILLISECONDS ? task_program(task->id) : NULL;
    g_autofree char *work = program ? g_strdup_printf("%.0f %s", milliseconds, program) : NULL;
    if (work)
        write_record(tracer, RECORD_WORK, work);
}

static void see_ending(Tracer *tracer, pid_t id, int status) {
    const Process *process = g_hash_table_lookup(tracer->processes, GINT_TO_POINTER(id));
    g_hash_table_remove(tracer->tasks, GINT_TO_POINTER(id));
    if (!process || id == tracer->root)
        return;
    unsigned flags = process->flags | (process->was_stopped ? PROCESS_WAS_STOPPED : 0) |
                     (process->has_executed ? 0 : PROCESS_IS_FORK) |
                     (process->has_script_parent ? PROCESS_IS_IN_SCRIPT : 0);
    g_autofree char *text = g_strdup_printf("%d %u %u %ju %.200s", status, flags, process->command,
                                            (uintmax_t)process->output, process->name ? process->name : "");
    write_record(tracer, RECORD_ENDING, text);
}

/* A new task may stop before its parent has told of it, so /proc is asked. Processes are never freed, since
 * their threads may be reported after them. */
static Task *task_for(Tracer *tracer, pid_t id) {
    Task *task = g_hash_table_lookup(tracer->tasks, GINT_TO_POINTER(id));
    if (task)
        return task;
    TaskStatus status = {.process = id};
    task_read_status(id, &status);
    Process *process = g_hash_table_lookup(tracer->processes, GINT_TO_POINTER(status.process));
    if (!process || status.process == id) {
        const Process *parent = g_hash_table_lookup(tracer->processes, GINT_TO_POINTER(status.parent));
        process = g_new(Process, 1);
        *process = (Process){status.process, g_strdup(parent ? parent->name : NULL), .parent = status.parent};
        process->is_shell = process->has_shell_parent = parent && parent->is_shell;
        process->is_script = process->has_script_parent = parent && parent->is_script;
        process->flags =
            parent && !parent->is_shell && parent->flags & PROCESS_IS_OWN ? PROCESS_IS_WORKER : 0;
        g_hash_table_insert(tracer->processes, GINT_TO_POINTER(status.process), process);
    }
    task = g_memdup2(&(Task){id, process}, sizeof(Task));
    g_hash_table_insert(tracer->tasks, GINT_TO_POINTER(id), task);
    return task;
}

static void see_stop(Tracer *tracer, pid_t id, int status) {
    Task *task = task_for(tracer, id);
    long due = signal_due(status);
    bool is_hindered =
        due && tracer->watch == WATCH_ENDINGS && !task->process->is_shell && ++task->signals > MOST_SIGNALS;
    if (is_hindered || (is_call_stop(status) && !see_call(tracer, task))) {
        ptrace(PTRACE_DETACH, id, NULL, due);
        g_hash_table_remove(tracer->tasks, GINT_TO_POINTER(id));
        return;
    }
    if (event_of(status) == PTRACE_EVENT_EXEC)
        see_program(tracer, task);
    if (event_of(status) == PTRACE_EVENT_EXIT)
        see_last_moment(tracer, task);
    task->process->was_stopped |= signal_asks_to_stop(due);
    bool sees_calls = tracer->watch == WATCH_ALL && (task->is_opening || task->calls < CALLS_AT_START ||
                                                     tracer->idle_calls < MOST_IDLE_CALLS);
    if (tracer->watch == WATCH_ALL && !sees_calls)
        write_once(tracer, RECORD_GAP, "");
    enum __ptrace_request request = sees_calls ? PTRACE_SYSCALL : PTRACE_CONT;
    bool is_suspended = event_of(status) == PTRACE_EVENT_STOP && WSTOPSIG(status) != SIGTRAP;
    ptrace(is_suspended ? PTRACE_LISTEN : request, id, NULL, due);
}

void tracer_serve(pid_t root, Watch watch, const char *tree, int gate, int records) {
    Tracer tracer = {root,
                     watch,
                     tree,
                     records,
                     g_hash_table_new_full(NULL, NULL, NULL, g_free),
                     g_hash_table_new(NULL, NULL),
                     g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    long options = usual_options | (watch == WATCH_ALL ? PTRACE_O_TRACECLONE : 0);
    char byte = 0;
    if (read(gate, &byte, 1) == 1 && ptrace(PTRACE_SEIZE, root, NULL, options) == 0)
        write_record(&tracer, RECORD_BEGUN, "");
    close(gate);
    int status = 0;
    for (pid_t id; (id = TEMP_FAILURE_RETRY(waitpid(-1, &status, __WALL))) > 0;)
        if (WIFSTOPPED(status))
            see_stop(&tracer, id, status);
        else
            see_ending(&tracer, id, status);
    for (;;)
        pause();
}
