/* `max` and `min` on noisy rows, the figure for a whole suite, and the comment that only a change starts. */
#include "support/forge.h"
#include "support/scripted.h"

Test(limits, apply_to_old_rows_and_new_ones) {
    const struct {
        const char *edit, *verdict, *says;
    } cases[] = {
        {"true", "pass", "max 203 ns"},
        {"sed -i s/200/205/ times", "fail", "2.00 ns over its max of 203 ns"},
        {"echo C 210 >>times", "fail", "went past a limit"},
        {"echo C 190 >>times", "pass", "max 203 ns"},
    };
    g_autoptr(Sandbox) sandbox =
        scripted_project(SCRIPTED_SUITE "    only: '{regex}'\nrules: [{match: micro/*, max: 203ns}]\n");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_exits(0, sandbox, "git checkout -q .; %s", cases[i].edit);
        g_autoptr(cJSON) report = run_gate(sandbox, same(cases[i].verdict, "fail"), "");
        assert_verdict(report, cases[i].verdict);
        assert_contains(sandbox->out, cases[i].says);
        assert_exits(same(cases[i].verdict, "fail"), sandbox, "benchgate report ../report.json");
        assert_contains(sandbox->out, cases[i].says);
    }
}

Test(limits, one_that_fits_no_row_is_doubt) {
    const char *const rules[] = {"{match: micro/*, max: 1kB}", "{match: mirco/*, max: 1s}",
                                 "{metric: time, max: 20}", "{match: micro/*, min: 5/s}",
                                 "{match: micro/BenchmarkA, max: 1ns}, {match: micro/*, max: 1s}"};
    for (size_t i = 0; i < G_N_ELEMENTS(rules); i++) {
        g_autofree char *config = g_strdup_printf(SCRIPTED_SUITE "rules: [%s]\n", rules[i]);
        g_autoptr(Sandbox) sandbox = scripted_project(config);
        g_autoptr(cJSON) report = run_gate(sandbox, 0, "");
        cr_expect(find_issue(report, "setting-unmatched"), "%s", rules[i]);
        assert_exits(1, sandbox, "benchgate doctor --max-rounds 3");
    }
}

Test(limits, a_time_with_no_unit_takes_only_a_bare_limit) {
    g_autoptr(Sandbox) sandbox =
        scripted_project("suites: [{run: cat data}]\nrules: [{metric: '*', max: 20ms}]\n");
    assert_exits(0, sandbox, "echo '{\"latency\": 19}' >data; git add .; git commit -qm data; benchgate run");
    assert_contains(sandbox->out, "states no unit");
    assert_exits(
        1, sandbox,
        "sed -i s/20ms/19.2/ .benchgate.yml; git commit -qam bare; sed -i s/19/19.5/ data; benchgate run");
}

Test(limits, can_be_accepted_at_that_size) {
    g_autoptr(Forge) forge = forge_new(FORGE_SUITE "rules: [{match: '*', max: 102ns}]\n");
    forge_push(forge, "echo BenchmarkE 1 150.000 ns/op >>times.txt");
    cr_assert_eq(forge_stages(forge), 1, "%s", forge->sandbox->out);
    assert_contains(forge->sandbox->out, "BenchmarkE: 150 ns is past its max of 102 ns");
    forge_comment(forge, "maintainer", "/benchgate accept it does more");
    assert_job(0, forge, "");
    forge_push(forge, SET_TIME("E", 153));
    assert_job(0, forge, "");
    assert_contains(forge_gate_comment(forge), "1 regression accepted");
    forge_push(forge, SET_TIME("E", 170));
    assert_job(1, forge, "");
}

Test(suite_mean, is_in_the_comment) {
    g_autoptr(Sandbox) sandbox = scripted_project(SCRIPTED_SUITE);
    assert_exits(0, sandbox, "sed -i s/200/50/ times");
    g_autoptr(cJSON) report = run_gate(sandbox, 0, "");
    cr_expect_float_eq(json_number(json_array(report, "means")->child, "change"), -0.5, 1e-9);
    g_autofree char *comment = sandbox_read(sandbox, "../comment.md");
    assert_contains(
        comment,
        "2 benchmarks of the suite `micro`, the geometric mean of the time changed by −50% (95% interval");
}

Test(on_change, a_plain_pass_starts_no_comment_but_updates_one) {
    g_autoptr(Forge) forge = forge_new("comment: on-change\n" FORGE_SUITE);
    forge_push(forge, SET_TIME("A", 101));
    assert_job(0, forge, "");
    assert_state(forge, forge->head, "success");
    cr_expect_eq(fake_github_count(forge->github, GATE_MARKER), 0);
    forge_push(forge, SET_TIME("A", 150));
    assert_job(1, forge, "");
    assert_contains(forge_gate_comment(forge), "got slower");
    forge_push(forge, SET_TIME("A", 100));
    cr_assert_eq(forge_stages(forge), 0);
    assert_contains(forge_gate_comment(forge), "no regression");
}

Test(on_change, a_gain_or_an_edit_of_the_policy_is_a_change) {
    const char *const edits[] = {SET_TIME("A", 50), "echo 'threshold: 50%' >>.benchgate.yml"};
    for (size_t i = 0; i < G_N_ELEMENTS(edits); i++) {
        g_autoptr(Forge) forge = forge_new("comment: on-change\n" FORGE_SUITE);
        forge_push(forge, edits[i]);
        assert_job(0, forge, "");
        cr_expect_eq(fake_github_count(forge->github, GATE_MARKER), 1, "%s", edits[i]);
    }
}

Test(lockfile, at_the_root_reaches_every_suite) {
    g_autoptr(Sandbox) sandbox = scripted_project(SCRIPTED_SUITE "    paths: [times]\n");
    assert_exits(0, sandbox, "mkdir site; touch site/yarn.lock; benchgate run");
    assert_contains(sandbox->out, "nothing to measure");
    assert_exits(0, sandbox, "touch Cargo.lock; benchgate run");
    assert_contains(sandbox->out, "no regression in 2 benchmarks");
}
