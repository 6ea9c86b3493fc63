/* Separate jobs: forks, shards, variants, the merge queue, and reports that cannot be trusted. */
#include "support/forge.h"
#include "support/scripted.h"

#define REPORT "$RUNNER_TEMP/benchgate-report/report.json"

static void measure_as_fork(Forge *forge, const char *script) {
    forge->is_fork = forge->github->is_read_only = true;
    forge_push(forge, script);
    cr_assert_leq(forge_job(forge, "--stage measure"), 1, "%s", forge->sandbox->err);
    forge->github->is_read_only = false;
}

Test(ci_stages, the_fork_safe_pair_reports_after_the_branch_has_moved) {
    g_autoptr(Forge) forge = forge_new(FORGE_SUITE);
    g_free(forge_commit(forge, "main", "mkdir .github; echo >.github/a"));
    measure_as_fork(forge, SET_TIME("A", 150));
    unsigned requests = forge->github->requests->len;
    g_free(forge_commit(forge, "main", "echo >.github/b"));
    forge_workflow_run(forge, "requested");
    assert_job(0, forge, "--stage authorize");
    assert_output(forge, "run", "false");
    assert_state(forge, forge->head, "pending");
    requests += forge->github->requests->len;
    forge_workflow_run(forge, "completed");
    assert_job(1, forge, "--stage publish");
    assert_state(forge, forge->head, "failure");
    assert_contains(forge_gate_comment(forge), "got slower");
    assert_contains(forge_gate_comment(forge), "To reproduce: `git fetch origin ");
    cr_expect_str_eq(forge->github->requests->pdata[0],
                     "GET /pulls?state=open&head=guest%3Achange&per_page=100");
    cr_expect_leq(requests + forge->github->requests->len, 8);
}

Test(ci_stages, nothing_is_posted_on_a_pull_request_with_another_head_or_repository) {
    g_autoptr(Forge) forge = forge_new(FORGE_SUITE);
    measure_as_fork(forge, "echo >README.md");
    forge->is_fork = false;
    forge_workflow_run(forge, "completed");
    assert_job(0, forge, "--stage publish");
    forge->is_fork = true;
    replace_string(&forge->head, forge_commit(forge, "other", "true"));
    forge_workflow_run(forge, "completed");
    assert_job(0, forge, "--stage publish");
    cr_expect_eq(cJSON_GetArraySize(forge->github->comments) + cJSON_GetArraySize(forge->github->statuses),
                 0);
}

Test(ci_stages, a_fork_that_changes_workflows_waits_for_approval) {
    g_autoptr(Forge) forge = forge_new(FORGE_SUITE);
    measure_as_fork(forge, "mkdir .github; echo >.github/x.yml");
    forge_workflow_run(forge, "completed");
    assert_job(0, forge, "--stage publish");
    assert_state(forge, forge->head, "pending");
    assert_contains(forge_gate_comment(forge), forge->head);
    g_autofree char *approval = g_strconcat("/ok to test ", forge->head, NULL);
    fake_github_add_comment(forge->github, "guest", approval);
    cJSON *edited = fake_github_add_comment(forge->github, "maintainer", approval);
    cJSON_SetValuestring(cJSON_GetObjectItemCaseSensitive(edited, "updated_at"), "2030-01-01T00:00:00Z");
    assert_job(0, forge, "--stage publish");
    assert_state(forge, forge->head, "pending");
    fake_github_add_comment(forge->github, "maintainer", approval);
    assert_job(0, forge, "--stage publish");
    assert_state(forge, forge->head, "success");
}

Test(ci_stages, what_a_report_claims_counts_for_nothing) {
    g_autoptr(Forge) forge = forge_new(FORGE_SUITE);
    measure_as_fork(forge, SET_TIME("A", 150));
    forge_workflow_run(forge, "completed");
    assert_exits(0, forge->sandbox,
                 "sed -Ei 's/\"regressed\",/\"accepted\", \"accepted_change\": 9,/; s/\"fail\",/\"pass\", "
                 "\"accepted_by\": \"maintainer\",/; s/(\"blocking\":\\s*)true/\\1false/' " REPORT
                 " && grep -q accepted_change " REPORT " && sed -i 's/benchgate run/rm -r x; &/' " REPORT);
    assert_job(1, forge, "--stage publish");
    assert_state(forge, forge->head, "failure");
    assert_lacks(forge_gate_comment(forge), "Accepted");
    assert_lacks(forge_gate_comment(forge), "rm -r");
}

Test(ci_stages, a_report_that_does_not_fit_is_an_error) {
    g_autoptr(Forge) forge = forge_new(FORGE_SUITE);
    g_free(forge_commit(forge, "main", "echo >second"));
    measure_as_fork(forge, "echo >README.md");
    forge_workflow_run(forge, "completed");
    assert_exits(0, forge->sandbox, "cp " REPORT " $ROOT/good.json");
    const char *const cases[][2] = {
        {"sed -i s/$(git rev-parse change)/$(git rev-parse main)/ $R", "is for commit"},
        {"sed -i s/$(git rev-parse main)/$(git rev-parse change)/ $R", "not this change's base"},
        {"sed -i s/$(git rev-parse main)/$(git rev-parse main~)/ $R", "not this change's base"},
        {"sed -Ei 's/(\"policy\":\\s*\")/\\10/' $R", "another policy"},
        {"sed -Ei 's/(\"partial\":\\s*)false/\\1true/' $R", "filtered run"},
        {"sed -i 's/\"comparisons\":/\"comparisons\": [], \"x\":/' $R", "holds no benchmark"},
        {"truncate -s 500 $R", "JSON ends"},
        {"truncate -s 300M $R", "limit"},
        {"cp $R $R.json", "given twice"},
        {"rm -r $RUNNER_TEMP", "there is no report"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_exits(0, forge->sandbox, "R=" REPORT "; rm -f $R*; cp $ROOT/good.json $R && %s", cases[i][0]);
        assert_job(2, forge, "--stage publish");
        assert_state(forge, forge->head, "error");
        assert_contains(forge->sandbox->err, cases[i][1]);
        assert_contains(forge_gate_comment(forge), "could not judge");
    }
}

Test(ci_stages, every_shard_must_arrive) {
    g_autoptr(Forge) forge = forge_new("shards: 3\n" FORGE_SUITE);
    forge_push(forge, "echo >README.md");
    assert_job(0, forge, "--stage authorize");
    assert_contains(forge_output(forge, "parts"), "{\"id\":3,\"variant\":\"\",\"shard\":\"3/3\"}]");
    assert_job(0, forge, "--stage measure --shard 1/3");
    assert_job(0, forge, "--stage measure --shard 3/3");
    assert_job(2, forge, "--stage publish");
    assert_state(forge, forge->head, "error");
    assert_contains(forge_gate_comment(forge), "shard 2/3 is missing");
    assert_job(0, forge, "--stage measure --shard 2/3");
    assert_job(0, forge, "--stage publish");
    assert_contains(forge_gate_comment(forge), "no regression in 4 benchmarks");
    assert_job(0, forge, "--stage measure --shard 1/1 --report $ROOT/one.json");
    assert_job(2, forge, "--stage publish --report $ROOT/one.json");
    assert_contains(forge->sandbox->err, "asks for 3 shards");
}

Test(ci_stages, variants_are_separate_series_and_are_accepted_separately) {
    g_autoptr(Forge) forge = forge_new(
        "variants: [gcc, clang]\nsuites: [{run: cat $BENCHGATE_VARIANT.txt, " SCRIPTED_PROFILE "}]");
    g_free(forge_commit(forge, "main", "cp times.txt gcc.txt; cp times.txt clang.txt"));
    forge_push(forge, SET_TIME("A", 150) "; cp times.txt clang.txt");
    assert_job(0, forge, "--stage measure --variant gcc");
    assert_job(2, forge, "--stage publish");
    assert_contains(forge_gate_comment(forge), "variant 'clang' is missing");
    assert_job(1, forge, "--stage measure --variant clang");
    assert_job(1, forge, "--stage publish");
    assert_contains(forge_gate_comment(forge), "1 of 8 benchmarks got slower");
    forge_comment(forge, "maintainer", "/benchgate accept a compiler's bug");
    assert_job(0, forge, "--stage authorize");
    forge_push(forge, "cp times.txt gcc.txt");
    assert_job(0, forge, "--stage measure --variant clang");
    assert_job(1, forge, "--stage measure --variant gcc");
    assert_job(1, forge, "--stage publish");
    assert_contains(forge_gate_comment(forge), "| 🔴 | `[gcc] BenchmarkA`");
    assert_contains(forge_gate_comment(forge), "| ☑️ | `[clang] BenchmarkA`");
}

Test(ci_stages, a_single_job_with_no_variant_does_not_stand_for_the_variants) {
    g_autoptr(Forge) forge = forge_new("variants: [gcc, clang]\n" FORGE_SUITE);
    forge_push(forge, "touch README");
    assert_job(2, forge, "");
    assert_contains(forge_gate_comment(forge), "none of the config");
    assert_job(0, forge, "--variant gcc");
}

Test(ci_stages, accepted_doubt_does_not_block_the_merge_queue) {
    g_autoptr(Forge) forge =
        forge_new("on-inconclusive: fail\nharness: [uses]\nbuild: test -e \"$(cat uses)\"\n" FORGE_SUITE);
    g_free(forge_commit(forge, "main", "echo times.txt >uses"));
    forge_push(forge, "git merge -q main; touch function; echo function >uses");
    assert_job(1, forge, "");
    assert_contains(forge_gate_comment(forge), "so it ran its own");
    g_free(forge_enqueue(forge));
    assert_job(1, forge, "");
    forge_comment(forge, "maintainer", "/benchgate accept the benchmark needs the new function");
    assert_job(0, forge, "");
    g_autofree char *group = forge_enqueue(forge);
    assert_job(0, forge, "");
    assert_state(forge, group, "success");
}

Test(ci_stages, a_merge_group_gets_a_status_and_no_comment) {
    g_autoptr(Forge) forge = forge_new(FORGE_SUITE);
    forge_push(forge, SET_TIME("A", 150));
    g_autofree char *group = forge_enqueue(forge);
    cr_assert_eq(forge_stages(forge), 1, "%s", forge->sandbox->err);
    assert_state(forge, group, "failure");
    cr_expect_eq(cJSON_GetArraySize(forge->github->comments), 0);
}

Test(ci_stages, a_copied_branch_and_a_dispatch_report_on_the_pull_request) {
    g_autoptr(Forge) forge = forge_new(FORGE_SUITE);
    forge_push(forge, SET_TIME("A", 150));
    forge_event(forge, "workflow_dispatch", "main", "'ref': 'refs/heads/main', 'inputs': {'pr': '#7'}");
    assert_job(1, forge, "");
    assert_state(forge, forge->head, "failure");
    forge_event(forge, "workflow_dispatch", "change", "'ref': 'refs/heads/change', 'inputs': null");
    assert_job(1, forge, "");

    forge->is_fork = true;
    forge_push(forge, SET_TIME("A", 100));
    forge_event(forge, "push", "change", "'ref': 'refs/heads/pull-request/7', 'after': '%s'", forge->head);
    cr_assert_eq(forge_stages(forge), 0, "%s", forge->sandbox->err);
    assert_state(forge, forge->head, "success");
    assert_contains(forge_gate_comment(forge), "no regression");

    forge_event(forge, "push", "main",
                "'ref': 'refs/heads/pull-request/7', 'after': '%040d', 'deleted': true", 0);
    assert_job(0, forge, "");
    forge_event(forge, "push", "change", "'ref': 'refs/heads/change', 'after': '%s'", forge->head);
    assert_job(0, forge, "");
    assert_output(forge, "run", "false");
    cr_expect_eq(forge->github->requests->len, 0);
}
