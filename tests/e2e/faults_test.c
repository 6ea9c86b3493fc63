/* What goes wrong on a side, or to benchgate itself. */
#include "support/scripted.h"

/* Succeeds when nothing of a run is left: no worktree, no folder, no process that was given $ROOT/pid. */
#define NOTHING_LEFT                                                                                         \
    "test $(git worktree list | wc -l) = 1 && test ! -e ~/.cache/benchgate/*/work && ! kill -0 $(cat "       \
    "../pid) 2>/dev/null"

Test(faults, a_broken_head_is_an_error_that_shows_its_output) {
    const char *const cases[][3] = {
        {"build.sh", "echo 'no such header' >&2; exit 3", "the head's build exited with status 3"},
        {"bench.sh", "echo 'no such header'; kill -SEGV $$", "the head's suite 'micro'"},
        {"bench.sh", "echo 'no such header'; sleep 600", "timed out"},
        {"bench.sh", "echo 'no such header'", "gave no results"},
        {"bench.sh", "yes 'no such header'", "printed more than the limit"},
        {"bench.sh", "echo 'BenchmarkA 1 100 ns/op'; echo 'no such header'; exit 1", "exited with status 1"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Sandbox) sandbox =
            scripted_project("build: test ! -e build.sh || ./build.sh\n" SCRIPTED_SUITE);
        g_autofree char *script = g_strconcat("#!/bin/sh\n", cases[i][1], "\n", NULL);
        sandbox_write(sandbox, cases[i][0], script);
        g_autoptr(cJSON) report = run_gate(sandbox, 2, i == 2 ? "--timeout 3s" : "");
        assert_verdict(report, "error");
        assert_contains(sandbox->err, cases[i][2]);
        g_autofree char *comment = sandbox_read(sandbox, "../comment.md");
        assert_contains(comment, "could not judge");
        assert_contains(comment, cases[i][0]);
        assert_contains(comment, "no such header");
    }
}

Test(faults, a_head_that_crashes_later_is_an_error_too) {
    g_autoptr(Sandbox) sandbox = scripted_project(SCRIPTED_SUITE);
    assert_exits(2, sandbox, "echo 'test $(wc -l <$ROOT/runs) -lt 8' >>bench.sh; benchgate run");
    assert_contains(sandbox->err, "the head's suite 'micro' exited with status 1");
}

Test(faults, a_crash_that_comes_and_goes_is_not_put_down_to_the_filter) {
    g_autoptr(Sandbox) sandbox = scripted_project(SCRIPTED_SUITE "    only: '{regex}'\n");
    assert_exits(2, sandbox,
                 "echo 'test $(grep -c head $ROOT/runs) != 5 || kill -SEGV $$' >>bench.sh; benchgate run");
    assert_contains(sandbox->err, "the head's suite 'micro'");
}

Test(faults, a_broken_base_lets_its_fix_land) {
    g_autoptr(Sandbox) sandbox =
        scripted_project("on-inconclusive: fail\nbuild: test -e fix\n" SCRIPTED_SUITE);
    sandbox_write(sandbox, "fix", "");
    g_autoptr(cJSON) report = run_gate(sandbox, 0, "");
    assert_verdict(report, "inconclusive");
    assert_contains(sandbox->out, "the base's build exited with status 1");
}

Test(faults, a_stale_results_file_is_never_read) {
    g_autoptr(Sandbox) sandbox = scripted_project("suites: [{run: ./bench.sh >out.txt, results: out.txt}]");
    assert_exits(0, sandbox, "./bench.sh >out.txt");
    sandbox_write(sandbox, ".benchgate.yml", "suites: [{run: 'true', results: out.txt}]");
    assert_exits(2, sandbox, "benchgate run");
    assert_contains(sandbox->err, "did not write 'out.txt'");
}

Test(faults, a_harness_that_calibrates_itself_is_never_timed) {
    g_autoptr(Sandbox) sandbox = scripted_project(NULL);
    sandbox_write(sandbox, "table",
                  "Running ./b\nRun on (2 X 2600 MHz CPU s)\n---------------------------------------\n"
                  "Benchmark           Time             CPU   "
                  "Iterations\n---------------------------------------\nBM_a        10.1 ns         10.0 ns  "
                  "   69000000\n");
    sandbox_commit(sandbox, "table");
    assert_exits(2, sandbox, "benchgate run -- cat table");
    assert_contains(sandbox->err, "--benchmark_format=json");
}

Test(faults, a_budget_too_small_names_the_one_needed) {
    g_autoptr(Sandbox) sandbox = scripted_project(NULL);
    assert_exits(2, sandbox, "benchgate run --budget 1s -- sleep 0.3");
    assert_contains(sandbox->err, "set the budget to at least");
}

Test(faults, usage_errors_say_what_to_do) {
    g_autoptr(Sandbox) sandbox = scripted_project(NULL);
    const char *const cases[][2] = {
        {"rnu", "did you mean 'run'"},
        {"run --treshold 5%", "did you mean '--threshold'"},
        {"run --threshold 5 -- true", "--threshold: '5' could mean"},
        {"run ./bench.sh", "goes after '--'"},
        {"run", "there is no .benchgate.yml"},
        {"run --base nowhere -- true", "'nowhere' is not a commit"},
        {"run --shard 0/2 -- true", "counting from 1"},
        {"run --base-dir . --head-dir . -- true", "same folder"},
        {"run --json . -- true", "it is a folder"},
        {"run -- no-such-program", "could not start"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_exits(2, sandbox, "benchgate %s", cases[i][0]);
        assert_contains(sandbox->err, cases[i][1]);
    }
}

/* The benchmark leaves a grandchild in a session of its own, then says that it has begun. */
static Sandbox *hanging_project(void) {
    Sandbox *sandbox = scripted_project("cleanup: echo $BENCHGATE_SIDE >>$ROOT/cleaned\n" SCRIPTED_SUITE);
    sandbox_write(sandbox, "bench.sh", "#!/bin/sh\nsetsid sleep 600 &\necho $! >$ROOT/pid\nsleep 600\n");
    return sandbox;
}

Test(faults, an_interrupt_leaves_nothing_behind) {
    g_autoptr(Sandbox) sandbox = hanging_project();
    assert_exits(2, sandbox,
                 "benchgate run & until test -s ../pid; do sleep 0.05; done; kill -INT $!; wait $!");
    assert_contains(sandbox->err, "interrupted");
    assert_exits(0, sandbox, NOTHING_LEFT " && git status --porcelain && sort ../cleaned");
    cr_expect_str_eq(sandbox->out, " M bench.sh\nbase\nhead\n");
}

Test(faults, after_a_kill_the_next_run_works) {
    g_autoptr(Sandbox) sandbox = hanging_project();
    assert_exits(0, sandbox,
                 "benchgate run & until test -s ../pid; do sleep 0.05; done; kill -KILL $!\n"
                 "for i in $(seq 200); do kill -0 $(cat ../pid) || break; sleep 0.05; done\n"
                 "git checkout -q . && benchgate run && " NOTHING_LEFT);
}

Test(faults, two_runs_at_once_take_turns) {
    g_autoptr(Sandbox) sandbox = scripted_project(
        "build: mkdir $ROOT/$BENCHGATE_SIDE\ncleanup: rmdir $ROOT/$BENCHGATE_SIDE\n" SCRIPTED_SUITE);
    assert_exits(0, sandbox, "benchgate run & benchgate run && wait $!");
}
