/* Which suites this run measures, and which of their benchmarks. */
#include "gate/run.h"

#include "judge/rules.h"
#include "sys/nvml.h"

void suite_drop_runners(SuiteRun *suite, Side side) {
    g_clear_pointer(&suite->runners[side], runner_free);
    g_clear_pointer(&suite->tracers[side], runner_free);
    g_clear_pointer(&suite->sizers[side], runner_free);
}

bool run_wants(const Run *run, const RowId *id) {
    const RunOptions *options = &run->options;
    if (options->filter && !benchmark_matches(options->filter, id->suite, id->name))
        return false;
    g_autofree char *path = options->benchmarks ? row_id_stem_path(id) : NULL;
    return !path || g_hash_table_contains(options->benchmarks, path);
}

bool run_shard_owns(const Run *run, const RowId *id) {
    if (!run->options.shards)
        return true;
    /* Benchmarks that share a name stay together, since another shard's process may number them differently.
     */
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_MD5, row_id_stem(id), -1);
    return g_ascii_strtoull(hash + 24, NULL, 16) % run->options.shards + 1 == run->options.shard;
}

static bool mentions(const char *text, const Suite *suite) {
    return strstr(text, suite->name) || (*suite->run && strstr(text, suite->run));
}

/* For a base with no valid config. One that cannot be parsed lacks a suite only if it plainly has others. */
static bool is_unknown_to_base(const Sides *sides, const Suite *suite) {
    const GPtrArray *suites = sides->plans[SIDE_HEAD]->suites;
    bool has_others = false;
    for (size_t i = 0; sides->invalid_text && i < suites->len; i++)
        has_others |= mentions(sides->invalid_text, suites->pdata[i]);
    return sides->invalid_text ? has_others && !mentions(sides->invalid_text, suite) : *suite->name != '\0';
}

static SuiteRun suite_of_head(const Sides *sides, const Suite *head) {
    const Plan *base = sides->plans[SIDE_BASE], *renames = sides->plans[SIDE_HEAD];
    g_autofree char *former =
        plan_find_suite(base, head->name) ? NULL : rules_former_suite(renames, head->name);
    const char *base_name = former && !plan_find_suite(renames, former) ? former : head->name;
    const Suite *own = plan_find_suite(base, base_name);
    const Suite *policy = plan_find_suite(sides->policy, base_name);
    /* A base that has only sizes is tried with the head's command, as for a new suite. */
    bool has_command = own && (*own->run || !*head->run);
    return (SuiteRun){head->name,
                      {has_command ? own : head, head},
                      policy ? policy : head,
                      .is_new = !own || (sides->base_borrows && is_unknown_to_base(sides, head))};
}

/* Every suite of the head's, then those of the policy's that it has dropped. */
static void list_suites(Run *run) {
    const Sides *sides = &run->sides;
    g_autoptr(GHashTable) kept = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < sides->plans[SIDE_HEAD]->suites->len; i++) {
        SuiteRun suite = suite_of_head(sides, sides->plans[SIDE_HEAD]->suites->pdata[i]);
        g_hash_table_add(kept, (gpointer)suite.policy);
        g_ptr_array_add(run->all_suites, g_memdup2(&suite, sizeof suite));
        if (!same(suite.name, suite.policy->name))
            issues_add(run->issues, &(Issue){ISSUE_SUITE_RENAMED, {suite.policy->name}, suite.name});
    }
    for (size_t i = 0; i < sides->policy->suites->len; i++) {
        const Suite *policy = sides->policy->suites->pdata[i];
        if (g_hash_table_contains(kept, policy))
            continue;
        if (plan_find_suite(sides->plans[SIDE_BASE], policy->name))
            g_ptr_array_add(run->all_suites,
                            g_memdup2(&(SuiteRun){policy->name, .policy = policy}, sizeof(SuiteRun)));
        else if (!plan_find_suite(sides->plans[SIDE_HEAD], policy->name))
            issues_add(run->issues, &(Issue){ISSUE_SUITE_TOO_NEW, {policy->name}});
    }
}

static bool has_benchmark_in(GHashTable *benchmarks, const char *suite) {
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, benchmarks);
    for (gpointer path; g_hash_table_iter_next(&iterator, &path, NULL);)
        if (!*suite || same(path, suite) ||
            (g_str_has_prefix(path, suite) && ((char *)path)[strlen(suite)] == '/'))
            return true;
    return false;
}

static bool is_asked_for(const Run *run, const char *name) {
    const RunOptions *options = &run->options;
    /* A filter that starts with a suite's name spares the others their builds. */
    g_autofree char *prefix =
        options->filter ? g_strndup(options->filter, strcspn(options->filter, "/")) : NULL;
    if (prefix && *prefix && plan_find_suite(run->sides.plans[SIDE_HEAD], prefix) && !same(prefix, name))
        return false;
    if (options->suite && !same(options->suite, name))
        return false;
    return !options->benchmarks || has_benchmark_in(options->benchmarks, name);
}

/* With suites enough to go round, no shard need build or warm up another's. */
static bool should_split(const Run *run, const SuiteRun *suite) {
    if (run->options.shards <= run->all_suites->len || !suite->suites[SIDE_HEAD])
        return false;
    if (run->all_suites->len == 1)
        return true;
    const Suite *policy = suite->policy;
    const Harness *harness = harness_for_command(policy->run);
    if (!harness && policy->format)
        harness = harness_for_format(policy->format);
    return !same(policy->format, "time") && (policy->only || (harness && harness->can_select));
}

static bool check_suite_name(const Run *run, GError **error) {
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < run->all_suites->len; i++) {
        const SuiteRun *suite = run->all_suites->pdata[i];
        if (same(suite->name, run->options.suite))
            return true;
        g_string_append_printf(names, "%s%s", i ? ", " : "", suite->name);
    }
    return fail(error, "no suite is named '%s'; the suites are: %s", run->options.suite, names->str);
}

/* For a suite that is this run's to measure. */
static bool choose_state(Run *run, SuiteRun *suite, GError **error) {
    g_autoptr(GError) problem = NULL;
    GpuState gpu;
    if (!suite->suites[SIDE_HEAD]) {
        suite->state = SUITE_DROPPED;
    } else if (!run->options.ignores_paths && suite->policy->paths &&
               !changes_reach_suite(run, suite->policy, run_changed_files(run))) {
        issues_add(run->issues, &(Issue){ISSUE_SUITE_SKIPPED, {suite->name}});
    } else if (!suite->policy->needs_gpu || nvml_read(&gpu, &problem)) {
        suite->state = SUITE_MEASURED;
        g_ptr_array_add(run->suites, suite);
    } else if (run->sides.policy->skip_without_gpu) {
        suite->state = SUITE_NEEDS_GPU;
        issues_add(run->issues, &(Issue){ISSUE_NO_GPU, {suite->name}, problem->message});
    } else {
        return fail(error, "suite '%s' needs a GPU, but %s; use a GPU runner, or set 'on-no-gpu: skip'",
                    suite->name, problem->message);
    }
    return true;
}

bool run_pick_suites(Run *run, GError **error) {
    const RunOptions *options = &run->options;
    list_suites(run);
    if (options->suite && !check_suite_name(run, error))
        return false;
    for (size_t i = 0; i < run->all_suites->len; i++) {
        SuiteRun *suite = run->all_suites->pdata[i];
        suite->state = SUITE_SKIPPED;
        suite->is_split = should_split(run, suite);
        bool is_own = suite->is_split || !options->shards || i % options->shards + 1 == options->shard;
        if (!is_own || !is_asked_for(run, suite->name))
            continue;
        suite->is_listed = !suite->is_split;
        if (!choose_state(run, suite, error))
            return false;
    }
    return true;
}
