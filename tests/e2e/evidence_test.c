/* What the measuring loop has to run before it may clear a row. */
#include "support/scripted.h"

/* A Google Benchmark case that reports the real time in the file `real`, after a long fixture. */
static const char harness[] =
    "#!/bin/sh\ni=0; while [ $i -lt 20000 ]; do i=$((i + 1)); done; read -r real <real\n"
    "echo '{\"context\": {}, \"benchmarks\": [{\"name\": \"save\", \"run_type\": \"iteration\",' "
    "'\"iterations\": 1, \"cpu_time\": 100, \"time_unit\": \"us\", \"real_time\":' $real '}]}'\n";

Test(evidence_run, a_wait_that_only_the_harness_sees_is_measured_in_turns) {
    g_autoptr(Sandbox) sandbox = scripted_project("explain: false\nsuites: [{run: exec ./harness}]\n");
    sandbox_write(sandbox, "harness", harness);
    sandbox_write(sandbox, "real", "100\n");
    sandbox_commit(sandbox, "harness");
    sandbox_write(sandbox, "real", "115\n");
    g_autoptr(cJSON) report = run_gate(sandbox, 1, "");
    cr_expect_str_eq(json_string(find_row(report, "save", "time"), "mode"), "turns");
}

Test(evidence_run, both_sides_run_each_benchmark_equally_often) {
    g_autoptr(Sandbox) sandbox = scripted_project(SCRIPTED_SUITE "    only: \"'{regex}'\"\n");
    sandbox_write(sandbox, "README", "edit\n");
    cJSON_Delete(run_gate(sandbox, 0, ""));
    assert_exits(0, sandbox, "test $(grep -c '^base ^' ../runs) = $(grep -c '^head ^' ../runs)");
}

Test(evidence_run, a_cheap_count_is_watched_for_more_than_two_rounds) {
    g_autoptr(Sandbox) sandbox = scripted_project(
        "suites: [{run: ./count}]\nrules: [{metric: allocations, better: lower, exact: true}]\n");
    sandbox_write(sandbox, "count",
                  "#!/bin/sh\necho >>.runs; n=40; [ $(($(wc -l <.runs) % 5)) != 0 ] || n=$(cat worst)\n"
                  "echo '{\"parse\": {\"allocations\": '$n'}}'\n");
    sandbox_write(sandbox, "worst", "40\n");
    sandbox_commit(sandbox, "count");
    sandbox_write(sandbox, "worst", "400\n");
    g_autoptr(cJSON) report = run_gate(sandbox, 0, "--max-rounds 20");
    assert_verdict(report, "inconclusive");
}
