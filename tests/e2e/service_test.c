/* Suites with `serve`. The server is real. Its answers say what the stand-in for wrk is to print, so that no
 * verdict depends on the machine. */
#include "support/scripted.h"

#define SERVICE "suites:\n  - name: api\n    serve: python3 -S server.py\n    run: ./load.sh $PORT\n"
#define SHORT "max-rounds: 3\n"
#define QUIET_SERVER "rules:\n  - {match: server, ignore: true}\n"

/* It leaves a child in a session of its own, as a database's workers are. */
static const char server[] =
    "import os, socket, time\n"
    "print('starting', flush=True)\n"
    "if os.fork() == 0:\n"
    "    os.setsid(); time.sleep(600)\n"
    "open(os.environ['ROOT'] + '/starts.' + os.environ['BENCHGATE_SIDE'], 'a').write('x')\n"
    "listener = socket.create_server(('127.0.0.1', int(os.environ['PORT'])))\n"
    "exec(open('start.py').read())\n"
    "while True:\n"
    "    client = listener.accept()[0]\n"
    "    request = client.recv(999)\n"
    "    exec(open('request.py').read())\n"
    "    status = 404 if b'/missing' in request else 200\n"
    "    if request: client.send(f'HTTP/1.0 {status} X\\r\\n\\r\\n{open(\"figures\").read()}'.encode())\n"
    "    client.close()\n";

/* `figures` has the requests, how many of them fail, and p99 in milliseconds. */
static const char load[] =
    "#!/bin/sh -e\n"
    "figures=$(curl -s --noproxy '*' http://127.0.0.1:$1/)\n"
    "set -- $figures $1\n"
    "echo \"Running 1s test @ http://127.0.0.1:$4/\"\n"
    "echo '  1 threads and 10 connections\n  Thread Stats   Avg      Stdev     Max   +/- Stdev'\n"
    "echo '    Latency    1.00ms   1.00ms 9.00ms   90.00%\n    Req/Sec   1.00k    1.00     1.00k    50.00%'\n"
    "echo \"  Latency Distribution\n     50%   1.00ms\n     75%   1.00ms\n     90%   1.00ms\n     99%  "
    "$3.00ms\"\n"
    "echo \"  $1 requests in 1.00s, 97.00KB read\"\n"
    "[ $2 = 0 ] || echo \"  Non-2xx or 3xx responses: $2\"\n"
    "echo \"Requests/sec: $1.00\nTransfer/sec:     96.35KB\"\n";

static Sandbox *service_project(const char *config) {
    Sandbox *sandbox = sandbox_new();
    sandbox_setenv(sandbox, "BENCHGATE_SEED", "1");
    sandbox_write(sandbox, "server.py", server);
    sandbox_write(sandbox, "start.py", "");
    sandbox_write(sandbox, "request.py", "");
    sandbox_write(sandbox, "load.sh", load);
    sandbox_write(sandbox, "figures", "5000 0 5");
    sandbox_write(sandbox, ".benchgate.yml", config);
    sandbox_commit(sandbox, "base");
    return sandbox;
}

/* Every process of the test has $ROOT in its environment. */
static void assert_no_server_is_left(Sandbox *sandbox) {
    assert_exits(0, sandbox,
                 "left() { for p in $(grep -lsxz \"ROOT=$ROOT\" /proc/[0-9]*/environ); do "
                 "grep -sxz 'server[.]py' ${p%%environ}cmdline && return; done; false; }; "
                 "for i in $(seq 200); do left || exit 0; sleep 0.1; done; exit 1");
}

Test(service, each_round_has_new_servers_and_none_outlives_the_run) {
    g_autoptr(Sandbox) sandbox = service_project(SERVICE "    ready: /up\n" QUIET_SERVER);
    g_autoptr(cJSON) report = run_gate(sandbox, 0, "");
    assert_verdict(report, "pass");
    cr_expect_gt(json_number(find_row(report, "server", "cpu-per-request"), "head"), 0);
    cr_expect_gt(json_number(find_row(report, "server", "memory"), "head"), 1e6);
    cr_expect_null(find_issue(report, "servers-apart"));
    assert_exits(0, sandbox, "test $(wc -c <../starts.head) = %u", json_count(report, "rounds") + 1);
    assert_no_server_is_left(sandbox);
}

Test(service, failed_requests_fail_whatever_the_timings) {
    g_autoptr(Sandbox) sandbox = service_project(SERVICE QUIET_SERVER);
    sandbox_write(sandbox, "figures", "9000 90 2");
    g_autoptr(cJSON) report = run_gate(sandbox, 1, "");
    assert_verdict(find_row(report, "requests", "failed"), "regressed");
    assert_verdict(find_row(report, "requests", "throughput"), "inconclusive");
    assert_contains(sandbox->out, "from none");
}

Test(service, a_server_that_fails_on_both_sides_does_not_pass) {
    g_autoptr(Sandbox) sandbox = service_project(SHORT SERVICE QUIET_SERVER);
    sandbox_write(sandbox, "figures", "5000 4000 5");
    sandbox_commit(sandbox, "broken");
    g_autoptr(cJSON) report = run_gate(sandbox, 0, "");
    cr_expect(find_issue(report, "requests-fail"));
}

Test(service, a_percentile_of_few_requests_is_only_shown) {
    g_autoptr(Sandbox) sandbox = service_project(SERVICE QUIET_SERVER);
    sandbox_write(sandbox, "figures", "300 0 5");
    sandbox_commit(sandbox, "few");
    sandbox_write(sandbox, "figures", "300 0 50");
    g_autoptr(cJSON) report = run_gate(sandbox, 0, "");
    assert_verdict(report, "pass");
    assert_contains(sandbox->out, "too few requests to gate");
}

Test(service, the_figures_of_the_server_are_its_own) {
    g_autoptr(Sandbox) sandbox = service_project(SHORT SERVICE QUIET_SERVER);
    /* It is started by a wrapper that is larger than it. */
    assert_exits(0, sandbox,
                 "echo \"import os; x = b'x' * 99_000_000; os.system('python3 -S server.py')\" >wrap.py; "
                 "sed -i s/server.py/wrap.py/ .benchgate.yml; git add .; git commit -qm wrap");
    sandbox_write(sandbox, "start.py", "ballast = b'x' * 50_000_000");
    sandbox_write(sandbox, "request.py",
                  "end = time.process_time() + 0.1\nwhile request and time.process_time() < end: pass");
    g_autoptr(cJSON) report = run_gate(sandbox, 0, "");
    const cJSON *memory = find_row(report, "server", "memory"),
                *cpu = find_row(report, "server", "cpu-per-request");
    cr_expect_float_eq(json_number(memory, "head") - json_number(memory, "base"), 50e6, 5e6);
    cr_expect_float_eq(json_number(cpu, "head") - json_number(cpu, "base"), 0.1 / 5000, 0.03 / 5000);
}

Test(service, the_memory_of_a_worker_that_has_ended_counts) {
    g_autoptr(Sandbox) sandbox = service_project(SHORT SERVICE QUIET_SERVER);
    sandbox_write(sandbox, "request.py",
                  "if request and os.fork() == 0: x = b'x' * 80_000_000; time.sleep(0.5); os._exit(0)\nif "
                  "request: os.wait()");
    g_autoptr(cJSON) report = run_gate(sandbox, 0, "");
    const cJSON *memory = find_row(report, "server", "memory");
    cr_expect_gt(json_number(memory, "head") - json_number(memory, "base"), 70e6);
}

static void expect_error(const char *edit, const char *message, const char *detail) {
    g_autoptr(Sandbox) sandbox = service_project(SERVICE);
    assert_exits(2, sandbox, "%s; benchgate run --timeout 10s", edit);
    assert_contains(sandbox->err, message);
    assert_contains(sandbox->err, detail);
    assert_no_server_is_left(sandbox);
}

Test(service, one_that_ends_is_an_error_with_its_log) {
    expect_error("echo 'raise SystemExit(3)' >start.py", "exited with status 3", "starting");
    expect_error("echo 'raise SystemExit(0)' >start.py", "in the foreground", "starting");
    expect_error("echo 'if request: 1 / 0' >request.py", "server for suite 'api' exited",
                 "ZeroDivisionError");
}

Test(service, one_that_is_never_ready_is_an_error_with_its_log) {
    expect_error("echo '    ready: /missing' >>.benchgate.yml", "GET /missing gives status 404", "starting");
}

Test(service, ready_may_be_a_command) {
    expect_error("echo '    ready: test $PORT = 0' >>.benchgate.yml", "'ready' exited with status 1",
                 "starting");
}

Test(service, a_command_that_passes_the_server_by_is_an_error) {
    expect_error("sed -i 's/(curl.*)/(cat figures)/' load.sh", "never connected to its server", "$PORT");
}

Test(service, no_signal_leaves_a_server_behind) {
    const char *const signals[] = {"INT", "TERM", "KILL"};
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++) {
        g_autoptr(Sandbox) sandbox = service_project(SERVICE);
        /* The third request of a side is made while the other's server is paused. */
        sandbox_write(sandbox, "request.py",
                      "count = os.environ['ROOT'] + '/count.' + os.environ['BENCHGATE_SIDE']\nif request: "
                      "open(count, 'a').write('x')\n"
                      "if request and os.path.getsize(count) >= 3: time.sleep(600)");
        sandbox_commit(sandbox, "hangs");
        assert_exits(0, sandbox,
                     "env --default-signal=INT benchgate run & until grep -qs xxx ../count.*; do kill -0 $! "
                     "|| exit 9; sleep 0.05; done; "
                     "kill -%s $!; ! wait $!",
                     signals[i]);
        assert_no_server_is_left(sandbox);
    }
}

Test(service, the_idle_server_is_paused) {
    g_autoptr(Sandbox) sandbox = service_project(SHORT SERVICE QUIET_SERVER);
    sandbox_write(sandbox, "start.py",
                  "root = os.environ['ROOT']; open(root + '/' + os.environ['BENCHGATE_SIDE'], "
                  "'w').write(str(os.getpid()))");
    sandbox_write(sandbox, "request.py",
                  "if request and os.environ['BENCHGATE_SIDE'] == 'head':\n"
                  "    other = '/proc/' + open(root + '/base').read() + '/stat'\n"
                  "    state = open(other).read().split()[2] if os.path.exists(other) else '-'\n"
                  "    open(root + '/states', 'a').write('T' if state == 'T' else '-')");
    sandbox_commit(sandbox, "looks");
    assert_exits(0, sandbox, "benchgate run >/dev/null; cat ../states");
    cr_expect_str_eq(sandbox->out, "--T--T--T-");
}

Test(service, servers_that_cannot_run_at_once_take_turns) {
    /* The first is seen in the warm-up. The second is a lock that is only read. */
    const char *const starts[] = {
        "other = socket.socket(socket.AF_UNIX); other.bind('\\0' + os.environ['ROOT'])",
        "import fcntl; lock = os.open(os.environ['ROOT'], os.O_RDONLY); fcntl.flock(lock, fcntl.LOCK_EX | "
        "fcntl.LOCK_NB)"};
    for (size_t i = 0; i < G_N_ELEMENTS(starts); i++) {
        g_autoptr(Sandbox) sandbox = service_project(SHORT SERVICE QUIET_SERVER);
        sandbox_write(sandbox, "start.py", starts[i]);
        sandbox_commit(sandbox, "shares");
        g_autoptr(cJSON) report = run_gate(sandbox, 0, "");
        cr_expect_eq(json_count(report, "rounds"), 3);
        assert_contains(json_string(find_issue(report, "servers-apart"), "detail"),
                        i ? "failed when run at the same time" : "may share");
    }
}

Test(service, a_server_that_runs_the_checkout_is_refused) {
    g_autoptr(Sandbox) sandbox = service_project(SERVICE);
    assert_exits(2, sandbox,
                 "sed -i \"s,server.py,$PWD/server.py,\" .benchgate.yml; git commit -qam path; "
                 "echo '# edit' >>server.py; benchgate run");
    assert_contains(sandbox->err, "not in its own tree");
}

Test(service, init_writes_a_server_and_the_port_reaches_env) {
    g_autoptr(Sandbox) sandbox = service_project("");
    assert_exits(
        0, sandbox,
        "rm .benchgate.yml; benchgate init --serve 'python3 -S server.py' --ready /up -- ./load.sh '$PORT'");
    assert_contains(sandbox->out, "serve: python3 -S server.py");
    assert_contains(sandbox->out, "2 benchmarks ran");
    sandbox_write(
        sandbox, ".benchgate.yml",
        SHORT
        "suites: [{serve: python3 -S server.py, run: ./load.sh $AT, env: {AT: '${PORT}'}}]\n" QUIET_SERVER);
    sandbox_commit(sandbox, "env");
    assert_exits(0, sandbox, "benchgate run");
}
