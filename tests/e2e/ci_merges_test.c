/* What happens on a tracked branch, and what pull requests make of it. */
#include "support/forge.h"

static char *merge_into(Forge *forge, const char *branch, const char *script) {
    char *commit = forge_commit(forge, branch, script);
    assert_exits(0, forge->sandbox, "rm -rf $RUNNER_TEMP");
    forge_event(forge, "push", commit, "'ref': 'refs/heads/%s', 'after': '%s'", branch, commit);
    return commit;
}

static void assert_store(Forge *forge, const char *commits_and_records) {
    assert_exits(0, forge->sandbox,
                 "echo $(git rev-list --count benchgate-baselines) "
                 "$(git ls-tree -r --name-only benchgate-baselines | grep -c 'Z-.*json$')");
    cr_assert_str_eq(g_strchomp(forge->sandbox->out), commits_and_records);
}

Test(ci_merges, a_merge_adds_a_record_that_pull_requests_read_and_never_write) {
    g_autoptr(Forge) forge = forge_new("branches: [release-*]\n" FORGE_SUITE);
    g_free(merge_into(forge, "main", "true"));
    assert_job(0, forge, "");
    assert_store(forge, "1 1");
    cr_expect_eq(forge->github->requests->len, 0);
    forge_push(forge, SET_TIME("A", 150));
    assert_job(1, forge, "");
    assert_contains(forge_gate_comment(forge), "vs baseline");
    assert_store(forge, "1 1");
    g_free(merge_into(forge, "release-1", "true"));
    assert_job(0, forge, "");
    assert_store(forge, "2 2");
    g_free(forge_commit(forge, "main", "echo >later"));
    forge_event(forge, "schedule", "main", "'schedule': '0 0 * * *'");
    assert_job(0, forge, "");
    assert_store(forge, "3 3");
}

Test(ci_merges, shards_are_stored_in_one_commit_by_publish_alone) {
    g_autoptr(Forge) forge =
        forge_new("shards: 2\nsuites: [{name: a, run: cat times.txt}, {name: b, run: cat times.txt}]");
    g_free(merge_into(forge, "main", "true"));
    assert_job(0, forge, "--stage authorize");
    assert_output(forge, "command", "refresh");
    assert_job(2, forge, "--stage publish");
    assert_job(0, forge, "--stage measure --shard 1/2");
    assert_job(0, forge, "--stage measure --shard 2/2");
    assert_exits(1, forge->sandbox, "git rev-parse -q --verify benchgate-baselines");
    assert_job(0, forge, "--stage publish");
    assert_store(forge, "1 2");
}

Test(ci_merges, a_step_is_reported_on_the_commit_and_on_its_pull_request) {
    g_autoptr(Forge) forge = forge_new(FORGE_SUITE);
    forge_push(forge, "true");
    json_add_string(forge->github->pull, "merged_at", "2030-01-01T00:00:00Z");
    const char *const merges[] = {"echo >one", SET_TIME("A", 150), "echo >three"};
    for (size_t i = 0; i < G_N_ELEMENTS(merges); i++) {
        g_free(merge_into(forge, "main", merges[i]));
        assert_job(0, forge, "");
        cr_expect_eq(cJSON_GetArraySize(forge->github->commit_comments), i > 0);
        cr_expect_eq(fake_github_count(forge->github, "BenchmarkA"), i > 0);
    }
}

Test(ci_merges, publish_judges_a_run_against_baselines_as_measure_did) {
    g_autoptr(Forge) forge = forge_new("against: baseline\nmax-rounds: 3\n" FORGE_SUITE);
    for (int i = 0; i < 5; i++) {
        g_free(merge_into(forge, "main", "echo >>log"));
        assert_job(0, forge, "");
    }
    forge_push(forge, SET_TIME("A", 101));
    cr_assert_eq(forge_stages(forge), 0, "%s", forge->sandbox->out);
    assert_contains(forge_gate_comment(forge), "against baselines");
    forge_push(forge, SET_TIME("A", 150));
    cr_assert_eq(forge_stages(forge), 1, "%s", forge->sandbox->out);
}
