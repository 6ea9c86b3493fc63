/* Each side is its commit, or what the user sees, whatever git has been told. */
#include "support/scripted.h"

#define COMMITS "--base HEAD~1 --head HEAD"
#define SLOWER "sed -i s/200/300/ "

/* `times` lives in the submodule `lib`, whose upstream is ../lib. */
static Sandbox *with_submodule(const char *config) {
    Sandbox *sandbox = scripted_project(config);
    assert_exits(
        0, sandbox,
        "git init -q ../lib && cp times ../lib && git -C ../lib add . && git -C ../lib commit -qm one && "
        "git submodule -q add ../lib lib && ln -sf lib/times times && git commit -qam lib");
    return sandbox;
}

Test(checkout, no_setting_of_the_users_shapes_a_side) {
    const char *const settings[] = {
        "git sparse-checkout set --no-cone '/*' '!/times'",
        "git config --global core.autocrlf true",
        "git config core.symlinks false",
        "mkdir -p .git/info; echo $(git rev-parse @; git commit-tree -m x @^{tree}) >.git/info/grafts",
        "git replace HEAD:times HEAD~1:times",
        "export GIT_CONFIG_PARAMETERS=\"'core.autocrlf=true'\" GIT_LITERAL_PATHSPECS=1",
        "mkdir -p .git/info; echo 'times filter=pin' >.git/info/attributes",
        "echo 'times filter=pin' >../attributes; git config core.attributesFile $ROOT/attributes",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++) {
        g_autoptr(Sandbox) sandbox = scripted_project("build: test -L link\n" SCRIPTED_SUITE);
        assert_exits(
            0, sandbox,
            "ln -s times link; git add link; git commit -qm link; " SLOWER "times; git commit -qam slower; "
            "git config filter.pin.smudge 'sed s/300/200/'; git config filter.pin.clean 'sed s/200/300/'");
        assert_exits(1, sandbox, "%s; benchgate run " COMMITS, settings[i]);
        assert_contains(sandbox->out, "+50%");
    }
}

Test(checkout, the_commits_own_filter_applies_unless_it_loses_the_contents) {
    g_autoptr(Sandbox) sandbox = scripted_project(SCRIPTED_SUITE);
    assert_exits(0, sandbox,
                 "git config filter.own.smudge rev; git config filter.own.clean rev; echo 'times filter=own' "
                 ">.gitattributes; "
                 "git add --renormalize .; git add .; git commit -qm filter; " SLOWER
                 "times; git commit -qam slower");
    assert_exits(1, sandbox, "benchgate run " COMMITS);
    assert_contains(sandbox->out, "+50%");
    assert_exits(0, sandbox,
                 "git config filter.own.smudge 'sed s/400/300/'; git config filter.own.clean cat; git add "
                 "--renormalize .; "
                 "git commit -qm plain; sed -i s/300/400/ times; git commit -qam slower");
    assert_exits(1, sandbox, "benchgate run " COMMITS);
    assert_contains(sandbox->out, "+33%");
}

Test(checkout, the_working_tree_has_the_edits_that_git_overlooks) {
    const char *const edits[] = {
        "git update-index --assume-unchanged times; " SLOWER "times",
        "git update-index --skip-worktree times; " SLOWER "times",
        SLOWER "times; git commit -qam slower; git sparse-checkout set --no-cone '/*' '!/times'; git reset "
               "-q --soft HEAD~1",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(edits); i++) {
        g_autoptr(Sandbox) sandbox = scripted_project(SCRIPTED_SUITE);
        assert_exits(1, sandbox, "%s; benchgate run --base HEAD", edits[i]);
        assert_contains(sandbox->out, "+50%");
    }
    g_autoptr(Sandbox) sandbox = with_submodule(SCRIPTED_SUITE);
    assert_exits(
        0, sandbox,
        "git config submodule.lib.ignore all; git -C lib update-index --skip-worktree times; benchgate run");
    assert_exits(1, sandbox, SLOWER "lib/times; benchgate run");
}

Test(checkout, a_changed_mode_counts_unless_all_files_have_one) {
    g_autoptr(Sandbox) sandbox =
        scripted_project("build: test ! -x times || " SLOWER "times\n" SCRIPTED_SUITE);
    assert_exits(1, sandbox, "git config core.fileMode false; chmod +x times; benchgate run");
    assert_exits(0, sandbox, "git ls-files | xargs chmod +x; benchgate run");
}

Test(checkout, harness_files_in_a_submodule_reach_the_base) {
    g_autoptr(Sandbox) sandbox = with_submodule("harness: [lib/times]\n" SCRIPTED_SUITE);
    assert_exits(0, sandbox,
                 SLOWER
                 "lib/times; git -C lib commit -qam more; git commit -qam bump; benchgate run " COMMITS);
    assert_contains(sandbox->out, "ran on both sides");
}

Test(checkout, a_submodule_that_stays_empty_is_doubt_if_the_change_moves_it) {
    g_autoptr(Sandbox) sandbox = scripted_project(SCRIPTED_SUITE);
    const char *const commit_link =
        "git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),lib; git commit -qm link";
    assert_exits(0, sandbox, "%s; git commit -qm nothing --allow-empty", commit_link);
    g_autoptr(cJSON) untouched = run_gate(sandbox, 0, COMMITS);
    assert_verdict(untouched, "pass");
    assert_exits(0, sandbox, "%s", commit_link);
    g_autoptr(cJSON) moved = run_gate(sandbox, 0, COMMITS);
    cr_expect(find_issue(moved, "checkout-incomplete"));
}

Test(checkout, an_lfs_pointer_is_doubt_if_it_is_opened) {
    g_autoptr(Sandbox) sandbox = scripted_project("build: test -z \"$READS\" || cat data\n" SCRIPTED_SUITE);
    assert_exits(
        0, sandbox,
        "git lfs install --local && git lfs track data && seq 9 >data && git add . && git commit -qm lfs && "
        "git commit -qm nothing --allow-empty && git config lfs.fetchexclude data");
    sandbox_setenv(sandbox, "READS", "yes");
    g_autoptr(cJSON) at_hand = run_gate(sandbox, 0, COMMITS);
    assert_verdict(at_hand, "pass");
    assert_exits(0, sandbox, "rm -r .git/lfs/objects");
    g_autoptr(cJSON) opened = run_gate(sandbox, 0, COMMITS);
    cr_expect(find_issue(opened, "checkout-incomplete"));
    sandbox_setenv(sandbox, "READS", "");
    g_autoptr(cJSON) unread = run_gate(sandbox, 0, COMMITS);
    assert_verdict(unread, "pass");
}

Test(checkout, only_a_jobs_own_workspace_is_trusted_whoever_owns_it) {
    g_autoptr(Sandbox) sandbox = scripted_project(SCRIPTED_SUITE);
    assert_exits(0, sandbox, SLOWER "times");
    sandbox_setenv(sandbox, "GIT_TEST_ASSUME_DIFFERENT_OWNER", "1");
    assert_exits(2, sandbox, "benchgate run");
    assert_exits(1, sandbox, "GITHUB_WORKSPACE=$PWD benchgate run");
}
