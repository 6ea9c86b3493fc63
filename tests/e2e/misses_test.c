/* Processes that fail, or lack a row, only at times. None of that may end in a pass. */
#include "support/scripted.h"

/* The script prints A. It can use $n, the number of this process on its side, and $head, set on that side. */
static Sandbox *project_with(const char *suite_keys, const char *script) {
    g_autofree char *config = g_strdup_printf("suites: [{run: ./counted.sh, %s}]", suite_keys);
    Sandbox *sandbox = scripted_project(config);
    g_autofree char *text =
        g_strconcat("#!/bin/sh\necho >>.count; n=$(wc -l <.count)\n"
                    "[ $BENCHGATE_SIDE = base ] || head=1\nonly=$1\n"
                    "row() { ! echo Benchmark$1 | grep -Eq \"$only\" || echo Benchmark$1 1 $2.000 ns/op; }\n"
                    "row A 100\n",
                    script, "\nexit 0\n", NULL);
    sandbox_write(sandbox, "counted.sh", text);
    sandbox_commit(sandbox, "counted");
    return sandbox;
}

Test(misses, end_as_a_failure_an_error_or_an_issue) {
    static const struct {
        const char *script, *verdict, *issue;
    } cases[] = {
        {"if [ $head ]; then row B 300; elif [ $n != 1 ]; then row B 100; fi", "fail"},
        {"if [ $head ]; then row B 100; elif [ $n != 1 ]; then row B 100; fi", "pass", "base-missed-row"},
        {"if [ $head ]; then row B 100; fi", "pass"},
        {"if [ $head ] && [ $n = 1 ]; then row B 5; elif [ $head ]; then echo '--- FAIL: BenchmarkB'; fi",
         "fail"},
        {"if [ $head ] && [ $n = 1 ]; then row B 5; fi", "inconclusive", "row-missed"},
        {"if [ $head ] && [ $((n % 2)) = 0 ]; then exit 1; fi", "error"},
        {"if [ $head ] && [ $((n % 2)) = 1 ]; then exit 1; fi", "error"},
        {"row B 100; if [ $head ] && [ $n = 2 ]; then kill -SEGV $$; fi", "error"},
        {"row B 100; if [ ! $head ] && [ $n = 1 ]; then exit 1; fi", "pass", "round-discarded"},
    };
    const char *const suite_keys[] = {"name: whole", "name: selected, only: \"'{regex}'\""};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        for (size_t j = 0; j < G_N_ELEMENTS(suite_keys); j++) {
            g_autoptr(Sandbox) sandbox = project_with(suite_keys[j], cases[i].script);
            sandbox_run(sandbox, "benchgate run --json ../report.json");
            g_autoptr(cJSON) report = sandbox_read_json(sandbox, "../report.json");
            cr_expect_str_eq(json_string(report, "verdict"), cases[i].verdict, "case %zu, %s:\n%s%s", i,
                             suite_keys[j], sandbox->out, sandbox->err);
            if (cases[i].issue)
                cr_expect(find_issue(report, cases[i].issue), "case %zu, %s", i, suite_keys[j]);
        }
}

Test(misses, a_row_that_only_later_processes_print_is_doubt) {
    const char *const suite_keys[] = {"name: whole", "name: selected, only: \"'{regex}'\""};
    for (size_t i = 0; i < G_N_ELEMENTS(suite_keys); i++) {
        g_autoptr(Sandbox) sandbox =
            project_with(suite_keys[i], "row B 100; if [ $n -gt 2 ]; then row Late 100; fi");
        g_autoptr(cJSON) report = run_gate(sandbox, 0, "");
        assert_verdict(report, "inconclusive");
        cr_expect_str_eq(json_string(find_issue(report, "late-row"), "name"), "BenchmarkLate");
        cr_expect(json_flag(report, "incomplete"));
    }
}

Test(misses, one_miss_of_the_base_does_not_excuse_many_of_the_head) {
    g_autoptr(Sandbox) sandbox = project_with(
        "name: micro",
        "if [ $head ]; then [ $n -gt 2 -a $((n % 2)) = 1 ] || row B 100; else [ $n = 2 ] || row B 100; fi");
    g_autoptr(cJSON) report = run_gate(sandbox, 1, "");
    assert_verdict(find_row(report, "B", NULL), "removed");
}

Test(misses, a_failure_in_lockstep_that_does_not_recur_is_the_heads_own) {
    static const struct {
        const char *ending, *otherwise;
        int status;
        const char *verdict;
    } cases[] = {{"kill -SEGV $$", "echo >~/shared", 2, "error"},
                 {"exit 1", "echo >own", 2, "error"},
                 {"kill -ABRT $$", "true", 2, "error"},
                 {"exit 1", "echo >~/shared", 0, "inconclusive"},
                 {"kill -ABRT $$", "mkdir ~/shared 2>&- || true", 0, "inconclusive"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *script = g_strdup_printf("if [ $head ] && [ $n = 2 ]; then %s; fi; %s",
                                                  cases[i].ending, cases[i].otherwise);
        g_autoptr(Sandbox) sandbox = project_with("format: time, mode: lockstep", script);
        g_autoptr(cJSON) report = run_gate(sandbox, cases[i].status, "--threshold 9000% --max-rounds 10");
        assert_verdict(report, cases[i].verdict);
        cr_expect(cases[i].status || find_issue(report, "failed-in-lockstep"));
    }
}

Test(misses, result_files_that_mostly_lack_a_row_do_not_pass) {
    static const struct {
        const char *lacks_b, *verdict;
    } cases[] = {
        {"false", "pass"},
        {"[ $side = head -a $i -gt 4 ]", "fail"},
        {"[ $side = base -a $i -gt 4 ]", "inconclusive"},
        {"[ $i -gt 4 ]", "inconclusive"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Sandbox) sandbox = sandbox_new();
        /* The files of another program, which shares only Idle, lack nothing. */
        sandbox_run(
            sandbox,
            "for side in base head; do mkdir $side; for i in $(seq 12); do\n"
            "echo BenchmarkA 1 100.0$i ns/op >$side/$i; echo BenchmarkC 1 100.0$i ns/op >$side/other$i\n"
            "echo BenchmarkIdle 1 1.00$i ns/op | tee -a $side/$i >>$side/other$i\n"
            "%s || echo BenchmarkB 1 100.0$i ns/op >>$side/$i; done; done\n"
            "benchgate compare base head --json report.json",
            cases[i].lacks_b);
        g_autoptr(cJSON) report = sandbox_read_json(sandbox, "report.json");
        cr_expect_str_eq(json_string(report, "verdict"), cases[i].verdict, "case %zu:\n%s", i, sandbox->out);
    }
}

Test(misses, lines_that_could_not_be_read_are_counted) {
    g_autoptr(Sandbox) sandbox = project_with("name: micro", "echo 'BenchmarkCut 1000 1hi2 ns/op'");
    g_autoptr(cJSON) report = run_gate(sandbox, 0, "");
    cr_expect_eq(json_count(find_issue(report, "unread-lines"), "count"), 1);
    assert_contains(sandbox->out, "BenchmarkCut");
}
