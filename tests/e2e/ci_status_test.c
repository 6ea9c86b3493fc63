/* Which status stands when events come late, requests fail, targets change and entries queue. */
#include "support/forge.h"

#define SIDE_SUITE "explain: false\nsuites: [{name: micro, run: cat $ROOT/$BENCHGATE_SIDE}]"

/* An event that can be given to a job again. */
typedef struct {
    GStrv env;
    char *event;
} SavedEvent;

static void saved_event_clear(SavedEvent *saved) {
    g_strfreev(saved->env);
    g_free(saved->event);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SavedEvent, saved_event_clear)

static SavedEvent save_event(Forge *forge) {
    return (SavedEvent){g_strdupv(forge->sandbox->env), sandbox_read(forge->sandbox, "../event.json")};
}

static void replay(Forge *forge, const SavedEvent *saved) {
    g_strfreev(forge->sandbox->env);
    forge->sandbox->env = g_strdupv(saved->env);
    sandbox_write(forge->sandbox, "../event.json", saved->event);
}

static void retarget(Forge *forge, const char *branch) {
    cJSON *base = cJSON_GetObjectItemCaseSensitive(forge->github->pull, "base");
    cJSON_SetValuestring(cJSON_GetObjectItemCaseSensitive(base, "ref"), branch);
    forge->target = branch;
}

Test(ci_status, a_start_that_is_announced_after_the_end_changes_nothing) {
    g_autoptr(Forge) forge = forge_new(FORGE_SUITE);
    forge_push(forge, "true");
    assert_job(0, forge, "--stage measure");
    forge_workflow_run(forge, "requested");
    g_auto(SavedEvent) start = save_event(forge);
    forge->run--;
    forge_workflow_run(forge, "completed");
    forge->github->finds_no_label = true;
    assert_job(0, forge, "--stage publish");
    replay(forge, &start);
    assert_job(0, forge, "--stage authorize");
    assert_state(forge, forge->head, "success");
    forge_workflow_run(forge, "requested");
    assert_job(0, forge, "--stage authorize");
    assert_state(forge, forge->head, "pending");
}

Test(ci_status, a_late_pass_gives_way_to_a_later_run_even_with_no_comment) {
    g_autoptr(Forge) forge = forge_new(SIDE_SUITE);
    forge->github->refused = "/comments";
    assert_exits(0, forge->sandbox, "cp times.txt $ROOT/base; cp times.txt $ROOT/head");
    forge_push(forge, "true");
    g_auto(SavedEvent) early = save_event(forge);
    assert_job(0, forge, "--stage measure --report $ROOT/early.json");
    forge_pull_request(forge);
    g_auto(SavedEvent) later = save_event(forge);
    assert_job(0, forge, "--stage authorize");
    replay(forge, &early);
    forge_job(forge, "--stage publish --report $ROOT/early.json");
    assert_state(forge, forge->head, "pending");

    replay(forge, &later);
    assert_exits(0, forge->sandbox, "sed -i s/100/150/ $ROOT/head");
    assert_job(1, forge, "");
    replay(forge, &early);
    assert_job(0, forge, "--stage authorize");
    forge_job(forge, "--stage publish --report $ROOT/early.json");
    assert_state(forge, forge->head, "failure");
}

Test(ci_status, an_old_run_that_is_repeated_on_its_old_base_does_not_cover_a_failure) {
    g_autoptr(Forge) forge = forge_new("explain: false\nsuites: [{run: 'echo BenchmarkA 1 $((100 + $(cat * "
                                       "| grep -c ^$) / 2 * 100)).0 ns/op'}]");
    forge_push(forge, "echo >a");
    assert_job(0, forge, "");
    g_auto(SavedEvent) old = save_event(forge);
    assert_exits(0, forge->sandbox, "git tag old-merge %s", forge->merge);
    g_free(forge_commit(forge, "main", "echo >b"));
    forge_pull_request(forge);
    assert_job(1, forge, "");
    replay(forge, &old);
    sandbox_setenv(forge->sandbox, "GITHUB_RUN_ATTEMPT", "2");
    assert_job(0, forge, "");
    assert_state(forge, forge->head, "failure");
    assert_contains(forge_gate_comment(forge), "got slower");
}

Test(ci_status, a_pass_is_not_green_while_something_cannot_be_read) {
    g_autoptr(Forge) forge = forge_new(FORGE_SUITE);
    forge_push(forge, "true");
    assert_job(0, forge, "--stage measure");
    const char *const refused[] = {"GET /pulls", "GET /commits/\\w+/statuses"};
    for (size_t i = 0; i < G_N_ELEMENTS(refused); i++) {
        forge->github->refused = refused[i];
        forge_job(forge, "--stage publish");
        assert_state(forge, forge->head, "error");
    }
    forge->github->refused = NULL;
    forge->github->is_version_retired = true;
    assert_job(0, forge, "--stage publish");
    assert_state(forge, forge->head, "success");
}

Test(ci_status, a_result_against_the_old_target_is_not_green) {
    g_autoptr(Forge) forge = forge_new(FORGE_SUITE);
    g_free(forge_commit(forge, "loose", "echo 'threshold: 100%' >>.benchgate.yml"));
    g_free(forge_commit(forge, "main", "echo >README.md"));
    forge->target = "loose";
    forge_push(forge, SET_TIME("A", 150));
    retarget(forge, "main");
    assert_job(0, forge, "");
    assert_state(forge, forge->head, "pending");

    /* GitHub's merge is still the one into the old target. */
    g_autofree char *pull = json_print_compact(forge->github->pull);
    forge_event(forge, "pull_request", forge->merge,
                "'action': 'edited', 'changes': {'base': {}}, 'number': 7, 'pull_request': %s", pull);
    assert_job(1, forge, "");
    assert_state(forge, forge->head, "failure");
}

Test(ci_status, a_pull_request_with_the_same_head_must_have_a_result_if_its_target_is_gated) {
    g_autoptr(Forge) forge = forge_new(FORGE_SUITE);
    g_free(forge_commit(forge, "other", "true"));
    forge_push(forge, "true");
    retarget(forge, "other");
    forge->github->sibling = cJSON_Duplicate(forge->github->pull, true);
    cJSON_SetNumberValue(cJSON_GetObjectItemCaseSensitive(forge->github->sibling, "number"), 8);
    retarget(forge, "main");
    assert_job(0, forge, "");
    assert_state(forge, forge->head, "pending");
    g_free(forge_commit(forge, "other", "rm .benchgate.yml"));
    assert_job(0, forge, "");
    assert_state(forge, forge->head, "success");
}

Test(ci_status, a_failure_from_another_branch_at_the_same_commit_holds_while_its_pull_request_exists) {
    g_autoptr(Forge) forge = forge_new(FORGE_SUITE);
    FakeGitHub *github = forge->github;
    g_free(forge_commit(forge, "loose", "echo 'threshold: 100%' >>.benchgate.yml"));
    forge_push(forge, SET_TIME("A", 150));
    github->sibling = cJSON_Duplicate(github->pull, true);
    cJSON_SetNumberValue(cJSON_GetObjectItemCaseSensitive(github->sibling, "number"), 8);
    github->finds_no_label = true;
    g_autofree char *pull = json_print_compact(github->sibling);
    forge_event(forge, "pull_request", forge->merge, "'number': 8, 'pull_request': %s", pull);
    assert_job(1, forge, "");
    retarget(forge, "loose");
    forge_pull_request(forge);
    assert_job(0, forge, "");
    assert_state(forge, forge->head, "failure");
    g_clear_pointer(&github->sibling, cJSON_Delete);
    assert_job(0, forge, "");
    assert_state(forge, forge->head, "success");
}

Test(ci_status, a_submodule_with_an_ssh_address_is_asked_for_with_the_token) {
    g_autoptr(Forge) forge = forge_new(FORGE_SUITE);
    sandbox_setenv(forge->sandbox, "GIT_SSH_COMMAND", "false");
    forge_push(forge, "git config -f .gitmodules submodule.lib.path lib; mkdir lib; "
                      "git config -f .gitmodules submodule.lib.url git@127.0.0.1:api/v3/repos/own/r/lib; "
                      "git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),lib");
    assert_job(2, forge, "");
    cr_expect(g_ptr_array_find_with_equal_func(
        forge->github->requests, "GET /lib/info/refs?service=git-upload-pack", g_str_equal, NULL));
}

/* Makes the entry behind `ahead` the event, and returns its commit. */
static char *queue_behind(Forge *forge, const char *ahead, const char *script) {
    g_autofree char *base = forge_resolve(forge, ahead);
    assert_exits(0, forge->sandbox,
                 "git checkout -q --detach %s && %s && git commit -qam %u --allow-empty && "
                 "git update-ref refs/heads/gh-readonly-queue/main/pr-7-%u HEAD",
                 base, script, forge->run, forge->run);
    char *entry = forge_resolve(forge, "HEAD");
    forge_event(forge, "merge_group", entry,
                "'merge_group': {'head_sha': '%s', 'base_sha': '%s', 'base_ref': 'refs/heads/main'}", entry,
                base);
    return entry;
}

Test(ci_status, an_entry_of_the_queue_is_green_only_behind_green_ones) {
    const struct {
        const char *script, *grouping, *meanwhile, *finally;
    } cases[] = {
        {"true", NULL, "pending", "success"},
        {SET_TIME("A", 150), "HEADGREEN", "pending", "failure"},
        {SET_TIME("A", 150), NULL, "pending", "pending"},
        {SET_TIME("A", 150), "ALLGREEN", "success", "success"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Forge) forge = forge_new(FORGE_SUITE);
        forge->github->grouping = cases[i].grouping;
        g_autofree char *first = queue_behind(forge, "main", cases[i].script);
        g_auto(SavedEvent) of_first = save_event(forge);
        g_autofree char *second = queue_behind(forge, first, "true");
        assert_job(0, forge, "");
        assert_state(forge, second, cases[i].meanwhile);
        replay(forge, &of_first);
        forge_job(forge, "");
        assert_state(forge, second, cases[i].finally);
    }
}
