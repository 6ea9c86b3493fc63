/* How each side's tree is made, and kept apart from the other's. */
#include "support/scripted.h"

Test(sides, the_checkout_is_untouched_and_paths_are_stable) {
    g_autoptr(Sandbox) sandbox =
        scripted_project("build: pwd >>$ROOT/places; touch product\n" SCRIPTED_SUITE);
    assert_exits(0, sandbox,
                 "echo new >staged; git add staged; echo 'C 1' >>times; cat .git/index .git/config | cksum "
                 ">../before\n"
                 "benchgate run && benchgate run && cat .git/index .git/config | cksum | cmp - ../before &&"
                 "test ! -e product -a ! -e .git/worktrees");
    assert_exits(0, sandbox, "sort -u ../places | awk '{print length}' | uniq -c | awk '{print $1}'");
    cr_expect_str_eq(sandbox->out, "2\n");
}

Test(sides, the_base_defaults_to_the_merge_base) {
    g_autoptr(Sandbox) sandbox = scripted_project(SCRIPTED_SUITE);
    assert_exits(
        0, sandbox,
        "git branch topic; printf 'A 10\\nB 10\\n' >times; git commit -qam faster; git checkout -q topic;"
        "git commit -qm edit --allow-empty; benchgate run");
    assert_exits(1, sandbox, "benchgate run --base main");
}

Test(sides, the_working_tree_brings_edits_deletions_and_new_files) {
    g_autoptr(Sandbox) sandbox = scripted_project(
        "build: find . -type f -not -name '.*' | sort | xargs >$ROOT/$BENCHGATE_SIDE\n" SCRIPTED_SUITE);
    assert_exits(
        0, sandbox,
        "echo ignored >.gitignore; touch gone swap; git add .; git commit -qm more\n"
        "rm gone swap; mkdir swap; touch swap/inner ignored; benchgate run >&2; cat ../base ../head");
    cr_expect_str_eq(sandbox->out, "./bench.sh ./gone ./swap ./times\n./bench.sh ./swap/inner ./times\n");
}

Test(sides, setup_env_cwd_and_share_reach_each_side) {
    g_autoptr(Sandbox) sandbox = scripted_project(
        "share: [data/]\nenv: {A: 'one $two'}\nsuites:\n- cwd: sub\n  env: {B: '${A} ${BENCHGATE_SIDE}'}\n  "
        "setup: cp ../data/input times\n"
        "  run: echo \"$B $CARGO_TARGET_DIR$GITHUB_TOKEN\" >$ROOT/$BENCHGATE_SIDE; ../bench.sh\n");
    sandbox_setenv(sandbox, "GITHUB_TOKEN", "secret");
    sandbox_setenv(sandbox, "CARGO_TARGET_DIR", "/shared");
    assert_exits(
        0, sandbox,
        "mkdir sub data; touch sub/.keep data/.keep; git add .; git commit -qm sub; echo 'S 7' >data/input");
    g_autoptr(cJSON) report = run_gate(sandbox, 0, "");
    assert_verdict(find_row(report, "S", NULL), "unchanged");
    g_autofree char *base = sandbox_read(sandbox, "../base");
    cr_expect(g_str_has_prefix(base, "one $two base /") && g_str_has_suffix(base, "/base/target\n"), "%s",
              base);
    assert_exits(0, sandbox, "test -s data/input");
}

Test(sides, a_server_from_setup_lasts_for_the_run) {
    g_autoptr(Sandbox) sandbox =
        scripted_project("setup: (while echo tick; do sleep 0.01; done) & echo $! >pid; cp pid $ROOT\n"
                         "suites: [{run: 'kill -0 $(cat pid); ./bench.sh'}]");
    assert_exits(0, sandbox, "benchgate run && ! kill -0 $(cat ../pid)");
}

Test(sides, each_gets_its_own_submodule_commit) {
    g_autoptr(Sandbox) sandbox = scripted_project("build: cp lib/times .\n" SCRIPTED_SUITE);
    assert_exits(
        0, sandbox,
        "git init -q ../lib && cp times ../lib && git -C ../lib add . && git -C ../lib commit -qm one &&"
        "git submodule -q add ../lib lib && git commit -qm lib &&"
        "sed -i s/200/300/ ../lib/times && git -C ../lib commit -qam two && git -C lib pull -q");
    assert_exits(1, sandbox, "benchgate run");
    assert_exits(0, sandbox,
                 "git commit -qam bump && git clone -q . ../clone && cp ../clone/.git/config ../config");
    assert_exits(1, sandbox, "benchgate run --base HEAD~1 --head HEAD");
    assert_exits(1, sandbox, "cd ../clone && benchgate run --base HEAD~1");
    assert_exits(0, sandbox, "cmp ../config ../clone/.git/config");
}

Test(sides, lfs_files_are_real) {
    g_autoptr(Sandbox) sandbox = scripted_project("build: test ! -e dev\n" SCRIPTED_SUITE);
    assert_exits(0, sandbox,
                 "git lfs install --local && git lfs track times && git add --renormalize . && git add . && "
                 "git commit -qm lfs &&"
                 "sed -i s/200/300/ times && git commit -qam slower && git show HEAD:times | grep -q oid");
    g_autoptr(cJSON) report = run_gate(sandbox, 1, "--base HEAD~1 --head HEAD");
    assert_verdict(find_row(report, "B", NULL), "regressed");
}

Test(sides, prebuilt_folders_are_not_built_again) {
    g_autoptr(Sandbox) sandbox = scripted_project("build: exit 1\n" SCRIPTED_SUITE);
    assert_exits(1, sandbox,
                 "rm -rf .git; cp -r . ../new; sed -i s/200/300/ ../new/times; cd ..; benchgate run "
                 "--base-dir repo --head-dir new");
}

Test(sides, the_heads_harness_runs_on_both) {
    g_autoptr(Sandbox) sandbox = scripted_project("harness: [times]\n" SCRIPTED_SUITE);
    sandbox_write(sandbox, "times", "A 900\nB 200\nC 5\n");
    g_autoptr(cJSON) edited = run_gate(sandbox, 0, "");
    assert_verdict(find_row(edited, "C", NULL), "unchanged");
    sandbox_write(sandbox, "times", "A 900\n");
    g_autoptr(cJSON) dropped = run_gate(sandbox, 1, "");
    assert_verdict(find_row(dropped, "B", NULL), "removed");
}

Test(sides, a_harness_that_breaks_the_base_is_taken_back) {
    g_autoptr(Sandbox) sandbox = scripted_project("harness: [bench.sh]\n" SCRIPTED_SUITE);
    assert_exits(1, sandbox,
                 "touch function; sed -i '1a test -e function || exit 9' bench.sh; sed -i s/200/300/ times; "
                 "benchgate run");
    assert_contains(sandbox->out, "so it ran its own");
}

Test(sides, both_running_one_copy_is_an_error) {
    const char *const cases[][2] = {
        {"setup: ln -sfn $PWD $ROOT/installed\nsuites: [{run: sh $ROOT/installed/bench.sh}]",
         "not in its own tree"},
        {"suites: [{run: sh $ROOT/repo/bench.sh}]", "not in its own tree"},
        {"setup: pwd >$ROOT/editable; true install\n"
         "suites: [{run: 'PYTHONPATH=$(cat $ROOT/editable) env -C / python3 -c \"import package\"; "
         "./bench.sh'}]",
         "not in its own tree"},
        {"build: cp bench.sh $ROOT/tool\nsuites: [{run: '%s/tool'}]", "is a copy of"},
        {"setup: mkdir -p $ROOT/site-packages; cp -r package $ROOT/site-packages; true install\n"
         "suites: [{run: 'PYTHONPATH=$ROOT/site-packages env -C / python3 -c \"import package\"; "
         "./bench.sh'}]",
         "an installed copy"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Sandbox) sandbox = scripted_project(NULL);
        g_autoptr(GString) config = g_string_new(cases[i][0]);
        g_string_replace(config, "%s", sandbox->root, 0);
        sandbox_write(sandbox, ".benchgate.yml", config->str);
        sandbox_write(sandbox, "package/__init__.py", "");
        sandbox_commit(sandbox, "config");
        assert_exits(2, sandbox, "echo '# edited' >>bench.sh; benchgate run");
        assert_contains(sandbox->err, cases[i][1]);
    }
}

Test(sides, identical_executables_are_reported) {
    g_autoptr(Sandbox) sandbox =
        scripted_project("build: cp /bin/sh shell\nsuites: [{run: ./shell bench.sh}]");
    assert_exits(0, sandbox, "benchgate run");
    assert_contains(sandbox->out, "shell is byte-identical on both sides");
}
