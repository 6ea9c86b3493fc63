/* Verdicts, policy and selection, through `benchgate run`. */
#include "support/scripted.h"

Test(run, a_slowdown_fails_and_a_harmless_edit_passes) {
    g_autoptr(Sandbox) sandbox = scripted_project(SCRIPTED_SUITE);
    sandbox_write(sandbox, "times", "A 101\nB 100\nC 5\n");
    g_autoptr(cJSON) harmless = run_gate(sandbox, 0, "");
    assert_verdict(harmless, "pass");
    assert_verdict(find_row(harmless, "A", NULL), "unchanged");
    assert_verdict(find_row(harmless, "B", NULL), "improved");
    assert_verdict(find_row(harmless, "C", NULL), "added");

    sandbox_write(sandbox, "times", "A 100\nB 260\n");
    g_autoptr(cJSON) slow = run_gate(sandbox, 1, "");
    assert_contains(sandbox->out, "FAIL: 1 of 2 benchmarks got slower");
    cr_expect_float_eq(json_number(find_row(slow, "B", NULL), "change"), 0.3, 1e-9);
    cr_expect_lt(json_number(slow, "rounds"), 20);
}

Test(run, max_rounds_is_blamed_only_for_a_row_that_stays_unsettled) {
    g_autoptr(Sandbox) sandbox = scripted_project(SCRIPTED_SUITE);
    sandbox_write(sandbox, "times", "A 300\nB 600\n");
    cJSON_Delete(run_gate(sandbox, 1, "--max-rounds 3"));
    assert_lacks(sandbox->out, "max-rounds ended the run");
    sandbox_write(sandbox, "times", "A 101\nB 200\n");
    cJSON_Delete(run_gate(sandbox, 0, "--max-rounds 3"));
    assert_contains(sandbox->out, "max-rounds ended the run");
}

Test(run, the_base_sets_the_policy) {
    g_autoptr(Sandbox) sandbox = scripted_project(SCRIPTED_SUITE);
    sandbox_write(sandbox, ".benchgate.yml",
                  "threshold: 90%\nrules: [{match: '*', ignore: true}]\n" SCRIPTED_SUITE "    env: {A: b}\n");
    sandbox_write(sandbox, "times", "A 130\nB 200\n");
    cJSON_Delete(run_gate(sandbox, 1, ""));
    assert_contains(sandbox->out, "changes threshold, rules");
    assert_contains(sandbox->out, "changes micro.env");
}

Test(run, first_adoption_and_mended_typos_use_the_heads_config) {
    const char *const base_configs[] = {NULL, "treshold: 5%\n" SCRIPTED_SUITE};
    for (size_t i = 0; i < G_N_ELEMENTS(base_configs); i++) {
        g_autoptr(Sandbox) sandbox = scripted_project(base_configs[i]);
        sandbox_write(sandbox, ".benchgate.yml", SCRIPTED_SUITE "  - {name: fresh, run: ./fresh.sh}\n");
        sandbox_write(sandbox, "fresh.sh", "#!/bin/sh\necho 'BenchmarkNew 1 5.000 ns/op'\n");
        g_autoptr(cJSON) report = run_gate(sandbox, 0, "");
        assert_verdict(report, "pass");
        assert_verdict(find_row(report, "New", NULL), "added");
        assert_contains(sandbox->out, "the head's applies");
    }
}

Test(run, lost_coverage_fails_unless_it_is_a_rename) {
    g_autoptr(Sandbox) sandbox = scripted_project(SCRIPTED_SUITE);
    sandbox_write(sandbox, "times", "A 100\nZ 200\n");
    g_autoptr(cJSON) lost = run_gate(sandbox, 1, "");
    assert_verdict(find_row(lost, "B", NULL), "removed");
    sandbox_write(sandbox, ".benchgate.yml",
                  SCRIPTED_SUITE "rules: [{match: micro/BenchmarkZ, was: BenchmarkB}]\n");
    cJSON_Delete(run_gate(sandbox, 0, ""));
    sandbox_write(sandbox, "times", "A 100\nZ 400\n");
    g_autoptr(cJSON) slower = run_gate(sandbox, 1, "");
    assert_verdict(find_row(slower, "Z", NULL), "regressed");
}

Test(run, dropping_a_suite_fails_and_renaming_one_does_not) {
    g_autoptr(Sandbox) sandbox = scripted_project(SCRIPTED_SUITE);
    sandbox_write(sandbox, ".benchgate.yml", "suites: [{name: macro, run: ./bench.sh}]\n");
    g_autoptr(cJSON) report = run_gate(sandbox, 1, "");
    assert_verdict(find_row(report, "micro", NULL), "removed");
    sandbox_write(sandbox, ".benchgate.yml",
                  "suites: [{name: macro, run: ./bench.sh}]\nrules: [{match: macro/*, was: micro/*}]\n");
    cJSON_Delete(run_gate(sandbox, 0, ""));
    assert_exits(1, sandbox, "rm .benchgate.yml; benchgate run");
}

Test(run, a_benchmark_that_breaks_fails_the_gate) {
    g_autoptr(Sandbox) sandbox = scripted_project(SCRIPTED_SUITE);
    sandbox_write(sandbox, "times", "A 100\nB FAIL\n");
    g_autoptr(cJSON) report = run_gate(sandbox, 1, "");
    assert_verdict(find_row(report, "B", NULL), "failed");
}

Test(run, a_flag_that_turns_false_fails) {
    g_autoptr(Sandbox) sandbox = scripted_project("suites: [{run: cp data out.json, results: out.json}]");
    sandbox_write(sandbox, "data", "{\"xgb\": {\"prediction_time\": \"0.5\", \"is_same_output\": true}}");
    sandbox_commit(sandbox, "data");
    const char *const heads[] = {"false", "1", "null"};
    for (size_t i = 0; i < G_N_ELEMENTS(heads); i++) {
        assert_exits(0, sandbox, "git checkout -q data && sed -i s/true/%s/ data", heads[i]);
        g_autoptr(cJSON) report = run_gate(sandbox, 1, "");
        assert_verdict(find_row(report, "xgb", "is_same_output"), "failed");
    }
}

Test(run, a_pattern_reads_standard_error) {
    g_autoptr(Sandbox) sandbox =
        scripted_project("suites:\n- name: translate\n  run: cat log >&2\n"
                         "  pattern: 'Total time: (?<value>[\\d.]+)(?<unit>s) wall'\n");
    sandbox_write(sandbox, "log", "Total time: 66.70000s wall\n");
    sandbox_commit(sandbox, "log");
    sandbox_write(sandbox, "log", "Total time: 80.00000s wall\n");
    g_autoptr(cJSON) report = run_gate(sandbox, 1, "--max-rounds 3");
    cr_expect_eq(json_number(find_row(report, "translate", "time"), "head"), 80);
    cr_expect_eq(json_number(report, "rounds"), 3);
}

Test(run, only_the_open_rows_are_run_again) {
    g_autoptr(Sandbox) sandbox = scripted_project(SCRIPTED_SUITE "    only: \"'{regex}'\"\n");
    sandbox_write(sandbox, "times", "A 100\nB 210\n");
    g_autoptr(cJSON) report = run_gate(sandbox, 0, "--max-rounds 24");
    cr_expect_lt(json_number(find_row(report, "A", NULL), "rounds"),
                 json_number(find_row(report, "B", NULL), "rounds"));
    assert_exits(0, sandbox, "grep -qFx 'base ^(BenchmarkB)$' ../runs");
}

Test(run, a_filter_that_does_not_work_gives_way_to_the_whole_suite) {
    g_autoptr(Sandbox) sandbox = scripted_project(SCRIPTED_SUITE "    only: nothing{regex}\n");
    sandbox_write(sandbox, "times", "A 100\nB 260\n");
    g_autoptr(cJSON) report = run_gate(sandbox, 1, "");
    assert_verdict(find_row(report, "A", NULL), "unchanged");
    assert_contains(sandbox->out, "did not select");
}

Test(run, filters_mark_the_report_partial_and_must_match) {
    g_autoptr(Sandbox) sandbox = scripted_project(SCRIPTED_SUITE);
    sandbox_write(sandbox, "times", "A 100\nB 260\n");
    g_autoptr(cJSON) report = run_gate(sandbox, 0, "--filter 'micro/*A'");
    cr_expect(json_flag(report, "partial") && cJSON_GetArraySize(json_array(report, "comparisons")) == 1);
    assert_exits(2, sandbox, "benchgate run --filter nothing");
    assert_contains(sandbox->err, "matches no benchmark");
    assert_exits(2, sandbox, "benchgate run --suite macro");
}

Test(run, shards_cover_each_benchmark_once) {
    g_autoptr(Sandbox) sandbox = scripted_project(SCRIPTED_SUITE);
    assert_exits(0, sandbox,
                 "seq 12 | sed 's/.*/N& 100/' >times; git commit -qam more; sed -i 's/N7 100/N7 150/' times");
    sandbox_run(sandbox, "for i in 1 2 3; do benchgate run --shard $i/3 --json ../parts/$i.json; done");
    assert_exits(1, sandbox, "benchgate report ../parts");
    assert_contains(sandbox->out, "1 of 12 benchmarks got slower");
    assert_exits(2, sandbox, "benchgate report ../parts/1.json ../parts/3.json");
    assert_contains(sandbox->err, "shard 2/3 is missing");
}

Test(run, a_suite_whose_paths_did_not_change_is_not_even_built) {
    g_autoptr(Sandbox) sandbox =
        scripted_project("build: touch $ROOT/built\n" SCRIPTED_SUITE "    paths: [times]\n");
    sandbox_write(sandbox, "README.md", "words\n");
    g_autoptr(cJSON) report = run_gate(sandbox, 0, "");
    assert_verdict(report, "pass");
    assert_exits(1, sandbox, "test -e ../built");
    sandbox_write(sandbox, "times", "A 200\nB 200\n");
    cJSON_Delete(run_gate(sandbox, 1, ""));
}

Test(run, the_order_of_the_sides_is_drawn) {
    g_autoptr(Sandbox) sandbox = scripted_project(SCRIPTED_SUITE);
    sandbox_write(sandbox, "times", "A 100\nB 260\n");
    cJSON_Delete(run_gate(sandbox, 1, ""));
    assert_exits(0, sandbox, "tail -n 20 ../runs | paste -d '' - - | sort -u");
    cr_expect_str_eq(sandbox->out, "base head \nhead base \n");
}

Test(run, a_command_that_prints_no_results_is_timed) {
    g_autoptr(Sandbox) sandbox = scripted_project(NULL);
    assert_exits(0, sandbox,
                 "mkdir sub; echo 1 >sub/mebibytes; git add .; git commit -qm sub; echo 40 >sub/mebibytes");
    assert_exits(1, sandbox,
                 "cd sub; benchgate run --max-rounds 14 --json ../../report.json -- "
                 "'exec dd if=/dev/zero of=/dev/null count=1 bs=$(cat mebibytes)M'");
    g_autoptr(cJSON) report = sandbox_read_json(sandbox, "../report.json");
    assert_verdict(find_row(report, "", "memory"), "regressed");
    cr_expect_gt(json_number(find_row(report, "", "cpu"), "head"), 0);
}

Test(run, a_glob_runs_every_executable) {
    g_autoptr(Sandbox) sandbox = scripted_project("suites: [{run: 'bin/*'}]");
    sandbox_write(sandbox, "bin/one", "#!/bin/sh\necho 'BenchmarkOne 1 5.000 ns/op'\n");
    sandbox_write(sandbox, "bin/two words", "#!/bin/sh\necho 'BenchmarkTwo 1 5.000 ns/op'\n");
    sandbox_write(sandbox, "bin/notes", "not a program\n");
    sandbox_commit(sandbox, "programs");
    g_autoptr(cJSON) report = run_gate(sandbox, 0, "");
    assert_verdict(find_row(report, "One", NULL), "unchanged");
    assert_verdict(find_row(report, "Two", NULL), "unchanged");
}

Test(run, lockstep_pins_both_sides_and_gives_way_to_a_lock) {
    g_autoptr(Sandbox) sandbox = scripted_project(NULL);
    /* Beside that much work, no hiccup of the machine looks like the sides getting in each other's way. */
    sandbox_run(sandbox, "benchgate run --mode lockstep --max-rounds 3 --json ../report.json -- "
                         "'nproc >>$ROOT/cores; awk \"BEGIN { while (i < 2000000) i++ }\"'");
    g_autoptr(cJSON) together = sandbox_read_json(sandbox, "../report.json");
    cr_expect_str_eq(json_string(find_row(together, "", "time"), "mode"), "lockstep");
    assert_exits(0, sandbox, "tail -n 6 ../cores | uniq");
    cr_expect_str_eq(sandbox->out, "1\n");

    g_autoptr(cJSON) apart = run_gate(
        sandbox, 0,
        "--mode lockstep --max-rounds 3 --threshold 900% -- 'mkdir $ROOT/lock; sleep 0.3; rmdir $ROOT/lock'");
    cr_expect_str_eq(json_string(find_row(apart, "", "time"), "mode"), "turns");
    assert_contains(sandbox->out, "cannot run at once");
}
