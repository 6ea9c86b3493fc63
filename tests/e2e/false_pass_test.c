/* Ways in which a broken or slower head could slip through. */
#include "support/scripted.h"

Test(false_pass, a_build_product_is_not_part_of_the_harness) {
    g_autoptr(Sandbox) sandbox = scripted_project(
        "harness: [bench/**]\nbuild: test ! -e bench/program -o $BENCHGATE_SIDE = head\n" SCRIPTED_SUITE);
    assert_exits(1, sandbox,
                 "mkdir bench; cp /bin/true bench/program; sed -i s/200/900/ times; benchgate run");
    assert_lacks(sandbox->out, "harness");
}

Test(false_pass, a_virtual_environment_stays_in_the_checkout) {
    g_autoptr(Sandbox) sandbox = scripted_project("build: test ! -e .venv\n" SCRIPTED_SUITE);
    assert_exits(0, sandbox, "mkdir -p .venv/bin; touch .venv/pyvenv.cfg .venv/bin/pip; benchgate run");
}

Test(false_pass, paths_reach_into_submodules_and_a_typo_runs_the_suite) {
    g_autoptr(Sandbox) sandbox =
        scripted_project("build: cp lib/src/times .\n" SCRIPTED_SUITE "    paths: [lib/src/**]\n");
    assert_exits(0, sandbox,
                 "git init -q ../lib && mkdir ../lib/src && cp times ../lib/src && git -C ../lib add . && "
                 "git -C ../lib commit -qm one &&"
                 "git submodule -q add ../lib lib && git commit -qm lib && touch README.md && benchgate run");
    assert_contains(sandbox->out, "nothing to measure");
    assert_exits(1, sandbox, "sed -i s/200/900/ lib/src/times; benchgate run");
    assert_exits(1, sandbox,
                 "sed -i 's,lib/src/[*],lbi/*,' .benchgate.yml; git commit -qam typo; benchgate run");
    assert_contains(sandbox->out, "match no file at all");
}

Test(false_pass, a_program_installed_on_the_path_by_both_builds) {
    g_autoptr(Sandbox) sandbox =
        scripted_project("build: install bench.sh $ROOT/bin/tool\nsuites: [{run: env N=1 tool}]");
    assert_exits(2, sandbox, "mkdir ../bin; echo '# edited' >>bench.sh; PATH=$ROOT/bin:$PATH benchgate run");
    assert_contains(sandbox->err, "is a copy of");
}

Test(false_pass, heads_that_go_wrong_in_odd_ways) {
    const struct {
        const char *config, *edit;
        int status;
    } cases[] = {
        {"suites: [{run: cat data; test ! -e broken}]", "touch broken", 2},
        {"suites: [{run: cat data}]", "sed -i s/10/-1/ data", 1},
        {"suites: [{run: ['test ! -e broken && true', cat data]}]", "touch broken", 2},
        {SCRIPTED_SUITE, "echo 'C FAIL' >>times", 1},
        {"suites: [{run: ./*.sh}]", "sed -i s/200/900/ times", 1},
        {"suites: [{run: ./*.sh, format: time}]", "true", 2},
        {"suites: [{run: 'test $BENCHGATE_SIDE$(wc -l <$ROOT/runs) != base4 || { echo >>$ROOT/runs; exit 1; "
         "}; ./bench.sh'}]",
         "touch ../runs; sed -i s/200/900/ times", 1},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Sandbox) sandbox = scripted_project(cases[i].config);
        sandbox_write(sandbox, "data", "{\"config\": {\"debug\": false}, \"parse\": {\"time_ms\": 10}}");
        sandbox_write(sandbox, "always.sh", "#!/bin/sh\necho '--- FAIL: BenchmarkAlways'; exit 1\n");
        sandbox_commit(sandbox, "more");
        assert_exits(cases[i].status, sandbox, "%s; echo 'case %zu'; benchgate run", cases[i].edit, i);
    }
}

Test(false_pass, a_command_whose_json_is_no_measurement_is_timed) {
    g_autoptr(Sandbox) sandbox = scripted_project(NULL);
    g_autoptr(cJSON) report =
        run_gate(sandbox, 0,
                 "--max-rounds 3 --threshold 9000% -- echo '{\"ok\": true, \"files\": 12, \"bytes\": 4096}'");
    cr_expect_gt(json_number(find_row(report, "", "memory"), "head"), 0);
}

Test(false_pass, a_filter_that_no_shard_matches) {
    g_autoptr(Sandbox) sandbox = scripted_project(SCRIPTED_SUITE "  - {name: other, run: ./bench.sh}\n");
    assert_exits(2, sandbox,
                 "for i in 1 2; do benchgate run --filter '*typo*' --shard $i/2 --json ../parts/$i.json; "
                 "done; benchgate report ../parts");
    assert_contains(sandbox->err, "matches no benchmark");
}
