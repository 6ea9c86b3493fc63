/* Drift where the config has no pin. */
#include "support/browser.h"
#include "support/stored.h"

#define STORE "--store ../store"

TestSuite(drift, .timeout = 180);

static const cJSON *baseline_of(const cJSON *report, const char *name) {
    return json_object(find_row(report, name, NULL), "baseline");
}

/* B creeps by 4% with each merge, from `from` such steps up to `to`. */
static void creep(Sandbox *sandbox, int from, int to, const char *flags) {
    for (int merge = from + 1; merge <= to; merge++) {
        g_autofree char *times = g_strdup_printf("A 100\nB %g\n", 200 * pow(1.04, merge));
        merge_and_record(sandbox, times, 1, flags);
    }
}

Test(drift, twelve_small_merges_lead_the_page_and_warn_the_next_pull_request) {
    g_autoptr(Sandbox) sandbox = stored_project("");
    assert_exits(0, sandbox, "benchgate baseline record " ON_BRANCH);
    for (int merge = 1; merge <= 12; merge++) {
        g_autofree char *times = g_strdup_printf("A 100\nB %g\n", 200 * pow(1.02, merge));
        merge_and_record(sandbox, times, merge % 2 ? 1.3 : 1, ON_BRANCH);
    }
    g_autoptr(cJSON) history = read_history(sandbox, "--html history.html");
    cr_assert_float_eq(json_number(find_series(history, "BenchmarkB"), "drift"), 0.268, 0.002);
    cr_assert_str_eq(json_string(history, "release"), "v1");
    assert_contains(sandbox->out, "+27%  past the limit");
    assert_contains(sandbox->out, "Drift is the change since the release `v1`");

    /* As in CI, the clone has neither the ancestors nor the tag. */
    assert_exits(
        0, sandbox,
        "git push -q origin main; git clone -q --depth 1 --no-tags file://$ROOT/origin.git ../shallow; "
        "cd ../shallow; benchgate run --base HEAD --markdown - " ON_BRANCH);
    assert_contains(sandbox->out, "+27%");
    assert_contains(sandbox->out, "since the release `v1`");
    assert_contains(sandbox->out, "only a warning");

    g_autoptr(Browser) browser = browser_open(sandbox, "history.html");
    assert_page(browser, "texts('.series:first-child :is(.opener code, .drift)')",
                "micro/BenchmarkB|! drifted +27% since v1 (95% interval +27% … +27%)");
    assert_page(browser, "texts('#sections button')", "All|1 drifted|1 steady");
}

Test(drift, starts_afresh_with_a_release_and_not_with_other_tags) {
    g_autoptr(Sandbox) sandbox = stored_project("");
    assert_exits(0, sandbox, "git tag -d v1 && benchgate baseline record " STORE);
    creep(sandbox, 0, 3, STORE);
    assert_exits(0, sandbox, "git tag nightly && git tag v2.0.0-rc.1");
    g_autoptr(cJSON) warned = run_gate(sandbox, 0, "--base HEAD " STORE);
    cr_assert(json_flag(baseline_of(warned, "B"), "drifted") &&
              !json_flag(baseline_of(warned, "A"), "drifted"));
    assert_contains(sandbox->out, "the oldest record in reach");

    /* A release with no record of its own. The history still shows what led up to it. */
    assert_exits(0, sandbox, "git commit -q --allow-empty -m version && git tag v2.0.0");
    g_autoptr(cJSON) released = run_gate(sandbox, 0, "--base HEAD " STORE);
    cr_assert_float_eq(json_number(baseline_of(released, "B"), "drift"), 0, 0.002);
    assert_contains(sandbox->out, "the last record before the release v2.0.0");
    g_autoptr(cJSON) before = read_history(sandbox, STORE);
    cr_assert(json_flag(find_series(before, "BenchmarkB"), "drifted"));

    creep(sandbox, 3, 5, STORE);
    g_autoptr(cJSON) after = read_history(sandbox, STORE " --html history.html");
    cr_assert_float_eq(json_number(find_series(after, "BenchmarkB"), "drift"), 0.04, 0.002);
    assert_contains(sandbox->out, "the first record after the release `v2.0.0`");
    assert_exits(0, sandbox, "grep -o '\"crept\":true' history.html | wc -l");
    cr_assert_str_eq(sandbox->out, "1\n");

    assert_exits(0, sandbox, "benchgate baseline prune --keep 1 " STORE);
    g_autoptr(cJSON) pruned = read_history(sandbox, STORE);
    cr_assert_str_eq(json_string(pruned, "drift_start"), json_string(after, "drift_start"));
}

Test(drift, a_newer_benchmark_is_measured_from_its_first_record) {
    g_autoptr(Sandbox) sandbox = stored_project("");
    assert_exits(0, sandbox, "benchgate baseline record " STORE);
    const char *const times[] = {"A 100\nC 100\n", "A 100\nC 104\n", "A 100\nC 108\n", "A 100\nC 112\n"};
    for (size_t i = 0; i < G_N_ELEMENTS(times); i++)
        merge_and_record(sandbox, times[i], 1, STORE);
    g_autoptr(cJSON) history = read_history(sandbox, STORE);
    const char *first = json_string(cJSON_GetArrayItem(json_array(history, "commits"), 1), "id");
    cr_assert_str_eq(json_string(find_series(history, "BenchmarkC"), "drift_start"), first);
    g_autoptr(cJSON) report = run_gate(sandbox, 0, "--base HEAD " STORE);
    cr_assert_float_eq(json_number(baseline_of(report, "C"), "drift"), 0.12, 0.002);
    g_autofree char *sentence = g_strdup_printf("micro/BenchmarkC is measured from %.7s", first);
    assert_contains(sandbox->out, sentence);
}

Test(drift, a_regression_that_was_merged_knowingly_is_not_warned_of_again) {
    g_autoptr(Sandbox) sandbox = stored_project("");
    assert_exits(0, sandbox, "benchgate baseline record " STORE);
    sandbox_write(sandbox, "times", "A 130\nB 200\n");
    g_autoptr(cJSON) itself = run_gate(sandbox, 1, STORE);
    cr_assert(!json_flag(baseline_of(itself, "A"), "drifted"));
    merge_and_record(sandbox, "A 130\nB 200\n", 1, STORE);

    /* No gate need have seen a step that several commits add up to. */
    sandbox_write(sandbox, "times", "A 130\nB 208\n");
    sandbox_commit(sandbox, "unrecorded");
    merge_and_record(sandbox, "A 130\nB 230\n", 1, STORE);
    g_autoptr(cJSON) next = run_gate(sandbox, 0, "--base HEAD " STORE);
    cr_assert_float_eq(json_number(baseline_of(next, "A"), "drift"), 0.3, 0.002);
    cr_assert(!json_flag(baseline_of(next, "A"), "drifted") && json_flag(baseline_of(next, "B"), "drifted"));
    g_autoptr(cJSON) history = read_history(sandbox, STORE);
    cr_assert(!json_flag(find_series(history, "BenchmarkA"), "drifted") &&
              json_flag(find_series(history, "BenchmarkB"), "drifted"));
}

Test(drift, never_fails_a_change_without_a_pin) {
    g_autoptr(Sandbox) sandbox = stored_project("on-drift: fail\ndrift-limit: 6%\n");
    assert_exits(0, sandbox, "benchgate baseline record " STORE);
    creep(sandbox, 0, 2, STORE);
    g_autoptr(cJSON) report = run_gate(sandbox, 0, "--base HEAD " STORE);
    cr_assert(json_flag(baseline_of(report, "B"), "drifted"));
    assert_contains(sandbox->out, "there is no pin");
}

Test(drift, records_in_the_checkout_are_read_or_named) {
    g_autoptr(Sandbox) sandbox = stored_project("");
    assert_exits(0, sandbox, "benchgate baseline record");
    g_autoptr(cJSON) untracked = run_gate(sandbox, 0, "--head HEAD");
    cr_assert_eq(json_count(baseline_of(untracked, "A"), "records"), 1);
    assert_lacks(sandbox->out, "The base lacks");
    assert_exits(0, sandbox, "git add baselines && benchgate run --base HEAD --head HEAD");
    assert_contains(sandbox->out, "The base lacks 1 record");
}

Test(drift, links_keep_the_scheme_of_origin) {
    g_autoptr(Sandbox) sandbox = sandbox_new();
    assert_exits(0, sandbox,
                 "mkdir ../store && git remote add origin http://user@127.0.0.1:1/owner/name.git");
    g_autoptr(cJSON) history = read_history(sandbox, STORE);
    cr_assert_str_eq(json_string(history, "repository"), "http://127.0.0.1:1/owner/name");
}
