#include "measure/served.h"

#include <unistd.h>

#include "base/quantity.h"
#include "measure/launch.h"
#include "sys/cancel.h"
#include "sys/server.h"

/* A server that is compiling or loading may take the whole timeout. One that does nothing for this long is
 * waiting on another port. */
static const double most_idle_seconds = 30, busy_share = 0.05;

static void end_process(Served *served) {
    if (!served->process)
        return;
    served->peak_bytes = server_peak_bytes(served->process);
    background_stop(g_steal_pointer(&served->process), &served->completion);
    served->peak_bytes = fmax(served->peak_bytes, served->completion.usage.peak_bytes);
}

void served_clear(Served *served) {
    end_process(served);
    completion_clear(&served->completion);
    if (served->runner)
        close(served->reservation);
    served->runner = NULL;
}

static bool fail_served(Served *served, const char *what, const char *advice, GError **error) {
    end_process(served);
    const Runner *runner = served->runner;
    g_autofree char *subject = runner_describe(runner), *tail = completion_tail(&served->completion);
    return fail_run(error, RUN_ERROR_FAILED, (RunDetails){runner->build->side, runner->suite->serve, tail},
                    "server for %s%s %s%s", *runner->suite->name ? "" : "the ", subject, what, advice);
}

static bool fail_ended(Served *served, GError **error) {
    end_process(served);
    g_autofree char *ending = completion_describe(&served->completion);
    return fail_served(
        served, ending,
        completion_succeeded(&served->completion) ? "; 'serve' must keep it in the foreground" : "", error);
}

bool served_check(Served *served, double seconds_to_wait, GError **error) {
    return !background_has_ended(served->process, seconds_to_wait) || fail_ended(served, error);
}

bool served_stop(Served *served, GError **error) {
    enum { LOOKS = 50, LOOK_MICROSECONDS = 100000 };
    end_process(served);
    if (served->completion.usage.ending != ENDED_BY_CANCEL)
        return fail_ended(served, error);
    for (int look = 0; look < LOOKS; look++) {
        if (!port_is_open(served->port))
            return true;
        g_usleep(LOOK_MICROSECONDS);
    }
    return fail_served(served, "still answered after it had been stopped",
                       "; 'serve' must end what it has started when it gets SIGTERM", error);
}

static bool is_program(const char *path) {
    return g_file_test(path, G_FILE_TEST_IS_REGULAR) && g_file_test(path, G_FILE_TEST_IS_EXECUTABLE);
}

/* Sets `lack` to why the server is not ready, or to NULL if it is. */
static bool look_at_server(const Served *served, GStrv env, char **lack, GError **error) {
    enum { FIRST_SUCCESS = 200, FIRST_ERROR = 400 };
    const char *ready = served->runner->suite->ready;
    replace_string(lack, port_is_open(served->port) ? NULL : g_strdup("nothing listens on $PORT"));
    if (*lack || !ready)
        return true;
    if (*ready == '/' && !strpbrk(ready, " \n") && !is_program(ready)) {
        long status = port_get(served->port, ready);
        if (status < FIRST_SUCCESS || status >= FIRST_ERROR)
            *lack = status ? g_strdup_printf("GET %s gives status %ld", ready, status)
                           : g_strdup_printf("GET %s gets no answer", ready);
        return true;
    }
    Command command = {.shell = ready,
                       .dir = served->runner->dir,
                       .env = env,
                       .capture = CAPTURE_LOG,
                       .timeout = fmin(served->runner->timeout, most_idle_seconds)};
    g_auto(Completion) completion = {0};
    if (!process_run(&command, &completion, error))
        return false;
    g_autofree char *ending = completion_describe(&completion);
    *lack = completion_succeeded(&completion) ? NULL : g_strconcat("'ready' ", ending, NULL);
    return true;
}

static bool wait_until_ready(Served *served, GStrv env, GError **error) {
    double started = clock_seconds(), idle_since = started, cpu_then = 0, waited = 0;
    g_autofree char *lack = NULL;
    while (cancel_check(error)) {
        /* Looks grow rarer, so that they take little from a server that starts slowly. */
        if (background_has_ended(served->process, CLAMP(waited / 10, 0.005, 0.5)))
            return fail_ended(served, error);
        if (!look_at_server(served, env, &lack, error))
            return false;
        if (!lack)
            return true;
        double now = clock_seconds();
        waited = now - started;
        bool is_due = now - idle_since > most_idle_seconds;
        double cpu = is_due ? server_cpu_seconds(served->process) : cpu_then;
        if (waited > served->runner->timeout || (is_due && cpu - cpu_then < busy_share * most_idle_seconds)) {
            g_autofree char *duration = duration_format(waited),
                            *what = g_strdup_printf("was not ready after %s: %s", duration, lack);
            return fail_served(served, what, "", error);
        }
        idle_since = is_due ? now : idle_since;
        cpu_then = cpu;
    }
    return false;
}

bool served_start(Served *served, const Round *round, Side side, GError **error) {
    const Runner *runner = served->runner = round->runners[side];
    if (!port_reserve(&served->port, &served->reservation, error))
        return false;
    g_auto(GStrv) env = environment_with_port(launch_environment(runner, round->padding), served->port);
    if (round->is_relinked)
        env = link_watch_go_environment(runner->build, env);
    Command command = {.shell = runner->suite->serve,
                       .dir = runner->dir,
                       .env = env,
                       .capture = CAPTURE_LOG,
                       .gauged = true,
                       .watch = runner->watch == WATCH_ALL ? WATCH_ALL : WATCH_NOTHING,
                       .tree = runner->build->path};
    served->process = background_start(&command, error);
    if (!served->process || !wait_until_ready(served, env, error))
        return false;
    server_watch_peaks(served->process);
    return true;
}
