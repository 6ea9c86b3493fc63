/* Benchmarks that only their parameters or their order tell apart. */
#include "support/scripted.h"

/* In both texts, ' stands for ". */
static Sandbox *changed_results(const char *config, const char *base, const char *head) {
    g_autofree char *whole = g_strconcat(config, "\nsuites: [{run: cat results}]", NULL);
    Sandbox *sandbox = scripted_project(whole);
    g_autofree char *before = g_strdelimit(g_strdup(base), "'", '"'),
                    *after = g_strdelimit(g_strdup(head), "'", '"');
    sandbox_write(sandbox, "results", before);
    assert_exits(0, sandbox, "cp results ../before; git add results; git commit -qm results");
    sandbox_write(sandbox, "results", after);
    return sandbox;
}

static void expect_both_verbs(Sandbox *sandbox, int status, const char *headline) {
    assert_exits(status, sandbox, "benchgate compare ../before results");
    assert_exits(status, sandbox, "benchgate run --json ../report.json");
    assert_contains(sandbox->out, headline);
    assert_exits(status, sandbox, "benchgate report ../report.json");
    assert_contains(sandbox->out, headline);
}

Test(duplicate_names, a_size_put_first_hides_no_slowdown) {
    const char *const cases[][2] = {
        {"name,size,time\na,10,1\na,100,10\n", "name,size,time\na,1,0.1\na,10,1\na,100,30\n"},
        {"[{'n': 8, 'time': 1}, {'n': 16, 'time': 10}]",
         "[{'n': 1, 'time': 0.1}, {'n': 8, 'time': 1}, {'n': 16, 'time': 30}]"},
        {"{'name': 'a', 'params': {'k': 2}, 'stats': {'time': 10}}",
         "{'name': 'a', 'params': {'k': 1}, 'stats': {'time': 1}}\n"
         "{'name': 'a', 'params': {'k': 2}, 'stats': {'time': 30}}"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Sandbox) sandbox = changed_results("", cases[i][0], cases[i][1]);
        expect_both_verbs(sandbox, 1, "FAIL: 1 of");
        assert_contains(sandbox->out, "+200%");
    }
}

Test(duplicate_names, harmless_changes_of_parameters_pass) {
    const char *const heads[] = {
        "name,size,time\na,1,0.1\na,10,1\na,50,5\na,100,10\n",
        "name,size,time\na,100,10\na,10,1\n",
        "name,size,threads,time\na,10,4,1\na,100,4,10\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(heads); i++) {
        g_autoptr(Sandbox) sandbox = changed_results("", "name,size,time\na,10,1\na,100,10\n", heads[i]);
        expect_both_verbs(sandbox, 0, "PASS: no regression in 2 benchmarks");
    }
}

Test(duplicate_names, a_dropped_size_is_the_one_that_goes_missing) {
    g_autoptr(Sandbox) sandbox =
        changed_results("", "name,size,time\na,10,1\na,100,10\n", "name,size,time\na,100,10\n");
    expect_both_verbs(sandbox, 1, "FAIL: 1 of 2 benchmarks went missing");
    assert_contains(sandbox->out, "a (on the base)");
}

Test(duplicate_names, pairs_that_rest_on_a_changed_order_are_never_a_pass) {
    const char *const cases[][2] = {
        {"name,time\na,1\n", "name,time\na,0.1\na,3\n"},
        {"[{'k': 8, 'time': 1}]", "[{'k': 1, 'time': 0.1}, {'k': 8, 'time': 3}]"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Sandbox) sandbox = changed_results("", cases[i][0], cases[i][1]);
        expect_both_verbs(sandbox, 0, "benchmarks that share a name may be paired wrongly");
    }
}

Test(duplicate_names, the_doubt_spares_ignored_rows_and_excuses_no_failure) {
    g_autoptr(Sandbox) sandbox =
        changed_results("on-inconclusive: fail\nrules: [{match: '*noise*', ignore: true}]",
                        "name,time\na,1\nnoise,1\n", "name,time\na,1\nnoise,1\nnoise,2\na #123,1\n");
    assert_exits(0, sandbox, "benchgate run");
    assert_exits(1, sandbox, "printf 'a,1\\nnew,\\n' >>results; benchgate run");
    assert_contains(sandbox->out, "broke");
}

Test(duplicate_names, a_line_with_no_value_hides_no_other) {
    const char *const lines[] = {"a,100,time,,,skipped", "a,100,,,,timeout", "a,10,memory,,,skipped"};
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++) {
        const char *header = "name,size,metric,value,unit,status\n";
        g_autofree char *base = g_strconcat(header, "a,10,time,1.000,ms,ok\n", lines[i], "\n", NULL),
                        *head = g_strconcat(header, "a,10,time,3.000,ms,ok\n", lines[i], "\n", NULL);
        g_autoptr(Sandbox) sandbox = changed_results("", base, head);
        expect_both_verbs(sandbox, 1, "got slower");
    }
}

Test(duplicate_names, a_reordering_passes_however_the_parameters_are_written) {
    const char *const cases[][2] = {
        {"name,size,metric,value\na,10,time,1\na,100,time,10\na,10,memory,5\na,100,memory,50\n",
         "name,size,metric,value\na,100,time,10\na,10,time,1\na,100,memory,50\na,10,memory,5\n"},
        {"name,size,time\na,,1\na,100,10\n", "name,size,time\na,100,10\na,,1\n"},
        {"[{'params': {'x': 1, 'y': 2}, 'time': 1}, {'params': {'x': 9, 'y': 2}, 'time': 10}]",
         "[{'params': {'y': 2, 'x': 9}, 'time': 10}, {'params': {'y': 2, 'x': 1}, 'time': 1}]"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Sandbox) sandbox = changed_results("", cases[i][0], cases[i][1]);
        expect_both_verbs(sandbox, 0, "PASS: no regression");
    }
}

Test(duplicate_names, a_rename_keeps_the_sizes_together) {
    const char *const rules[] = {"rules: [{match: 'new*', was: 'old*'}]", "rules: [{match: new, was: old}]"};
    for (size_t i = 0; i < G_N_ELEMENTS(rules); i++) {
        g_autoptr(Sandbox) sandbox = changed_results(rules[i], "name,size,time\nold,10,1\nold,100,10\n",
                                                     "name,size,time\nnew,100,10\nnew,10,1\n");
        expect_both_verbs(sandbox, 0, "PASS: no regression in 2 benchmarks");
        sandbox_write(sandbox, "results", "name,size,time\nnew,1,0.1\nnew,10,1\nnew,100,30\n");
        expect_both_verbs(sandbox, 1, "+200%");
    }
}

Test(duplicate_names, the_doubt_outlives_a_filter_and_an_ignored_metric) {
    g_autoptr(Sandbox) sandbox = changed_results(
        "rules: [{metric: setup_ms, ignore: true}]", "[{'name': 'a', 'setup_ms': 5, 'time': 1}]",
        "[{'name': 'a', 'setup_ms': 5, 'time': 0.1}, {'name': 'a', 'setup_ms': 5, 'time': 3}]");
    expect_both_verbs(sandbox, 0, "may be paired wrongly");
    assert_exits(0, sandbox, "benchgate run --filter a");
    assert_contains(sandbox->out, "may be paired wrongly");
    assert_contains(sandbox->out, "paired by order alone");
}

/* Every process starts one line further down than the one before. */
static Sandbox *rotating_project(void) {
    Sandbox *sandbox = scripted_project("suites: [{run: sh rotate.sh}]");
    sandbox_write(sandbox, "rotate.sh",
                  "turn=$(cat ~/turn); echo $((turn % 5 + 1)) >~/turn\n"
                  "echo name,size,time; cat lines lines | tail -n +$turn | head -n 5\n");
    sandbox_write(sandbox, "lines", "a,1,1.000\na,2,2.000\na,3,4.000\na,4,8.000\na,5,16.00\n");
    assert_exits(0, sandbox, "echo 1 >~/turn; git add .; git commit -qm lines");
    return sandbox;
}

Test(duplicate_names, each_process_may_have_its_own_order) {
    g_autoptr(Sandbox) sandbox = rotating_project();
    assert_exits(0, sandbox, "benchgate run --mode turns");
    assert_contains(sandbox->out, "PASS: no regression in 5 benchmarks");
    assert_exits(0, sandbox, "mkdir ../b ../h; for i in 1 2 3 4 5 6 7 8 9; do sh rotate.sh >../b/$i; done");
    assert_exits(1, sandbox, "sed -i s/4.000/5.200/ lines; benchgate run --mode turns");
    assert_contains(sandbox->out, "FAIL: 1 of 5");
    assert_contains(sandbox->out, "+30");
    assert_exits(1, sandbox,
                 "for i in 1 2 3 4 5 6 7 8 9; do sh rotate.sh >../h/$i; done; sed -i 2d ../b/1;"
                 "benchgate compare ../b ../h");
    assert_contains(sandbox->out, "FAIL: 1 of 5 benchmarks got slower");
}

Test(duplicate_names, one_shard_takes_them_all) {
    g_autoptr(Sandbox) sandbox = rotating_project();
    assert_exits(0, sandbox,
                 "for i in 1 2 3; do benchgate run --mode turns --shard $i/3 >>../shards || exit; done; cat "
                 "../shards");
    assert_contains(sandbox->out, "no regression in 5 benchmarks");
}

Test(duplicate_names, the_head_s_harness_cannot_drop_a_size_from_the_base_unseen) {
    g_autoptr(Sandbox) sandbox =
        scripted_project("harness: [sizes]\non-inconclusive: fail\n"
                         "suites: [{run: 'echo name,size,time; grep -f sizes lines'}]");
    sandbox_write(sandbox, "sizes", ",10,\n,100,\n");
    sandbox_write(sandbox, "lines", "a,10,1\na,100,10\na,1000,100\n");
    assert_exits(
        0, sandbox,
        "git add .; git commit -qm lines; sed -i '1i a,1,0.1' lines; echo ,1, >>sizes; benchgate run");
    sandbox_write(sandbox, "sizes", ",10,\n,30$\n,1000,\n");
    sandbox_write(sandbox, "lines", "a,10,1\na,100,30\na,1000,100\n");
    assert_exits(1, sandbox, "benchgate run");
    assert_contains(sandbox->out, "no longer runs");
}

static Sandbox *sweep_project(const char *config) {
    Sandbox *sandbox = scripted_project(config);
    sandbox_write(sandbox, "sweep.sh",
                  "#!/bin/sh\necho name,size,time_ms\n"
                  "for size in $(cat sizes); do echo sort,$size,$((size * $(cat cost))).000; done\n");
    sandbox_write(sandbox, "sizes", "100 1000");
    sandbox_write(sandbox, "cost", "1");
    sandbox_commit(sandbox, "sweep");
    return sandbox;
}

Test(duplicate_names, a_size_added_to_a_sweep_keeps_the_records_of_the_others) {
    g_autoptr(Sandbox) sandbox = sweep_project("against: baseline\nsuites: [{run: ./sweep.sh}]");
    assert_exits(0, sandbox, "for i in 1 2 3 4 5; do benchgate baseline record --store ../store; done");
    sandbox_write(sandbox, "sizes", "10 100 1000");
    g_autoptr(cJSON) added = run_gate(sandbox, 0, "--store ../store");
    cr_expect_eq(json_count(json_object(find_row(added, "sort #3", NULL), "baseline"), "records"), 5);
    assert_verdict(find_row(added, "sort", NULL), "added");
    cr_expect_float_eq(json_number(find_row(added, "sort #3", NULL), "base"), 1, 1e-9);
    sandbox_write(sandbox, "cost", "3");
    cJSON_Delete(run_gate(sandbox, 1, "--store ../store"));

    assert_exits(0, sandbox,
                 "git checkout -q cost; git commit -qam size; benchgate baseline record --store ../store;"
                 "benchgate history --store ../store --json ../history.json");
    g_autoptr(cJSON) history = sandbox_read_json(sandbox, "../history.json");
    const cJSON *series = NULL;
    cr_expect_eq(cJSON_GetArraySize(json_array(history, "series")), 3);
    cJSON_ArrayForEach(series, json_array(history, "series"))
        cr_expect_eq(cJSON_GetArraySize(json_array(series, "steps")), 0);
}

Test(duplicate_names, bisect_does_not_blame_the_commit_that_adds_a_size) {
    g_autoptr(Sandbox) sandbox = sweep_project("suites: [{run: ./sweep.sh}]");
    assert_exits(1, sandbox,
                 "git tag good; echo 2 >cost; git commit -qam guilty; git commit -q --allow-empty -m idle;"
                 "echo 5000 100 1000 >sizes; git commit -qam innocent; benchgate bisect --good good");
    assert_contains(sandbox->out, "guilty");
    assert_lacks(sandbox->out, "innocent");
}

Test(duplicate_names, one_shard_measures_a_whole_list_whatever_its_order) {
    g_autoptr(Sandbox) sandbox = scripted_project("suites: [{run: ./list.sh}]");
    sandbox_write(sandbox, "list.sh",
                  "#!/bin/sh\nfor size in $ORDER; do\n"
                  "  list=\"$list{\\\"size\\\": $size, \\\"time_ms\\\": $(cat cost$size)},\"\n"
                  "done\necho \"{\\\"sort\\\": [${list%,}]}\"\n");
    assert_exits(0, sandbox, "echo 1 >cost10; echo 1 >cost100; git add .; git commit -qm list");
    const char *const orders[] = {"10 100", "100 10"};
    for (int first = 0; first < 2; first++)
        assert_exits(1, sandbox,
                     "echo 3 >cost100; ORDER='%s' benchgate run --shard 1/2 --json ../parts/1.json;"
                     "ORDER='%s' benchgate run --shard 2/2 --json ../parts/2.json; benchgate report ../parts",
                     orders[first], orders[!first]);
}

Test(duplicate_names, a_parameter_that_differs_in_every_run_keeps_the_history) {
    g_autoptr(Sandbox) sandbox =
        scripted_project("suites: [{run: \"echo name,n,time_ms; echo sort,$$,5.000\"}]");
    assert_exits(0, sandbox,
                 "for i in 1 2 3; do benchgate baseline record --store ../store; done;"
                 "benchgate history --store ../store --json ../history.json");
    g_autoptr(cJSON) history = sandbox_read_json(sandbox, "../history.json");
    cr_expect_eq(cJSON_GetArraySize(json_array(history, "series")), 1);
}
