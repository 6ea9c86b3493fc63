#include "doctor/doctor.h"
#include "support/scripted.h"

Test(doctor, says_what_each_benchmark_can_detect_with_the_config_on_the_disk) {
    g_autoptr(Sandbox) sandbox = scripted_project(SCRIPTED_SUITE);
    sandbox_write(sandbox, ".benchgate.yml", "threshold: 8%\n" SCRIPTED_SUITE);
    assert_exits(0, sandbox, "benchgate doctor");
    cr_expect(g_regex_match_simple("micro/BenchmarkB +200 ns +0.0% +8.\\d% +turns\n", sandbox->out, 0, 0),
              "%s", sandbox->out);
    assert_contains(sandbox->out, "From up to 20 rounds");
    assert_contains(sandbox->out, "    threshold: 8%\n    budget: 10m\n\n");
    assert_contains(sandbox->out, "No workflow runs the gate");
    assert_lacks(sandbox->out, "Uncommitted");
    assert_exits(0, sandbox, "echo 'A 900' >times && benchgate doctor --max-rounds 4");
    assert_contains(sandbox->out, "From up to 4 rounds");
    assert_lacks(sandbox->out, "max-rounds");
    assert_contains(sandbox->out, "Uncommitted changes were not measured");
}

Test(doctor, advises_a_rule_for_a_noisy_benchmark_that_the_config_takes) {
    g_autoptr(Sandbox) sandbox = scripted_project("max-rounds: 30\n" SCRIPTED_SUITE);
    sandbox_write(
        sandbox, "bench.sh",
        "#!/bin/sh\necho >>$ROOT/count\nfor name in A B C; do echo Benchmark$name 1 100.00 ns/op; done\n"
        "echo \"BenchmarkIt's 1 $((1000 + $(wc -l <$ROOT/count) * 97 % 300)).0 ns/op\"\n");
    sandbox_commit(sandbox, "noise");
    assert_exits(0, sandbox, "BENCHGATE_SEED=1 benchgate doctor --mode turns >$ROOT/said; cat $ROOT/said");
    assert_contains(sandbox->out, "    threshold: 5%\n");
    assert_contains(sandbox->out, "- {match: 'micro/BenchmarkIt''s', metric: 'time', threshold: ");
    assert_contains(sandbox->out, "`max-rounds: 30` stops");
    assert_exits(0, sandbox, "sed -n 's/^    //p' $ROOT/said >>.benchgate.yml && benchgate doctor --no-try");
}

Test(doctor, reports_benchmarks_that_cannot_be_trusted) {
    g_autoptr(Sandbox) sandbox = scripted_project(NULL);
    assert_exits(
        1, sandbox,
        "benchgate doctor -- 'echo BenchmarkA 1 ${#BENCHGATE_SIDE}0 ns/op; echo \"--- FAIL: BenchmarkB\"'");
    assert_contains(sandbox->out, "A benchmark fails, so it is not gated: BenchmarkB");
    assert_exits(1, sandbox,
                 "benchgate doctor -- 'case $BENCHGATE_SIDE in base) n=100;; *) n=150;; esac; echo "
                 "BenchmarkA 1 $n ns/op'");
    assert_contains(sandbox->out, "The same code differed from itself: BenchmarkA");
    assert_exits(1, sandbox, "benchgate doctor --pattern '(?<value>\\d+)' -- echo 3");
    assert_contains(sandbox->out, "No benchmark is gated");
    assert_exits(2, sandbox, "benchgate doctor");
    assert_contains(sandbox->err, "benchgate init");
    assert_exits(2, sandbox, "touch new && benchgate doctor -- cat new");
    assert_contains(sandbox->err, "without your uncommitted changes");
}

Test(doctor, knows_a_debug_build) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    sandbox_write(sandbox, "app.c",
                  "int puts(const char *);\nint main(void) { puts(\"BenchmarkA 1 100 ns/op\"); }\n");
    sandbox_write(sandbox, "compile", "#!/bin/sh\nmkdir out\ngcc \"$@\" app.c -o out/app\n");
    sandbox_write(sandbox, "CMakeLists.txt",
                  "cmake_minimum_required(VERSION 3.22)\nproject(p C)\nadd_executable(app app.c)\n");
    sandbox_commit(sandbox, "project");
    const char *const cases[][2] = {
        {"./compile -g -O2", NULL},
        {"./compile -g", "compiled without optimisation"},
        {"./compile -O0", "ask for a debug build"},
        {"mkdir out && cc app.c -o out/app", "given no -O flag"},
        {"cmake -B out -G Ninja && cmake --build out", "set CMAKE_BUILD_TYPE=Release"},
        {"cmake -B out -DCMAKE_BUILD_TYPE=Release && cmake --build out", NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_exits(cases[i][1] ? 1 : 0, sandbox, "benchgate doctor --max-rounds 3 --build '%s' -- out/app",
                     cases[i][0]);
        assert_contains(sandbox->out, cases[i][1] ? cases[i][1] : "No problems");
    }
}

Test(doctor, finds_each_mistake_in_a_workflow) {
    g_autoptr(Sandbox) sandbox = scripted_project(SCRIPTED_SUITE);
    assert_exits(1, sandbox, "benchgate init --no-try && benchgate doctor --no-try");
    assert_contains(sandbox->out, "benchgate.yml: OWNER/benchgate is a placeholder");
    assert_exits(0, sandbox, "sed -i s/OWNER/acme/ .github/workflows/*");
    sandbox_commit(sandbox, "gate");
    const char *const cases[][2] = {
        {"/statuses: write/d", "needs the permission `statuses: write`"},
        {"/actions: read/d", "needs the permission `actions: read`"},
        {"s/pull-requests: read/pull-requests: write/", "give it no `write` permission"},
        {"s/if: always() &&/if:/", "leaves the status pending"},
        {"s/persist-credentials: false/fetch-depth: 0/", "persist-credentials: false"},
        {"s/name: Publish/name: benchgate/", "same name as the status"},
        {"s/^  pull_request:/&\\n    paths: [src]/", "never gets the required status"},
        {"s/^  pull_request:/  pull_request_target:/", "repository's secrets"},
        {"s/ubuntu-24.04/macos-15/", "only on Linux"},
        {"/stage:/s/publish/authorize/", "No workflow has the stage `publish`"},
        {"s/^jobs:/jobs: [/", "benchgate-measure.yml:"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_exits(1, sandbox,
                     "git checkout -q . && sed -i '%s' .github/workflows/* && benchgate doctor --no-try",
                     cases[i][0]);
        assert_contains(sandbox->out, cases[i][1]);
    }
    sandbox_write(
        sandbox, ".github/workflows/own.yaml",
        "on: [pull_request]\npermissions: read-all\njobs:\n  gate:\n    steps:\n      - run: benchgate ci\n");
    assert_exits(1, sandbox, "rm .github/workflows/*.yml && benchgate doctor --no-try");
    assert_contains(sandbox->out, "own.yaml:5: the job needs the permission `pull-requests: write`");
    assert_contains(sandbox->out, "Baselines are never refreshed");
    assert_contains(sandbox->out, "merge_group");
}

Test(doctor, remarks_on_a_busy_machine) {
    g_auto(Diagnosis) diagnosis;
    diagnosis_init(&diagnosis);
    doctor_check_load("cpu  100 0 50 900 0 0 0 0 0 0\n", "cpu  102 0 51 980 17 0 0 0 0 0\n", &diagnosis);
    cr_assert_eq(diagnosis.remarks->len, 0);
    doctor_check_load("cpu  100 0 50 900 0 0 0 0 0 0\n", "cpu  140 0 60 940 0 0 0 10 0 0\n", &diagnosis);
    cr_assert_eq(diagnosis.remarks->len, 1);
    assert_contains((char *)diagnosis.remarks->pdata[0], "took 60%");
}
