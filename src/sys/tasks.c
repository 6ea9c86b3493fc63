#include "sys/tasks.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "sys/usage.h"

enum { LINE_BYTES = 256 };

/* Allocates nothing, since the probe calls it every millisecond. */
static bool read_line(const char *path, char line[LINE_BYTES]) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    ssize_t length = read(file, line, LINE_BYTES - 1);
    close(file);
    line[MAX(length, 0)] = '\0';
    return length > 0;
}

static bool read_task_file(pid_t task, const char *name, char line[LINE_BYTES]) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/task/%d/%s", task, task, name);
    return read_line(path, line);
}

bool task_read_state(pid_t task, TaskState *state) {
    char line[LINE_BYTES];
    const char *name_end = read_task_file(task, "stat", line) ? strrchr(line, ')') : NULL;
    return name_end && sscanf(name_end, ") %c %d", &state->state, &state->parent) == 2;
}

void task_read_times(TaskTimes *task) {
    char line[LINE_BYTES], *rest = NULL;
    if (!read_task_file(task->id, "schedstat", line))
        return;
    task->cpu = fmax(task->cpu, g_ascii_strtod(line, &rest) * 1e-9);
    task->queued = fmax(task->queued, g_ascii_strtod(rest, NULL) * 1e-9);
}

pid_t tasks_newest(void) {
    char line[LINE_BYTES];
    const char *last_field = read_line("/proc/loadavg", line) ? strrchr(line, ' ') : NULL;
    return last_field ? strtol(last_field, NULL, 10) : 0;
}

pid_t task_id_after(pid_t id, pid_t newest) {
    enum { FIRST_REUSED_ID = 300 };
    char line[LINE_BYTES];
    bool is_last =
        id > newest && read_line("/proc/sys/kernel/pid_max", line) && id + 1 >= strtol(line, NULL, 10);
    return is_last ? FIRST_REUSED_ID : id + 1;
}

static char *read_all(pid_t task, const char *name, size_t *length) {
    g_autofree char *path = g_strdup_printf("/proc/%d/%s", task, name);
    char *text = NULL;
    return g_file_get_contents(path, &text, length, NULL) ? text : NULL;
}

/* `key` starts with the line break before it. */
static guint64 field(const char *text, const char *key, unsigned base) {
    const char *at = strstr(text, key);
    return at ? g_ascii_strtoull(at + strlen(key), NULL, base) : 0;
}

bool task_read_status(pid_t task, TaskStatus *status) {
    g_autofree char *text = read_all(task, "status", NULL);
    if (!text)
        return false;
    *status = (TaskStatus){field(text, "\nTgid:", 10),
                           field(text, "\nPPid:", 10),
                           1024.0 * field(text, "\nVmRSS:", 10),
                           1024.0 * (field(text, "\nRssAnon:", 10) + field(text, "\nRssShmem:", 10)),
                           1024.0 * field(text, "\nVmHWM:", 10),
                           field(text, "\nSigIgn:", 16) & 1 << (SIGINT - 1)};
    return true;
}

double task_share_bytes(pid_t task) {
    g_autofree char *text = read_all(task, "smaps_rollup", NULL);
    return text ? 1024.0 * (field(text, "\nPss_Anon:", 10) + field(text, "\nPss_Shmem:", 10)) : 0;
}

double task_faults(pid_t task) {
    g_autofree char *text = read_all(task, "stat", NULL);
    const char *name_end = text ? strrchr(text, ')') : NULL;
    char count[24];
    return name_end && sscanf(name_end, ") %*s %*s %*s %*s %*s %*s %*s %23s", count) == 1
               ? g_ascii_strtod(count, NULL)
               : 0;
}

char *task_resolve(pid_t task, const char *path) {
    g_autofree char *whole = *path == '/' ? g_strdup(path) : g_strdup_printf("/proc/%d/cwd/%s", task, path);
    return realpath(whole, NULL);
}

char *task_program(pid_t task) {
    g_autofree char *link = g_strdup_printf("/proc/%d/exe", task);
    char *program = g_file_read_link(link, NULL);
    if (program && g_str_has_suffix(program, " (deleted)"))
        program[strlen(program) - strlen(" (deleted)")] = '\0';
    return program;
}

GStrv task_words(pid_t task) {
    size_t length = 0;
    g_autofree char *text = read_all(task, "cmdline", &length);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    for (size_t at = 0; text && at < length; at += strlen(text + at) + 1)
        g_strv_builder_add(words, text + at);
    return g_strv_builder_end(words);
}

GStrv task_mapped_files(pid_t task) {
    g_autofree char *text = read_all(task, "maps", NULL);
    g_auto(GStrv) lines = g_strsplit(text ? text : "", "\n", -1);
    g_autoptr(GStrvBuilder) files = g_strv_builder_new();
    for (char **line = lines; *line; line++)
        if (strstr(*line, " r-xp ") && strchr(*line, '/'))
            g_strv_builder_add(files, strchr(*line, '/'));
    return g_strv_builder_end(files);
}

/* A word may be a path, a Python module as in `gunicorn web.app:main`, or the folder of a Node package. */
GStrv task_named_files(pid_t task, char *const *words) {
    static const char *const endings[] = {".py", "/__init__.py", "/__main__.py", ".js", "/index.js"};
    bool has_modules = *words && (g_str_has_prefix(basename(*words), "python") ||
                                  g_str_has_prefix(basename(*words), "node"));
    g_autoptr(GStrvBuilder) files = g_strv_builder_new();
    for (; *words; words++) {
        g_autofree char *module = g_strndup(*words, strcspn(*words, ":"));
        if (!strchr(module, '/') && !same(module, "."))
            g_strdelimit(module, ".", '/');
        for (size_t i = 0; *module && i <= (has_modules ? G_N_ELEMENTS(endings) : 0); i++) {
            g_autofree char *name = i ? g_strconcat(module, endings[i - 1], NULL) : g_strdup(*words);
            g_autofree char *path = task_resolve(task, name);
            if (path && g_file_test(path, G_FILE_TEST_IS_REGULAR))
                g_strv_builder_add(files, path);
        }
    }
    return g_strv_builder_end(files);
}

typedef struct {
    pid_t id, parent;
} Kin;

static GArray *list_processes(void) {
    g_autoptr(GDir) folder = g_dir_open("/proc", 0, NULL);
    GArray *all = g_array_new(false, false, sizeof(Kin));
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        pid_t task = strtol(name, NULL, 10);
        TaskState state;
        if (task > 0 && task_read_state(task, &state))
            g_array_append_vals(all, &(Kin){task, state.parent}, 1);
    }
    return all;
}

GArray *tasks_descendants(pid_t ancestor) {
    g_autoptr(GArray) all = list_processes();
    GArray *found = g_array_new(false, false, sizeof(pid_t));
    for (size_t next = 0; next <= found->len && next <= all->len; next++) {
        pid_t parent = next ? g_array_index(found, pid_t, next - 1) : ancestor;
        for (size_t i = 0; i < all->len; i++)
            if (g_array_index(all, Kin, i).parent == parent)
                g_array_append_val(found, g_array_index(all, Kin, i).id);
    }
    return found;
}

void tasks_signal_descendants(pid_t ancestor, int signal) {
    g_autoptr(GArray) processes = tasks_descendants(ancestor);
    for (size_t i = 0; i < processes->len; i++)
        kill(g_array_index(processes, pid_t, i), signal);
}

double task_cpu_seconds(pid_t process) {
    clockid_t clock = 0;
    struct timespec spent = {0};
    if (clock_getcpuclockid(process, &clock) == 0)
        clock_gettime(clock, &spent);
    return spent.tv_sec + spent.tv_nsec * 1e-9;
}

double task_children_seconds(pid_t process) {
    enum { USER_FIELD = 14, SYSTEM_FIELD = 15 };
    g_autofree char *text = read_all(process, "stat", NULL);
    const char *name_end = text ? strrchr(text, ')') : NULL;
    g_auto(GStrv) fields = g_strsplit(name_end ? name_end : "", " ", -1);
    if (g_strv_length(fields) <= SYSTEM_FIELD)
        return 0;
    return (g_ascii_strtod(fields[USER_FIELD], NULL) + g_ascii_strtod(fields[SYSTEM_FIELD], NULL)) /
           sysconf(_SC_CLK_TCK);
}

unsigned tasks_kill_children(void) {
    g_autoptr(GArray) all = list_processes();
    unsigned count = 0;
    for (size_t i = 0; i < all->len; i++)
        if (g_array_index(all, Kin, i).parent == getpid())
            count += kill(g_array_index(all, Kin, i).id, SIGKILL) == 0;
    return count;
}
