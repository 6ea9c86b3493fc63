/* `init` with a command, and what it writes. */
#include "config/config.h"
#include "support/scripted.h"

#define GATE ".github/workflows/benchgate.yml"
#define MEASURE ".github/workflows/benchgate-measure.yml"

static Plan *written_plan(Sandbox *sandbox) {
    g_autofree char *text = sandbox_read(sandbox, CONFIG_NAME);
    Plan *plan = config_parse(CONFIG_NAME, text, NULL);
    cr_assert(plan, "%s", text);
    return plan;
}

static void assert_nothing_written(Sandbox *sandbox) {
    assert_exits(0, sandbox, "test ! -e .benchgate.yml && test ! -e .github");
}

Test(init, the_gate_works_before_anything_is_committed) {
    g_autoptr(Sandbox) sandbox = scripted_project(NULL);
    assert_exits(0, sandbox, "benchgate init -- ./bench.sh");
    assert_contains(sandbox->out, "2 benchmarks ran");
    assert_contains(sandbox->out, "'OWNER/benchgate' in them is a placeholder");
    cr_expect(g_str_has_suffix(sandbox->out, "require the status check 'benchgate' on main.\n"));
    assert_exits(0, sandbox, "cmp " GATE " '%s/docs/workflows/fork-publish.yml'", BENCHGATE_SOURCE);
    assert_exits(0, sandbox, "cmp " MEASURE " '%s/docs/workflows/fork-measure.yml'", BENCHGATE_SOURCE);
    assert_exits(0, sandbox, "benchgate run");
    sandbox_write(sandbox, "times", "A 100\nB 260\n");
    assert_exits(1, sandbox, "benchgate run");
}

Test(init, fits_the_workflows_to_the_branch_and_the_action) {
    g_autoptr(Sandbox) sandbox = scripted_project(NULL);
    assert_exits(0, sandbox, "git branch -m \"it's+1,2\" && benchgate init --action acme/gate -- ./bench.sh");
    assert_lacks(sandbox->out, "placeholder");
    assert_exits(0, sandbox, "cat .benchgate.yml .github/workflows/*");
    assert_contains(sandbox->out, "/acme/gate/v" BENCHGATE_VERSION "/packaging/benchgate.schema.json\n");
    assert_contains(sandbox->out, "uses: acme/gate@v" BENCHGATE_VERSION " ");
    assert_contains(sandbox->out, "branches: ['it''s\\+1,2']\n");
    assert_lacks(sandbox->out, "OWNER");
    assert_exits(0, sandbox, "benchgate doctor --no-try");
    cr_expect_str_eq(sandbox->out, "No problems found.\n");
}

Test(init, every_kind_of_workflow_satisfies_doctor) {
    const char *const kinds[] = {"simple", "comment", "matrix"};
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        g_autoptr(Sandbox) sandbox = scripted_project(SCRIPTED_SUITE);
        assert_exits(0, sandbox,
                     "git branch -m master && benchgate init --no-try --workflow %s --action a/benchgate@c",
                     kinds[i]);
        assert_exits(0, sandbox,
                     "grep -q 'branches: .master.' " GATE " && ! grep OWNER " GATE
                     " && benchgate doctor --no-try");
        cr_expect_str_eq(sandbox->out, "No problems found.\n");
    }
}

Test(init, no_pull_request_reaches_a_runner_with_a_gpu_before_it_is_approved) {
    const char *const keys[] = {"needs-gpu", "trace-gpu"};
    const char *const kinds[] = {NULL, "comment", "fork-safe", "simple", "matrix"};
    for (size_t i = 0; i < G_N_ELEMENTS(keys) * G_N_ELEMENTS(kinds); i++) {
        const char *kind = kinds[i / 2];
        g_autofree char *config = g_strdup_printf(SCRIPTED_SUITE "    %s: true\n", keys[i % 2]);
        g_autoptr(Sandbox) sandbox = scripted_project(config);
        bool is_guarded = !kind || same(kind, "comment");
        assert_exits(0, sandbox, "benchgate init --no-try %s %s", kind ? "--workflow" : "", kind ? kind : "");
        assert_contains(sandbox->out, is_guarded ? "/ok to test" : "--workflow comment");
        assert_exits(!is_guarded, sandbox, "grep -r '^ *runs-on:.*self-hosted' .github");
        assert_exits(is_guarded, sandbox, "grep -rE '^  pull_request(_target)?:' .github");
    }
}

Test(init, a_command_with_no_results_is_timed_where_it_was_typed) {
    g_autoptr(Sandbox) sandbox = scripted_project(NULL);
    sandbox_write(sandbox, "tool/app.in", "#!/bin/sh\ntest \"$1\" = \"a: #b 'µ'\"\n");
    assert_exits(
        0, sandbox,
        "cd tool && benchgate init --threshold 2.5%% --budget 90s --setup true --build 'cp app.in app' "
        "-- ./app \"a: #b 'µ'\"");
    assert_contains(sandbox->out, "the process is timed");
    g_autoptr(Plan) plan = written_plan(sandbox);
    const Suite *suite = plan->suites->pdata[0];
    cr_expect(same(suite->format, "time") && same(suite->cwd, "tool") && same(plan->setup, "true"));
    cr_expect(plan->threshold == 0.025 && plan->budget == 90);
    sandbox_commit(sandbox, "gate");
    assert_exits(0, sandbox, "benchgate run --max-rounds 3 --threshold 10000%%");
    assert_lacks(sandbox->out, "exited");
}

Test(init, takes_a_pattern_or_a_results_file) {
    g_autoptr(Sandbox) sandbox = scripted_project(NULL);
    assert_exits(0, sandbox, "benchgate init --pattern 'n: (?<value>\\d+)' -- echo n: 3");
    assert_contains(sandbox->out, "Nothing is gated yet");
    assert_exits(0, sandbox, "benchgate init --force --results out.txt -- './bench.sh >out.txt'");
    assert_contains(sandbox->out, "2 benchmarks ran");
    assert_exits(0, sandbox, "benchgate run");
}

Test(init, shares_an_input_that_git_ignores) {
    g_autoptr(Sandbox) sandbox = scripted_project(NULL);
    assert_exits(2, sandbox, "echo data >.gitignore && ./bench.sh >data && benchgate init -- cat data");
    assert_contains(sandbox->err, "--share");
    assert_exits(0, sandbox, "benchgate init --share data -- cat data && benchgate run");
}

Test(init, writes_nothing_when_the_trial_fails) {
    g_autoptr(Sandbox) sandbox = scripted_project(NULL);
    assert_exits(2, sandbox, "benchgate init --build 'echo no compiler; exit 3' -- ./bench.sh");
    assert_contains(sandbox->err, "no compiler");
    assert_contains(sandbox->err, "Nothing was written");
    assert_exits(2, sandbox, "benchgate init -- echo '--- FAIL: BenchmarkA'");
    assert_exits(2, sandbox, "benchgate init");
    assert_contains(sandbox->err, "found no benchmarks");
    assert_nothing_written(sandbox);
    assert_exits(0, sandbox, "benchgate init --no-try -- false");
    assert_contains(sandbox->out, "The suite was not tried");
}

Test(init, overwrites_nothing_unasked) {
    g_autoptr(Sandbox) sandbox = scripted_project("# mine\n" SCRIPTED_SUITE);
    sandbox_write(sandbox, GATE, "mine\n");
    sandbox_commit(sandbox, "own files");
    assert_exits(2, sandbox, "benchgate init -- ./bench.sh");
    assert_contains(sandbox->err, "--force");
    assert_exits(0, sandbox, "benchgate init");
    assert_contains(sandbox->out, "Kept .benchgate.yml");
    assert_exits(0, sandbox, "git status --porcelain");
    cr_expect_str_eq(sandbox->out, "");
    assert_exits(0, sandbox, "benchgate init --force -- ./bench.sh && ! grep mine .benchgate.yml " GATE);
    assert_exits(0, sandbox, "rm " MEASURE "; benchgate init --action me/gate && grep -q me/gate " MEASURE);
    assert_contains(sandbox->out, "is a placeholder");
    assert_contains(sandbox->out, "install nothing for your config");
    assert_exits(0, sandbox, "benchgate init --force --workflow simple -- ./bench.sh");
    assert_contains(sandbox->out, "unless another workflow publishes");
}

Test(init, refuses_bad_input) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    assert_exits(2, sandbox, "benchgate init -- true");
    assert_contains(sandbox->err, "no commit yet");
    sandbox_commit(sandbox, "first");
    const char *const cases[][2] = {
        {"--action 'a/b c'", "is not OWNER/NAME"},
        {"--workflow plain", "fork-safe, simple"},
        {"--threshold 5 -- true", "% sign"},
        {"--build make", "need the benchmark command"},
        {"make bench", "goes after '--'"},
        {"-- $(printf '\\377')", "not UTF-8"},
        {"--format time --results r -- true", "does not read 'results'"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_exits(2, sandbox, "benchgate init %s", cases[i][0]);
        assert_contains(sandbox->err, cases[i][1]);
    }
    assert_nothing_written(sandbox);
}
