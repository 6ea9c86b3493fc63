/* The files that benchgate gives a harness, run with pytest itself and with stand-ins for the others. */
#include "harness/harness.h"
#include "support/reading.h"

typedef struct {
    const char *format, *command;
    const char *selectors, *names; /* between line breaks, or NULL */
    bool repeat;
} Asked;

static GPtrArray *lines_of(const char *text) {
    g_auto(GStrv) lines = text ? g_strsplit(text, "\n", -1) : NULL;
    GPtrArray *list = text ? g_ptr_array_new_with_free_func(g_free) : NULL;
    for (char **line = lines; line && *line; line++)
        g_ptr_array_add(list, g_strdup(*line));
    return list;
}

static void run_asked(int status, Sandbox *sandbox, Asked asked) {
    g_autofree char *scratch = g_build_filename(sandbox->root, "it's a \"scratch\"", NULL);
    g_autofree char *results = g_build_filename(sandbox->repo, "results.json", NULL);
    g_autoptr(GPtrArray) selectors = lines_of(asked.selectors), names = lines_of(asked.names);
    const Harness *harness = harness_for_format(asked.format);
    cr_assert(harness_write_files(harness, scratch, NULL));
    HarnessRequest request = {asked.command, selectors, results, scratch, asked.repeat, .names = names};
    g_autofree char *command = harness_ask(harness, &request).command;
    assert_exits(status, sandbox, "%s", command);
}

static void expect_output(Sandbox *sandbox, Asked asked, const char *expected) {
    run_asked(0, sandbox, asked);
    cr_expect_str_eq(sandbox->out, expected);
}

#define PYTEST "/usr/bin/python3 -m pytest -W error"

Test(short_runs, pytest_loads_only_what_is_selected_and_starts_no_programs) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    sandbox_write(sandbox, "bin/git", "#!/bin/sh\n: >ran-git\n");
    sandbox_write(sandbox, "lib/own.py", "");
    sandbox_write(sandbox, "tests/test_a.py",
                  "import os, own\n"
                  "def test_a1(benchmark):\n"
                  "    assert os.environ['PYTHONPATH'] == 'lib' and 'BENCHGATE_SELECTED' not in os.environ\n"
                  "    assert benchmark(sum, [1, 2]) == 3\n"
                  "def test_a10(benchmark): assert False\n");
    sandbox_write(sandbox, "tests/test_b.py", "raise ImportError\n");
    sandbox_write(sandbox, "tests/other/conftest.py", "raise ImportError\n");
    const char *const commands[] = {"PATH=$PWD/bin:$PATH PYTHONPATH=lib " PYTEST,
                                    "export PYTHONPATH=lib; " PYTEST " tests/test_*.py"};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        run_asked(0, sandbox,
                  (Asked){"pytest-benchmark", commands[i], "test_a1", "tests/test_a.py::test_a1", true});
        g_autofree char *text = sandbox_read(sandbox, "results.json");
        assert_lacks(text, "\"data\"");
        g_autoptr(Results) results = read_text(text);
        cr_expect(results->rows->len == 1 && results_of(results, "tests/test_a.py::test_a1"));
        assert_exits(1, sandbox, "test -e ran-git");
    }
    run_asked(2, sandbox, (Asked){"pytest-benchmark", "PYTHONPATH=lib " PYTEST " tests/test_*.py"});
}

Test(short_runs, pytest_loads_every_file_if_a_selected_one_needs_another) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    sandbox_write(sandbox, "lib/own.py", "");
    sandbox_write(sandbox, "test_a.py", "import sys\nsys.path.append('lib')\n");
    sandbox_write(sandbox, "test_b.py", "import own\ndef test_b(benchmark): benchmark(int)\n");
    Asked asked = {"pytest-benchmark", PYTEST, "test_b", "test_b.py::test_b", true};
    run_asked(0, sandbox, asked);
    g_autofree char *text = sandbox_read(sandbox, "results.json");
    assert_contains(text, "test_b.py::test_b");
    sandbox_write(sandbox, "test_a.py", "");
    run_asked(2, sandbox, asked);
    assert_contains(sandbox->out, "No module named 'own'");
}

Test(short_runs, pytest_collects_earlier_garbage_before_it_times) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    sandbox_write(sandbox, "test_a.py",
                  "import gc, itertools, pytest, weakref\n"
                  "class Cycle: pass\n"
                  "def check(benchmark):\n"
                  "    gc.disable()\n"
                  "    cycle = Cycle(); cycle.own = cycle; seen = weakref.ref(cycle); del cycle\n"
                  "    assert benchmark(lambda: seen() is None)\n"
                  "def test_quick(benchmark): check(benchmark)\n"
                  "@pytest.mark.benchmark(timer=itertools.count().__next__)\n"
                  "def test_slow(benchmark): check(benchmark)\n");
    run_asked(0, sandbox, (Asked){"pytest-benchmark", PYTEST});
    assert_contains(sandbox->out, "2 passed");
}

Test(short_runs, pytest_calls_a_slow_function_twice_and_returns_its_last_result) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    sandbox_write(sandbox, "test_slow.py",
                  "import itertools, pytest\n"
                  "ticks, calls = itertools.count(), itertools.count(1)\n"
                  "@pytest.mark.benchmark(timer=lambda: 3.0 * next(ticks))\n"
                  "def test_slow(benchmark): assert benchmark(next, calls) == 2\n");
    run_asked(0, sandbox, (Asked){"pytest-benchmark", PYTEST});
    g_autofree char *text = sandbox_read(sandbox, "results.json");
    g_autoptr(Results) results = read_text(text);
    expect_time(results, "test_slow.py::test_slow", 3);
    run_asked(1, sandbox, (Asked){"pytest-benchmark", PYTEST " --benchmark-min-rounds=4"});
    assert_contains(sandbox->out, "assert 5 == 2");
}

Test(short_runs, pytest_gives_results_where_the_plugin_cannot_be_found) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    sandbox_write(sandbox, "test_a.py", "def test_a(benchmark): benchmark(int)\n");
    run_asked(0, sandbox, (Asked){"pytest-benchmark", "/usr/bin/python3 -E -m pytest"});
    g_autofree char *text = sandbox_read(sandbox, "results.json");
    assert_contains(text, "test_a.py::test_a");
}

/* Its `cargo` sets a variable and a folder, and passes each executable to the runner that it was given. */
static Sandbox *cargo_project(void) {
    Sandbox *sandbox = sandbox_new();
    sandbox_write(sandbox, "cargo",
                  "#!/usr/bin/python3\n"
                  "import json, os, subprocess, sys\n"
                  "if sys.argv[1] == 'metadata': print('{\"target_directory\":\"/t\"}'); sys.exit()\n"
                  "print('cargo', flush=True)\n"
                  "own = sys.argv[sys.argv.index('--') + 1:] if '--' in sys.argv else []\n"
                  "env = dict(os.environ, FROM_CARGO=\"it's\\n$x\", CARGO=os.path.abspath('cargo'))\n"
                  "for name in 'old', 'new', 'libtest':\n"
                  "    runner = json.loads(sys.argv[3].partition('runner=')[2])\n"
                  "    if subprocess.call([*runner, './' + name, *own, '--bench'], env=env, cwd='a crate'):\n"
                  "        sys.exit(101)\n");
    sandbox_write(sandbox, "a crate/old",
                  "#!/bin/sh\n# warm-up-time\ncase $* in *--list) echo 'longer: bench' ;; *) echo old \"$@\" "
                  ";; esac\n");
    sandbox_write(sandbox, "a crate/new",
                  "#!/bin/sh\n# warm-up-time, benchmarks that exactly match\n"
                  "case $* in *--list) echo 'a b: benchmark' ;;\n"
                  "*) echo new \"$@\" $FROM_CARGO $ROUND $CRITERION_HOME; exit ${STATUS-0} ;; esac\n");
    sandbox_write(
        sandbox, "a crate/libtest",
        "#!/bin/sh\n# RUST_TEST_THREADS\ncase $* in *--list) exit 1 ;; esac; printf '<%s>' \"$@\"\n");
    return sandbox;
}

#define OLD "--bench --warm-up-time=1 --measurement-time=1 --nresamples=100 --noplot"
#define NEW "--bench --warm-up-time=0.01 --measurement-time=0.04 --nresamples=100 --noplot"

Test(short_runs, cargo_gives_each_executable_its_own_flags) {
    g_autoptr(Sandbox) sandbox = cargo_project();
    expect_output(sandbox, (Asked){"libtest", "./cargo bench own -- --sample-size 20 mine", "a b\nlong..."},
                  "cargo\nold --sample-size 20 " OLD " ^(a b|long.*)$\n"
                  "new --sample-size 20 " NEW " ^(a b|long.*)$ it's $x\n"
                  "<--sample-size><20><--bench><--exact><a b><long...>");
}

Test(short_runs, cargo_starts_only_once) {
    g_autoptr(Sandbox) sandbox = cargo_project();
    run_asked(0, sandbox, (Asked){"libtest", "ROUND=1 ./cargo bench -- --sample-size 20 mine"});
    const char *command = "ROUND=2 ./cargo bench -- --sample-size 20 mine";
    expect_output(sandbox, (Asked){"libtest", command, .repeat = true},
                  "old --sample-size 20 mine " OLD "\n"
                  "new --sample-size 20 mine " NEW
                  " it's $x 2 /t/criterion\n<--sample-size><20><mine><--bench>");
    expect_output(sandbox, (Asked){"libtest", command, "a b", .repeat = true},
                  "new --sample-size 20 " NEW " ^(a b)$ it's $x 2 /t/criterion\n"
                  "<--sample-size><20><--bench><--exact><a b>");
    run_asked(3, sandbox, (Asked){"libtest", "STATUS=3 ./cargo bench", .repeat = true});
}

Test(short_runs, cargo_starts_again_if_an_executable_failed) {
    g_autoptr(Sandbox) sandbox = cargo_project();
    run_asked(0, sandbox, (Asked){"libtest", "./cargo bench"});
    run_asked(101, sandbox, (Asked){"libtest", "STATUS=3 ./cargo bench"});
    run_asked(101, sandbox, (Asked){"libtest", "STATUS=3 ./cargo bench", .repeat = true});
}

Test(short_runs, benchmark_js_is_shortened_and_filtered) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    sandbox_write(
        sandbox, "node_modules/benchmark/benchmark.js",
        "module.exports = class { static options = {maxTime: 5}; static runInContext = true;\n"
        "  static Suite = class extends Array { run() { return this.map(each => each.name).join(); } } };\n");
    sandbox_write(sandbox, "bench.js",
                  "const Benchmark = require('benchmark/benchmark');\n"
                  "const run = (...names) => Benchmark.Suite.from(names, name => ({name})).run();\n"
                  "console.log(run('a', 'x', 'c'), run('d', 'e'), Benchmark.options.maxTime, "
                  "process.env.NODE_OPTIONS);\n");
    const char *command = "NODE_OPTIONS=--no-warnings node bench.js";
    expect_output(sandbox, (Asked){"benchmarkjs", command}, "a,x,c d,e 0.1 --no-warnings\n");
    expect_output(sandbox, (Asked){"benchmarkjs", command, "a\nsort#c (big)"}, "a,c d 0.1 --no-warnings\n");
}

static Sandbox *tinybench_project(void) {
    Sandbox *sandbox = sandbox_new();
    sandbox_write(sandbox, "node_modules/tinybench/package.json",
                  "{\"type\": \"module\", \"main\": \"dist/index.js\"}");
    sandbox_write(
        sandbox, "node_modules/tinybench/dist/index.js",
        "export class Task { constructor(bench) { this.bench = bench; } warmup() { this.bench.show(); } }\n"
        "export class Bench {\n"
        "  tasks = [{name: 'a'}, {name: 'b'}];\n"
        "  constructor(own) { Object.assign(this, {time: 500, warmupTime: 100}, own); }\n"
        "  remove(name) { this.tasks = this.tasks.filter(task => task.name != name); }\n"
        "  show() { console.log(this.tasks.map(task => task.name).join(), this.time, this.warmupTime); }\n"
        "  run() { this.show(); }\n"
        "}\n");
    return sandbox;
}

Test(short_runs, tinybench_keeps_the_lengths_that_a_script_sets) {
    g_autoptr(Sandbox) sandbox = tinybench_project();
    sandbox_write(sandbox, "bench.mjs",
                  "import {Bench} from 'tinybench';\n"
                  "for (const own of [{warmup: true}, {}, {time: 900}]) new Bench(own).run();\n");
    expect_output(sandbox, (Asked){"vitest", "node bench.mjs", "b"}, "b 50 50\nb 150 50\nb 900 50\n");
}

Test(short_runs, vitest_starts_without_npx_and_its_workers_are_shortened) {
    g_autoptr(Sandbox) sandbox = tinybench_project();
    sandbox_write(sandbox, "bin/npx", "#!/bin/sh\necho npx\n");
    sandbox_write(
        sandbox, "node_modules/vitest/vitest.mjs",
        "#!/usr/bin/env node\nimport {fork} from 'child_process';\n"
        "console.log(process.argv.slice(2, -1).join('|')); fork('node_modules/vitest/worker.mjs');\n");
    sandbox_write(sandbox, "node_modules/vitest/package.json", "{\"version\": \"4.1.0\"}");
    sandbox_write(sandbox, "node_modules/vitest/worker.mjs",
                  "const {Bench, Task} = await import('tinybench'); new Task(new Bench()).warmup();\n");
    assert_exits(0, sandbox,
                 "mkdir node_modules/.bin && ln -s ../vitest/vitest.mjs node_modules/.bin/vitest");
    Asked asked = {"vitest", "PATH=bin:$PATH npx vitest bench -t old", "s a", "x.bench.js > s > a", true};
    expect_output(sandbox, asked, "bench|x.bench.js|--run|--testNamePattern=^ ?(s a)$\na,b 150 450\n");
    asked.command = "PATH=bin:$PATH npx vitest bench own";
    expect_output(sandbox, asked, "bench|own|--run|--testNamePattern=^ ?(s a)$\na,b 150 450\n");
    sandbox_write(sandbox, "node_modules/vitest/package.json", "{\"version\": \"5.0.0\"}");
    run_asked(0, sandbox, asked);
    assert_contains(sandbox->out, "|--reporter=json|--outputFile.json=/");
    assert_lacks(sandbox->out, "--outputJson");
    sandbox_write(sandbox, ".npmrc", "node-options=--expose-gc\n");
    expect_output(sandbox, asked, "npx\n");
}

Test(short_runs, pyperf_passes_on_the_users_variables_too) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    sandbox_write(sandbox, "pyperf", "#!/bin/sh\necho \"$@\"\n");
    const char *const flags[] = {"--inherit-environ=$V", "--inherit-environ \"$V\""};
    for (size_t i = 0; i < G_N_ELEMENTS(flags); i++) {
        g_autofree char *command = g_strdup_printf("V=MINE; ./pyperf timeit --min-time=1 %s pass", flags[i]);
        run_asked(0, sandbox, (Asked){"pyperf", command});
        assert_contains(sandbox->out, "MINE,LD_PRELOAD,BENCHGATE_CLOCK,");
        assert_lacks(sandbox->out, "0.01");
    }
}

/* The stand-in takes pytest-codspeed's flags, and writes where that does. */
Test(short_runs, pytest_codspeed_is_given_its_own_flags_and_writes_the_file) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    sandbox_write(sandbox, "test_a.py", "def test_a(): pass\n");
    sandbox_write(sandbox, "conftest.py",
                  "import os, pathlib\n"
                  "def pytest_addoption(parser):\n"
                  "    parser.addoption('--codspeed', action='store_true')\n"
                  "    parser.addoption('--codspeed-max-time')\n"
                  "    parser.addoption('--codspeed-warmup-time')\n"
                  "def pytest_sessionfinish(session):\n"
                  "    folder = pathlib.Path(os.environ['CODSPEED_PROFILE_FOLDER'], 'results')\n"
                  "    folder.mkdir(parents=True)\n"
                  "    (folder / '7.json').write_text(session.config.option.codspeed_max_time)\n");
    run_asked(0, sandbox, (Asked){"pytest-codspeed", PYTEST " --codspeed"});
    assert_exits(0, sandbox, "grep -x 0.05 results.json");
    run_asked(0, sandbox, (Asked){"pytest-codspeed", PYTEST " --codspeed --codspeed-max-time=2"});
    assert_exits(0, sandbox, "grep -x 2 results.json");
}
