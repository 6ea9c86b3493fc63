/* `init` finding a project's benchmarks. CMake is real; the other tools are stand-ins that print a result. */
#include "support/sandbox.h"

static Sandbox *project(const char *const files[][2]) {
    Sandbox *sandbox = sandbox_new();
    for (; (*files)[0]; files++)
        sandbox_write(sandbox, (*files)[0], (*files)[1]);
    sandbox_commit(sandbox, "project");
    g_autofree char *path =
        g_strconcat(sandbox->root, "/tools:", g_environ_getenv(sandbox->env, "PATH"), NULL);
    sandbox_setenv(sandbox, "PATH", path);
    return sandbox;
}

static const char working_tool[] = "#!/bin/sh\necho BenchmarkA 10 25.0 ns/op\n";

static void assert_written(Sandbox *sandbox, const char *const *parts) {
    assert_exits(0, sandbox, "cat .benchgate.yml .github/workflows/*");
    for (; *parts; parts++)
        assert_contains(sandbox->out, *parts);
}

static const char google_source[] =
    "/* <benchmark/benchmark.h>\nBENCHMARK(BM_a);\n*/\nint puts(const char *);\n"
    "int main(void) { puts(\"BenchmarkA 10 25.0 ns/op\"); }\n";

Test(init_detect, asks_cmake_which_targets_hold_benchmarks) {
    g_autoptr(Sandbox) sandbox = project((const char *const[][2]){
        {"CMakeLists.txt",
         "cmake_minimum_required(VERSION 3.22)\nproject(p C)\noption(P_BUILD_BENCHMARKS \"\" OFF)\n"
         "option(P_NO_BENCHMARKS \"\" OFF)\noption(p.benchmark \"\" OFF)\nadd_executable(app broken.c)\n"
         "if(P_BUILD_BENCHMARKS AND NOT P_NO_BENCHMARKS)\nadd_subdirectory(bench)\nendif()\n"},
        {"broken.c", "#error only the benchmarks are built\n"},
        {"bench/CMakeLists.txt",
         "set_source_files_properties(a.cc b.cc PROPERTIES LANGUAGE C)\nadd_executable(first a.cc)\n"
         "add_executable(second b.cc)\n"
         "set_target_properties(second PROPERTIES RUNTIME_OUTPUT_DIRECTORY \"${PROJECT_SOURCE_DIR}/my "
         "bin\")\n"},
        {"bench/a.cc", google_source},
        {"bench/b.cc", google_source},
        {"third_party/benchmark/test.cc", google_source},
        {0}});
    assert_exits(0, sandbox, "benchgate init");
    assert_contains(sandbox->out, "2 benchmarks ran");
    assert_written(sandbox,
                   (const char *[]){"=Release -DP_BUILD_BENCHMARKS=ON -Dp.benchmark=ON\n",
                                    "--target first second\n", "harness: [bench/a.cc, bench/b.cc]\n",
                                    "run: build-benchgate/bench/first --benchmark_format=json\n",
                                    "./my bin/second", "        run: |\n          sudo apt-get update",
                                    "-y libbenchmark-dev\n      - uses:", NULL});
    assert_exits(0, sandbox, "test -z \"$(git status --porcelain --ignored | grep -v ' [.]')\"");
}

Test(init_detect, says_why_a_cmake_project_gives_nothing) {
    g_autoptr(Sandbox) sandbox = project((const char *const[][2]){
        {"CMakeLists.txt", "cmake_minimum_required(VERSION 3.22)\nproject(p NONE)\n"},
        {"a.cc", google_source},
        {0}});
    assert_exits(2, sandbox, "benchgate init");
    assert_contains(sandbox->err, "a.cc has benchmarks, but no executable");
    assert_exits(2, sandbox, "echo 'find_package(Absent REQUIRED)' >>CMakeLists.txt && benchgate init");
    assert_contains(sandbox->err, "CMake cannot configure");
    assert_contains(sandbox->err, "Absent");
}

Test(init_detect, knows_catch2_and_nvbench) {
    g_autoptr(Sandbox) sandbox = project((const char *const[][2]){
        {"CMakeLists.txt", "cmake_minimum_required(VERSION 3.22)\nproject(p C)\n"
                           "set_source_files_properties(a.cpp b.cu PROPERTIES LANGUAGE C)\n"
                           "add_executable(cpu a.cpp)\nadd_executable(gpu b.cu)\n"},
        {"a.cpp", "TEST_CASE(\"a\", \"[!benchmark]\") {\n    BENCHMARK(\"b\") { return 1; };\n}\n"},
        {"b.cu", "#include <nvbench/nvbench.cuh>\nNVBENCH_BENCH(copy);\n"},
        {0}});
    assert_exits(0, sandbox, "benchgate init --no-try");
    assert_contains(sandbox->out, "needs a GPU");
    assert_written(sandbox, (const char *[]){"cpu --reporter xml --benchmark-samples 30 '[!benchmark]'\n",
                                             "gpu --json stdout", "needs-gpu: true", "self-hosted", NULL});
    assert_lacks(sandbox->out, "pull_request:");
}

Test(init_detect, keeps_the_kinds_that_work) {
    g_autoptr(Sandbox) sandbox = project((const char *const[][2]){
        {"Cargo.toml", "[workspace]\n"},
        {"core/benches/a.rs", "criterion_main!(all);\n"},
        {"go.mod", "module m\n"},
        {"a_test.go", "package m\nfunc BenchmarkA(b *testing.B) {}\nfunc BenchmarkB(b *testing.B) {}\n"},
        {"package.json", "{\"scripts\": {\"bench\": \"node b.js\"}}"},
        {"../tools/cargo", working_tool},
        {"../tools/go", "#!/bin/sh\ncase $* in *-exec*) exit 1; esac\necho BenchmarkA 10 25.0 ns/op\n"},
        {"../tools/npm", "#!/bin/sh\necho no registry; exit 1\n"},
        {0}});
    assert_exits(0, sandbox, "benchgate init");
    assert_contains(sandbox->out, "left out");
    assert_contains(sandbox->out, "no registry");
    assert_contains(sandbox->out, "The sources define 2");
    assert_written(sandbox,
                   (const char *[]){"build: cargo bench --workspace --no-run\n", "-bench . -benchmem ./...\n",
                                    "harness: ['**/benches/**', '**/*_test.go']\n", NULL});
    assert_lacks(sandbox->out, "npm");
}

Test(init_detect, finds_a_project_in_a_folder) {
    g_autoptr(Sandbox) sandbox = project((const char *const[][2]){
        {"web/package.json", "{\"scripts\": {\"build\": \"tsc\"}, \"devDependencies\": {\"vitest\": \"3\"}}"},
        {"web/pnpm-lock.yaml", "\n"},
        {"web/src/a.bench.ts", "bench('a', () => {})\n"},
        {"../tools/pnpm", working_tool},
        {0}});
    assert_exits(0, sandbox, "benchgate init --no-try");
    assert_written(sandbox, (const char *[]){"run: pnpm exec vitest bench --run\n", "build: pnpm run build\n",
                                             "cwd: web\n", "corepack enable\n", NULL});
}

Test(init_detect, marks_benchmark_files_only_when_there_is_other_code) {
    const char *test = "def test_a(benchmark):\n";
    g_autoptr(Sandbox) sandbox = project((const char *const[][2]){{"pkg/test_a.py", test},
                                                                  {"pkg/test_b.py", test},
                                                                  {"pkg/test_c.py", test},
                                                                  {"bench_d.py", test},
                                                                  {0}});
    assert_exits(0, sandbox, "benchgate init --no-try");
    assert_contains(sandbox->out, "--benchmark-only bench_d.py pkg\n");
    assert_lacks(sandbox->out, "harness");
    assert_exits(0, sandbox, "echo pass >pkg/latest.py && benchgate init --no-try --force");
    assert_contains(sandbox->out, "harness: [bench_d.py, pkg/test_*.py]\n");
}

Test(init_detect, gives_python_an_environment_or_falls_back_to_the_users) {
    g_autoptr(Sandbox) sandbox = project((const char *const[][2]){
        {"pyproject.toml",
         "[project]\n[project.optional-dependencies]\ndocs = []\nperf = [\n  \"pytest-benchmark\",\n]\n"},
        {"tests/test_speed.py", "def test_a(data, benchmark):\n"},
        {"tests/test_other.py", "def test_b(benchmark_name):\n"},
        {"../tools/python3",
         "#!/bin/sh\n[ $2 = pytest ] || exit 1\nfor word; do case $word in --benchmark-json*) "
         "exit 1; esac; done\necho BenchmarkA 10 25.0 ns/op\n"},
        {0}});
    assert_exits(0, sandbox, "benchgate init --no-try");
    assert_written(sandbox,
                   (const char *[]){"run: .venv/bin/python -m pytest --benchmark-only tests/test_speed.py\n",
                                    ".venv/bin/pip install '.[perf]'\n", NULL});
    assert_exits(0, sandbox, "benchgate init --force");
    assert_contains(sandbox->out, "uses what is installed here");
    assert_written(sandbox,
                   (const char *[]){"run: python3 -m pytest", "bin/pip\" install '.[perf]'\n", NULL});
    sandbox_write(sandbox, "../tools/python3", "#!/bin/sh\necho no module named $2; exit 1\n");
    assert_exits(2, sandbox, "benchgate init --force");
    assert_contains(sandbox->err, "no module named venv");
    assert_contains(sandbox->err, "no module named pytest");
}

Test(init_detect, stays_at_the_root_of_a_uv_workspace_and_above_a_helper_named_setup) {
    g_autoptr(Sandbox) workspace =
        project((const char *const[][2]){{"uv.lock", ""},
                                         {"libs/a/pyproject.toml", "[project]\n"},
                                         {"libs/a/test_speed.py", "def test_a(benchmark):\n"},
                                         {0}});
    assert_exits(0, workspace, "benchgate init --no-try");
    assert_written(workspace, (const char *[]){"uv sync --all-packages", "libs/a/test_speed.py\n", NULL});
    g_autoptr(Sandbox) application =
        project((const char *const[][2]){{"requirements.txt", ""},
                                         {"bench/setup.py", "def setup(): pass\n"},
                                         {"bench/test_speed.py", "def test_a(benchmark):\n"},
                                         {0}});
    assert_exits(0, application, "benchgate init --no-try");
    assert_written(application, (const char *[]){"-r requirements.txt", NULL});
}

Test(init_detect, roots_python_at_its_package) {
    g_autoptr(Sandbox) sandbox =
        project((const char *const[][2]){{"bindings/python/setup.py", "import setuptools\n"},
                                         {"bindings/python/tests/test_speed.py", "def test_a(benchmark):\n"},
                                         {0}});
    assert_exits(0, sandbox, "benchgate init --no-try");
    assert_written(sandbox,
                   (const char *[]){"cwd: bindings/python\n", "--benchmark-only tests/test_speed.py\n",
                                    "pip install . ", NULL});
}

Test(init_detect, a_script_that_builds_first_builds_only_once) {
    g_autoptr(Sandbox) sandbox = project((const char *const[][2]){
        {"package.json", "{\"scripts\": {\"build\": \"tsc\", \"prebench\": \"./data\", "
                         "\"bench\": \"npm run build && node ./test/benchmark.js\"}}"},
        {"test/benchmark.js", "require('..')\n"},
        {"index.js", "module.exports = 1\n"},
        {0}});
    assert_exits(0, sandbox, "benchgate init --no-try");
    assert_written(sandbox, (const char *[]){"run: node ./test/benchmark.js\n",
                                             "build: npm run build && npm run prebench\n",
                                             "harness: [test/benchmark.js]\n", NULL});
}

Test(init_detect, takes_a_suite_for_pytest_codspeed_as_it_is) {
    g_autoptr(Sandbox) sandbox = project((const char *const[][2]){
        {"pyproject.toml", "[project]\nname = 'p'\n[tool.pytest.ini_options]\naddopts = '--cov=p'\n"},
        {"requirements.txt", "-e .\n"},
        {"requirements-bench.txt", "-r requirements.txt\npytest-codspeed\n"},
        {"test_speed.py", "@pytest.mark.codspeed_benchmark\ndef test_a(): pass\n"},
        {0}});
    assert_exits(0, sandbox, "benchgate init --no-try");
    assert_written(sandbox, (const char *[]){"pip install -r requirements-bench.txt\n",
                                             "pytest -o addopts= --codspeed test_speed.py\n", NULL});
}
