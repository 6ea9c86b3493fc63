/* Builds that are used again, and the check that each side keeps to its own. */
#include "support/scripted.h"

#define LOGGED_BUILD "build: echo $BENCHGATE_SIDE >>$ROOT/built\n"

Test(builds, a_record_builds_its_commit_once) {
    g_autoptr(Sandbox) sandbox = scripted_project("pin: v1\nmax-rounds: 3\n" LOGGED_BUILD SCRIPTED_SUITE);
    assert_exits(
        0, sandbox,
        "git tag v1; git commit -qm two --allow-empty; benchgate baseline record --alone --store ../store &&"
        "git commit -qm three --allow-empty && rm ../built && benchgate baseline record --store ../store");
    g_autofree char *built = sandbox_read(sandbox, "../built");
    cr_expect_str_eq(built, "head\nbase\nbase\n");
}

Test(builds, a_head_that_the_base_overwrote_is_built_again_for_its_record) {
    g_autoptr(Sandbox) sandbox =
        scripted_project("build: mkdir -p $ROOT/bin; cp tool $ROOT/bin\nsuites: [{run: tool}]");
    sandbox_write(sandbox, "tool", "#!/bin/sh\necho 'BenchmarkA 1 100.000 ns/op'\n");
    sandbox_commit(sandbox, "tool");
    assert_exits(
        0, sandbox,
        "PATH=$ROOT/bin:$PATH; benchgate baseline record --store ../store &&"
        "sed -i s/100/300/ tool && git commit -qam slower && benchgate baseline record --store ../store &&"
        "grep -l 3e-07 ../store/*.json");
}

Test(builds, the_cleanup_of_one_base_does_not_break_the_head_beside_the_next) {
    g_autoptr(Sandbox) sandbox = scripted_project(
        "pin: v1\nmax-rounds: 3\nsetup: mkdir -p $ROOT/service; touch $ROOT/service/$BENCHGATE_SIDE\n"
        "cleanup: rm -rf $ROOT/service\nsuites: [{run: 'test -e $ROOT/service/$BENCHGATE_SIDE; "
        "./bench.sh'}]");
    assert_exits(
        0, sandbox,
        "git tag v1; git commit -qm two --allow-empty; benchgate baseline record --alone --store ../store &&"
        "git commit -qm three --allow-empty && benchgate baseline record --store ../store");
    assert_contains(sandbox->err, "beside the pin");
}

Test(builds, against_baseline_measures_the_base_for_an_edited_harness) {
    g_autoptr(Sandbox) sandbox =
        scripted_project("against: baseline\nharness: [bench.sh]\n" LOGGED_BUILD SCRIPTED_SUITE);
    assert_exits(0, sandbox, "for i in 1 2 3 4 5; do benchgate baseline record --store ../store; done");
    g_autoptr(cJSON) unedited = run_gate(sandbox, 0, "--store ../store");
    cr_expect_str_eq(json_string(unedited, "against"), "baseline");

    /* Half the work hides twice the cost from the records. */
    assert_exits(0, sandbox,
                 "sed -i 's/$1, $2 }/$1, $2 \\/ 2 }/' bench.sh; printf 'A 200\\nB 400\\n' >times");
    g_autoptr(cJSON) edited = run_gate(sandbox, 1, "--store ../store");
    cr_expect_str_eq(json_string(edited, "against"), "base");

    /* The head is not built again when the records turn out not to serve. */
    assert_exits(1, sandbox,
                 "git checkout -q .; echo 'A 100' >times; rm ../built; benchgate run --store ../store");
    g_autofree char *built = sandbox_read(sandbox, "../built");
    cr_expect_str_eq(built, "head\nbase\n");
}

Test(builds, code_from_a_checkout_of_many_folders_is_seen) {
    g_autoptr(Sandbox) sandbox = scripted_project("suites: [{run: sh $ROOT/repo/a/b/c/bench.sh}]");
    assert_exits(2, sandbox,
                 "mkdir -p a/b/c data; cp bench.sh a/b/c; git add .; git commit -qm deep;"
                 "(cd data; seq 4100 | xargs mkdir); echo '# edited' >>a/b/c/bench.sh; benchgate run");
    assert_contains(sandbox->err, "not in its own tree");
}
