/* The shipped workflows and action.yml, run by act. act opens a socket to a public address whenever it
 * starts, so these tests are skipped unless loopback is the only network and $BENCHGATE_ACT names the
 * program:
 *
 *     BENCHGATE_ACT=$(command -v act) unshare -n sh -c "ip link set lo up && ./dev test 'ci_act/?*'"
 */
#include <ifaddrs.h>
#include <net/if.h>
#include <unistd.h>

#include "support/forge.h"

static void require_act_without_a_network(void) {
    struct ifaddrs *interfaces = NULL;
    bool is_isolated = getifaddrs(&interfaces) == 0;
    for (const struct ifaddrs *interface = interfaces; interface; interface = interface->ifa_next)
        is_isolated &= (interface->ifa_flags & IFF_LOOPBACK) || !(interface->ifa_flags & IFF_UP);
    freeifaddrs(interfaces);
    if (!is_isolated || !g_getenv("BENCHGATE_ACT"))
        cr_skip_test("needs $BENCHGATE_ACT and a network namespace with only loopback");
}

TestSuite(ci_act, .init = require_act_without_a_network);

/* Artifacts are folders of $ARTIFACTS. */
static const char upload_action[] =
    "inputs: {name: {}, path: {}, overwrite: {}}\n"
    "runs:\n  using: composite\n  steps:\n  - shell: bash\n"
    "    run: cp -rT '${{ inputs.path }}' \"$ARTIFACTS/${{ inputs.name }}\"\n";
static const char download_action[] = "inputs: {pattern: {}, path: {}, run-id: {}, github-token: {}}\n"
                                      "runs:\n  using: composite\n  steps:\n  - shell: bash\n"
                                      "    run: mkdir -p '${{ inputs.path }}' && cp -r \"$ARTIFACTS\"/${{ "
                                      "inputs.pattern }} '${{ inputs.path }}'\n";

/* Caches are folders of $CACHES, in no scope. */
#define CACHE_ACTION "inputs: {path: {}, key: {}}\nruns:\n  using: composite\n  steps:\n  - shell: bash\n"
static const char save_action[] =
    CACHE_ACTION "    run: cp -rT '${{ inputs.path }}' \"$CACHES/${{ inputs.key }}\"\n";
static const char restore_action[] =
    CACHE_ACTION "    run: cp -rT \"$CACHES/${{ inputs.key }}\" '${{ inputs.path }}' -v || true\n";

static Forge *forge_for_act(const char *config) {
    Forge *forge = forge_new(config);
    sandbox_write(forge->sandbox, "../upload/action.yml", upload_action);
    sandbox_write(forge->sandbox, "../download/action.yml", download_action);
    sandbox_write(forge->sandbox, "../cache/save/action.yml", save_action);
    sandbox_write(forge->sandbox, "../cache/restore/action.yml", restore_action);
    assert_exits(0, forge->sandbox,
                 "mkdir $ROOT/caches $ROOT/artifacts $ROOT/action && cd " BENCHGATE_SOURCE
                 " && cp -r action.yml packaging $ROOT/action");
    return forge;
}

/* `workflow` is a path from docs/workflows. */
static int act(Forge *forge, const char *workflow) {
    forge_check_out(forge);
    return sandbox_run(
        forge->sandbox,
        "cd " BENCHGATE_SOURCE "/docs/workflows && W=$(realpath %s) && cd $ROOT/job && "
        "stand_in() { grep -o \"actions/$1-artifact@[0-9a-f]*\" $W | sed \"s|.*|--local-repository "
        "&=$ROOT/$1|\"; } && "
        "env -i PATH=\"$PATH\" HOME=$ROOT ACT_DISABLE_VERSION_CHECK=1 %s $GITHUB_EVENT_NAME -e "
        "$GITHUB_EVENT_PATH -W $W "
        "-P ubuntu-24.04=-self-hosted -P self-hosted=-self-hosted "
        "--action-offline-mode "
        "--container-daemon-socket - "
        "--no-cache-server --cache-server-addr 127.0.0.1 --artifact-server-addr 127.0.0.1 -s "
        "GITHUB_TOKEN=$GITHUB_TOKEN "
        "--env GITHUB_SERVER_URL=$GITHUB_SERVER_URL --env GIT_SSH_COMMAND=false "
        "--env GITHUB_API_URL=$GITHUB_API_URL --env GITHUB_REPOSITORY=own/r --env SHA_REF=$GITHUB_SHA "
        "--env GITHUB_RUN_ID=$GITHUB_RUN_ID --env ARTIFACTS=$ROOT/artifacts --env "
        "BENCHGATE_BINARY=" BENCHGATE_BINARY " "
        "--env CACHES=$ROOT/caches --env XDG_CACHE_HOME=$ROOT/.cache "
        "--local-repository actions/cache@$(grep -om1 '[0-9a-f]\\{40\\}' "
        "$ROOT/action/action.yml)=$ROOT/cache "
        "--local-repository OWNER/benchgate@v0.1.0=$ROOT/action $(stand_in upload) $(stand_in download)",
        workflow, g_getenv("BENCHGATE_ACT"));
}

Test(ci_act, a_branch_then_acceptance_the_queue_and_the_merge) {
    g_autoptr(Forge) forge = forge_for_act(FORGE_SUITE);
    forge_push(forge, SET_TIME("A", 150));
    cr_expect_neq(act(forge, "simple.yml"), 0);
    assert_state(forge, forge->head, "failure");
    assert_contains(forge->sandbox->out, "verdict=fail");
    forge_comment(forge, "maintainer", "/benchgate accept needed");
    cr_expect_eq(act(forge, "simple.yml"), 0);
    assert_state(forge, forge->head, "success");
    g_autofree char *group = forge_enqueue(forge);
    cr_expect_eq(act(forge, "simple.yml"), 0);
    assert_state(forge, group, "success");
    forge_event(forge, "push", group, "'ref': 'refs/heads/main', 'after': '%s'", group);
    cr_expect_eq(act(forge, "simple.yml"), 0);
    assert_exits(0, forge->sandbox, "git rev-parse --verify benchgate-baselines");
}

Test(ci_act, the_readmes_workflow) {
    g_autoptr(Forge) forge = forge_for_act(FORGE_SUITE);
    assert_exits(0, forge->sandbox,
                 "sed -n '/^name: Performance/,/^```/p' " BENCHGATE_SOURCE
                 "/README.md | sed '$d' >$ROOT/readme.yml");
    forge_push(forge, SET_TIME("A", 150));
    cr_expect_neq(act(forge, "$ROOT/readme.yml"), 0);
    assert_state(forge, forge->head, "failure");
    assert_contains(forge_gate_comment(forge), "got slower");
}

/* Writes $ROOT/edited.yml: simple.yml with a step of shell text where the toolchain is set up. */
static void add_step(Forge *forge, const char *shell) {
    assert_exits(0, forge->sandbox,
                 "sed 's|# Set up your toolchain here.|- run: %s|' " BENCHGATE_SOURCE
                 "/docs/workflows/simple.yml >$ROOT/edited.yml && grep -q -- '- run: ' $ROOT/edited.yml",
                 shell);
}

/* As in a `container:` job. The step fails unless git does refuse the checkout. */
Test(ci_act, root_in_a_checkout_that_another_user_owns) {
    if (geteuid() != 0)
        cr_skip_test("needs root");
    g_autoptr(Forge) forge = forge_for_act(FORGE_SUITE);
    add_step(forge, "chown -R 1001 .; if git status; then exit 1; fi");
    forge_push(forge, "echo >README.md");
    cr_expect_eq(act(forge, "$ROOT/edited.yml"), 0);
    assert_contains(forge->sandbox->out, "dubious ownership");
    assert_state(forge, forge->head, "success");
    forge_push(forge, SET_TIME("A", 150));
    cr_expect_neq(act(forge, "$ROOT/edited.yml"), 0);
    assert_state(forge, forge->head, "failure");
}

/* A bare repository, by git's dumb protocol, to those who send a token. */
static void serve_repository(const Exchange *request, Answer *answer, void *root) {
    g_autofree char *authorization = exchange_header(request, "Authorization"), *bytes = NULL;
    g_autofree char *path =
        g_strdup_printf("%s%.*s", (char *)root, (int)strcspn(request->target, "?"), request->target);
    size_t length = 0;
    if (!authorization || !g_file_get_contents(path, &bytes, &length, NULL))
        return;
    answer->status = 200;
    g_string_append_len(answer->body, bytes, length);
}

/* Shell text that points the submodule at a branch of $ROOT/lib. */
#define MOVE_SUBMODULE(branch)                                                                               \
    "mkdir -p lib && git update-index --add --cacheinfo 160000,$(git -C $ROOT/lib rev-parse " branch "),lib"

Test(ci_act, a_pull_request_moves_a_submodule_with_an_ssh_address) {
    g_autoptr(Forge) forge =
        forge_for_act("explain: false\nsuites: [{name: micro, run: cat lib/times.txt}]\n");
    Loopback *server = loopback_start(serve_repository, forge->sandbox->root);
    sandbox_setenv(forge->sandbox, "GITHUB_SERVER_URL", loopback_url(server));
    assert_exits(
        0, forge->sandbox,
        "git clone -qb main . $ROOT/lib && cd $ROOT/lib && git checkout -qb harmless && "
        "git commit -q --allow-empty -m harmless && git checkout -qb slower && %s && "
        "git commit -qam slower && git clone -q --bare . ../lib.git && git -C ../lib.git update-server-info",
        SET_TIME("A", 150));
    g_free(forge_commit(
        forge, "main",
        "git config -f .gitmodules submodule.lib.path lib && "
        "git config -f .gitmodules submodule.lib.url git@127.0.0.1:lib.git && " MOVE_SUBMODULE("main")));
    forge_push(forge, MOVE_SUBMODULE("harmless"));
    cr_expect_eq(act(forge, "simple.yml"), 0);
    assert_state(forge, forge->head, "success");
    forge_push(forge, MOVE_SUBMODULE("slower"));
    cr_expect_neq(act(forge, "simple.yml"), 0);
    assert_state(forge, forge->head, "failure");
    assert_contains(forge_gate_comment(forge), "1 of 4 benchmarks got slower");
    loopback_stop(server);
}

Test(ci_act, a_fork_through_the_pair) {
    g_autoptr(Forge) forge = forge_for_act(FORGE_SUITE);
    forge->is_fork = forge->github->is_read_only = true;
    forge_push(forge, SET_TIME("A", 150));
    cr_expect_eq(act(forge, "fork-measure.yml"), 0, "%s", forge->sandbox->out);
    forge->github->is_read_only = false;
    forge_workflow_run(forge, "requested");
    cr_expect_eq(act(forge, "fork-publish.yml"), 0);
    assert_state(forge, forge->head, "pending");
    forge_workflow_run(forge, "completed");
    act(forge, "fork-publish.yml");
    assert_state(forge, forge->head, "failure");
    assert_contains(forge_gate_comment(forge), "got slower");
    assert_exits(0, forge->sandbox, "rm -r $ROOT/artifacts/*");
    g_autofree char *group = forge_enqueue(forge);
    act(forge, "fork-publish.yml");
    assert_state(forge, group, "failure");
}

Test(ci_act, a_comment_starts_a_fork) {
    g_autoptr(Forge) forge = forge_for_act(FORGE_SUITE);
    forge->is_fork = true;
    forge_push(forge, "echo >README.md");
    forge_comment(forge, "guest", "/ok to test %s", forge->head);
    cr_expect_eq(act(forge, "comment.yml"), 0);
    assert_state(forge, forge->head, "none");
    forge_comment(forge, "maintainer", "/OK to test %s", forge->head);
    cr_expect_eq(act(forge, "comment.yml"), 0);
    assert_state(forge, forge->head, "success");
}

Test(ci_act, three_shards) {
    g_autoptr(Forge) forge = forge_for_act("shards: 3\n" FORGE_SUITE);
    forge_push(forge, SET_TIME("C", 150));
    act(forge, "matrix.yml");
    assert_state(forge, forge->head, "failure");
    assert_contains(forge_gate_comment(forge), "1 of 4 benchmarks got slower");
    assert_exits(0, forge->sandbox, "test $(ls $ROOT/artifacts | wc -l) = 3");
}

Test(ci_act, a_merge_saves_its_build_and_a_fork_only_restores_it) {
    g_autoptr(Forge) forge = forge_for_act("build: cp times.txt built.txt\nexplain: false\n"
                                           "suites: [{name: micro, run: cat built.txt}]\n");
    /* The action caches by default only under this name. Nothing is sent there. */
    sandbox_setenv(forge->sandbox, "GITHUB_SERVER_URL", "https://github.com");
    g_autofree char *tip = forge_resolve(forge, "main");
    forge_event(forge, "push", tip, "'ref': 'refs/heads/main', 'after': '%s'", tip);
    cr_expect_eq(act(forge, "simple.yml"), 0);
    assert_exits(0, forge->sandbox, "test -z \"$(ls $ROOT/caches)\"");
    cr_expect_eq(act(forge, "fork-publish.yml"), 0);
    assert_contains(forge->sandbox->out, "kept=true");
    assert_exits(0, forge->sandbox, "ls $ROOT/caches/*-%s/*/manifest", tip);

    forge->is_fork = forge->github->is_read_only = true;
    forge_push(forge, "echo >README.md");
    cr_expect_eq(act(forge, "fork-measure.yml"), 0);
    /* act checks each job out at another path, so the build is restored but cannot be used. */
    assert_contains(forge->sandbox->out, "/manifest' -> ");
    assert_lacks(forge->sandbox->out, "Main Save the merged");
}
