#include "github/actions.h"
#include "github/api.h"
#include "support/fake_github.h"
#include "support/sandbox.h"
#include "sys/process.h"

#define COMMIT "0123456789012345678901234567890123456789"

static GitHub *client_of(const FakeGitHub *fake) {
    g_setenv("no_proxy", "*", true);
    return github_new(fake->api_url, "own/r", fake->token, 2);
}

static bool set_status(GitHub *github, const char *description, GError **error) {
    return github_set_status(github, COMMIT, &(CommitStatus){STATE_ERROR, "benchgate", description}, error);
}

Test(github_client, waits_as_long_as_either_rate_limit_asks) {
    g_autofree char *spent =
        g_strdup_printf("x-ratelimit-remaining: 0\r\nx-ratelimit-reset: %ld\r\n", time(NULL) + 1);
    const struct {
        Fault fault;
        double seconds;
    } cases[] = {
        {{1, 1, 403, spent}, 0.1},
        {{1, 1, 403, "Retry-After: 1\r\n"}, 1},
        {{1, 1, 403, NULL, "{\"message\": \"You have exceeded a secondary rate limit\"}"}, 8},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(FakeGitHub) fake = fake_github_new();
        g_autoptr(GitHub) github = client_of(fake);
        fake->fault = cases[i].fault;
        double started = clock_seconds();
        cr_expect(set_status(github, "x", NULL));
        cr_expect_geq(clock_seconds() - started, cases[i].seconds);
    }
}

Test(github_client, sends_nothing_more_during_a_limit_too_long_to_wait_for) {
    g_autoptr(FakeGitHub) fake = fake_github_new();
    g_autoptr(GitHub) github = client_of(fake);
    fake->fault = (Fault){1, 1, 429, "retry-after: 3000\r\n"};
    g_autoptr(GError) error = NULL;
    cr_expect(!set_status(github, "x", NULL));
    cr_assert(!set_status(github, "x", &error));
    assert_contains(error->message, "rate limit");
    cr_expect_eq(fake->requests->len, 1);
}

Test(github_client, a_refusal_is_not_retried_and_is_told_without_the_token) {
    g_autoptr(FakeGitHub) fake = fake_github_new();
    g_autoptr(GitHub) github = client_of(fake);
    g_autofree char *body =
        g_strdup_printf("{\"message\": \"no %s\", \"errors\": [\"one\", {\"code\": \"two\"}]}", fake->token);
    fake->fault = (Fault){1, 9, 403, "X-Accepted-GitHub-Permissions: statuses=write\r\n", body};
    g_autoptr(GError) error = NULL;
    cr_expect(!set_status(github, "x", &error));
    assert_contains(error->message, "HTTP 403, no ***; one; two (the token needs statuses=write)");
    cr_expect_eq(fake->requests->len, 1);
}

Test(github_client, the_token_never_leaves_the_apis_origin) {
    g_autoptr(FakeGitHub) fake = fake_github_new(), other = fake_github_new();
    g_autoptr(GitHub) github = client_of(fake);
    g_autofree char *moved =
        g_strdup_printf("Location: %s/repos/own/r/statuses/" COMMIT "\r\n", other->api_url);
    fake->fault = (Fault){1, 1, 307, moved};
    g_autoptr(GError) error = NULL;
    cr_expect(!set_status(github, "x", &error));
    assert_contains(error->message, "Bad credentials");
    cr_expect_str_eq(other->requests->pdata[0], "POST /statuses/" COMMIT);

    g_autofree char *link = g_strdup_printf("Link: <%s/repos/own/r/x>; rel=\"next\"\r\n", other->api_url);
    fake->fault = (Fault){2, 1, 200, link, "[]"};
    cr_expect_null(github_comments(github, (Thread){7}, NULL));
    cr_expect_eq(other->requests->len, 1);
}

Test(github_client, endless_redirects_and_errors_end) {
    g_autoptr(FakeGitHub) fake = fake_github_new();
    g_autoptr(GitHub) github = client_of(fake);
    fake->fault = (Fault){1, 99, 302, "Location: again\r\n"};
    cr_expect(!set_status(github, "x", NULL));
    cr_expect_eq(fake->requests->len, 6);
    fake->fault = (Fault){1, 99, 503};
    cr_expect(!set_status(github, "x", NULL));
    cr_expect_eq(fake->requests->len, 6 + GITHUB_TRIES);
}

Test(github_client, a_comment_that_landed_despite_a_502_is_not_posted_again) {
    g_autoptr(FakeGitHub) fake = fake_github_new();
    g_autoptr(GitHub) github = client_of(fake);
    fake->fault = (Fault){1, 1, 502, .takes_effect = true};
    g_autoptr(cJSON) posted = github_post_comment(github, (Thread){7}, "hello\n", NULL);
    cr_expect_eq(github_id(posted, "id"), 5000000000);
    cr_expect_eq(cJSON_GetArraySize(fake->comments), 1);
}

Test(github_client, a_description_is_cut_to_fit) {
    g_autoptr(FakeGitHub) fake = fake_github_new();
    g_autoptr(GitHub) github = client_of(fake);
    g_autofree char *filler = g_strnfill(300, 'x'), *description = g_strconcat("µ 🚀\n", filler, NULL);
    cr_assert(set_status(github, description, NULL));
    cr_expect(g_str_has_prefix(json_string(fake->statuses->child, "description"), "µ ? x"));
}

Test(github_actions, an_annotation_is_one_command_whatever_it_holds) {
    g_autofree char *command =
        actions_annotation(&(Annotation){"warning", "a::b", "5% µs\n::error::x", "dir,x/é.c", 3});
    cr_expect_str_eq(command, "::warning file=dir%2Cx/é.c,line=3,title=a%3A%3Ab::5%25 µs ::error::x\n");
}
