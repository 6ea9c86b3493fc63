/* When records may stand in for the base. */
#include "support/stored.h"

#define RECORD "benchgate baseline record --store ../store"
#define GATE "rm -f ../runs; benchgate run --base HEAD --store ../store --json ../report.json"

/* Runs `prepare`, commits, and makes five records of that commit. */
static Sandbox *recorded_project(const char *settings, const char *prepare) {
    g_autofree char *config = g_strconcat("against: baseline\n", settings, NULL);
    Sandbox *sandbox = stored_project(config);
    assert_exits(0, sandbox,
                 "%s\ngit add -A; git commit -qm ready --allow-empty\nfor i in 1 2 3 4 5; do " RECORD
                 "; done",
                 prepare);
    return sandbox;
}

/* Runs `script` and the gate, and tells whether the base ran. */
static bool measures_base(Sandbox *sandbox, const char *script, int status) {
    assert_exits(status, sandbox, "%s\n" GATE, script);
    g_autofree char *runs = sandbox_read(sandbox, "../runs");
    return strstr(runs, "base") != NULL;
}

static void assert_reason(Sandbox *sandbox, const char *reason) {
    g_autoptr(cJSON) report = sandbox_read_json(sandbox, "../report.json");
    const cJSON *issue = find_issue(report, "base-measured");
    cr_assert(issue, "%s", sandbox->out);
    assert_contains(json_string(issue, "detail"), reason);
}

Test(against_baseline, five_records_of_this_machine_clear_a_change) {
    g_autoptr(Sandbox) sandbox = stored_project("against: baseline\n");
    cr_assert(measures_base(sandbox, "mkdir ../store", 0));
    assert_reason(sandbox, "there are no stored baselines");
    for (int i = 0; i < 4; i++)
        merge_and_record(sandbox, "A 100\nB 200\n", 1 + 0.002 * i, "--store ../store");
    cr_assert(measures_base(sandbox, "", 0));
    assert_reason(sandbox, "has 4 records");
    merge_and_record(sandbox, "A 100\nB 200\n", 1, "--store ../store");
    cr_assert(!measures_base(sandbox, "sed -i s/100/101/ times", 0));
    assert_exits(0, sandbox, "benchgate report ../report.json");
    assert_contains(sandbox->out, "against baselines");
    assert_contains(sandbox->out, "ran too few times");
    assert_exits(0, sandbox, GATE " --max-rounds 14");
    assert_contains(sandbox->out, "PASS");

    cr_assert(measures_base(sandbox, "sed -i 's/\"cpu\":.*/\"cpu\": \"EPYC 9V74\",/' ../store/*", 0));
    assert_reason(sandbox, "other hardware");
    assert_lacks(sandbox->out, "vs baseline");
}

Test(against_baseline, the_head_can_neither_loosen_the_policy_nor_edit_the_records) {
    g_autoptr(Sandbox) sandbox = recorded_project("", "");
    assert_exits(1, sandbox,
                 "cp -r ../store baselines; git add -A; git commit -qm records; sed -i s/100/130/ times\n"
                 "echo 'threshold: 90%%' >>.benchgate.yml; sed -i 's/1e-07/1.3e-07/g' baselines/*\n"
                 "benchgate run --base HEAD --json ../report.json");
    assert_reason(sandbox, "looks worse than its records");
}

Test(against_baseline, what_the_records_do_not_clear_is_decided_beside_the_base) {
    const struct {
        const char *script, *reason;
        int status;
    } cases[] = {
        {"sed -i s/100/130/ times", "looks worse than its records", 1},
        {"export SPEED=2", "looks worse than its records", 0},
        {"export SPEED=0.7; sed -i s/100/140/ times", "faster than the recorded ones", 1},
        {"sed -i /B/d times", "the head gives no time", 1},
        {"echo New 5 >>times", "record has no time", 0},
        {"echo C FAIL >>times", "fails on the head", 1},
        {"sed -i s/100/70/ times; git commit -qam faster; sed -i s/70/100/ times", "the base has changed", 1},
        {"sed -i s/100/130/ times; git commit -qam slower", "the base has changed", 0},
        {"echo C 5 >>times; git commit -qam new; " RECORD " --filter '*A'; sed -i /C/d times",
         "the base has changed", 1},
        {"echo C FAIL >>times; git commit -qam flaky; " RECORD "; sed -i /C/d times", "the base has changed",
         0},
        {"sed -i s/100/70/ times; git commit -qam faster; " RECORD "; sed -i s/70/100/ times", "BenchmarkA",
         1},
        {"echo 'env: {SIZE: 1}' >>.benchgate.yml", "how the benchmarks are built or run", 0},
        {"mkdir .github; echo on: push >.github/ci.yml", "`.github`", 0},
    };
    g_autoptr(Sandbox) sandbox = recorded_project("", "");
    assert_exits(0, sandbox, "git tag ready; cp -r ../store ../ready");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_exits(0, sandbox,
                     "git reset -q --hard ready; git clean -qfd; rm -r ../store; cp -r ../ready ../store");
        cr_assert(measures_base(sandbox, cases[i].script, cases[i].status), "%s", cases[i].script);
        assert_reason(sandbox, cases[i].reason);
    }
}

Test(against_baseline, records_that_vary_leave_a_slowdown_to_the_base) {
    g_autoptr(Sandbox) sandbox = stored_project("against: baseline\n");
    for (int i = 0; i < 5; i++)
        merge_and_record(sandbox, "A 100\nB 200\n", i % 2 ? 1 : 1.3, "--store ../store");
    cr_assert(measures_base(sandbox, "sed -i s/100/125/ times", 1));
    assert_reason(sandbox, "varies too much");
}

Test(against_baseline, a_slowdown_in_a_few_processes_is_not_cleared) {
    g_autoptr(Sandbox) sandbox = recorded_project("", "");
    sandbox_run(sandbox,
                "sed -i '2a test $(($(wc -l <$ROOT/runs) %% 5)) = 3 && export SPEED=3' bench.sh\n" GATE);
    assert_reason(sandbox, "looks worse than its newest record");
}

Test(against_baseline, a_failure_of_the_head_alone_is_not_forgotten) {
    g_autoptr(Sandbox) sandbox = recorded_project("on-inconclusive: fail\n", "");
    cr_assert(measures_base(
        sandbox,
        "sed -i '2a test $(wc -l <$ROOT/runs) = 4 && { echo BenchmarkB 1 200.000 ns/op; exit; }' bench.sh",
        1));
    assert_contains(sandbox->out, "failed while the head ran alone");
}

Test(against_baseline, records_count_only_with_the_same_inputs) {
    g_autoptr(Sandbox) sandbox = recorded_project(
        "harness: [bench.sh]\nshare: [data]\nenv: {N: '${SIZE}', T: '${API_TOKEN}'}\nsetup: tool\n",
        "echo data >.gitignore; mkdir data; echo 1 >data/items; mkdir ../bin\n"
        "printf '#!/bin/sh\\n' >../bin/tool; chmod +x ../bin/tool; PATH=$ROOT/bin:$PATH");
    g_autofree char *path = g_strconcat(sandbox->root, "/bin:", g_environ_getenv(sandbox->env, "PATH"), NULL);
    sandbox_setenv(sandbox, "PATH", path);
    cr_assert(!measures_base(sandbox, "touch data/items; export API_TOKEN=x UNUSED=x", 0));
    const char *const changes[][2] = {
        {"echo 2 >data/items", "echo 1 >data/items"},
        {"export SIZE=2", ""},
        {"export CFLAGS=-O9", ""},
        {"echo : >>../bin/tool", "sed -i 2d ../bin/tool"},
        {"echo : >>bench.sh; git commit -qam harness; " RECORD, "git reset -q --hard HEAD~"},
        {"sed -i 's/\"inputs\"/\"unknown\"/' ../store/*", ""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(changes); i++) {
        cr_assert(measures_base(sandbox, changes[i][0], 0), "%s", changes[i][0]);
        assert_reason(sandbox, "harness, commands and inputs");
        assert_contains(sandbox->out, "vs baseline");
        assert_exits(0, sandbox, ":; %s", changes[i][1]);
    }
}

Test(against_baseline, data_and_compilers_outside_the_tree_are_inputs) {
    g_autoptr(Sandbox) sandbox = recorded_project(
        "env: {DATA: '${ROOT}/set', STORE: '${ROOT}/ccache'}\nbuild: ':'\n",
        "mkdir ../set ../ccache ../bin; echo 1 | tee ../set/a ../linked ../bin/cc; chmod +x ../bin/cc\n"
        "ln -s $ROOT/linked items; PATH=$ROOT/bin:$PATH");
    cr_assert(!measures_base(sandbox, "PATH=$ROOT/bin:$PATH; echo 1 >../ccache/object", 0));
    const char *const files[] = {"set/a", "linked", "bin/cc"};
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autofree char *script = g_strconcat("PATH=$ROOT/bin:$PATH; echo 22 >../", files[i], NULL);
        cr_assert(measures_base(sandbox, script, 0), "%s", files[i]);
        assert_exits(0, sandbox, "echo 1 >../%s", files[i]);
    }
}

Test(against_baseline, a_merge_outside_the_suites_paths_needs_no_record) {
    g_autoptr(Sandbox) sandbox = recorded_project("", "echo '    paths: [times]' >>.benchgate.yml");
    cr_assert(!measures_base(
        sandbox, "echo text >README; git add -A; git commit -qm docs; sed -i s/100/101/ times", 0));
}

Test(against_baseline, a_moved_submodule_is_a_change_even_if_git_ignores_it) {
    g_autoptr(Sandbox) sandbox = recorded_project(
        "",
        "git config --global protocol.file.allow always; git config --global diff.ignoreSubmodules all\n"
        "git init -q ../lib; git -C ../lib commit -qm one --allow-empty; git submodule -q add $ROOT/lib lib\n"
        "git config -f .gitmodules submodule.lib.ignore all");
    cr_assert(!measures_base(sandbox, "", 0));
    cr_assert(measures_base(sandbox,
                            "git -C ../lib commit -qm two --allow-empty; git -C lib pull -q\n"
                            "git update-index --cacheinfo 160000,$(git -C lib rev-parse HEAD),lib\n"
                            "git commit -qm moved --allow-empty",
                            0));
    assert_reason(sandbox, "the base has changed");
}

Test(against_baseline, a_shard_needs_records_of_all_its_benchmarks) {
    g_autoptr(Sandbox) sandbox = stored_project("against: baseline\n");
    assert_exits(0, sandbox,
                 "printf '%%s 100\\n' A B C D E F >times; git commit -qam six\n"
                 "for i in 1 2 3 4 5; do " RECORD " --shard 1/2; done\n" GATE " --shard 1/2");
    assert_contains(sandbox->out, "against baselines");
    assert_exits(0, sandbox, GATE " --shard 2/2");
    assert_reason(sandbox, "has 0 records");
    cr_assert(measures_base(sandbox, "", 0));
}

Test(against_baseline, a_plain_failure_stands_where_the_base_cannot_run) {
    g_autoptr(Sandbox) sandbox = recorded_project("build: test $BENCHGATE_SIDE = head\n", "");
    cr_assert(!measures_base(sandbox, "sed -i s/100/130/ times", 1));
    assert_contains(sandbox->out, "records decide alone");
    cr_assert(!measures_base(sandbox, "git checkout -q .; export SPEED=1.3", 0), "a slow runner");
}
