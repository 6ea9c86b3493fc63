/* What records add to a run, and to `history`. */
#include "support/stored.h"

static const cJSON *baseline_of(const cJSON *report, const char *name) {
    return json_object(find_row(report, name, NULL), "baseline");
}

Test(baselines, ten_small_merges_show_as_drift_across_runners) {
    g_autoptr(Sandbox) sandbox = stored_project("pin: v1\non-drift: fail\n");
    assert_exits(0, sandbox, "benchgate baseline record " ON_BRANCH);
    for (int merge = 1; merge <= 10; merge++) {
        g_autofree char *times = g_strdup_printf("A %g\nB 200\n", 100 * pow(1.02, merge));
        merge_and_record(sandbox, times, merge % 2 ? 1 : 1.3, ON_BRANCH);
        g_autoptr(cJSON) history = merge == 9 ? read_history(sandbox, "") : NULL;
        cr_assert(!history || fabs(json_number(find_series(history, "BenchmarkA"), "drift") - 0.195) < 0.002);
    }
    assert_exits(0, sandbox, "git -C ../origin.git grep -l '\"pin\":\\[' benchgate-baselines | wc -l");
    cr_assert_str_eq(sandbox->out, "1\n");

    /* A shallow clone has neither the ancestors nor the tag. */
    assert_exits(
        1, sandbox,
        "git push -q origin main; git clone -q --depth 1 --no-tags file://$ROOT/origin.git ../shallow; "
        "cd ../shallow; SPEED=0.8 benchgate run --base HEAD --json ../report.json " ON_BRANCH);
    g_autoptr(cJSON) report = sandbox_read_json(sandbox, "../report.json");
    cr_assert_float_eq(json_number(baseline_of(report, "A"), "drift"), 0.219, 0.002);
    cr_assert_float_eq(json_number(baseline_of(report, "B"), "drift"), 0, 0.002);
    cr_assert(json_flag(baseline_of(report, "A"), "drifted") &&
              !json_flag(baseline_of(report, "B"), "drifted"));
    cr_assert_eq(json_count(baseline_of(report, "B"), "records"), 11);
    assert_contains(sandbox->out, "+22%");
    assert_exits(0, sandbox, "benchgate history");
    assert_contains(sandbox->out, "0 steps");
}

Test(baselines, only_the_bases_ancestors_count) {
    g_autoptr(Sandbox) sandbox = stored_project("");
    assert_exits(0, sandbox, "benchgate baseline record --store ../store && git checkout -qb pull");
    merge_and_record(sandbox, "A 150\nB 200\n", 1, "--store ../store");
    g_autoptr(cJSON) report = run_gate(sandbox, 1, "--store ../store");
    cr_assert_eq(json_count(baseline_of(report, "A"), "records"), 1);
    cr_assert_float_eq(json_number(baseline_of(report, "A"), "change"), 0.5, 1e-6);
    assert_contains(json_string(report, "reproduce"), "--store ../store");
}

Test(baselines, a_rename_keeps_its_history_after_the_rule_is_gone) {
    g_autoptr(Sandbox) sandbox = stored_project("");
    assert_exits(
        0, sandbox,
        "benchgate baseline record; echo 'rules: [{match: BenchmarkC, was: BenchmarkA}]' >>.benchgate.yml");
    merge_and_record(sandbox, "C 200\nB 200\n", 1, "");
    assert_exits(0, sandbox, "git checkout -q v1 .benchgate.yml");
    merge_and_record(sandbox, "C 200\nB 200\n", 1, "");
    g_autoptr(cJSON) history = read_history(sandbox, "--html ../history.html");
    const cJSON *series = find_series(history, "BenchmarkC");
    cr_assert_eq(cJSON_GetArraySize(json_array(history, "series")), 2);
    cr_assert_eq(cJSON_GetArraySize(json_array(json_object(series, "points"), "value")), 3);
    cr_assert_float_eq(json_number(json_array(series, "steps")->child, "change"), 1, 0.001);
    assert_exits(0, sandbox, "grep -q BenchmarkC ../history.html");
}

Test(baselines, a_previous_commit_that_is_broken_costs_only_the_link) {
    g_autoptr(Sandbox) sandbox = stored_project("build: test \"$BENCHGATE_SIDE\" = head\n");
    assert_exits(0, sandbox, "benchgate baseline record");
    merge_and_record(sandbox, "A 100\nB 200\n", 1, "");
    assert_contains(sandbox->err, "Nothing was compared with the previous record");
    assert_contains(sandbox->out, "Recorded 2 measurements");
}

Test(baselines, a_noisy_link_takes_more_rounds) {
    g_autoptr(Sandbox) sandbox = scripted_project("mode: turns\n" SCRIPTED_SUITE);
    sandbox_write(
        sandbox, "bench.sh",
        "#!/bin/sh\nruns=$ROOT/$BENCHGATE_SIDE; echo >>$runs; n=$(wc -l <$runs)\n"
        "test $BENCHGATE_SIDE = base && n=0\necho \"BenchmarkA 1 $((1000 + n % 5 * 80)).000 ns/op\"\n");
    sandbox_commit(sandbox, "noise");
    assert_exits(0, sandbox, "benchgate baseline record");
    merge_and_record(sandbox, "", 1, "");
    assert_exits(0, sandbox, "sed -n 's/.*\"previous\":\\[.*,\\([0-9]*\\)\\].*/\\1/p' baselines/*");
    long rounds = strtol(sandbox->out, NULL, 10);
    cr_assert(rounds > 40 && rounds < 100, "%ld rounds", rounds);
}

Test(baselines, a_cure_that_has_no_record_yet_counts_before_drift_fails) {
    g_autoptr(Sandbox) sandbox = stored_project("pin: v1\non-drift: fail\n");
    assert_exits(0, sandbox, "benchgate baseline record --store ../store");
    merge_and_record(sandbox, "A 130\nB 260\n", 1, "--store ../store");
    merge_and_record(sandbox, "A 130\nB 260\n", 1, "--filter '*A' --store ../store");
    sandbox_write(sandbox, "times", "A 100\nB 260\n");
    sandbox_commit(sandbox, "half a cure");
    g_autoptr(cJSON) report = run_gate(sandbox, 1, "--base main --store ../store");
    cr_assert_float_eq(json_number(baseline_of(report, "A"), "drift"), 0, 0.002);
    assert_contains(sandbox->out, "1 of 2 benchmarks drifted");
    sandbox_write(sandbox, "times", "A 100\nB 200\n");
    sandbox_commit(sandbox, "the rest");
    assert_exits(0, sandbox, "benchgate baseline record --filter '*A' --store ../store");
    assert_exits(0, sandbox, "benchgate run --base main --store ../store");
    assert_exits(0, sandbox,
                 "sed -i /on-drift/d .benchgate.yml; git commit -qam warn; benchgate run --base main --store "
                 "../store");
    assert_contains(sandbox->out, "Drift leaves out what was merged after");
}

Test(baselines, a_filtered_record_does_not_break_the_chain) {
    g_autoptr(Sandbox) sandbox = stored_project("pin: v1\n");
    assert_exits(0, sandbox, "benchgate baseline record");
    merge_and_record(sandbox, "A 100\nB 208\n", 1, "");
    merge_and_record(sandbox, "A 100\nB 216\n", 1, "--filter '*A'");
    merge_and_record(sandbox, "A 100\nB 216\n", 1.3, "");
    g_autoptr(cJSON) history = read_history(sandbox, "");
    cr_assert_float_eq(json_number(find_series(history, "BenchmarkB"), "drift"), 0.08, 0.002);
}
