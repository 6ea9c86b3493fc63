/* What a reader guessed, left out or saw fail bears on the verdict. */
#include "support/scripted.h"

/* The suite prints `base` and then, in the working tree, `head`. In both, ' stands for ". */
static Sandbox *printing(const char *config, const char *keys, const char *base, const char *head) {
    g_autofree char *whole = g_strdup_printf("%s\nsuites:\n- run: . ./print\n  %s\n", config, keys);
    Sandbox *sandbox = scripted_project(whole);
    g_autofree char *before = g_strdelimit(g_strdup(base), "'", '"'),
                    *after = g_strdelimit(g_strdup(head), "'", '"');
    sandbox_write(sandbox, "print", "cat results\n");
    sandbox_write(sandbox, "results", before);
    assert_exits(0, sandbox, "cp results ../before; git add .; git commit -qm results");
    sandbox_write(sandbox, "results", after);
    return sandbox;
}

/* A report gives the same verdict when it is read again. */
static void expect_gate(Sandbox *sandbox, const char *verdict, const char *issue) {
    int status = same(verdict, "fail");
    assert_exits(status, sandbox, "benchgate run --mode turns --json ../first.json");
    assert_exits(status, sandbox, "benchgate report ../first.json --json ../report.json");
    g_autoptr(cJSON) report = sandbox_read_json(sandbox, "../report.json");
    cr_expect(same(json_string(report, "verdict"), verdict) && (!issue || find_issue(report, issue)),
              "not %s with %s:\n%s", verdict, issue ? issue : "anything", sandbox->out);
}

static void expect_change(const char *config, const char *keys, const char *base, const char *head,
                          const char *verdict, const char *issue) {
    g_autoptr(Sandbox) sandbox = printing(config, keys, base, head);
    expect_gate(sandbox, verdict, issue);
}

Test(reading, a_key_with_two_readings_is_doubt_only_if_it_moves) {
    static const char base[] = "{'a': {'time': 1, 'req_s': 100}}",
                      halved[] = "{'a': {'time': 1, 'req_s': 50}}";
    expect_change("", "", base, base, "pass", NULL);
    expect_change("", "", base, halved, "inconclusive", "reading-in-doubt");
    expect_change("rules: [{metric: req_s, better: higher}]", "", base, halved, "fail", NULL);
}

Test(reading, a_key_under_a_unit_is_doubt_only_if_it_gets_worse) {
    static const char base[] = "{'time': 1, 'phases_ms': {'parse': 10}}",
                      slower[] = "{'time': 1, 'phases_ms': {'parse': 30}}";
    expect_change("", "", slower, base, "pass", NULL);
    expect_change("", "", base, slower, "inconclusive", "reading-in-doubt");
    expect_change("rules: [{metric: parse, better: lower}]", "", base, slower, "fail", NULL);
}

Test(reading, a_long_step_cannot_hide_in_a_median) {
    static const char keys[] = "pattern: '(?<value>\\d+) (?<unit>ms)'",
                      base[] = "1000 ms\n2000 ms\n9000 ms\n";
    static const char slower[] = "1000 ms\n2000 ms\n27000 ms\n";
    expect_change("", keys, base, "9000 ms\n1000 ms\n2000 ms\n", "pass", NULL);
    expect_change("", keys, base, slower, "inconclusive", "reading-in-doubt");
    expect_change("rules: [{metric: time, threshold: 900%}]", keys, base, slower, "pass", NULL);
}

#define OK "BenchmarkOk 1 2.000 ns/op\n"
#define GARBLED "BenchmarkLoad \t1\t hi3 ns/op\n"

Test(reading, an_unread_line_is_doubt_unless_nothing_can_hide_in_it) {
    expect_change("", "", GARBLED OK, GARBLED OK, "inconclusive", "results-unread");
    expect_change("rules: [{match: BenchmarkLoad, ignore: true}]", "", GARBLED OK, GARBLED OK, "pass",
                  "unread-lines");
    expect_change("", "", GARBLED OK, OK, "pass", "unread-lines");
    expect_change("on-inconclusive: fail", "", GARBLED OK, "BenchmarkLoad 1 3 ns/op\n" OK, "inconclusive",
                  "results-unread");
}

Test(reading, an_unread_line_counts_in_a_later_round_and_in_a_file) {
    g_autoptr(Sandbox) sandbox = printing("", "", OK, GARBLED OK);
    assert_exits(0, sandbox, "benchgate compare ../before results");
    assert_contains(sandbox->out, "may hold a measurement");
    assert_exits(0, sandbox, "benchgate parse results");
    assert_contains(sandbox->err, "Not read: 1 line like `BenchmarkLoad");
    sandbox_write(
        sandbox, "print",
        "echo >>~/count; if [ $(wc -l <~/count) = 4 ]; then cat results; else tail -n 1 results; fi\n");
    expect_gate(sandbox, "inconclusive", "results-unread");
}

Test(reading, a_failure_that_only_the_head_has_fails_beside_an_old_one) {
    static const char base[] = "{'a': {'time': 1, 'gpu_ms': NaN}, 'failed': ['old']}";
    const char *const heads[] = {
        "{'a': {'time': 1, 'gpu_ms': NaN}, 'failed': ['old', 'new']}",
        "{'a': {'time': 1, 'gpu_ms': NaN, 'npu_ms': NaN}, 'failed': ['old']}",
        "{'a': {'time': 1, 'gpu_ms': NaN, 'errors': 3}, 'failed': ['old']}",
        "{'a': {'time': 3, 'gpu_ms': NaN}, 'failed': ['old']}",
    };
    expect_change("", "", base, base, "pass", NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(heads); i++) {
        g_autoptr(Sandbox) sandbox = printing("", "", base, heads[i]);
        expect_gate(sandbox, "fail", NULL);
        assert_exits(1, sandbox, "benchgate compare ../before results");
        assert_exits(1, sandbox,
                     "mkdir ../b ../h; for i in 1 2; do cp ../before ../b/$i; cp results ../h/$i; done; "
                     "benchgate compare ../b ../h");
    }
}

Test(reading, the_fix_of_a_failure_passes) {
    expect_change("", "", "{'a': {'time': 1}, 'b': {'time': 0.01, 'failed': true}}",
                  "{'a': {'time': 1}, 'b': {'time': 5, 'failed': false}}", "pass", NULL);
}

Test(reading, rows_whose_parameters_differ_are_not_one_row) {
    expect_change("", "", "name,size,time\na,10,1\na,3000,9\n", "name,size,time\na,1000,9\na,10,1\n", "fail",
                  NULL);
    expect_change("on-missing: pass", "", "name,size,time\na,10,1\na,100,9\n",
                  "name,size,time\na,10,1\na,900,80\n", "pass", NULL);
    const char *const cases[][2] = {
        {"name,size,time\na,3000,9\n", "name,size,time\na,1000,9\n"},
        {"name,depth,time\na,2,1\na,30,9\n", "name,depth,time\na,2,1\na,10,9\n"},
        {"{'config': {'threads': 1}, 'a': {'time': 9}}", "{'config': {'threads': 8}, 'a': {'time': 9}}"},
        {"[{'name': 'a', 'unit': 's', 'value': 9, 'size': 30}]",
         "[{'name': 'a', 'unit': 's', 'value': 9, 'size': 10}]"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        expect_change("", "", cases[i][0], cases[i][1], "inconclusive", "parameters-differ");
}

Test(reading, what_is_no_parameter_may_differ) {
    static const char base[] = "{'name': 'a', 'size': 300, 'time': 9}",
                      head[] = "{'name': 'a', 'size': 100, 'time': 9}";
    expect_change("rules: [{metric: size, better: lower}]", "", base, head, "pass", NULL);
    expect_change("", "", "{'name': 'a', 'params': {'commit': 'ab'}, 'time': 9}",
                  "{'name': 'a', 'params': {'commit': 'cd'}, 'time': 9}", "pass", NULL);
    g_autoptr(Sandbox) sandbox = printing("", "", "", "");
    sandbox_write(sandbox, "print",
                  "echo >>~/count; n=$(wc -l <~/count); echo name,size,n,time\n"
                  "for size in $(cat results); do echo a,$size,${n}00,$size; done\n");
    assert_exits(0, sandbox, "echo 1 9 >results; git commit -qam count; echo 9 5 1 >results");
    expect_gate(sandbox, "pass", NULL);
}

Test(reading, a_rule_follows_its_benchmark_when_a_size_is_put_first) {
    static const char base[] = "name,size,time\na,10,1\na,100,9\n",
                      head[] = "name,size,time\na,1,1\na,10,1\na,100,27\n";
    expect_change("rules: [{match: 'a size=100', ignore: true}]", "", base, head, "pass", NULL);
    expect_change("rules: [{match: 'a size=10', ignore: true}]", "", base, head, "fail", NULL);
    expect_change("rules: [{match: 'a #2', ignore: true}]", "", base, head, "pass", "setting-idle");

    g_autoptr(Sandbox) sandbox = printing("harness: [print]\nrules: [{match: 'a #2', ignore: true}]", "",
                                          base, "name,size,time\na,10,3\na,100,9\n");
    sandbox_write(sandbox, "print", "sed '1a a,1,1' results\n");
    expect_gate(sandbox, "fail", NULL);
}

Test(reading, files_from_two_checkouts_pair_up) {
    g_autoptr(Sandbox) sandbox = printing("", "", "name,time\n/ci/old/data/a,1\n/ci/old/data/big/b,2\n",
                                          "name,time\n/new/data/a,1\n/new/data/big/b,6\n/new/extra/c,1\n");
    assert_exits(1, sandbox, "benchgate compare ../before results");
    assert_contains(sandbox->out, "got slower");
    assert_lacks(sandbox->out, "missing");
}

Test(reading, json_that_may_be_a_log_is_doubt_only_if_it_gets_worse) {
    static const char base[] = OK "{'op': 'load', 'took_ms': 10}\n";
    expect_change("", "", base, OK, "pass", NULL);
    expect_change("", "", OK, OK "{'op': 'dial', 'error': 'will retry', 'took_ms': 10}\n", "pass", NULL);
    expect_change("", "", OK "{'ts': 1, 'name': 'load', 'took_ms': 10}\n", OK, "pass", NULL);
    expect_change("", "", base, OK "{'op': 'load', 'took_ms': 30}\n", "inconclusive", "reading-in-doubt");
}

#define LOG "{'took_ms': 1}\n{'took_ms': 2}\n"

Test(reading, neither_a_log_nor_settings_hide_the_json_results_beside_them) {
    expect_change("", "", OK LOG "{'config': {'n': 1}, 'start': {'time': 1}}\n",
                  OK LOG "{'config': {'n': 1}, 'start': {'time': 3}}\n", "fail", NULL);
}

Test(reading, a_benchmark_that_fails_on_both_sides_cannot_get_slower_unseen) {
    const char *const cases[][2] = {
        {"{'a': {'time': 1}, 'b': {'time': 1, 'exit_code': 1}}",
         "{'a': {'time': 1}, 'b': {'time': 3, 'exit_code': 1}}"},
        {"name,time,exit_code\na,1,0\nb,1,1\n", "name,time,exit_code\na,1,0\nb,3,1\n"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        expect_change("", "", cases[i][1], cases[i][0], "pass", NULL);
        expect_change("", "", cases[i][0], cases[i][1], "inconclusive", "reading-in-doubt");
    }
}

Test(reading, a_negative_time_is_a_failure) {
    static const char base[] = "{'a': {'time': 1}}", broken[] = "{'a': {'time': 1}, 'b': {'time': -1}}";
    expect_change("", "", base, broken, "fail", NULL);
    expect_change("", "", broken, "{'a': {'time': 1}, 'b': {'time': 5}}", "pass", NULL);
    expect_change("", "", base, "{'a': {'time': 1, 'gpu_ms': -1}, 'overhead': {'time': -1}}", "pass", NULL);
}

Test(reading, a_pause_may_be_zero_beside_a_benchmark) {
    static const char pause[] = "{'a': {'time': 1}, 'gc': {'time': 0}}",
                      work[] = "{'a': {'time': 1}, 'b': {'time': 0}}", alone[] = "{'gc': {'time': 0}}";
    expect_change("", "", pause, pause, "pass", NULL);
    expect_change("", "", work, work, "inconclusive", NULL);
    expect_change("", "", alone, alone, "inconclusive", NULL);
}

Test(reading, a_point_that_may_group_thousands_is_no_improvement) {
    static const char keys[] = "pattern: '(?<value>[\\d.]+) (?<unit>ms)'";
    expect_change("", keys, "950 ms\n", "1.900 ms\n", "inconclusive", "reading-in-doubt");
    expect_change("", keys, "950.000 ms\n", "1.900 ms\n", "pass", NULL);
}

Test(reading, a_counter_named_like_a_time_is_doubt_only_if_it_gets_worse) {
    static const char base[] = "BenchmarkOk 1 2.000 ns/op 1000 p99-ns\n",
                      slower[] = "BenchmarkOk 1 2.000 ns/op 3000 p99-ns\n";
    expect_change("", "", slower, base, "pass", NULL);
    expect_change("", "", base, OK, "pass", NULL);
    expect_change("", "", base, slower, "inconclusive", "reading-in-doubt");
    expect_change("rules: [{metric: p99-ns, better: lower}]", "", base, slower, "fail", NULL);
}

Test(reading, a_column_with_a_unit_only_in_its_cells_is_watched) {
    expect_change("", "", "name,time,link\na,1,2 ms\n", "name,time,link\na,1,6 ms\n", "inconclusive",
                  "reading-in-doubt");
}

Test(reading, a_short_fraction_tells_benchmarks_apart) {
    static const char base[] = "name,density,time\na,0.1,1\na,0.9,9\n";
    expect_change("", "", base, "name,density,time\na,0.9,9\na,0.1,1\n", "pass", NULL);
    expect_change("", "", "[{'name': 'a', 'load': 0.1, 'time': 1}, {'name': 'a', 'load': 0.9, 'time': 9}]",
                  "[{'name': 'a', 'load': 0.1, 'time': 1}, {'name': 'a', 'load': 0.3, 'time': 9}]",
                  "inconclusive", "parameters-differ");
}

Test(reading, the_last_digit_of_a_coarse_rate_is_no_regression) {
    expect_change("", "", "BenchmarkA 1 6600000 ns/op 0.02 MB/s\n", "BenchmarkA 1 6700000 ns/op 0.01 MB/s\n",
                  "pass", NULL);
    expect_change("", "", "test a ... bench: 9,900 ns/iter (+/- 5) = 2 MB/s\n",
                  "test a ... bench: 10,100 ns/iter (+/- 5) = 1 MB/s\n", "pass", NULL);
    expect_change("", "", "BenchmarkA 1 6600000 ns/op 8.00 MB/s\n", "BenchmarkA 1 6700000 ns/op 4.00 MB/s\n",
                  "fail", NULL);
}
