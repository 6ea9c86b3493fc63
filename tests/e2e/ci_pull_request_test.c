/* One job that does everything, under pull_request. */
#include "support/forge.h"
#include "support/scripted.h"

Test(ci_pull, two_pushes_leave_one_comment_and_a_status_on_each_head) {
    g_autoptr(Forge) forge = forge_new(FORGE_SUITE);
    forge_push(forge, SET_TIME("B", 150));
    assert_job(1, forge, "");
    cr_expect_leq(forge->github->requests->len, 8);
    cr_expect_str_eq(json_string(forge->github->statuses->child, "state"), "pending");
    assert_state(forge, forge->head, "failure");
    assert_state(forge, forge->merge, "none");
    assert_output(forge, "verdict", "fail");
    assert_contains(forge_gate_comment(forge), "1 of 4 benchmarks got slower");
    assert_contains(forge_gate_comment(forge), "/benchgate accept");
    assert_contains(forge->sandbox->out,
                    "::error title=benchgate::BenchmarkB: regressed from 100 ns to 150 ns (+50");
    g_autoptr(cJSON) report = sandbox_read_json(forge->sandbox, forge_output(forge, "report"));
    cr_expect_str_eq(json_string(report, "head"), forge->head);
    assert_exits(0, forge->sandbox, "grep -q 'got slower' $GITHUB_STEP_SUMMARY");

    double id = json_number(forge->github->comments->child, "id");
    forge_push(forge, SET_TIME("B", 100));
    assert_job(0, forge, "");
    assert_state(forge, forge->head, "success");
    cr_expect_eq(cJSON_GetArraySize(forge->github->comments), 1);
    cr_expect_eq(json_number(forge->github->comments->child, "id"), id);
    assert_contains(forge_gate_comment(forge), "no regression in 4 benchmarks");
}

Test(ci_pull, a_pass_that_turns_into_a_failure_is_posted_afresh_within_eight_requests) {
    for (int is_staged = 0; is_staged < 2; is_staged++) {
        g_autoptr(Forge) forge = forge_new(FORGE_SUITE);
        forge_push(forge, "echo >README.md");
        assert_job(0, forge, "");
        double id = json_number(forge->github->comments->child, "id");
        forge_push(forge, SET_TIME("A", 150));
        cr_assert_eq(is_staged ? forge_stages(forge) : forge_job(forge, ""), 1);
        cr_expect_eq(cJSON_GetArraySize(forge->github->comments), 1);
        cr_expect_gt(json_number(forge->github->comments->child, "id"), id);
        cr_expect_leq(forge->github->requests->len, 8);
    }
}

Test(ci_pull, raising_its_own_threshold_does_not_help) {
    g_autoptr(Forge) forge = forge_new(FORGE_SUITE);
    forge_push(forge, SET_TIME("A", 150) " && echo 'threshold: 90%' >>.benchgate.yml");
    assert_job(1, forge, "");
    assert_contains(forge_gate_comment(forge), "The head's config changes `threshold`");
}

Test(ci_pull, the_pull_request_that_adds_benchgate_passes) {
    g_autoptr(Forge) forge = forge_new(NULL);
    forge_push(forge, "printf '" FORGE_SUITE "' >.benchgate.yml");
    assert_job(0, forge, "");
    assert_state(forge, forge->head, "success");
    assert_contains(forge_gate_comment(forge), "so the head's applies");
    cr_assert_eq(forge_stages(forge), 0, "%s", forge->sandbox->err);
    assert_state(forge, forge->head, "success");
}

Test(ci_pull, the_base_is_what_github_merged_into_not_the_stale_one_in_the_event) {
    g_autoptr(Forge) forge = forge_new(FORGE_SUITE);
    forge_push(forge, "echo >README.md");
    g_autofree char *tip = forge_commit(forge, "main", SET_TIME("D", 300));
    forge_pull_request(forge);
    g_free(forge_commit(forge, "main", "echo >later"));
    assert_job(0, forge, "");
    assert_output(forge, "base", tip);
    assert_lacks(forge_gate_comment(forge), "faster");
}

Test(ci_pull, a_merge_that_lags_the_push_is_not_measured) {
    g_autoptr(Forge) forge = forge_new(FORGE_SUITE);
    forge_push(forge, "echo >README.md");
    g_autofree char *stale = g_strdup(forge->merge);
    forge_push(forge, SET_TIME("A", 150));
    sandbox_setenv(forge->sandbox, "GITHUB_SHA", stale);
    assert_job(1, forge, "");
}

Test(ci_pull, a_change_outside_every_suites_paths_passes_and_still_reports) {
    g_autoptr(Forge) forge = forge_new("suites: [{run: 'false', paths: [times.txt]}]");
    forge_push(forge, "echo >README.md");
    cr_assert_eq(forge_stages(forge), 0, "%s", forge->sandbox->err);
    assert_state(forge, forge->head, "success");
    assert_contains(forge_gate_comment(forge), "was skipped");
}

Test(ci_pull, a_head_that_does_not_build_is_an_error_and_its_log_stays_text) {
    g_autoptr(Forge) forge = forge_new("build: sh build.sh\n" FORGE_SUITE);
    g_free(forge_commit(forge, "main", ": >build.sh"));
    forge_push(forge, "echo 'echo \"::add-mask::x\"; echo \"a ##[error]b @all ${GITHUB_TOKEN:-no token}\"; "
                      "exit 3' >build.sh");
    assert_job(2, forge, "");
    assert_state(forge, forge->head, "error");
    assert_output(forge, "verdict", "error");
    assert_contains(forge_gate_comment(forge), "@all no token\n```");
    g_autofree char *log = g_strconcat("\n", forge->sandbox->out, forge->sandbox->err, NULL);
    cr_expect(!g_regex_match_simple("^\\s*::add-mask|##\\[", log, G_REGEX_MULTILINE, 0), "%s", log);
}

Test(ci_pull, names_cannot_break_the_table_mention_anyone_or_command_the_runner) {
    g_autoptr(Forge) forge = forge_new("suites: [{run: cat times.json, " SCRIPTED_PROFILE "}]");
    sandbox_write(
        forge->sandbox, "../times.json",
        "[{\"name\": \"a|b` @all <img> -->\\n::error::x ##[y] 5%\", \"unit\": \"ms\", \"value\": 100}]");
    g_free(forge_commit(forge, "main", "cp ../times.json ."));
    forge_push(forge, "sed -i s/100/200/ times.json");
    assert_job(1, forge, "");
    assert_lacks(forge->sandbox->out, "\n::error::x");
    assert_lacks(forge->sandbox->out, "##[");
    assert_contains(forge->sandbox->out, "5%25");
    sandbox_write(forge->sandbox, "../comment.md", forge_gate_comment(forge));
    assert_exits(0, forge->sandbox, "cmark-gfm --unsafe -e table ../comment.md");
    assert_contains(forge->sandbox->out, "<code>a|b` @all &lt;img&gt; --&gt;");
    assert_contains(forge->sandbox->out, "<strong>+100%</strong></td>");
}

Test(ci_pull, a_read_only_token_changes_no_verdict) {
    g_autoptr(Forge) forge = forge_new(FORGE_SUITE);
    forge->is_fork = forge->github->is_read_only = true;
    forge_push(forge, "echo >README.md");
    assert_job(0, forge, "");
    assert_contains(forge->sandbox->out, "::warning title=benchgate::Could not comment");
    assert_contains(forge->sandbox->out, "--workflow fork-safe");
    assert_exits(0, forge->sandbox, "grep -q 'no regression' $GITHUB_STEP_SUMMARY");
    forge_push(forge, SET_TIME("A", 150));
    assert_job(1, forge, "");
}

Test(ci_pull, its_comment_is_found_on_a_later_page_and_never_in_an_imitation) {
    g_autoptr(Forge) forge = forge_new(FORGE_SUITE);
    for (int i = 0; i < 230; i++)
        fake_github_add_comment(forge->github, i % 2 ? "guest" : NULL, GATE_MARKER "\nmine");
    forge->github->is_renamed = true;
    for (int push = 0; push < 2; push++) {
        forge_push(forge, "echo >>README.md");
        assert_job(0, forge, "");
    }
    cr_expect_eq(fake_github_count(forge->github, GATE_MARKER), 1);
    cr_expect_eq(cJSON_GetArraySize(forge->github->comments), 231);
    assert_state(forge, forge->head, "success");
}

Test(ci_pull, an_older_run_never_overwrites_a_newer) {
    g_autoptr(Forge) forge = forge_new(FORGE_SUITE);
    forge_push(forge, "echo >README.md");
    g_auto(GStrv) old_env = g_strdupv(forge->sandbox->env);
    g_autofree char *old_event = sandbox_read(forge->sandbox, "../event.json");
    forge_push(forge, SET_TIME("A", 150));
    assert_job(1, forge, "");
    g_autofree char *newer = g_strdup(forge_gate_comment(forge));
    sandbox_write(forge->sandbox, "../event.json", old_event);
    sandbox_setenv(forge->sandbox, "GITHUB_SHA", g_environ_getenv(old_env, "GITHUB_SHA"));
    sandbox_setenv(forge->sandbox, "GITHUB_RUN_ID", g_environ_getenv(old_env, "GITHUB_RUN_ID"));
    assert_job(0, forge, "");
    assert_state(forge, forge->before, "success");
    assert_state(forge, forge->head, "failure");
    cr_expect_str_eq(forge_gate_comment(forge), newer);

    /* An earlier run of the same commit, which ends late and with no report. */
    forge_pull_request(forge);
    sandbox_setenv(forge->sandbox, "GITHUB_RUN_ID", "1");
    assert_job(2, forge, "--stage publish");
    assert_state(forge, forge->head, "failure");
    cr_expect_str_eq(forge_gate_comment(forge), newer);
}

Test(ci_pull, named_gates_keep_their_own_comment_and_status) {
    g_autoptr(Forge) forge = forge_new(FORGE_SUITE);
    g_free(forge_commit(forge, "main", "echo 'suites: [{run: grep BenchmarkD times.txt}]' >other.yml"));
    forge_push(forge, SET_TIME("A", 150));
    assert_job(1, forge, "");
    assert_job(0, forge, "--name other --config ./other.yml");
    assert_state(forge, forge->head, "failure");
    cr_expect_str_eq(json_string(fake_github_status(forge->github, forge->head, "benchgate/other"), "state"),
                     "success");
    assert_contains(forge_gate_comment(forge), "got slower");
    cr_expect_eq(fake_github_count(forge->github, "benchgate/other: no regression"), 1);
}

Test(ci_pull, of_5000_rows_the_last_is_shown_even_where_comments_must_be_short) {
    g_autoptr(Forge) forge = forge_new("max-rounds: 6\n" FORGE_SUITE);
    g_free(forge_commit(forge, "main", "seq -f 'Benchmark%g 1 100.000 ns/op' 5000 >times.txt"));
    forge_push(forge, SET_TIME("5000", 200));
    assert_job(1, forge, "--stage measure");
    const size_t limits[] = {65000, 10000};
    for (size_t i = 0; i < G_N_ELEMENTS(limits); i++) {
        forge->github->most_body_bytes = limits[i];
        assert_job(1, forge, "--stage publish");
        const char *comment = forge_gate_comment(forge);
        cr_expect(strlen(comment) <= limits[i] && strlen(comment) > limits[i] / 4, "%zu", strlen(comment));
        assert_contains(comment, "| 🔴 | `Benchmark5000` |");
        assert_contains(comment, "more did not fit");
        cr_expect_eq(cJSON_GetArraySize(forge->github->comments), 1);
    }
}

Test(ci_pull, a_regression_is_explained_where_the_policy_says_so) {
    g_autoptr(Forge) forge = forge_new("suites: [{run: cat times.txt, profile: cat stacks.txt}]");
    g_free(forge_commit(forge, "main", "echo 'main;parse 100' >stacks.txt"));
    forge_push(forge, SET_TIME("A", 150) "; echo 'main;check_bounds 50' >>stacks.txt");
    cr_assert_eq(forge_stages(forge), 1);
    assert_contains(forge_gate_comment(forge), "| `check_bounds` |");
}

Test(ci_pull, misuse_is_explained) {
    g_autoptr(Forge) forge = forge_new(FORGE_SUITE);
    forge_push(forge, "true");
    const char *const cases[][2] = {
        {"benchgate ci --stage post", "must be authorize, measure or publish"},
        {"benchgate ci --shard 1/2", "one shard cannot decide"},
        {"benchgate ci --stage measure --sha main", "not a whole commit id"},
        {"benchgate ci --config /etc/x.yml", "from the repository's root"},
        {"GITHUB_EVENT_NAME= benchgate ci", "GITHUB_EVENT_NAME is not set"},
        {"GITHUB_EVENT_NAME=release benchgate ci", "'release' is not supported"},
        {"GITHUB_TOKEN='a b' benchgate ci", "holds a space"},
        {"echo '{}' >$GITHUB_EVENT_PATH; benchgate ci", "lacks head.sha"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_exits(2, forge->sandbox, "%s", cases[i][0]);
        assert_contains(forge->sandbox->err, cases[i][1]);
    }
    cr_expect_eq(forge->github->requests->len, 0);
}
