#include "support/scripted.h"

#define FAKE_CUDA BENCHGATE_BUILD "/tests/inject/fake_cuda"

static cJSON *explain(Sandbox *sandbox, int status, const char *flags) {
    assert_exits(status, sandbox, "benchgate explain --json ../report.json %s", flags);
    return sandbox_read_json(sandbox, "../report.json");
}

static void skip_without_perf(Sandbox *sandbox) {
    if (sandbox_run(sandbox, "perf record -e cpu-clock -o ../perf.data true") != 0)
        cr_skip_test("perf cannot record here");
}

static const cJSON *hotspot_at(const cJSON *report, int index) {
    const cJSON *profiles = json_array(report, "profiles");
    cr_assert(profiles && profiles->child, "no profile in %s", json_print(report));
    return cJSON_GetArrayItem(json_array(profiles->child, "hotspots"), index);
}

static void expect_hotspot(const cJSON *hotspot, const char *function, double gain) {
    cr_assert(hotspot, "no %s", function);
    cr_expect_str_eq(json_string(hotspot, "function"), function);
    cr_expect_float_eq(json_number(hotspot, "head") - json_number(hotspot, "base"), gain, 1e-6);
}

Test(explain, ranks_for_equal_work_and_inside_the_benchmark) {
    g_autoptr(Sandbox) sandbox = scripted_project(
        SCRIPTED_SUITE "    only: '{regex}'\n    profile: '{command}; cp stacks {output}'\n");
    sandbox_write(sandbox, "stacks",
                  "main;load 9000\nmain;BenchmarkA;big 6000\nmain;BenchmarkA;small 4000\n");
    sandbox_commit(sandbox, "stacks");
    /* The same number of samples, since the harness runs slower code fewer times. */
    sandbox_write(sandbox, "stacks",
                  "main;load 9000\nmain;BenchmarkA;big 4000\nmain;BenchmarkA;small 6000\n");
    sandbox_write(sandbox, "times", "A 150\nB 200\n");
    g_autoptr(cJSON) report = explain(sandbox, 1, "");
    expect_hotspot(hotspot_at(report, 0), "small", 0.5);
    cr_expect_null(hotspot_at(report, 1));
    assert_contains(sandbox->out, "Where the time went");
    assert_exits(0, sandbox, "tail -n 1 ../runs | grep -F '(BenchmarkA)'");
}

Test(explain, an_edited_caller_comes_before_what_it_calls) {
    g_autoptr(Sandbox) sandbox = scripted_project(NULL);
    sandbox_write(sandbox, "app.py", "def sort():\n    sorted()\n\ndef top():\n    pass\n    sort()\n");
    sandbox_write(sandbox, "stacks", "top (app.py:6);sort (app.py:2);sorted (lib.py:1) 5000\n");
    sandbox_commit(sandbox, "app");
    assert_exits(0, sandbox, "sed -i 's/pass/sort()/' app.py; sed -i s/100/200/ times");
    g_autoptr(cJSON) report = explain(sandbox, 1, "--profile 'cat stacks' -- ./bench.sh A");
    expect_hotspot(hotspot_at(report, 0), "top", 1);
    cr_expect_str_eq(json_string(hotspot_at(report, 0), "file"), "app.py");
    cr_expect_eq(json_count(hotspot_at(report, 0), "line"), 5);
    expect_hotspot(hotspot_at(report, 1), "sort", 1);
}

Test(explain, a_profiler_that_cannot_run_is_one_note_and_no_other_verdict) {
    static const char *const cases[][3] = {
        {"echo 'WARNING: perf not found for kernel' >&2; exit 2", "", "install `perf`"},
        {"echo 'Consider adjusting perf_event_paranoid' >&2; exit 255", "", "allow `perf`"},
        {"exit 0", "", "too little CPU time"},
        {"", "--profile 'no-such-profiler {command}'", "status 127"},
        {"", "--profile 'echo words >{output}'", "no folded stacks"},
    };
    g_autoptr(Sandbox) sandbox = scripted_project(SCRIPTED_SUITE);
    sandbox_write(sandbox, "times", "A 200\nB 400\n");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *perf = g_strconcat("#!/bin/sh\n", cases[i][0], "\n", NULL);
        sandbox_write(sandbox, "../fakes/perf", perf);
        assert_exits(1, sandbox,
                     "PATH=$ROOT/fakes:$PATH benchgate explain --mode turns --json ../report.json %s",
                     cases[i][1]);
        g_autoptr(cJSON) report = sandbox_read_json(sandbox, "../report.json");
        const cJSON *notes = json_array(report, "notes");
        assert_verdict(report, "fail");
        cr_assert_eq(cJSON_GetArraySize(notes), 1, "%s", sandbox->out);
        assert_contains(cJSON_GetStringValue(notes->child), cases[i][2]);
    }
}

Test(explain, perf_names_an_inlined_function_and_its_line) {
    g_autoptr(Sandbox) sandbox =
        scripted_project("build: cc -O2 -g -no-pie -fdebug-prefix-map=$PWD=/other/copy app.c -o app\nsuites: "
                         "[{name: app, run: ./app; ./bench.sh A}]\n");
    skip_without_perf(sandbox);
    sandbox_write(sandbox, "app.c",
                  "static volatile int sink;\n"
                  "static inline void grows(void) {\n"
                  "    for (int i = 0; i < 1; i++) sink += i;\n"
                  "}\n"
                  "int main(void) {\n"
                  "    for (int i = 0; i < 40000000; i++) sink ^= i;\n"
                  "    grows();\n"
                  "}\n");
    sandbox_commit(sandbox, "app");
    assert_exits(0, sandbox, "sed -i 's/i < 1;/i < 40000000;/' app.c; sed -i s/100/200/ times");
    g_autoptr(cJSON) report = explain(sandbox, 1, "--mode turns");
    cr_expect_str_eq(json_string(hotspot_at(report, 0), "function"), "grows");
    cr_expect_str_eq(json_string(hotspot_at(report, 0), "file"), "app.c");
    cr_expect_eq(json_count(hotspot_at(report, 0), "line"), 3);
}

Test(explain, a_traced_suite_ranks_its_kernels) {
    g_autoptr(Sandbox) sandbox = scripted_project(
        "suites: [{run: '" FAKE_CUDA " file work; echo 5.000ms', pattern: '(?<value>.+)', trace-gpu: true}]");
    sandbox_setenv(sandbox, "LD_LIBRARY_PATH", BENCHGATE_BUILD "/tests/nvml");
    sandbox_write(sandbox, "work", "kernel traverse 8 1000 kernel reduce 1 2000");
    sandbox_commit(sandbox, "work");
    sandbox_write(sandbox, "work",
                  "kernel traverse 8 1000 kernel reduce 1 3000 kernel isnan 4 1000 copy 1 8 2000");
    g_autoptr(cJSON) report = explain(sandbox, 1, "");
    expect_hotspot(hotspot_at(report, 0), "isnan", 0.4);
    expect_hotspot(hotspot_at(report, 1), "[copies and fills]", 0.2);
    expect_hotspot(hotspot_at(report, 2), "reduce", 0.1);
    cr_expect_eq(cJSON_GetArraySize(json_array(report, "profiles")), 1);
}

Test(explain, perf_names_a_function_under_go_test) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    skip_without_perf(sandbox);
    sandbox_write(sandbox, "go.mod", "module app\n");
    sandbox_write(sandbox, "app_test.go",
                  "package app\nimport \"testing\"\nvar sink int\n"
                  "//go:noinline\nfunc grows() { for i := 0; i < 1; i++ { sink += i } }\n"
                  "func BenchmarkA(b *testing.B) { for n := 0; n < b.N; n++ { grows() } }\n");
    sandbox_commit(sandbox, "app");
    assert_exits(0, sandbox, "sed -i 's/i < 1;/i < 1000;/' app_test.go");
    g_autoptr(cJSON) report = explain(sandbox, 1, "--mode turns -- go test -bench .");
    cr_expect_str_eq(json_string(hotspot_at(report, 0), "function"), "app.grows");
    cr_expect_null(strstr(sandbox->out, "could name little"), "%s", sandbox->out);
}
