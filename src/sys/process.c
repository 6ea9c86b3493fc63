#include "sys/process.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/quantity.h"
#include "base/text.h"
#include "sys/cancel.h"
#include "sys/launcher.h"

enum { TAIL_LINES = 20, TAIL_BYTES = 1 << 14 };

typedef struct {
    pid_t pid;
    int socket;
    ChildFiles files[LAUNCH_MOST_CHILDREN];
} Connection;

/* It runs every command but those in the background. */
static Connection launcher;

/* A launcher that was forked later holds this socket too, so closing it would not be enough. */
static void connection_end(const Connection *connection) {
    shutdown(connection->socket, SHUT_WR);
    TEMP_FAILURE_RETRY(waitpid(connection->pid, NULL, 0));
}

static bool connection_open(Connection *connection, GError **error) {
    int ends[2];
    bool made = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0;
    for (ChildFiles *files = connection->files; files < connection->files + LAUNCH_MOST_CHILDREN; files++) {
        *files = (ChildFiles){memfd_create("input", MFD_CLOEXEC), memfd_create("out", MFD_CLOEXEC),
                              memfd_create("err", MFD_CLOEXEC), memfd_create("records", MFD_CLOEXEC)};
        made &= files->input >= 0 && files->out >= 0 && files->err >= 0 && files->records >= 0;
    }
    pid_t pid = made ? fork() : -1;
    if (pid < 0)
        return fail(error, "cannot start the launcher process, which runs benchgate's commands: %s",
                    g_strerror(errno));
    close(ends[pid == 0 ? 0 : 1]);
    if (pid == 0)
        launcher_serve(ends[1], connection->files);
    connection->pid = pid;
    connection->socket = ends[0];
    return true;
}

static void launcher_stop(void) {
    connection_end(&launcher);
}

static bool launcher_start(GError **error) {
    if (!connection_open(&launcher, error))
        return false;
    cancel_forward_to(launcher.pid);
    atexit(launcher_stop);
    return true;
}

GStrv environment_for_children(void) {
    static const char *const withheld[] = {
        "GITHUB_TOKEN",
        "GH_TOKEN",
        "INPUT_TOKEN",
        "ACTIONS_RUNTIME_TOKEN",
        "ACTIONS_ID_TOKEN_REQUEST_TOKEN",
        "GITHUB_OUTPUT",
        "GITHUB_ENV",
        "GITHUB_PATH",
        "GITHUB_STATE",
        "GITHUB_STEP_SUMMARY",
        "GIT_DIR",
        "GIT_WORK_TREE",
        "GIT_INDEX_FILE",
        "GIT_COMMON_DIR",
        "GIT_PREFIX",
    };
    GStrv env = g_get_environ();
    for (size_t i = 0; i < G_N_ELEMENTS(withheld); i++)
        env = g_environ_unsetenv(env, withheld[i]);
    return env;
}

static char *find_program(const char *name, char *const *env, const char *dir) {
    if (strchr(name, '/'))
        return g_strdup(name);
    const char *path = g_environ_getenv((char **)env, "PATH");
    g_auto(GStrv) folders = g_strsplit(path ? path : "/usr/bin:/bin", ":", -1);
    for (char **folder = folders; *folder; folder++) {
        g_autofree char *program = g_build_filename(**folder == '/' ? "" : dir, *folder, name, NULL);
        if (access(program, X_OK) == 0 && !g_file_test(program, G_FILE_TEST_IS_DIR))
            return g_steal_pointer(&program);
    }
    return g_strdup("");
}

static size_t append_strings(GString *text, const char *const *strings) {
    size_t count = 0;
    for (; strings[count]; count++)
        g_string_append_len(text, strings[count], strlen(strings[count]) + 1);
    return count;
}

static bool reset_files(const ChildFiles *files, GBytes *input) {
    size_t length = 0;
    const void *bytes = input ? g_bytes_get_data(input, &length) : NULL;
    if (input && (ftruncate(files->input, 0) != 0 || lseek(files->input, 0, SEEK_SET) != 0 ||
                  pwrite(files->input, bytes ? bytes : "", length, 0) != (ssize_t)length))
        return false;
    return ftruncate(files->out, 0) == 0 && ftruncate(files->err, 0) == 0 &&
           ftruncate(files->records, 0) == 0 && lseek(files->records, 0, SEEK_SET) == 0;
}

static bool send_command(const Connection *connection, size_t index, const Command *command) {
    const char *const shell_words[] = {"/bin/sh", "-e", "-c", command->shell, NULL};
    const char *const *argv = command->argv ? command->argv : shell_words;
    g_auto(GStrv) own_env = command->env ? NULL : environment_for_children();
    char *const *env = command->env ? command->env : own_env;
    g_autofree char *dir = g_canonicalize_filename(command->dir ? command->dir : ".", NULL);
    g_autofree char *program = find_program(argv[0], env, dir);

    size_t usual_limit = command->capture == CAPTURE_ALL ? LIMIT_OUTPUT_BYTES : LIMIT_UNREAD_OUTPUT_BYTES;
    ChildRequest request;
    memset(&request, 0, sizeof request);
    request.output_limit = command->output_limit ? command->output_limit : usual_limit;
    request.timeout = command->timeout;
    request.capture = command->capture;
    request.has_input = command->input != NULL;
    request.keeps_daemons = command->keeps_daemons;
    request.cleans_up = command->cleans_up;
    request.probed = command->probed;
    request.gauged = command->gauged;
    request.watch = command->watch;
    request.is_server = connection != &launcher;
    if (command->cores)
        request.cores = *command->cores;
    g_autoptr(GString) text = g_string_new(NULL);
    append_strings(text, (const char *const[]){program, dir, command->tree ? command->tree : dir, NULL});
    request.argument_count = append_strings(text, argv);
    request.variable_count = append_strings(text, (const char *const *)env);
    request.text_bytes = text->len;
    g_string_prepend_len(text, (const char *)&request, sizeof request);
    return reset_files(&connection->files[index], command->input) &&
           socket_send(connection->socket, text->str, text->len);
}

static char *read_whole(int file, size_t *length) {
    off_t size = MAX(0, lseek(file, 0, SEEK_END));
    char *bytes = g_malloc(size + 1);
    ssize_t count = pread(file, bytes, size, 0);
    *length = MAX(0, count);
    bytes[*length] = '\0';
    return bytes;
}

static Trace *read_trace(int file, const Usage *usage) {
    size_t length = 0;
    g_autofree char *records = read_whole(file, &length);
    Trace *trace = trace_parse(records, length);
    trace->is_whole &= usage->tracer_cpu > 0;
    return trace;
}

static void read_files(const ChildFiles *files, Watch watch, Completion *completion) {
    completion->out = read_whole(files->out, &completion->out_length);
    completion->err = read_whole(files->err, &completion->err_length);
    if (watch != WATCH_NOTHING)
        completion->trace = read_trace(files->records, &completion->usage);
}

static bool run_all(const Command *commands, size_t count, Completion *completions, GError **error) {
    if ((!commands->cleans_up && !cancel_check(error)) || (!launcher.pid && !launcher_start(error)))
        return false;
    bool connected = socket_send(launcher.socket, &count, sizeof count);
    for (size_t i = 0; i < count; i++)
        connected = connected && send_command(&launcher, i, &commands[i]);
    for (size_t i = 0; i < count; i++) {
        Completion *completion = &completions[i];
        completion_clear(completion);
        connected = connected && socket_receive(launcher.socket, &completion->usage, sizeof(Usage));
        read_files(&launcher.files[i], commands[i].watch, completion);
    }
    if (!connected)
        return fail(error, "the launcher process, which runs benchgate's commands, ended unexpectedly; it "
                           "may have been killed, or memory may have run out");
    return commands->cleans_up || cancel_check(error);
}

bool process_run(const Command *command, Completion *completion, GError **error) {
    return run_all(command, 1, completion, error);
}

bool process_run_together(const Command commands[2], Completion completions[2], GError **error) {
    return run_all(commands, 2, completions, error);
}

struct Background {
    Connection connection;
    Watch watch;
};

Background *background_start(const Command *command, GError **error) {
    Background background = {.watch = command->watch};
    size_t count = 1;
    if (!cancel_check(error) || !connection_open(&background.connection, error))
        return NULL;
    /* A launcher that is lost shows as a command that has ended. */
    if (socket_send(background.connection.socket, &count, sizeof count))
        send_command(&background.connection, 0, command);
    return g_memdup2(&background, sizeof background);
}

pid_t background_launcher(const Background *background) {
    return background->connection.pid;
}

bool background_has_ended(const Background *background, double seconds) {
    return poll(&(struct pollfd){background->connection.socket, POLLIN}, 1, ceil(1000 * seconds)) > 0;
}

void background_stop(Background *background, Completion *completion) {
    const Connection *connection = &background->connection;
    completion_clear(completion);
    connection_end(connection);
    if (!socket_receive(connection->socket, &completion->usage, sizeof(Usage)))
        completion->usage = (Usage){.status = SIGKILL};
    read_files(connection->files, background->watch, completion);
    close(connection->socket);
    for (const ChildFiles *files = connection->files; files < connection->files + LAUNCH_MOST_CHILDREN;
         files++) {
        close(files->input);
        close(files->out);
        close(files->err);
        close(files->records);
    }
    g_free(background);
}

void process_end_daemons(void) {
    size_t count = 0;
    if (launcher.pid && socket_send(launcher.socket, &count, sizeof count))
        socket_receive(launcher.socket, &count, sizeof count);
}

void completion_clear(Completion *completion) {
    trace_free(completion->trace);
    g_free(completion->out);
    g_free(completion->err);
    *completion = (Completion){0};
}

bool completion_succeeded(const Completion *completion) {
    return completion->usage.ending == ENDED_ITSELF && completion->usage.status == 0;
}

char *completion_describe(const Completion *completion) {
    const Usage *usage = &completion->usage;
    g_autofree char *duration = duration_format(usage->wall);
    switch (usage->ending) {
    case NEVER_STARTED:
        return g_strdup_printf("could not start: %s", g_strerror(usage->status));
    case ENDED_BY_TIMEOUT:
        return g_strdup_printf("timed out after %s", duration);
    case ENDED_BY_OUTPUT_LIMIT:
        return g_strdup(
            "printed more than the limit on output; redirect everything but the results to /dev/null");
    case ENDED_BY_CANCEL:
        return g_strdup("was stopped");
    case ENDED_ITSELF:
        break;
    }
    return status_describe(usage->status);
}

char *status_describe(int status) {
    if (WIFSIGNALED(status))
        return g_strdup_printf("was killed by signal %d (%s)", WTERMSIG(status),
                               g_strsignal(WTERMSIG(status)));
    return g_strdup_printf("exited with status %d", WEXITSTATUS(status));
}

static char *stream_tail(const char *bytes, size_t length) {
    size_t skipped = length > TAIL_BYTES ? length - TAIL_BYTES : 0;
    g_autofree char *text = text_clean(bytes ? bytes + skipped : "", length - skipped);
    return text_tail(text, TAIL_LINES);
}

char *completion_tail(const Completion *completion) {
    g_autofree char *out = stream_tail(completion->out, completion->out_length);
    g_autofree char *err = stream_tail(completion->err, completion->err_length);
    g_autofree char *both = g_strconcat(out, *out ? "\n" : "", err, NULL);
    return text_tail(both, TAIL_LINES);
}
