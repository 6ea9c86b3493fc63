/* Runs, commands and pull requests that overlap, and jobs that are started again. */
#include "support/forge.h"

/* A is gone, which ends the run early. B is 9% slower on average, and too noisy to be settled by then. */
#define TWO_FAULTS                                                                                           \
    "sed -i '/Benchmark[AB]/d' times.txt; sed -i 's/cat times.txt/sh noisy.sh/' .benchgate.yml; "            \
    "echo 'cat times.txt; echo >>$ROOT/n; echo BenchmarkB 1 $((102 + $(wc -l <$ROOT/n) * 7 % 21)).000 "      \
    "ns/op' "                                                                                                \
    ">noisy.sh"

static Forge *stopped_early(bool is_fork) {
    Forge *forge = forge_new(FORGE_SUITE);
    forge->is_fork = is_fork;
    forge_push(forge, TWO_FAULTS);
    assert_job(1, forge, "");
    assert_lacks(forge_gate_comment(forge), "| 🔴 | `BenchmarkB`");
    forge_comment(forge, "maintainer", "/benchgate accept obsolete");
    return forge;
}

Test(ci_race, accepting_a_run_that_stopped_early_measures_what_it_left_open) {
    for (int is_staged = 0; is_staged < 2; is_staged++) {
        g_autoptr(Forge) forge = stopped_early(false);
        int statuses = cJSON_GetArraySize(forge->github->statuses);
        cr_assert_eq(is_staged ? forge_stages(forge) : forge_job(forge, ""), 1, "%s", forge->sandbox->out);
        const cJSON *accepted = cJSON_GetArrayItem(forge->github->statuses, statuses);
        cr_expect_str_eq(json_string(accepted, "state"), "pending");
        assert_contains(json_string(accepted, "description"), "others unsettled");
        cr_expect_str_eq(json_string(accepted->next, "state"), "failure");
        assert_contains(forge_reply(forge), "being made again in full");
        assert_contains(forge_gate_comment(forge), "| 🔴 | `BenchmarkB`");
        assert_contains(forge_gate_comment(forge), "| ☑️ | `BenchmarkA`");
    }
}

Test(ci_race, what_is_settled_is_the_merge_that_was_accepted) {
    g_autoptr(Forge) forge = forge_new("on-inconclusive: fail\n" FORGE_SUITE);
    g_free(forge_commit(forge, "main",
                        "sed -i /BenchmarkB/d times.txt; echo 0 >slower; echo 'cat times.txt' >noisy.sh; sed "
                        "-i 's/cat times.txt/sh noisy.sh/' .benchgate.yml"));
    g_free(forge_commit(forge, "change", "sed -i /BenchmarkA/d times.txt; echo 1 >slower"));
    g_free(forge_commit(forge, "main",
                        "echo 'echo >>$ROOT/$BENCHGATE_SIDE; echo BenchmarkB 1 $((100 + $(cat slower) * (2 + "
                        "$(wc -l <$ROOT/$BENCHGATE_SIDE) * 7 % 21))).000 ns/op' >>noisy.sh"));
    forge_push(forge, "true");
    assert_job(1, forge, "");
    assert_lacks(forge_gate_comment(forge), "| 🔴 | `BenchmarkB`");
    forge_comment(forge, "maintainer", "/benchgate accept obsolete");
    cr_assert_eq(forge_stages(forge), 1, "%s", forge->sandbox->out);
    assert_contains(forge_gate_comment(forge), "| 🔴 | `BenchmarkB`");

    /* Main moves, and GitHub merges again, before the measuring job starts. */
    g_autofree char *flags = forge_resolve(forge, "main");
    replace_string(&flags, g_strdup_printf("--sha %s --base %s --stage measure", forge->head, flags));
    g_autofree char *publish = g_strconcat(flags, " --stage publish", NULL);
    g_free(forge_commit(forge, "main", "echo >README.md"));
    forge_pull_request(forge);
    forge_comment(forge, "maintainer", "/benchgate run");
    assert_job(1, forge, flags);
    assert_job(1, forge, publish);
    assert_contains(forge_gate_comment(forge), "| 🔴 | `BenchmarkB`");
}

/* Only the merge is slow. The event is the push, whose job has not run. */
static Forge *slow_when_merged(void) {
    Forge *forge = forge_new(FORGE_SUITE);
    g_free(forge_commit(forge, "main",
                        "echo 0 >slower; sed -i 's/cat times.txt/sh bench.sh/' .benchgate.yml; "
                        "echo 'cat times.txt' >bench.sh"));
    g_free(forge_commit(forge, "change", "echo 1 >slower"));
    g_free(forge_commit(forge, "main",
                        "echo 'echo BenchmarkE 1 $((100 + 200 * $(cat slower))).000 ns/op' >>bench.sh"));
    forge_push(forge, "true");
    return forge;
}

Test(ci_race, a_comment_before_the_first_result_measures_the_merge_as_does_the_next) {
    g_autoptr(Forge) forge = slow_when_merged();
    for (int i = 0; i < 2; i++) {
        forge_comment(forge, "maintainer", "/benchgate run");
        cr_assert_eq(forge_stages(forge), 1, "%s", forge->sandbox->out);
        assert_state(forge, forge->head, "failure");
    }
}

Test(ci_race, neither_a_dispatch_nor_a_lost_merge_turns_a_failed_merge_green) {
    g_autoptr(Forge) forge = slow_when_merged();
    assert_job(1, forge, "");
    forge_event(forge, "workflow_dispatch", "main", "'ref': 'refs/heads/main', 'inputs': {'pr': '7'}");
    assert_job(1, forge, "");
    forge_comment(forge, "maintainer", "/benchgate run");
    assert_exits(0, forge->sandbox, "git update-ref -d refs/pull/7/merge");
    assert_job(2, forge, "");
    assert_state(forge, forge->head, "error");
    assert_contains(forge_gate_comment(forge), "now has no test merge");
}

Test(ci_race, a_settled_failure_is_published_after_the_pull_request_has_closed) {
    g_autoptr(Forge) forge = stopped_early(false);
    assert_job(0, forge, "--stage authorize");
    g_autofree char *measure =
        g_strdup_printf("--sha %s --base %s --stage measure", forge->head, forge_output(forge, "base"));
    g_autofree char *publish = g_strconcat(measure, " --stage publish", NULL);
    cJSON_SetValuestring(cJSON_GetObjectItemCaseSensitive(forge->github->pull, "state"), "closed");
    assert_job(1, forge, measure);
    assert_job(1, forge, publish);
    assert_state(forge, forge->head, "failure");
}

Test(ci_race, acceptance_is_no_approval_of_a_fork) {
    g_autoptr(Forge) forge = stopped_early(true);
    assert_job(0, forge, "--stage authorize");
    assert_output(forge, "run", "false");
    assert_state(forge, forge->head, "pending");
    assert_contains(forge_reply(forge), forge->head);
    assert_job(0, forge, "--stage measure");
    assert_output(forge, "verdict", "");
}

/* The run for the push began before the command's did, and ends while that is waiting for a runner. */
Test(ci_race, a_result_that_came_after_the_command_is_not_accepted) {
    for (int is_edit = 0; is_edit < 2; is_edit++) {
        g_autoptr(Forge) forge = forge_new(FORGE_SUITE);
        forge_push(forge, SET_TIME("A", 150));
        if (is_edit)
            assert_job(1, forge, "");
        forge_comment(forge, "maintainer", "/benchgate accept A is fine");
        g_autofree char *command = sandbox_read(forge->sandbox, "../event.json");
        forge_push(forge, SET_TIME("B", 150));
        assert_job(1, forge, "");
        forge_event(forge, "issue_comment", "main", "%s", "");
        sandbox_write(forge->sandbox, "../event.json", command);
        assert_job(0, forge, "");
        assert_contains(forge_reply(forge), "newer than the command");
        assert_state(forge, forge->head, "failure");
    }
}

Test(ci_race, publishing_an_old_report_again_changes_nothing_but_measuring_again_does) {
    g_autoptr(Forge) forge =
        forge_new("explain: false\nsuites: [{name: micro, run: cat $ROOT/$BENCHGATE_SIDE}]");
    assert_exits(0, forge->sandbox, "cp times.txt $ROOT/base; cp times.txt $ROOT/head");
    forge_push(forge, "true");
    assert_job(0, forge, "--stage measure --report $ROOT/old.json");
    assert_job(0, forge, "--stage publish --report $ROOT/old.json");
    assert_exits(0, forge->sandbox, "sed -i s/100/150/ $ROOT/head");
    forge_pull_request(forge);
    assert_job(1, forge, "");

    forge_pull_request(forge);
    assert_job(2, forge, "--stage publish");

    sandbox_setenv(forge->sandbox, "GITHUB_RUN_ID", "1");
    sandbox_setenv(forge->sandbox, "GITHUB_RUN_ATTEMPT", "2");
    assert_job(0, forge, "--stage publish --report $ROOT/old.json");
    assert_state(forge, forge->head, "error");
    assert_exits(0, forge->sandbox, "cp $ROOT/base $ROOT/head");
    assert_job(0, forge, "");
    assert_state(forge, forge->head, "success");
}

Test(ci_race, announcing_a_run_again_leaves_its_verdict) {
    g_autoptr(Forge) forge = forge_new(FORGE_SUITE);
    forge_push(forge, "true");
    assert_job(0, forge, "");
    forge_workflow_run(forge, "requested");
    sandbox_setenv(forge->sandbox, "GITHUB_RUN_ATTEMPT", "2");
    assert_job(0, forge, "--stage authorize");
    assert_state(forge, forge->head, "success");
}

/* The change fails against main, as pull request 8, and is within the threshold of `loose`, as number 7. */
static Forge *two_targets(void) {
    Forge *forge = forge_new(FORGE_SUITE);
    FakeGitHub *github = forge->github;
    g_free(forge_commit(forge, "loose", "echo 'threshold: 100%' >>.benchgate.yml"));
    forge_push(forge, SET_TIME("A", 150));
    assert_job(1, forge, "");
    cJSON_AddItemToArray(github->sibling_comments, cJSON_DetachItemFromArray(github->comments, 0));
    github->sibling = cJSON_Duplicate(github->pull, true);
    cJSON_SetNumberValue(cJSON_GetObjectItemCaseSensitive(github->sibling, "number"), 8);
    cJSON_SetValuestring(
        cJSON_GetObjectItemCaseSensitive(cJSON_GetObjectItemCaseSensitive(github->pull, "base"), "ref"),
        "loose");
    forge->target = "loose";
    forge_pull_request(forge);
    return forge;
}

Test(ci_race, a_pass_does_not_cover_the_failure_of_a_pull_request_with_the_same_head) {
    g_autoptr(Forge) forge = two_targets();
    assert_job(0, forge, "");
    assert_contains(forge_gate_comment(forge), "no regression");
    assert_state(forge, forge->head, "failure");
    assert_contains(json_string(fake_github_status(forge->github, forge->head, "benchgate"), "description"),
                    "#8, into main: 1 of 4");
    forge->github->refused = "/issues/8/";
    assert_job(0, forge, "");
    assert_state(forge, forge->head, "error");
    g_clear_pointer(&forge->github->sibling, cJSON_Delete);
    assert_job(0, forge, "");
    assert_state(forge, forge->head, "success");
}

Test(ci_race, the_pair_publishes_to_the_pull_request_that_was_measured) {
    g_autoptr(Forge) forge = two_targets();
    assert_job(0, forge, "--stage measure");
    forge_workflow_run(forge, "completed");
    assert_job(0, forge, "--stage publish");
    assert_contains(forge_gate_comment(forge), "against `loose`");
    assert_state(forge, forge->head, "failure");
}
