/* Processes whose failure no exit status shows, and bases that fail. */
#include "support/scripted.h"

#define TIMED "threshold: 9000%\nmax-rounds: 5\nsuites:\n- format: time\n  run: "

/* ./app does `fault` where there is a file `broken`. It can use $n, the number of this process on its side.
 */
static Sandbox *project_with(const char *config, const char *fault) {
    Sandbox *sandbox = scripted_project(config);
    g_autofree char *text = g_strconcat("#!/bin/sh\necho >>.count; n=$(wc -l <.count)\n./bench.sh\n"
                                        "if [ -e broken ]; then ",
                                        fault, "; fi\n", NULL);
    sandbox_write(sandbox, "app", text);
    sandbox_write(sandbox, "old.sh", "#!/bin/sh\necho '--- FAIL: BenchmarkOld'; exit 1\n");
    sandbox_commit(sandbox, "app");
    return sandbox;
}

Test(endings, a_failure_that_the_base_lacks_is_an_error) {
    const char *const cases[][3] = {
        {TIMED "./app | gzip >out", "kill -SEGV $$", "signal 11"},
        {TIMED "./app & wait", "exit 3", "status 3"},
        {TIMED "test -e broken && rm -f times; cat times | wc", "true", "'cat times'"},
        {"mode: turns\nsuites: [{run: ./app | cat}]", "test $n != 4", "status 1"},
        {"suites: [{run: './app || true; ./old.sh'}]", "exit 1", "status 1"},
        {"suites: [{run: './old.sh || test ! -e broken || exit 2; ./app; exit 1'}]", "true",
         "do not explain"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Sandbox) sandbox = project_with(cases[i][0], cases[i][1]);
        assert_exits(0, sandbox, "echo 'case %zu'; benchgate run", i);
        assert_exits(2, sandbox, "echo 'case %zu'; touch broken; benchgate run", i);
        assert_contains(sandbox->err, cases[i][2]);
    }
}

Test(endings, a_worker_that_fails_only_on_the_head_is_an_error) {
    g_autoptr(Sandbox) sandbox = scripted_project(TIMED "python3 -S pool.py");
    sandbox_write(sandbox, "pool.py",
                  "import os\nif os.fork() == 0: os._exit(os.path.exists('broken'))\nos.wait()\n");
    sandbox_commit(sandbox, "pool");
    assert_exits(0, sandbox, "benchgate run");
    assert_exits(2, sandbox, "touch broken; benchgate run");
    assert_contains(sandbox->err, "a child of");
}

Test(endings, some_endings_are_no_failures) {
    const char *const faults[] = {"yes | head -1", "sleep 9 & kill $!; wait", "grep nothing times | cat",
                                  "until test -e flag; do touch flag; done"};
    for (size_t i = 0; i < G_N_ELEMENTS(faults); i++) {
        g_autoptr(Sandbox) sandbox = project_with("suites: [{run: ./app | cat}]", faults[i]);
        assert_exits(0, sandbox, "echo 'case %zu'; touch broken; benchgate run", i);
    }
}

Test(endings, a_failure_that_a_script_expects_breaks_neither_side) {
    g_autoptr(Sandbox) sandbox =
        scripted_project("suites: [{run: 'a=$(cat optional || echo 1); b=$(cat optional) || b=1; cat "
                         "optional 2>/dev/null | wc >&2; ./bench.sh'}]");
    assert_exits(1, sandbox, "touch optional; sed -i s/200/900/ times; benchgate run");
    assert_exits(0, sandbox, "git add .; git commit -qm optional; rm optional; benchgate run");
}

Test(endings, the_fix_for_a_pipeline_that_crashed_can_land) {
    g_autoptr(Sandbox) sandbox = project_with("on-inconclusive: fail\n" TIMED "./app | cat", "kill -SEGV $$");
    assert_exits(0, sandbox, "touch broken; git add .; git commit -qm broken; rm broken");
    g_autoptr(cJSON) report = run_gate(sandbox, 0, "");
    cr_expect(find_issue(report, "base-broken"));
}

Test(endings, a_base_is_broken_only_if_it_fails_alone) {
    g_autoptr(Sandbox) clash = scripted_project("setup: mkdir ~/db\ncleanup: rm -rf ~/db\n" SCRIPTED_SUITE);
    assert_exits(2, clash, "benchgate run");
    assert_contains(clash->err, "the base works alone");

    g_autoptr(Sandbox) flaky = scripted_project(
        "build: test $BENCHGATE_SIDE = head -o -e ~/tried || { touch ~/tried; false; }\n" SCRIPTED_SUITE);
    assert_exits(1, flaky, "sed -i s/200/900/ times; benchgate run");
}

Test(endings, a_base_that_breaks_in_the_rounds_is_tried_without_the_head) {
    g_autoptr(Sandbox) upgraded = scripted_project("cleanup: rm -f ~/v2\nsuites: [{run: 'if test -e new; "
                                                   "then touch ~/v2; else test ! -e ~/v2; fi; ./bench.sh'}]");
    assert_exits(2, upgraded, "touch new; benchgate run");
    assert_contains(upgraded->err, "the base works alone");

    g_autoptr(Sandbox) worn = scripted_project("suites: [{run: 'test -e mended || mkdir once; ./bench.sh'}]");
    sandbox_write(worn, "mended", "");
    g_autoptr(cJSON) report = run_gate(worn, 0, "");
    cr_expect(find_issue(report, "base-broken"));
}

Test(endings, a_base_that_crashes_part_way_is_compared_that_far) {
    g_autoptr(Sandbox) sandbox = project_with(
        "on-inconclusive: fail\nsuites: [{run: './app; echo BenchmarkC 1 5.000 ns/op'}]", "kill -SEGV $$");
    assert_exits(0, sandbox, "touch broken; git add .; git commit -qm broken; rm broken");
    g_autoptr(cJSON) mended = run_gate(sandbox, 0, "");
    cr_expect(find_issue(mended, "base-partly-broken"));
    assert_exits(1, sandbox, "sed -i s/200/900/ times; benchgate run");
}

Test(endings, a_base_whose_submodule_is_gone_lets_its_fix_land) {
    g_autoptr(Sandbox) sandbox = scripted_project(SCRIPTED_SUITE);
    assert_exits(
        0, sandbox,
        "printf '[submodule \"a\"]\\npath = a\\nurl = %%s/gone\\n' $ROOT >.gitmodules; git add .;"
        "git update-index --add --cacheinfo 160000,$(echo | git hash-object --stdin),a; git commit -qm dead;"
        "git rm -q --cached a .gitmodules; rm .gitmodules; git commit -qm mended;"
        "benchgate run --base HEAD~1 --head HEAD");
    assert_exits(2, sandbox, "benchgate run --base HEAD~2 --head HEAD~1");
}

Test(endings, a_row_that_the_head_lacks_in_one_lockstep_round_is_not_lost) {
    g_autoptr(Sandbox) sandbox = scripted_project("mode: lockstep\nsuites: [{run: ./rows}]");
    sandbox_write(sandbox, "rows",
                  "#!/bin/sh\n[ $# = 0 ] || exit 0\necho >>.count\n"
                  "row() { printf '{\"name\": \"%s\", \"run_type\": \"iteration\", \"iterations\": 1, "
                  "\"real_time\": 9.001, "
                  "\"cpu_time\": 9.001, \"time_unit\": \"ns\"}' $1; }\n"
                  "printf '{\"context\": {}, \"benchmarks\": ['; row a\n"
                  "[ $BENCHGATE_SIDE$(wc -l <.count) = head6 ] || { printf ,; row b; }; echo ']}'\n");
    sandbox_commit(sandbox, "rows");
    g_autoptr(cJSON) report = run_gate(sandbox, 1, "");
    assert_verdict(find_row(report, "b", "time"), "removed");
}
