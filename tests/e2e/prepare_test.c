/* `prepare`, timed builds, and a suite's own budget. */
#include "support/scripted.h"

static Sandbox *make_project(void) {
    Sandbox *sandbox = sandbox_new();
    sandbox_write(sandbox, "app.c", "int main(void) { return 0; }\n");
    sandbox_write(sandbox, "Makefile",
                  "app: app.c ; cc -o app app.c\nbench: app ; ./app\nclean: ; rm -f app\n"
                  "squeeze: ; gzip -9 <data >/dev/null\n");
    assert_exits(0, sandbox, "seq 600000 >data");
    sandbox_commit(sandbox, "base");
    return sandbox;
}

Test(prepare, a_build_with_nothing_to_do_is_doubt) {
    const struct {
        const char *flags;
        bool is_idle;
    } cases[] = {
        {"-- make", true},
        {"--build make -- make", true},
        {"-- sh -c 'make -s; true'", true},
        {"--build make -- 'make >out.txt'", true},
        {"-- make squeeze", false},
        {"--prepare true -- make", true},
        {"--prepare 'make clean' -- make", false},
        {"-- make -B", false},
        {"-- make bench", false},
        {"--build make -- make bench", false},
        {"-- 'make && ./app'", false},
        {"-- cc -c app.c", false},
    };
    g_autoptr(Sandbox) sandbox = make_project();
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *flags = g_strconcat("--max-rounds 3 --threshold 1000% ", cases[i].flags, NULL);
        g_autoptr(cJSON) report = run_gate(sandbox, 0, flags);
        cr_expect_eq(find_issue(report, "nothing-to-do") != NULL, cases[i].is_idle, "%s\n%s", flags,
                     sandbox->out);
    }
    assert_exits(2, sandbox, "benchgate init -- make");
    assert_contains(sandbox->err, "--prepare 'make clean'");
    assert_exits(0, sandbox, "benchgate init --prepare 'make clean' -- make");
    assert_contains(sandbox->out, "prepare: make clean");
}

/* The shell's own loop stands for a cold machine: it takes time, but starts and reads nothing. */
Test(prepare, a_slow_first_run_is_doubt_only_if_the_second_took_another_course) {
    const struct {
        const char *first_only, *each_time;
        bool is_idle;
    } cases[] = {
        {":", ":", false},
        {"cat /dev/null", ":", true},
        {"read line <app.c", ":", true},
        {"echo 1 >cache", "read line <cache", true},
    };
    g_autoptr(Sandbox) sandbox = make_project();
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *makefile =
            g_strdup_printf("app: ; if [ ! -d warm ]; then i=0; while [ $$i -lt 200000 ]; do i=$$((i + 1)); "
                            "done; %s; fi; %s; mkdir -p warm; cp data app\n",
                            cases[i].first_only, cases[i].each_time);
        sandbox_write(sandbox, "Makefile", makefile);
        sandbox_commit(sandbox, "next");
        g_autoptr(cJSON) report =
            run_gate(sandbox, 0, "--max-rounds 3 --threshold 1000% --prepare 'rm -f app' -- make");
        cr_expect_eq(find_issue(report, "nothing-to-do") != NULL, cases[i].is_idle, "%s\n%s", makefile,
                     sandbox->out);
    }
}

Test(prepare, a_build_from_the_cache_of_go_is_doubt) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    sandbox_write(sandbox, "go.mod", "module app\n");
    sandbox_write(sandbox, "main.go", "package main\nfunc main() {}\n");
    sandbox_commit(sandbox, "base");
    assert_exits(2, sandbox, "benchgate init --build 'go build' --prepare 'rm app' -- go build");
    assert_contains(sandbox->err, "took every package from its cache");
    assert_exits(0, sandbox, "benchgate init --prepare 'echo // $$ >>main.go' -- go build");
    assert_exits(0, sandbox, "benchgate init --force -- go run .");
}

Test(prepare, it_precedes_every_process_and_is_not_timed) {
    g_autoptr(Sandbox) sandbox =
        scripted_project("max-rounds: 3\nthreshold: 1000%\nsuites: [{prepare: 'sleep 0.5; touch fresh', run: "
                         "'cat times; rm fresh', format: time}]");
    g_autoptr(cJSON) report = run_gate(sandbox, 0, "");
    cr_expect_lt(json_number(find_row(report, "bench", "time"), "head"), 0.5);
    assert_exits(2, sandbox, "sed -i 's/sleep 0.5/echo oops; false/' .benchgate.yml; benchgate run");
    assert_contains(sandbox->err, "the head's 'prepare' of suite 'bench' exited with status 1");
    assert_contains(sandbox->err, "oops");
}

Test(prepare, a_suite_spends_its_own_budget) {
    g_autoptr(Sandbox) sandbox = scripted_project("budget: 0.001s\nsuites:\n  - {name: own, run: ./bench.sh, "
                                                  "budget: 5m}\n  - {name: shared, run: ./bench.sh}\n");
    g_autoptr(cJSON) report = run_gate(sandbox, 0, "--suite own");
    assert_verdict(report, "pass");
    assert_exits(2, sandbox, "benchgate run");
    assert_contains(sandbox->err, "is too small");
    assert_exits(2, sandbox,
                 "sed -i 's/5m/0.002s/; s/0.001s/5m/' .benchgate.yml; git commit -qam swap; benchgate run");
    assert_contains(sandbox->err, "for suite 'own' is too small");
    assert_exits(0, sandbox, "benchgate run --budget 5m");
}
