/* GitHub refuses, limits, fails or hangs, at each request in turn. */
#include "support/forge.h"

static void start_over(Forge *forge, const cJSON *comments, Fault fault) {
    FakeGitHub *github = forge->github;
    cJSON_Delete(github->comments);
    cJSON_Delete(github->statuses);
    github->comments = cJSON_Duplicate(comments, true);
    github->statuses = cJSON_CreateArray();
    g_ptr_array_set_size(github->requests, 0);
    github->fault = fault;
}

/* A pass turns into a failure, which takes every kind of request that a run makes. */
static void spoil_each_request(Fault fault, bool is_passing) {
    g_autoptr(Forge) forge = forge_new("max-rounds: 5\n" FORGE_SUITE);
    forge_push(forge, "true");
    assert_job(0, forge, "");
    g_autoptr(cJSON) comments = cJSON_Duplicate(forge->github->comments, true);
    forge_push(forge, SET_TIME("A", 200));
    sandbox_setenv(forge->sandbox, "GITHUB_RUN_ATTEMPT", "2");

    assert_job(1, forge, "");
    unsigned requests = forge->github->requests->len;
    cr_assert_eq(requests, 8);
    if (fault.status == 0)
        sandbox_setenv(forge->sandbox, "BENCHGATE_API_TIMEOUT", "2s");
    for (fault.first = 1; fault.first <= requests; fault.first++) {
        start_over(forge, comments, fault);
        assert_job(1, forge, "");
        cr_expect_eq(fake_github_count(forge->github, GATE_MARKER), 1, "at request %u", fault.first);
        cr_expect_str_neq(forge_state(forge, forge->head), "success");
        if (!is_passing)
            continue;
        assert_state(forge, forge->head, "failure");
        assert_contains(forge_gate_comment(forge), "got slower");
    }
}

Test(ci_fault, a_403_never_changes_the_exit_status) {
    spoil_each_request((Fault){.count = 1, .status = 403}, false);
}

Test(ci_fault, a_429_is_waited_out) {
    spoil_each_request((Fault){.count = 1, .status = 429, .headers = "Retry-After: 0\r\n"}, true);
}

Test(ci_fault, a_502_is_retried) {
    spoil_each_request((Fault){.count = 1, .status = 502, .body = "<html>"}, true);
}

Test(ci_fault, a_timeout_that_took_effect_posts_nothing_twice) {
    spoil_each_request((Fault){.count = 1, .takes_effect = true}, true);
}

Test(ci_fault, publish_alone_fails_when_it_cannot_deliver) {
    g_autoptr(Forge) forge = forge_new(FORGE_SUITE);
    forge_push(forge, "true");
    forge->github->is_read_only = true;
    assert_job(0, forge, "--stage authorize");
    assert_output(forge, "run", "true");
    assert_job(0, forge, "--stage measure");
    assert_job(2, forge, "--stage publish");
    assert_contains(forge->sandbox->err, "Resource not accessible");
    assert_output(forge, "verdict", "pass");
}

Test(ci_fault, acceptance_that_is_not_recorded_is_not_green) {
    g_autoptr(Forge) forge = forge_new(FORGE_SUITE);
    forge_push(forge, SET_TIME("A", 150));
    assert_job(1, forge, "");
    g_autoptr(cJSON) comments = cJSON_Duplicate(forge->github->comments, true);
    forge_comment(forge, "maintainer", "/benchgate accept needed");
    const char *const refused[] = {"/permission", "/pulls/7", "GET /issues", "PATCH", "POST /statuses"};
    for (size_t i = 0; i < G_N_ELEMENTS(refused); i++) {
        start_over(forge, comments, (Fault){0});
        forge->github->refused = refused[i];
        forge_job(forge, "--stage authorize");
        assert_state(forge, forge->head, "none");
        assert_contains(forge_reply(forge), "again");
    }
    forge->github->refused = NULL;
    assert_job(0, forge, "--stage authorize");
    assert_state(forge, forge->head, "success");
}

Test(ci_fault, a_retired_version_of_the_api_still_gets_the_status) {
    g_autoptr(Forge) forge = forge_new(FORGE_SUITE);
    forge->github->is_version_retired = true;
    forge_push(forge, SET_TIME("A", 150));
    assert_job(1, forge, "");
    assert_state(forge, forge->head, "failure");
}

Test(ci_fault, requests_go_through_a_proxy) {
    g_autoptr(Forge) forge = forge_new(FORGE_SUITE);
    forge_push(forge, "true");
    sandbox_setenv(forge->sandbox, "http_proxy", loopback_url(forge->github->server));
    sandbox_setenv(forge->sandbox, "GITHUB_API_URL", "http://127.0.0.1:1/api/v3/");
    assert_job(0, forge, "--stage authorize");
    assert_state(forge, forge->head, "pending");
}
