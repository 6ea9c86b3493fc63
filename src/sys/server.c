#include "sys/server.h"

#include <curl/curl.h>
#include <errno.h>
#include <netinet/in.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/file.h"
#include "sys/listeners.h"
#include "sys/tasks.h"

static bool port_find(unsigned *port, GError **error) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t length = sizeof address;
    int probe = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    bool is_found = probe >= 0 && bind(probe, (struct sockaddr *)&address, length) == 0 &&
                    getsockname(probe, (struct sockaddr *)&address, &length) == 0;
    int problem = errno;
    if (probe >= 0)
        close(probe);
    *port = ntohs(address.sin_port);
    return is_found || fail(error, "cannot find a free port for the server: %s", g_strerror(problem));
}

/* A socket with an abstract name belongs to the same network as the port, and ends with its process. */
bool port_reserve(unsigned *port, int *reservation, GError **error) {
    enum { MOST_TRIES = 100 };
    *reservation = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    for (int tries = 0; tries < MOST_TRIES; tries++) {
        if (!port_find(port, error))
            return false;
        struct sockaddr_un name = {.sun_family = AF_UNIX};
        snprintf(name.sun_path + 1, sizeof name.sun_path - 1, "benchgate-port-%u", *port);
        if (bind(*reservation, (struct sockaddr *)&name, sizeof name) == 0)
            return true;
    }
    return fail(error, "cannot reserve a port for the server: %s", g_strerror(errno));
}

static size_t discard(G_GNUC_UNUSED char *bytes, size_t size, size_t count, G_GNUC_UNUSED void *data) {
    return size * count;
}

/* With no path it only connects, and gives 1 if it could. libcurl takes "localhost" for both 127.0.0.1 and
 * ::1, and asks no resolver. */
static long ask(unsigned port, const char *path) {
    enum { MOST_SECONDS = 5 };
    g_autofree char *url = g_strdup_printf("http://localhost:%u%s", port, path ? path : "/");
    CURL *curl = curl_easy_init();
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_NOPROXY, "*");
    curl_easy_setopt(curl, CURLOPT_CONNECT_ONLY, (long)!path);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT, (long)MOST_SECONDS);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, discard);
    long status = curl_easy_perform(curl) == CURLE_OK;
    if (path)
        curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
    curl_easy_cleanup(curl);
    return status;
}

bool port_is_open(unsigned port) {
    return ask(port, NULL) != 0;
}

long port_get(unsigned port, const char *path) {
    return ask(port, path);
}

bool server_owns_port(const Background *server, unsigned port) {
    pid_t listener = listener_at_port(port);
    g_autoptr(GArray) processes = tasks_descendants(background_launcher(server));
    for (size_t i = 0; i < processes->len; i++)
        if (g_array_index(processes, pid_t, i) == listener)
            return true;
    return false;
}

/* The launcher inherits orphans, so its children's time is the server's too. */
double server_cpu_seconds(const Background *server) {
    g_autoptr(GArray) processes = tasks_descendants(background_launcher(server));
    double seconds = task_children_seconds(background_launcher(server));
    for (size_t i = 0; i < processes->len; i++)
        seconds += task_children_seconds(g_array_index(processes, pid_t, i)) +
                   task_cpu_seconds(g_array_index(processes, pid_t, i));
    return seconds;
}

void server_watch_peaks(const Background *server) {
    kill(background_launcher(server), SIGUSR2);
}

double server_peak_bytes(const Background *server) {
    g_autoptr(GArray) processes = tasks_descendants(background_launcher(server));
    g_autofree char *own = task_program(getpid());
    double peak = 0;
    for (size_t i = 0; i < processes->len; i++) {
        /* The tracer is a fork of benchgate. */
        g_autofree char *program = task_program(g_array_index(processes, pid_t, i));
        TaskStatus status;
        if (!same(program, own) && task_read_status(g_array_index(processes, pid_t, i), &status))
            peak += status.peak_bytes;
    }
    return peak;
}

void server_pause(const Background *server, bool is_paused) {
    tasks_signal_descendants(background_launcher(server), is_paused ? SIGSTOP : SIGCONT);
}

static GArray *list_threads(const Background *server) {
    g_autoptr(GArray) processes = tasks_descendants(background_launcher(server));
    GArray *threads = g_array_new(false, false, sizeof(TaskTimes));
    for (size_t i = 0; i < processes->len; i++) {
        g_autofree char *folder = g_strdup_printf("/proc/%d/task", g_array_index(processes, pid_t, i));
        g_auto(GStrv) names = folder_list(folder, NULL);
        for (char **name = names; name && *name; name++)
            g_array_append_vals(threads, &(TaskTimes){strtol(*name, NULL, 10)}, 1);
    }
    return threads;
}

ServerClock server_clock_read(const Background *server) {
    ServerClock clock = {server_cpu_seconds(server), list_threads(server)};
    for (size_t i = 0; i < clock.threads->len; i++)
        task_read_times(&g_array_index(clock.threads, TaskTimes, i));
    return clock;
}

void server_clock_clear(ServerClock *clock) {
    g_clear_pointer(&clock->threads, g_array_unref);
}

double server_busiest_since(const ServerClock *clock) {
    double most = 0;
    for (size_t i = 0; i < clock->threads->len; i++) {
        TaskTimes then = g_array_index(clock->threads, TaskTimes, i), now = then;
        task_read_times(&now);
        most = fmax(most, now.cpu - then.cpu);
    }
    return most;
}

void server_pin(const Background *server, const cpu_set_t *cores) {
    g_autoptr(GArray) threads = list_threads(server);
    for (size_t i = 0; i < threads->len; i++)
        sched_setaffinity(g_array_index(threads, TaskTimes, i).id, sizeof *cores, cores);
}
