#include "harness/harness.h"
#include "support/reading.h"

/* `selected` is selectors between line breaks, or NULL for all. */
static HarnessCommand ask(const Harness *harness, const char *command, const char *selected) {
    g_auto(GStrv) names = selected ? g_strsplit(selected, "\n", -1) : NULL;
    g_autoptr(GPtrArray) selectors = selected ? g_ptr_array_new() : NULL;
    for (char **name = names; name && *name; name++)
        g_ptr_array_add(selectors, *name);
    cr_assert(harness, "not recognised: %s", command);
    return harness_ask(harness, &(HarnessRequest){command, selectors, "/r.json", "/scratch"});
}

static void expect_asked(const char *command, const char *selected, const char *expected) {
    HarnessCommand asked = ask(harness_for_command(command), command, selected);
    cr_expect(same(asked.command, expected), "\n%s\nis not\n%s", asked.command, expected);
    cr_expect_eq(asked.writes_file, strstr(expected, "/r.json") != NULL, "%s", expected);
    g_free(asked.command);
}

Test(format_harness, knows_a_command_by_its_program_and_not_by_a_mention) {
    const char *const known[][2] = {
        {"A=1 .venv/bin/python -m pytest benchmarks/", "pytest-benchmark"},
        {"uv run --with pytest pytest bench.py", "pytest-benchmark"},
        {"taskset -c 1 go test -bench=. ./...", "go"},
        {"./x.test -test.bench .", "go"},
        {"cargo +nightly bench", "criterion-console"},
        {"cargo criterion", "criterion-json"},
        {"pnpm exec vitest bench", "vitest"},
        {"./t '[!benchmark]' -r xml", "catch2-xml"},
        {"./t --benchmark-samples 9", "catch2-console"},
        {"build/SORT_NVBENCH", "nvbench"},
    };
    const char *const unknown[] = {
        "build/bench",           "echo pytest", "pip install pytest", "uv pip install pytest",
        "go test ./...",         "cargo test",  "npx vitest run",     "make bench # hyperfine",
        "grep -c hyperfine log", "dotnet run",  "java -jar app.jar",  ""};
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++) {
        const Harness *harness = harness_for_command(known[i][0]);
        cr_expect(harness && harness == harness_for_format(known[i][1]) && harness->calibrates, "%s",
                  known[i][0]);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(unknown); i++)
        cr_expect_null(harness_for_command(unknown[i]), "%s", unknown[i]);
}

Test(format_harness, a_test_suite_under_pytest_may_be_timed) {
    cr_expect(!harness_for_command("pytest tests/")->calibrates);
}

Test(format_harness, flags_land_on_the_right_command) {
    const char *const around[][2] = {
        {"cd 'a b' && ", ""},
        {"", " | tee log"},
        {"", " 2>&1 >out.json"},
        {"", " # quick; really"},
        {"set -e\nmake -j\"$(nproc; true)\"\n", "\necho done\n"},
        {"(cd x; ", ")"},
        {"for b in *; do ", "; done"},
        {"", " &>log"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(around); i++) {
        g_autofree char *command =
            g_strconcat(around[i][0], "./b \\\n --benchmark_format=json", around[i][1], NULL);
        g_autofree char *expected = g_strconcat(
            around[i][0], "./b \\\n --benchmark_format=json --benchmark_min_time=0.02", around[i][1], NULL);
        expect_asked(command, NULL, expected);
    }
}

Test(format_harness, an_unclear_command_stays_as_it_is) {
    const char *const unclear[] = {"./a && ./b", "./a <<END\nx\nEND", "./a 'open", "make; ./a"};
    for (size_t i = 0; i < G_N_ELEMENTS(unclear); i++) {
        g_autofree char *command = ask(harness_for_format("google-benchmark"), unclear[i], "x").command;
        cr_expect_str_eq(command, unclear[i]);
    }
    expect_asked("pytest a && pytest b", NULL, "pytest a && pytest b");
    expect_asked("for d in a b; do pytest $d; done", NULL, "for d in a b; do pytest $d; done");
    g_autofree char *command = ask(harness_for_format("go"), "make bench", "BenchmarkA").command;
    cr_expect_str_eq(command, "make bench");
}

#define INHERIT                                                                                              \
    "--inherit-environ "                                                                                     \
    "LD_PRELOAD,BENCHGATE_CLOCK,BENCHGATE_CORES_OF,ASAN_OPTIONS,PYTHONHASHSEED,BENCHGATE_PADDING"

Test(format_harness, narrows_each_filter_and_keeps_other_settings) {
    expect_asked("./b --benchmark_filter='a|b' --benchmark_min_time=1", "a<int>/8\nb's (x)",
                 "./b --benchmark_min_time=1 --benchmark_format=json '--benchmark_filter=^(a<int>/8|b'\\''s "
                 "\\(x\\))$'");
    expect_asked("go test -run X -bench . -benchtime 1x -args -v", "BenchmarkA/n=[1]-8\nBenchmarkB",
                 "sh /scratch/go_clock.sh go test -run X -bench . -benchtime 1x "
                 "'-bench=^BenchmarkA$/^n=\\[1\\](-8)?$|^BenchmarkB$' -args -v");
    expect_asked("pytest -k 'not slow'", "test_a[1]\ntest_b\ntest_b",
                 "PYTHONPATH=\"${PYTHONPATH:+$PYTHONPATH:}\"/scratch/python pytest -k 'not slow' "
                 "--benchmark-only --benchmark-max-time=0.05 --benchmark-min-rounds=1 -k '(not slow) and "
                 "(test_a[1] or test_b)' --benchmark-json=/r.json");
    expect_asked("hyperfine -N -w 2 -r 3 'a 1' b c", "a 1\nc",
                 "hyperfine --export-json /r.json -N -w 2 -r 3 'a 1' c");
    expect_asked("hyperfine -r3 --export-json x -n one a -n two b", "b",
                 "hyperfine -r3 --export-json x -n one a -n two b");
    expect_asked("java -jar benchmarks.jar Cache -f 2 -wi 1 -w 1 -i 1 -r 1", "a.B.c",
                 "java -jar benchmarks.jar '^(a\\.B\\.c)$' -f 2 -wi 1 -w 1 -i 1 -r 1 -rf json -rff /r.json");
    expect_asked("./A_NVBENCH -d 0", "copy\ncopy",
                 "./A_NVBENCH -d 0 --json /r.json --timeout 0.5 --benchmark copy");
    expect_asked("./b --json stdout -b copy", "copy", "./b --json stdout --timeout 0.5 -b copy");
    expect_asked(
        "./t --benchmark-samples 9", "a, [b]\nc",
        "./t --benchmark-samples 9 --benchmark-resamples=100 --benchmark-warmup-time=20 'a\\, \\[b\\],c'");
    expect_asked("asv run -q -b old", "m.time_a",
                 "asv run -q --python=same --set-commit-hash=HEAD '--bench=^(m\\.time_a)($|\\()'");
    expect_asked("pyperformance run -p python3 -o r.json", NULL,
                 "pyperformance run --fast " INHERIT " -p python3 -o r.json");
    expect_asked("pyperformance run -r -o r.json", NULL, "pyperformance run " INHERIT " -r -o r.json");
    expect_asked("pyperf command -- ls", NULL,
                 "rm -f /r.json; pyperf command --processes=1 --min-time=0.01 " INHERIT
                 " --output /r.json -- ls");
    expect_asked("dotnet run --project Bench -- -f a b -j dry", "N.T.M",
                 "rm -rf /scratch/artifacts && (\ndotnet run --project Bench -- -j dry --filter 'N.T.M*' "
                 "--exporters json "
                 "--artifacts /scratch/artifacts\n) && cat /scratch/artifacts/results/*.json >/r.json");
}

Test(format_harness, a_regex_of_selectors_matches_them_and_no_others) {
    g_autoptr(GPtrArray) selectors = g_ptr_array_new();
    g_ptr_array_add(selectors, "a.b*[1]{2}(x|y)+?^$\\d");
    g_ptr_array_add(selectors, "é/8");
    g_autofree char *regex = selectors_regex(selectors);
    g_autoptr(Sandbox) sandbox = sandbox_new();
    sandbox_setenv(sandbox, "REGEX", regex);
    sandbox_write(sandbox, "names", "a.b*[1]{2}(x|y)+?^$\\d\né/8\né/80\na-b1\n");
    assert_exits(0, sandbox, "grep -cE \"$REGEX\" names && grep -cP \"$REGEX\" names");
    cr_expect_str_eq(sandbox->out, "2\n2\n");
}

/* A stand-in for `go` that "links" one test binary, which prints where it runs and its arguments. */
Test(format_harness, go_links_its_tests_once) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    sandbox_write(sandbox, "a pkg/binary",
                  "#!/bin/sh\necho \"${PWD##*/}\" $X; printf '<%s>' \"$@\"; exit $STATUS\n");
    sandbox_write(sandbox, "go",
                  "#!/bin/sh\n[ $1 = test ] || exit\nuntil [ \"$2\" = -exec ]; do shift; done\n"
                  "cd 'a pkg' && eval \"$3\" ./binary -test.bench=. "
                  "\"'-name=a *'\"\n");
    g_autofree char *scratch = g_build_filename(sandbox->root, "my scratch", NULL);
    HarnessRequest request = {"X=1 ./go test -bench . | cat", NULL, "/r.json", scratch};
    const Harness *harness = harness_for_command(request.command);
    cr_assert(harness_write_files(harness, scratch, NULL));
    g_autofree char *first = harness_ask(harness, &request).command;
    assert_exits(0, sandbox, "%s && rm go 'a pkg/binary'", first);
    cr_expect_str_eq(sandbox->out, "a pkg 1\n<-test.bench=.><-name=a *>");

    g_autoptr(GPtrArray) selectors = g_ptr_array_new();
    g_ptr_array_add(selectors, "BenchmarkA");
    request = (HarnessRequest){"X=1 ./go test -bench .", selectors, "/r.json", scratch, true};
    g_autofree char *again = harness_ask(harness, &request).command;
    assert_exits(3, sandbox, "STATUS=3 %s", again);
    cr_expect_str_eq(sandbox->out, "a pkg 1\n<-test.bench=.><-name=a *><-test.bench=^BenchmarkA$>");
}

Test(format_harness, a_pytest_keyword_leaves_out_longer_names) {
    g_autoptr(Results) results = read_text(
        "{\"machine_info\": {}, \"benchmarks\": ["
        "{\"name\": \"test_a\", \"fullname\": \"t.py::test_a\", \"stats\": {\"mean\": 1}},"
        "{\"name\": \"test_a\", \"fullname\": \"test_a_b.py::test_a\", \"stats\": {\"mean\": 1}},"
        "{\"name\": \"test_a_big\", \"fullname\": \"t.py::test_a_big\", \"stats\": {\"mean\": 1}}]}");
    cr_expect_str_eq(expect_time(results, "t.py::test_a", 1)->selector, "(test_a and not test_a_)");
    cr_expect_str_eq(expect_time(results, "test_a_b.py::test_a", 1)->selector, "test_a");
    cr_expect_str_eq(expect_time(results, "t.py::test_a_big", 1)->selector, "test_a_big");
}

Test(format_harness, can_ask_for_readable_output_alone) {
    const char *const cases[][2] = {
        {"./b --benchmark_filter=x", "./b --benchmark_filter=x --benchmark_format=json"},
        {"hyperfine a", "hyperfine --export-json /r.json a"},
        {"SORT_NVBENCH", "SORT_NVBENCH --json /r.json"},
        {"pytest bench.py", "pytest bench.py --benchmark-json=/r.json"},
        {"go test -bench .", "go test -bench ."},
        {"cargo bench", "cargo bench"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        HarnessRequest request = {cases[i][0], NULL, "/r.json", "/scratch", .only_output = true};
        g_autofree char *command = harness_ask(harness_for_command(cases[i][0]), &request).command;
        cr_expect_str_eq(command, cases[i][1]);
    }
}

Test(format_harness, deno_llama_bench_and_benchmarkdotnet_get_their_flags) {
    expect_asked("deno bench -A --filter x -- own", "a.b",
                 "deno bench --json '--filter=/^(a\\.b)$/' -A -- own");
    expect_asked("build/llama-bench -m m.gguf", NULL, "build/llama-bench -m m.gguf -o json -r 1");
    HarnessCommand asked =
        ask(harness_for_format("benchmarkdotnet"), "dotnet run -p Bench -- --warmupCount 9", NULL);
    assert_contains(asked.command, "--warmupCount 9 ");
    assert_contains(asked.command, "--launchCount 1 --iterationCount 3 ");
    assert_lacks(asked.command, "--job");
    g_free(asked.command);
}
