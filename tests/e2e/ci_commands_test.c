/* Comment commands, approval and acceptance. */
#include "support/forge.h"

static void assert_declined(Forge *forge, const char *why) {
    unsigned replies = fake_github_count(forge->github, REPLY_MARKER);
    int statuses = cJSON_GetArraySize(forge->github->statuses);
    assert_job(0, forge, "--stage authorize");
    assert_output(forge, "run", "false");
    assert_output(forge, "sha", "");
    cr_expect_eq(fake_github_count(forge->github, REPLY_MARKER), replies + 1);
    cr_expect_eq(cJSON_GetArraySize(forge->github->statuses), statuses);
    assert_contains(forge_reply(forge), why);
}

static void assert_offers_the_head(Forge *forge) {
    g_autofree char *line = g_strdup_printf("\n/ok to test %s\n", forge->head);
    assert_contains(forge_reply(forge), line);
}

static Forge *slow_fork(void) {
    Forge *forge = forge_new(FORGE_SUITE);
    forge->is_fork = true;
    forge_push(forge, SET_TIME("A", 150));
    return forge;
}

Test(ci_command, a_fork_runs_only_on_its_whole_sha_and_a_push_voids_that) {
    g_autoptr(Forge) forge = slow_fork();
    forge_comment(forge, "maintainer", "/ok to test");
    assert_declined(forge, "whole id");
    assert_offers_the_head(forge);
    forge_comment(forge, "maintainer", "/ok to test %.12s", forge->head);
    assert_declined(forge, "whole id");
    forge_comment(forge, "maintainer", "/benchgate run");
    assert_declined(forge, "not been approved");

    forge_comment(forge, "maintainer", " /OK  to Test %s\r\n", forge->head);
    cr_assert_eq(forge_stages(forge), 1, "%s", forge->sandbox->err);
    assert_state(forge, forge->head, "failure");
    cr_expect_eq(forge->github->reactions->len, 1);
    forge_comment(forge, "maintainer", "/benchgate run");
    assert_job(0, forge, "--stage authorize");
    assert_output(forge, "sha", forge->head);
    assert_output(forge, "command", "run");

    forge_push(forge, "echo >more");
    forge_comment(forge, "maintainer", "/ok to test %s", forge->before);
    assert_declined(forge, "is not the head");
    assert_offers_the_head(forge);
    forge_comment(forge, "guest", "/ok to test %s", forge->head);
    assert_declined(forge, "write permission");
    forge_comment(forge, "maintainer", "/benchgate bisect");
    assert_declined(forge, "not been approved");
}

Test(ci_command, a_push_after_the_approval_is_not_what_runs) {
    g_autoptr(Forge) forge = slow_fork();
    g_autofree char *main_tip = forge_resolve(forge, "main");
    forge_push(forge, SET_TIME("A", 100));
    forge_comment(forge, "maintainer", "/ok to test %s", forge->before);
    g_autofree char *measure = g_strdup_printf("--sha %s --base %s --stage measure", forge->before, main_tip);
    g_autofree char *publish = g_strconcat(measure, " --stage publish", NULL);
    assert_job(1, forge, measure);
    assert_job(1, forge, publish);
    assert_state(forge, forge->before, "failure");
    assert_state(forge, forge->head, "none");
    cr_expect_eq(fake_github_count(forge->github, GATE_MARKER), 0);
}

Test(ci_command, one_job_never_runs_a_fork_under_a_privileged_event) {
    g_autoptr(Forge) forge = forge_new(FORGE_SUITE);
    forge->is_fork = true;
    forge_push(forge, "echo 'build: touch $ROOT/ran' >>.benchgate.yml");
    sandbox_setenv(forge->sandbox, "GITHUB_EVENT_NAME", "pull_request_target");
    assert_job(2, forge, "");
    assert_job(0, forge, "--stage measure");
    forge_comment(forge, "maintainer", "/ok to test %s", forge->head);
    assert_job(2, forge, "");
    assert_contains(forge_reply(forge), "separate authorize, measure and publish jobs");
    forge_event(forge, "workflow_dispatch", "main", "'inputs': {'pr': '7'}");
    assert_job(2, forge, "--stage authorize");
    assert_output(forge, "run", "false");
    forge_workflow_run(forge, "completed");
    assert_job(2, forge, "--stage measure");
    assert_job(2, forge, "");
    forge_comment(forge, "guest", "/ok to test %s", forge->head);
    assert_job(0, forge, "--stage measure");
    assert_exits(1, forge->sandbox, "test -e $ROOT/ran");
}

Test(ci_command, the_base_is_the_pull_requests_own_however_far_it_has_moved) {
    g_autoptr(Forge) forge = forge_new(FORGE_SUITE);
    g_autofree char *start = forge_commit(forge, "release-1", SET_TIME("A", 200));
    forge->target = "release-1";
    forge_push(forge, SET_TIME("C", 150));
    g_autofree char *tip = forge_commit(forge, "release-1",
                                        "for i in $(seq 40); do git commit -q --allow-empty -m $i; done; "
                                        "echo 'threshold: 20%' >>.benchgate.yml; " SET_TIME("A", 50));
    forge_comment(forge, "maintainer", "/ok to test");
    assert_job(1, forge, "");
    assert_output(forge, "base", tip);
    g_autofree char *against = g_strdup_printf("against `release-1` at `%.7s` · threshold 20%%", start);
    assert_contains(forge_gate_comment(forge), against);
    assert_contains(forge_gate_comment(forge), "1 of 4 benchmarks got slower");
}

Test(ci_command, acceptance_holds_for_those_rows_at_that_size) {
    g_autoptr(Forge) forge = forge_new(FORGE_SUITE);
    forge_push(forge, SET_TIME("A", 150));
    forge_comment(forge, "maintainer", "/benchgate accept in advance");
    assert_declined(forge, "no result for the head");
    forge_pull_request(forge);
    assert_job(1, forge, "");
    forge_comment(forge, "guest", "/benchgate accept mine");
    assert_declined(forge, "write permission");
    forge_comment(forge, "maintainer", "/benchgate accept");
    assert_declined(forge, "Say why");
    forge_comment(forge, "maintainer", "/benchgate accept before the run began");
    sandbox_setenv(forge->sandbox, "GITHUB_RUN_ID", "1");
    assert_declined(forge, "newer than the command");

    forge_comment(forge, "maintainer", "/Benchgate ACCEPT bounds\r\nchecks --> @all");
    assert_job(0, forge, "");
    assert_state(forge, forge->head, "success");
    assert_contains(forge_gate_comment(forge), "benchgate: 1 regression accepted");
    assert_contains(forge_gate_comment(forge), "Accepted by `maintainer`: bounds checks");
    assert_lacks(forge_gate_comment(forge), "@all");
    assert_lacks(forge_gate_comment(forge), "🔴");

    forge_push(forge, SET_TIME("A", 153));
    cr_assert_eq(forge_stages(forge), 0, "%s", forge->sandbox->out);
    assert_contains(forge_gate_comment(forge), "Accepted by `maintainer`");
    g_autofree char *group = forge_enqueue(forge);
    assert_job(0, forge, "");
    assert_state(forge, group, "success");
    forge_push(forge, SET_TIME("A", 190));
    assert_job(1, forge, "");
    forge_push(forge, SET_TIME("A", 150) "; " SET_TIME("B", 150));
    assert_job(1, forge, "");
    assert_contains(forge_gate_comment(forge), "| 🔴 | `BenchmarkB`");
}

Test(ci_command, an_accepted_failure_does_not_end_the_run_before_a_new_one_is_settled) {
    g_autoptr(Forge) forge = forge_new(FORGE_SUITE);
    forge_push(forge, "sed -i /BenchmarkA/d times.txt");
    assert_job(1, forge, "");
    forge_comment(forge, "maintainer", "/benchgate accept obsolete");
    assert_job(0, forge, "");
    /* B is 9% slower on average, and noisy. */
    forge_push(forge, "sed -i /BenchmarkB/d times.txt; sed -i 's/cat times.txt/sh noisy.sh/' .benchgate.yml; "
                      "echo 'cat times.txt; echo >>$ROOT/n; echo BenchmarkB 1 "
                      "$((102 + $(wc -l <$ROOT/n) * 7 % 21)).000 ns/op' >noisy.sh");
    assert_job(1, forge, "");
    assert_contains(forge->sandbox->err, "measuring again");
    assert_contains(forge_gate_comment(forge), "| 🔴 | `BenchmarkB`");
}

Test(ci_command, doubt_that_fails_the_gate_can_be_accepted) {
    g_autoptr(Forge) forge =
        forge_new("on-inconclusive: fail\nmax-rounds: 3\nexplain: false\nsuites: [{run: sh noisy.sh}]");
    g_free(forge_commit(forge, "main",
                        "echo 'echo >>$ROOT/$BENCHGATE_SIDE; "
                        "echo BenchmarkA 1 $((100 + $(wc -l <$ROOT/$BENCHGATE_SIDE) % 3 * $(cat "
                        "spread))).000 ns/op' >noisy.sh; echo 0 >spread"));
    forge_push(forge, "echo 8 >spread");
    assert_job(1, forge, "");
    assert_output(forge, "verdict", "inconclusive");
    assert_state(forge, forge->head, "failure");
    forge_comment(forge, "maintainer", "/benchgate accept noise");
    assert_job(0, forge, "");
    assert_state(forge, forge->head, "success");
    forge_push(forge, "echo >README.md");
    assert_job(0, forge, "");
}

Test(ci_command, an_error_cannot_be_accepted_nor_a_pull_state_pasted) {
    g_autoptr(Forge) forge = forge_new(FORGE_SUITE);
    forge_push(forge, SET_TIME("A", 150));
    assert_job(1, forge, "");
    forge_comment(forge, "maintainer", "/benchgate accept fine");
    assert_job(0, forge, "");
    fake_github_add_comment(forge->github, "guest", forge_gate_comment(forge));
    cJSON_DeleteItemFromArray(forge->github->comments, 0);
    forge_pull_request(forge);
    assert_job(1, forge, "");

    forge_push(forge, "rm times.txt");
    assert_job(2, forge, "");
    forge_comment(forge, "maintainer", "/benchgate accept anyway");
    assert_declined(forge, "nothing to accept");
    assert_state(forge, forge->head, "error");
}

Test(ci_command, a_filtered_run_replies_and_leaves_the_status_red) {
    g_autoptr(Forge) forge = forge_new(FORGE_SUITE);
    forge_push(forge, SET_TIME("A", 150));
    assert_job(1, forge, "");
    forge_comment(forge, "maintainer", "/benchgate run `*kB`");
    cr_assert_eq(forge_stages(forge), 0, "%s", forge->sandbox->err);
    assert_output(forge, "filter", "*kB");
    assert_contains(forge_reply(forge), "no regression in 1 benchmark (filtered)");
    assert_contains(forge_gate_comment(forge), "got slower");
    assert_state(forge, forge->head, "failure");
}

Test(ci_command, bisect_replies_with_the_commit_and_leaves_the_status) {
    g_autoptr(Forge) forge = forge_new(FORGE_SUITE);
    forge_push(forge, "echo >one");
    forge_push(forge, SET_TIME("B", 150));
    g_autofree char *culprit = g_strndup(forge->head, 7);
    forge_push(forge, "echo >three");
    g_free(forge_commit(forge, "main", "echo >later"));
    forge_comment(forge, "maintainer", "/benchgate bisect");
    cr_assert_eq(forge_stages(forge), 0, "%s", forge->sandbox->err);
    assert_contains(forge_reply(forge), culprit);
    assert_contains(forge_reply(forge), "BenchmarkB");
    assert_state(forge, forge->head, "none");
    assert_exits(0, forge->sandbox, "rm -r $RUNNER_TEMP");
    assert_job(2, forge, "--stage publish");
    assert_contains(forge_reply(forge), "The bisection failed");
}

Test(ci_command, every_command_is_answered_and_talk_costs_no_request) {
    g_autoptr(Forge) forge = forge_new("approval-phrase: /bench it\n" FORGE_SUITE);
    forge_push(forge, "true");
    const char *const answered[][3] = {
        {"maintainer", "/benchgate help", "`/bench it SHA`"},
        {"maintainer", "/benchgate acept x", "Did you mean `/benchgate accept`?"},
        {"maintainer", "Thanks!\n/bench it", "whole comment"},
        {"ghost", "/benchgate run", "write permission"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(answered); i++) {
        forge_comment(forge, answered[i][0], "%s", answered[i][1]);
        assert_declined(forge, answered[i][2]);
    }
    forge_comment(forge, "maintainer", "/ok to test");
    assert_job(0, forge, "");
    cr_expect_eq(forge->github->requests->len, 0);
    forge_comment(forge, "maintainer", "/bench it");
    assert_exits(0, forge->sandbox, "sed -i s/created/edited/ $GITHUB_EVENT_PATH");
    assert_job(0, forge, "");
    cr_expect_eq(forge->github->requests->len, 0);

    forge_comment(forge, "maintainer", "/bench it");
    forge->github->fault = (Fault){1, 1, 403};
    assert_declined(forge, "could not be checked");
    forge_comment(forge, "maintainer", "/bench it");
    forge->github->fault = (Fault){3, 1, 403};
    assert_job(0, forge, "--stage authorize");
    assert_output(forge, "run", "true");
    assert_contains(forge_reply(forge), "Started");
    cJSON_ReplaceItemInObjectCaseSensitive(forge->github->pull, "state", cJSON_CreateString("closed"));
    assert_declined(forge, "closed");
}
