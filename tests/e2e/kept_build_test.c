/* The base's build is kept between runs, and never gives another verdict than a fresh one. */
#include "support/forge.h"
#include "support/linked.h"

#define USED "Using the base's build from an earlier run"
#define SUITE "explain: false\nsuites: [{name: micro, run: cat built}]\n"
#define SLOW_DOWN "sed -i s/100/200/ source"

/* The compiler lies outside the tree, and each build is logged in $ROOT/log/built. */
static Sandbox *project(const char *config) {
    Sandbox *sandbox = sandbox_new();
    sandbox_setenv(sandbox, "BENCHGATE_SEED", "1");
    sandbox_write(
        sandbox, "../tools/compile",
        "#!/bin/sh\necho $BENCHGATE_SIDE >>$ROOT/log/built\nsed \"s/100/${TIME:-100}/\" source >built\n");
    sandbox_write(sandbox, "source", "BenchmarkA 1 100.000 ns/op\n");
    sandbox_write(sandbox, ".benchgate.yml", config ? config : "build: $ROOT/tools/compile\n" SUITE);
    sandbox_commit(sandbox, "base");
    assert_exits(0, sandbox, "mkdir $ROOT/log && echo >README");
    return sandbox;
}

/* Runs shell text and then the gate, and requires its status and the sides that it built, in order. */
static void assert_builds(Sandbox *sandbox, const char *before, int status, const char *sides) {
    assert_exits(status, sandbox, "%s; : >$ROOT/log/built; benchgate run", before);
    g_autofree char *built = sandbox_read(sandbox, "../log/built");
    cr_assert_str_eq(g_strchomp(g_strdelimit(built, "\n", ' ')), sides, "after '%s', built '%s'\n%s%s",
                     before, built, sandbox->out, sandbox->err);
}

static Sandbox *kept_project(const char *config) {
    Sandbox *sandbox = project(config);
    assert_builds(sandbox, "true", 0, "head base");
    assert_lacks(sandbox->out, "kept");
    assert_builds(sandbox, "true", 0, "head");
    return sandbox;
}

Test(kept_build, a_second_run_sets_the_base_up_but_does_not_build_it) {
    g_autoptr(Sandbox) sandbox =
        kept_project("setup: echo $BENCHGATE_SIDE >>$ROOT/log/set-up\nbuild: $ROOT/tools/compile\n" SUITE);
    assert_contains(sandbox->err, USED);
    assert_contains(sandbox->out, "The base's build was kept from an earlier run.");
    assert_exits(0, sandbox, "test $(grep -c base $ROOT/log/set-up) = 2");
    assert_exits(0, sandbox, "benchgate run --base-build fresh");
    assert_lacks(sandbox->err, USED);
    assert_builds(sandbox, "echo 'base-build: fresh' >>.benchgate.yml; git commit -qam fresh", 0,
                  "head base");
    assert_builds(sandbox, "true", 0, "head base");
}

Test(kept_build, a_new_commit_compiler_or_variable_is_built_afresh) {
    g_autoptr(Sandbox) sandbox = kept_project(NULL);
    assert_builds(sandbox, "export TIME=50", 0, "head base");
    assert_builds(sandbox, "export GITHUB_RUN_ID=7 TERM=other", 0, "head");
    assert_builds(sandbox, "export ImageVersion=2", 0, "head base");
    assert_builds(sandbox, "sed -i s/:-100/:-300/ $ROOT/tools/compile", 0, "head base");
    assert_contains(sandbox->err, "tools/compile' has changed");
    assert_builds(sandbox, "git commit -qm next --allow-empty", 0, "head base");
}

Test(kept_build, shared_files_what_setup_makes_and_the_job_variables_of_a_script_are_inputs) {
    g_autoptr(Sandbox) sandbox =
        project("share: [data]\nsetup: cp $ROOT/log/version dependency\nbuild: sh build.sh\n" SUITE);
    sandbox_write(sandbox, "build.sh", "cat dependency >/dev/null; : $GITHUB_REF; $ROOT/tools/compile\n");
    sandbox_write(sandbox, ".gitignore", "data\n");
    sandbox_commit(sandbox, "script");
    assert_builds(sandbox, "echo 2 >README; mkdir data; echo 1 | tee data/a >$ROOT/log/version", 0,
                  "head base");
    assert_builds(sandbox, "true", 0, "head");
    assert_builds(sandbox, "echo 2 >data/a", 0, "head base");
    assert_builds(sandbox, "echo 2 >$ROOT/log/version", 0, "head base");
    assert_builds(sandbox, "export GITHUB_REF=refs/heads/main", 0, "head base");
    assert_contains(sandbox->err, "'$GITHUB_REF' has changed");
}

Test(kept_build, a_damaged_entry_is_replaced) {
    g_autoptr(Sandbox) sandbox = kept_project(NULL);
    static const char *const harms[] = {"sed -i s/100/900/ $(grep -l ns/op $e/*)", "rm $(grep -l ns/op $e/*)",
                                        "truncate -s 100 $e/manifest", "rm $e/manifest"};
    for (size_t i = 0; i < G_N_ELEMENTS(harms); i++) {
        g_autofree char *harm = g_strconcat("e=$(echo $ROOT/.cache/benchgate/kept/*); ", harms[i], NULL);
        assert_builds(sandbox, harm, 0, "head base");
        assert_contains(sandbox->err, "kept build is damaged");
    }
    assert_builds(sandbox, "true", 0, "head");
}

Test(kept_build, what_a_benchmark_does_to_its_tree_is_not_kept) {
    g_autoptr(Sandbox) sandbox =
        kept_project("build: $ROOT/tools/compile\nsuites: [{run: 'cat built; test -e ran || "
                     "wc -l <built >>$ROOT/log/first; touch ran; echo >>built'}]");
    assert_exits(0, sandbox, "test \"$(echo $(cat $ROOT/log/first))\" = '1 1 1 1'");
}

Test(kept_build, dates_modes_and_links_come_back) {
    g_autoptr(Sandbox) sandbox = kept_project(
        "build: $ROOT/tools/compile; mkdir d; ln built d/hard; ln -s hard d/soft; chmod 500 built; rm "
        "source\n"
        "suites: [{run: 'test built -nt .benchgate.yml -a built -ef d/soft -a -L d/soft -a -x built -a ! -e "
        "source && cat d/soft'}]");
    assert_contains(sandbox->out, "kept from an earlier run");
}

Test(kept_build, a_failure_stands_if_a_fresh_build_gives_the_same_bytes) {
    g_autoptr(Sandbox) sandbox = kept_project(NULL);
    assert_builds(sandbox, SLOW_DOWN, 1, "head base");
    assert_contains(sandbox->err, USED);
    assert_contains(sandbox->out, "was made again to confirm the failure");
}

/* No trace shows a test for a file. */
#define UNSEEN_INPUT(edit) "build: $ROOT/tools/compile; test ! -e $ROOT/log/flag || " edit "\n" SUITE

Test(kept_build, a_failure_that_only_the_kept_build_gives_is_withdrawn) {
    g_autoptr(Sandbox) sandbox = kept_project(UNSEEN_INPUT("sed -i s/100/200/ built"));
    assert_builds(sandbox, "touch $ROOT/log/flag", 0, "head base head base");
    assert_lacks(sandbox->out, "kept");
    assert_builds(sandbox, "true", 0, "head");
}

Test(kept_build, a_benchmark_that_only_the_kept_build_lacks_is_still_gated) {
    g_autoptr(Sandbox) sandbox = kept_project(UNSEEN_INPUT("sed s/kA/kB/ source >>built"));
    assert_builds(sandbox, "touch $ROOT/log/flag; " SLOW_DOWN, 1, "head base");
    assert_contains(sandbox->out, "2 of 2");
}

static void assert_break_is_confirmed(const char *condition, const char *sides) {
    g_autofree char *config = g_strdup_printf(
        "build: $ROOT/tools/compile; test ! -e $ROOT/log/flag || touch new\nexplain: false\n"
        "suites: [{run: 'if test -e $ROOT/log/flag -a ! -e new %s; then exit 3; fi; touch ran; cat built'}]",
        condition);
    g_autoptr(Sandbox) sandbox = kept_project(config);
    assert_builds(sandbox, "touch $ROOT/log/flag; " SLOW_DOWN, 1, sides);
    assert_lacks(sandbox->out, "broken");
}

Test(kept_build, a_kept_build_that_breaks_in_the_warm_up_is_no_broken_base) {
    assert_break_is_confirmed("", "head base");
}

Test(kept_build, a_kept_build_that_breaks_in_the_rounds_is_no_broken_base) {
    assert_break_is_confirmed("-a -e ran", "head head base");
}

Test(kept_build, an_edited_harness_keeps_both_builds_of_the_base) {
    g_autoptr(Sandbox) sandbox = project("harness: [source]\nbuild: $ROOT/tools/compile\n" SUITE);
    assert_builds(sandbox, SLOW_DOWN, 0, "head base base");
    assert_builds(sandbox, "true", 0, "head");
    assert_builds(sandbox, "sed -i s/200/300/ source", 0, "head base");
}

Test(kept_build, products_outside_the_tree_and_secrets_are_not_kept) {
    g_autoptr(Sandbox) outside = project("build: $ROOT/tools/compile; cp built $ROOT/log/$BENCHGATE_SIDE\n"
                                         "suites: [{run: cat $ROOT/log/$BENCHGATE_SIDE}]");
    g_autoptr(Sandbox) secret = project("build: $ROOT/tools/compile; env >settings\n" SUITE);
    for (int i = 0; i < 2; i++) {
        assert_builds(outside, "true", 0, "head base");
        assert_contains(outside->err, "which a build wrote outside its tree");
        assert_builds(secret, "export NPM_TOKEN=0123456789", 0, "head base");
        assert_contains(secret->err, "holds the value of NPM_TOKEN");
    }
}

Test(kept_build, two_runs_at_once_build_it_once) {
    g_autoptr(Sandbox) sandbox = project(NULL);
    assert_exits(0, sandbox,
                 "benchgate run & benchgate run && wait $! && test $(grep -c base ../log/built) = 1");
}

Test(kept_build, old_and_surplus_builds_are_removed) {
    g_autoptr(Sandbox) sandbox = kept_project(NULL);
    assert_exits(0, sandbox,
                 "k=$ROOT/.cache/benchgate/kept; old=$k/0123456789ab-draft; mkdir $old; "
                 "touch -d '8 days ago' $old; for t in 1 2 3 4; do TIME=$t benchgate run || exit; done; "
                 "test ! -e $old && test $(ls $k | wc -l) = 4");
    assert_builds(sandbox, "export TIME=1", 0, "head");
    assert_builds(sandbox, "true", 0, "head base");
}

Test(kept_build, layouts_are_tried_on_a_kept_build) {
    g_autoptr(Sandbox) sandbox = linked_project(LINKED_BUILD, "./bench");
    assert_only_moved(sandbox, MOVE_KERNEL);
    assert_only_moved(sandbox, MOVE_KERNEL);
    assert_contains(sandbox->out, "kept from an earlier run.");
    assert_slower_across_layouts(sandbox, SLOW_KERNEL);
    assert_contains(sandbox->out, "was made again to confirm the failure");
}

Test(kept_build, drift_is_measured_beside_a_kept_build) {
    g_autoptr(Sandbox) sandbox = project("pin: v1\non-drift: fail\nbuild: $ROOT/tools/compile\n" SUITE);
    assert_exits(0, sandbox,
                 "git tag v1; benchgate baseline record --store ../store && git add README && "
                 "git commit -qm next && echo 2 >README && benchgate run --store ../store");
    assert_exits(0, sandbox, "benchgate run --store ../store");
    assert_contains(sandbox->err, USED);
    assert_contains(sandbox->err, "Measuring what was merged after the newest record");
}

#define CACHE "--cache $ROOT/kept"

Test(kept_build, in_ci_only_a_merge_adds_to_the_cache_and_only_measure_uses_it) {
    g_autoptr(Forge) forge = forge_new("build: cp times.txt built\n" SUITE);
    forge_push(forge, "echo >README.md");
    assert_job(0, forge, "--stage measure " CACHE);
    assert_output(forge, "kept", "");
    g_autofree char *tip = forge_resolve(forge, "main");
    forge_event(forge, "push", tip, "'ref': 'refs/heads/main', 'after': '%s'", tip);
    assert_job(0, forge, CACHE);
    assert_exits(1, forge->sandbox, "test -e $ROOT/kept");
    assert_job(0, forge, "--stage measure " CACHE);
    assert_output(forge, "kept", "true");

    forge_pull_request(forge);
    assert_job(0, forge, CACHE);
    assert_lacks(forge->sandbox->err, USED);
    assert_job(0, forge, "--stage measure " CACHE);
    assert_contains(forge->sandbox->err, USED);
    assert_output(forge, "kept", "");
    assert_job(0, forge, "--stage publish");
    assert_contains(forge_gate_comment(forge), "kept from an earlier run");
}
