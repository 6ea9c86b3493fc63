/* Verdicts where a figure may not be what it seems, or the sides did not run alike. */
#include "support/scripted.h"

static cJSON *compare(Sandbox *sandbox, int status, const char *base, const char *head) {
    sandbox_write(sandbox, "base.txt", base);
    sandbox_write(sandbox, "head.txt", head);
    assert_exits(status, sandbox, "benchgate compare base.txt head.txt --json report.json");
    return sandbox_read_json(sandbox, "report.json");
}

static void expect_said(const cJSON *report, const char *verdict, const char *issue, const char *part) {
    assert_verdict(report, verdict);
    cr_assert(find_issue(report, issue), "no %s", issue);
    assert_contains(json_string(find_issue(report, issue), "detail"), part);
}

Test(unlike, a_doubtful_field_prints_the_rule_that_gates_it) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    g_autoptr(cJSON) open = compare(sandbox, 0, "{\"a\": {\"req_s\": 900}}", "{\"a\": {\"req_s\": 100}}");
    expect_said(open, "inconclusive", "reading-in-doubt", "`{metric: \"req_s\", better: higher}`");
    sandbox_write(sandbox, "rules.yml", "rules: [{metric: \"req_s\", better: higher}]\n");
    assert_exits(1, sandbox, "benchgate compare base.txt head.txt --config rules.yml");
    assert_exits(0, sandbox, "benchgate parse base.txt 2>&1 | grep -F '{metric: \"req_s\", better: higher}'");
}

Test(unlike, a_flag_among_the_settings_that_turns_false_is_doubt) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    g_autoptr(cJSON) report = compare(sandbox, 0, "{\"allocs\": 5, \"meta\": {\"correct\": true}}",
                                      "{\"allocs\": 5, \"meta\": {\"correct\": false}}");
    expect_said(report, "inconclusive", "reading-in-doubt", "may be a setting");
}

Test(unlike, times_from_other_hardware_cannot_fail_but_counts_can) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    const char *base = "cpu: Fast\nBenchmarkA 5 10 ns/op 1 allocs/op\n";
    g_autoptr(cJSON) slower = compare(sandbox, 0, base, "cpu: Slow\nBenchmarkA 5 90 ns/op 1 allocs/op\n");
    expect_said(slower, "inconclusive", "parameters-differ", "hardware=Slow");
    cJSON_Delete(compare(sandbox, 1, base, "cpu: Fast\nBenchmarkA 5 90 ns/op 1 allocs/op\n"));
    cJSON_Delete(compare(sandbox, 1, base, "cpu: Slow\nBenchmarkA 5 10 ns/op 9 allocs/op\n"));
}

Test(unlike, more_work_in_an_iteration_is_judged_by_its_rate) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    const char *base = "BenchmarkA 5 1000 ns/op 100.00 MB/s\n";
    g_autoptr(cJSON) larger = compare(sandbox, 0, base, "BenchmarkA 5 4000 ns/op 100.00 MB/s\n");
    expect_said(larger, "inconclusive", "parameters-differ", "does more on the head");
    cJSON_Delete(compare(sandbox, 1, base, "BenchmarkA 5 4000 ns/op 25.00 MB/s\n"));
    cJSON_Delete(compare(sandbox, 1, base, "BenchmarkA 5 16000 ns/op 25.00 MB/s\n"));
}

Test(unlike, a_failure_says_that_the_benchmark_was_edited) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    static const char file[] = "{\"commit_hash\": \"a\", \"result_columns\": [\"result\", \"version\"], "
                               "\"results\": {\"time_a\": [[%d], \"%s\"]}}";
    g_autofree char *base = g_strdup_printf(file, 1, "old"), *head = g_strdup_printf(file, 9, "new");
    g_autoptr(cJSON) report = compare(sandbox, 1, base, head);
    expect_said(report, "fail", "parameters-differ", "source=new");
}

Test(unlike, a_total_fails_only_for_what_its_parts_do_not_explain) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    const char *base = "name,time_ms\na,1\nb,2\ntotal,3\n";
    cJSON_Delete(compare(sandbox, 0, base, "name,time_ms\na,1\nb,2\nc,9\ntotal,12\n"));
    cJSON_Delete(compare(sandbox, 1, base, "name,time_ms\na,1\nb,2\ntotal,12\n"));
}

static char *nvbench_file(int device, const char *cold, double batch) {
    return g_strdup_printf(
        "{\"devices\": [], \"benchmarks\": [{\"name\": \"k\", \"states\": [{\"name\": \"Device=%d\", "
        "\"summaries\": ["
        "{\"tag\": \"nv/cold/%s\", \"data\": [{\"name\": \"value\", \"value\": 0.00901}]},"
        "{\"tag\": \"nv/batch/time/gpu/mean\", \"data\": [{\"name\": \"value\", \"value\": %g}]}]}]}]}\n",
        device, cold, batch);
}

Test(unlike, a_gpu_is_the_same_under_another_number) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    g_autofree char *base = nvbench_file(3, "time/gpu/mean", 0.001),
                    *head = nvbench_file(0, "time/gpu/mean", 0.001);
    g_autoptr(cJSON) report = compare(sandbox, 0, base, head);
    cr_expect_eq(cJSON_GetArraySize(json_array(report, "comparisons")), 2);
}

/* The head's first, third and fifth processes keep no cold trial, and so does the base's fourth. */
Test(unlike, a_round_with_no_cold_time_has_no_value) {
    g_autoptr(Sandbox) sandbox = scripted_project(
        "mode: turns\nmax-rounds: 24\nsuites: [{name: k, run: sh next.sh, format: nvbench}]\n");
    g_autofree char *whole = nvbench_file(0, "time/gpu/mean", 0.001),
                    *throttled = nvbench_file(0, "walltime", 0.001);
    sandbox_write(sandbox, "whole", whole);
    sandbox_write(sandbox, "throttled", throttled);
    sandbox_write(sandbox, "next.sh",
                  "echo >>$ROOT/$BENCHGATE_SIDE\nn=$(wc -l <$ROOT/$BENCHGATE_SIDE)\n"
                  "case $BENCHGATE_SIDE$n in head[135] | base4) f=throttled ;; *) f=whole ;; esac\n"
                  "sed \"s/0.00901/0.0090$((n % 7))/\" $f\n");
    sandbox_commit(sandbox, "nvbench");
    sandbox_write(sandbox, "times", "edited\n");
    g_autoptr(cJSON) report = run_gate(sandbox, 0, "");
    const cJSON *time = find_row(report, "k Device=0", "time");
    cr_expect_str_eq(json_string(time, "verdict"), "unchanged", "%s", sandbox->out);
    assert_contains(sandbox->out, "no cold trial");
}

Test(unlike, a_command_that_may_run_for_a_set_time_is_not_timed_in_silence) {
    g_autoptr(Sandbox) sandbox = scripted_project(NULL);
    sandbox_write(sandbox, "loop.sh", "echo 'did 5200 hashes per second' >&2\n");
    sandbox_commit(sandbox, "loop");
    g_autoptr(cJSON) report = run_gate(sandbox, 0, "--max-rounds 3 --threshold 9000% -- sh loop.sh");
    expect_said(report, "inconclusive", "fixed-time", "5200 hashes per second");
    assert_exits(2, sandbox, "benchgate init -- sh loop.sh");
    assert_contains(sandbox->err, "--pattern");
    assert_exits(0, sandbox, "test ! -e .benchgate.yml && benchgate init --format time -- sh loop.sh");
}
