/* How suites that were not measured, or gate nothing, count towards the outcome. */
#include "support/scripted.h"

#define STRICT "on-inconclusive: fail\nmax-rounds: 12\n"

Test(outcome, a_broken_base_excuses_only_its_own_suite) {
    g_autoptr(Sandbox) sandbox =
        scripted_project(STRICT SCRIPTED_SUITE "  - {name: mended, run: ./mended.sh}\n");
    sandbox_write(sandbox, "mended.sh", "#!/bin/sh\necho 'BenchmarkM 1 5.000 ns/op'\n");
    g_autoptr(cJSON) mended = run_gate(sandbox, 0, "");
    assert_verdict(mended, "inconclusive");
    cr_expect_str_eq(json_string(find_issue(mended, "base-broken"), "suite"), "mended");

    g_autoptr(cJSON) unsettled = run_gate(sandbox, 1, "--max-rounds 3");
    assert_verdict(unsettled, "inconclusive");
    sandbox_write(sandbox, "times", "A 100\nB 200\nNew FAIL\n");
    g_autoptr(cJSON) broken = run_gate(sandbox, 1, "");
    assert_verdict(broken, "fail");
}

Test(outcome, the_fix_for_a_broken_build_lands_beside_a_suite_that_gates_nothing) {
    g_autoptr(Sandbox) sandbox = scripted_project(STRICT "build: test -e mended\n" SCRIPTED_SUITE
                                                         "  - {name: score, run: cat mended}\n");
    sandbox_write(sandbox, "mended", "{\"a\": {\"x\": 1}}");
    g_autoptr(cJSON) report = run_gate(sandbox, 0, "");
    assert_verdict(report, "inconclusive");
}

Test(outcome, a_skipped_suite_does_not_excuse_a_filter_that_no_shard_matches) {
    g_autoptr(Sandbox) sandbox =
        scripted_project(SCRIPTED_SUITE "  - {name: other, run: ./bench.sh, paths: [times]}\n");
    assert_exits(2, sandbox,
                 "for i in 1 2; do benchgate run --filter '*typo*' --shard $i/2 --json ../parts/$i.json; "
                 "done; benchgate report ../parts");
}

Test(outcome, a_suite_that_is_skipped_excuses_nothing) {
    g_autoptr(Sandbox) sandbox = scripted_project("on-no-gpu: skip\n" SCRIPTED_SUITE
                                                  "  - {name: cuda, run: ./bench.sh, needs-gpu: true}\n");
    sandbox_write(sandbox, "times", "A 100\nB 200\nNew FAIL\n");
    g_autoptr(cJSON) report = run_gate(sandbox, 1, "");
    assert_verdict(report, "fail");
}

Test(outcome, a_suite_that_gates_nothing_has_one_verdict_however_it_is_sharded) {
    static const struct {
        const char *config, *verdict;
    } cases[] = {
        {SCRIPTED_SUITE "  - {name: score, run: cat scores.json}\n", "inconclusive"},
        {SCRIPTED_SUITE "  - {name: score, run: cat scores.json}\nrules: [{match: score, ignore: true}]",
         "pass"},
        {"suites: [{run: cat scores.json}]\nrules: [{match: a, better: lower}]", "pass"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Sandbox) sandbox = scripted_project(cases[i].config);
        sandbox_write(sandbox, "scores.json",
                      "{\"a\": {\"x\": 1}, \"b\": {\"x\": 2}, \"c\": {\"x\": 3}, \"d\": {\"x\": 4}}");
        sandbox_commit(sandbox, "scores");
        for (int shards = 1; shards <= 3; shards++) {
            assert_exits(0, sandbox,
                         "for i in $(seq %d); do benchgate run --shard $i/%d --json ../%d/$i.json; done;"
                         "benchgate report ../%d --json ../report.json",
                         shards, shards, shards, shards);
            g_autoptr(cJSON) merged = sandbox_read_json(sandbox, "../report.json");
            cr_expect_str_eq(json_string(merged, "verdict"), cases[i].verdict, "case %zu in %d", i, shards);
        }
        g_autoptr(cJSON) whole = run_gate(sandbox, 0, "");
        assert_verdict(whole, cases[i].verdict);
    }
}

Test(outcome, a_listed_suite_with_no_rows_and_no_issue_is_an_error) {
    g_autoptr(Sandbox) sandbox = scripted_project(SCRIPTED_SUITE "  - {name: other, run: ./bench.sh}\n");
    cJSON_Delete(run_gate(sandbox, 0, ""));
    assert_exits(2, sandbox,
                 "sed 's/\"suite\":\"other\"/\"suite\":\"micro\"/' ../report.json >../lacking.json; "
                 "benchgate report ../lacking.json");
    assert_contains(sandbox->err, "no benchmark of suite 'other'");
}

Test(outcome, a_base_that_cannot_run_the_edited_harness_is_inconclusive) {
    g_autoptr(Sandbox) sandbox = scripted_project(
        "harness: [bench.sh, extra/]\nbuild: test ! -e extra/new -o -e function\n" SCRIPTED_SUITE);
    assert_exits(0, sandbox, "mkdir extra; touch function extra/new");
    g_autoptr(cJSON) added = run_gate(sandbox, 0, "");
    assert_verdict(added, "pass");
    cr_expect(find_issue(added, "harness-not-shared"));
    assert_exits(0, sandbox, "echo '# edited' >>bench.sh");
    g_autoptr(cJSON) edited = run_gate(sandbox, 0, "");
    assert_verdict(edited, "inconclusive");
    cr_expect(find_issue(edited, "harness-differs"));
}
