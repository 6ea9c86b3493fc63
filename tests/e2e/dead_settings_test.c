/* Settings that apply to nothing are named, block where something could go ungated, and can be mended. */
#include "support/forge.h"
#include "support/stored.h"

#define STRICT "on-inconclusive: fail\nmode: turns\n"
#define TWO_SUITES                                                                                           \
    "suites:\n- {name: micro, run: ./bench.sh}\n- {name: other, run: cat times >/dev/null; echo BenchmarkC " \
    "1 5.000 ns/op"

/* Requires the status, and an issue of that kind that holds `words`. */
static void assert_issue(Sandbox *sandbox, int status, const char *flags, const char *kind,
                         const char *words) {
    g_autoptr(cJSON) report = run_gate(sandbox, status, flags);
    const cJSON *issue = find_issue(report, kind);
    cr_assert(issue, "no %s in:\n%s", kind, sandbox->out);
    assert_contains(json_string(issue, "detail"), words);
}

static void assert_clean_pass(Sandbox *sandbox, const char *flags) {
    g_autoptr(cJSON) report = run_gate(sandbox, 0, flags);
    assert_verdict(report, "pass");
    cr_assert(!find_issue(report, "setting-idle"), "%s", sandbox->out);
}

Test(dead_settings, one_dead_glob_in_paths_makes_the_suite_run) {
    const char *const lists[] = {"[src/**, bench.sh]", "[times, bench.sh, '!times']"};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        g_autofree char *config = g_strconcat(SCRIPTED_SUITE "    paths: ", lists[i], "\n", NULL);
        g_autoptr(Sandbox) sandbox = scripted_project(config);
        sandbox_write(sandbox, "times", "A 200\nB 200\n");
        assert_issue(sandbox, 1, "", "setting-idle", "runs on every change");
    }
}

Test(dead_settings, paths_that_exclude_everything_do_not_switch_the_suite_off) {
    g_autoptr(Sandbox) sandbox = scripted_project(SCRIPTED_SUITE "    paths: ['!**']\n");
    sandbox_write(sandbox, "times", "A 200\nB 200\n");
    g_autoptr(cJSON) report = run_gate(sandbox, 1, "");
    cr_assert(find_issue(report, "paths-unmatched"));
}

Test(dead_settings, a_dead_exclusion_matters_when_harness_files_are_copied) {
    g_autoptr(Sandbox) sandbox = scripted_project(STRICT "harness: ['*', '!timse']\n" SCRIPTED_SUITE);
    assert_issue(sandbox, 0, "", "setting-idle", "`!timse`");
    sandbox_write(sandbox, "times", "A 200\nB 200\n");
    assert_issue(sandbox, 1, "", "setting-unmatched", "`!timse`");
}

Test(dead_settings, a_dead_harness_glob_blocks_until_it_is_mended) {
    g_autoptr(Sandbox) sandbox = scripted_project(STRICT "harness: [bench.sh, old/**]\n" SCRIPTED_SUITE);
    assert_issue(sandbox, 1, "", "setting-unmatched", "`old/**` in `harness`");
    assert_exits(0, sandbox, "mkdir old; touch old/new.sh");
    assert_clean_pass(sandbox, "");
    assert_exits(0, sandbox, "rm -r old; sed -i 's/, old.*]/]/' .benchgate.yml");
    assert_issue(sandbox, 0, "", "setting-idle", "`old/**`");
}

Test(dead_settings, a_link_selects_something_only_with_its_target) {
    g_autoptr(Sandbox) sandbox = scripted_project(STRICT "harness: [link, bench.sh]\n" SCRIPTED_SUITE);
    assert_exits(0, sandbox, "ln -s bench.sh link; git add link; git commit -qm link");
    assert_clean_pass(sandbox, "--base HEAD");
    assert_exits(0, sandbox, "ln -sf times link; git commit -qam elsewhere");
    assert_issue(sandbox, 1, "--base HEAD", "setting-unmatched", "`link` in `harness`");
}

Test(dead_settings, a_tracked_share_a_missing_branch_and_a_limit_with_no_pin_are_noted) {
    g_autoptr(Sandbox) sandbox =
        scripted_project(STRICT "share: [data/]\nbranches: [release/*]\n" SCRIPTED_SUITE);
    assert_exits(0, sandbox,
                 "mkdir data; echo 1 >data/a; git add data; git commit -qm data; git branch release/1");
    assert_issue(sandbox, 0, "--base HEAD", "setting-idle", "only tracked files");
    assert_exits(0, sandbox, "echo 2 >data/b");
    assert_clean_pass(sandbox, "--base HEAD");
    assert_exits(0, sandbox, "git branch -D release/1");
    assert_issue(sandbox, 0, "--base HEAD", "setting-idle", "`release/*` in `branches`");
}

Test(dead_settings, a_missing_share_is_an_error_until_it_is_mended) {
    g_autoptr(Sandbox) sandbox = scripted_project("share: [data]\n" SCRIPTED_SUITE);
    assert_issue(sandbox, 2, "", "error", "there is no 'data'");
    assert_exits(0, sandbox, "sed -i /share/d .benchgate.yml");
    assert_issue(sandbox, 0, "", "setting-idle", "`data` in `share`");
}

Test(dead_settings, a_rule_that_would_have_gated_blocks_until_it_is_mended) {
    g_autoptr(Sandbox) sandbox =
        scripted_project(STRICT SCRIPTED_SUITE "rules: [{match: Typo, threshold: 1%}]\n");
    assert_issue(sandbox, 1, "", "setting-unmatched", "`Typo`");
    assert_clean_pass(sandbox, "--filter '*A'");
    assert_clean_pass(sandbox, "-- ./bench.sh");
    assert_exits(0, sandbox, "sed -i s/Typo/BenchmarkA/ .benchgate.yml");
    assert_issue(sandbox, 0, "", "setting-idle", "`Typo`");
}

Test(dead_settings, a_rule_for_a_skipped_suite_is_no_fault) {
    g_autoptr(Sandbox) sandbox = scripted_project(
        STRICT TWO_SUITES ", paths: [times]}\nrules: [{match: BenchmarkC, threshold: 1%}]\n");
    assert_clean_pass(sandbox, "");
    assert_exits(0, sandbox,
                 "sed -i 's,match: BenchmarkC,match: micro/C,' .benchgate.yml; git commit -qam typo");
    assert_issue(sandbox, 1, "", "setting-unmatched", "`micro/C`");
}

Test(dead_settings, rules_are_judged_on_all_shards_and_variants) {
    g_autoptr(Sandbox) sandbox = scripted_project(
        STRICT "variants: [x, y, z]\n" TWO_SUITES " | sed s/C/C$BENCHGATE_VARIANT/}\n"
               "rules: [{match: BenchmarkCy, threshold: 1%}, {match: Typo, threshold: 1%}]\n");
    assert_exits(0, sandbox,
                 "for v in x y z; do for s in 1 2; do\n"
                 "benchgate run --variant $v --shard $s/2 --json ../parts/$v$s.json || exit; done; done");
    assert_exits(0, sandbox, "benchgate report ../parts/x*");
    assert_exits(1, sandbox, "benchgate report ../parts");
    assert_contains(sandbox->out, "Typo");
    assert_lacks(sandbox->out, "BenchmarkCy applies");
    assert_exits(1, sandbox, "benchgate report ../parts/[xy]*");
    assert_contains(sandbox->out, "has no report");
    assert_issue(sandbox, 1, "--filter '*A'", "setting-unmatched", "`variants`");
}

Test(dead_settings, publish_judges_rules_on_all_shards) {
    g_autoptr(Forge) forge =
        forge_new(STRICT "shards: 2\n" FORGE_SUITE "rules: [{match: Typo, threshold: 1%}]\n");
    const char *const scripts[] = {"echo text >README", "sed -i s/Typo/BenchmarkA/ .benchgate.yml"};
    for (int is_mended = 0; is_mended <= 1; is_mended++) {
        forge_push(forge, scripts[is_mended]);
        assert_job(0, forge, "--stage measure --shard 1/2");
        assert_job(0, forge, "--stage measure --shard 2/2");
        assert_job(!is_mended, forge, "--stage publish");
    }
}

Test(dead_settings, a_job_must_measure_a_variant_unless_the_head_drops_them) {
    g_autoptr(Forge) forge = forge_new("variants: [x, y]\nexplain: false\nsuites: [{name: micro, run: cat "
                                       "times.txt, paths: [times.txt]}]\n");
    forge_push(forge, SET_TIME("A", 101));
    assert_job(2, forge, "");
    forge_push(forge, "sed -i /variants/d .benchgate.yml");
    assert_job(0, forge, "");
    assert_job(0, forge, "--stage measure");
    assert_job(0, forge, "--stage publish");
    assert_state(forge, forge->head, "success");
}

Test(dead_settings, the_rule_that_gates_a_suite_can_land) {
    g_autoptr(Sandbox) sandbox = scripted_project(
        STRICT
        "suites: [{name: load, run: cat times >/dev/null; echo took 5.00, pattern: 'took (?<value>.*)'}]\n");
    assert_exits(1, sandbox, "benchgate run");
    assert_exits(0, sandbox, "echo 'rules: [{match: load, better: lower}]' >>.benchgate.yml; benchgate run");
    assert_contains(sandbox->out, "until the head's rules are merged");
}

Test(dead_settings, drift_that_is_gated_needs_a_pin_and_records) {
    g_autoptr(Sandbox) sandbox = scripted_project(STRICT "on-drift: fail\n" SCRIPTED_SUITE);
    assert_issue(sandbox, 1, "", "setting-unmatched", "there is no `pin`");
    assert_exits(0, sandbox, "echo 'pin: v1' >>.benchgate.yml; git commit -qam pin");
    assert_issue(sandbox, 1, "", "setting-unmatched", "`v1` was not found");
    assert_exits(0, sandbox, "sed -i s/v1/v2/ .benchgate.yml");
    assert_issue(sandbox, 1, "", "setting-unmatched", "`v1` was not found");
    assert_exits(0, sandbox, "git tag v2");
    assert_issue(sandbox, 0, "", "setting-idle", "`v1` was not found");
    assert_exits(0, sandbox, "git commit -qam moved");
    assert_issue(sandbox, 1, "", "setting-unmatched", "no record leads back");
    assert_exits(0, sandbox, "mkdir .github; touch .github/record.yml");
    assert_issue(sandbox, 0, "", "setting-idle", "no record leads back");
    assert_exits(0, sandbox, "rm -r .github; git tag -f v2");
    assert_clean_pass(sandbox, "");
    assert_exits(0, sandbox, "sed -i s/v2/main/ .benchgate.yml; git commit -qam branch");
    assert_issue(sandbox, 1, "", "setting-unmatched", "moves with the base");
}

Test(dead_settings, a_suite_that_is_never_recorded_has_no_drift_to_gate) {
    g_autoptr(Sandbox) sandbox = scripted_project(STRICT "pin: v1\non-drift: fail\n" TWO_SUITES "}\n");
    assert_exits(0, sandbox, "git tag v1; benchgate baseline record --suite other");
    assert_issue(sandbox, 1, "--store baselines --head HEAD", "setting-unmatched", "`micro` has no records");
}

Test(dead_settings, ignored_records_and_unrecorded_merges_count_towards_drift) {
    g_autoptr(Sandbox) sandbox = stored_project("pin: v1\non-drift: fail\n");
    assert_exits(0, sandbox, "echo baselines >>.git/info/exclude; benchgate baseline record");
    assert_exits(1, sandbox,
                 "sed -i s/100/120/ times; git commit -qam slower; benchgate run --base HEAD --head HEAD");
    assert_contains(sandbox->out, "drifted");
}

Test(dead_settings, a_row_whose_chain_to_the_pin_is_broken_is_doubt) {
    g_autoptr(Sandbox) sandbox = stored_project("on-inconclusive: fail\npin: v1\non-drift: fail\n");
    assert_exits(0, sandbox, "benchgate baseline record");
    merge_and_record(sandbox, "A 130\nB 200\n", 1, "--alone");
    assert_issue(sandbox, 1, "--base HEAD --max-rounds 30", "setting-unmatched", "do not link it");
}

Test(dead_settings, a_crash_of_the_head_does_not_get_past_drift) {
    g_autoptr(Sandbox) sandbox = stored_project("pin: v1\non-drift: fail\n");
    assert_exits(0, sandbox, "benchgate baseline record");
    merge_and_record(sandbox, "A 130\nB 200\n", 1, "");
    assert_exits(2, sandbox,
                 "rm ../runs; sed -i '2a test $(grep -c head $ROOT/runs) -gt 3 && kill -SEGV $$' bench.sh\n"
                 "benchgate run --base HEAD");
}

Test(dead_settings, a_base_with_an_invalid_config_is_not_taken_to_lack_the_suite) {
    g_autoptr(Sandbox) sandbox = scripted_project("treshold: 5%\n" SCRIPTED_SUITE);
    sandbox_write(sandbox, ".benchgate.yml", "build: test $BENCHGATE_SIDE = head\n" STRICT SCRIPTED_SUITE);
    g_autoptr(cJSON) report = run_gate(sandbox, 0, "");
    assert_verdict(report, "inconclusive");
    cr_assert(find_issue(report, "base-broken") && !find_issue(report, "suite-added"));
}
