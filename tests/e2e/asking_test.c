/* The flags that a harness is given, where it is several executables or refuses some. */
#include "support/scripted.h"

/* An nvbench with one benchmark, named after the executable's first letter, that throws on another's name. */
static void write_nvbench(Sandbox *sandbox, const char *path, const char *refused) {
    g_autofree char *text = g_strconcat(
        "#!/bin/sh\nname=$(basename $0 | cut -c1); json=/dev/null\n"
        "while [ $# -gt 0 ]; do case $1 in --json) json=$2;; --benchmark) [ $2 = $name ] || exit 1; echo "
        ">>$ROOT/chosen;; ",
        refused,
        ") exit 1;; esac; shift; done\n"
        "printf '{\"devices\": [], \"benchmarks\": [{\"name\": \"%s\", \"states\": [{\"name\": \"\", "
        "\"summaries\": "
        "[{\"tag\": \"nv/cold/time/gpu/mean\", \"data\": [{\"name\": \"value\", \"value\": \"%s\"}]}]}]}]}' "
        "$name $(sed -n \"s/^$name //p\" times) >$json\n",
        NULL);
    sandbox_write(sandbox, path, text);
    sandbox_commit(sandbox, path);
}

Test(asking, each_executable_gets_only_its_own_names) {
    g_autoptr(Sandbox) sandbox = scripted_project("suites: [{run: ./*_nvbench}]");
    write_nvbench(sandbox, "A_nvbench", "--none");
    write_nvbench(sandbox, "B_nvbench", "--none");
    g_autoptr(cJSON) report = run_gate(sandbox, 0, "");
    cr_expect_null(find_issue(report, "selection-failed"));
    assert_exits(0, sandbox, "test $(wc -l <../chosen) -gt 6");
}

Test(asking, a_retry_keeps_the_output_flag) {
    g_autoptr(Sandbox) sandbox = scripted_project("suites: [{run: ./A_nvbench}]");
    write_nvbench(sandbox, "A_nvbench", "--timeout");
    sandbox_write(sandbox, "times", "A 900\n");
    g_autoptr(cJSON) report = run_gate(sandbox, 1, "");
    cr_expect(find_issue(report, "flags-refused"));
}

/* Its script logs the length that Benchmark.js would run for, and then does `last`. */
static Sandbox *benchmark_js_project(const char *last) {
    Sandbox *sandbox = scripted_project("suites: [{run: node bench.js}]");
    sandbox_write(sandbox, "node_modules/benchmark/benchmark.js",
                  "module.exports = class { static options = {maxTime: 5}; static runInContext = true;\n"
                  "  static Suite = class {}; };\n");
    g_autofree char *script =
        g_strconcat("const {maxTime} = require('benchmark/benchmark').options;\n"
                    "require('fs').appendFileSync(process.env.ROOT + '/lengths', maxTime + '\\n');\n",
                    last, NULL);
    sandbox_write(sandbox, "bench.js", script);
    sandbox_commit(sandbox, "bench.js");
    return sandbox;
}

Test(asking, benchmark_js_is_short_from_its_first_process) {
    g_autoptr(Sandbox) sandbox = benchmark_js_project("console.log('a x 900 ops/sec ±1% (5 runs sampled)');");
    cJSON_Delete(run_gate(sandbox, 0, "--max-rounds 3"));
    assert_exits(0, sandbox, "sort -u ../lengths");
    cr_expect_str_eq(sandbox->out, "0.1\n");
}

Test(asking, a_script_that_prints_another_format_is_run_as_it_is) {
    g_autoptr(Sandbox) sandbox = benchmark_js_project("console.log('{\"time_ms\": 900}');");
    cJSON_Delete(run_gate(sandbox, 0, "--max-rounds 3"));
    assert_exits(0, sandbox, "uniq ../lengths");
    cr_expect_str_eq(sandbox->out, "0.1\n5\n");
}
