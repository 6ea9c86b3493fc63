#include "gate/suites.h"

#include "gate/affected.h"
#include "judge/rules.h"
#include "sys/nvml.h"

void entry_withdraw(Entry *entry, Side side) {
    g_clear_pointer(&entry->runners[side], runner_free);
    g_clear_pointer(&entry->tracers[side], runner_free);
}

static void entry_clear(gpointer data) {
    Entry *entry = data;
    entry_withdraw(entry, SIDE_BASE);
    entry_withdraw(entry, SIDE_HEAD);
    g_clear_error(&entry->base_error);
    results_free(entry->own_listing);
    g_strfreev(entry->outside_programs);
}

bool request_wants(const GateRequest *request, const Series *series) {
    g_autofree char *path =
        request->benchmarks ? benchmark_path(series->id.suite, row_id_stem(&series->id)) : NULL;
    return (!path || g_hash_table_contains(request->benchmarks, path)) &&
           (!request->filter || benchmark_matches(request->filter, series->id.suite, series->id.name));
}

bool shard_owns(const GateRequest *request, const Entry *entry, const Series *series) {
    if (!entry->is_split)
        return true;
    /* Benchmarks that share a name stay together, since another shard's process may number them differently.
     */
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_MD5, row_id_stem(&series->id), -1);
    return g_ascii_strtoull(hash + 24, NULL, 16) % request->shards + 1 == request->shard;
}

static Entry entry_for(const Sides *sides, const Suite *head) {
    const Plan *base = sides->plans[SIDE_BASE], *renames = sides->plans[SIDE_HEAD];
    g_autofree char *former =
        plan_find_suite(base, head->name) ? NULL : rules_former_suite(renames, head->name);
    const char *base_name = former && !plan_find_suite(renames, former) ? former : head->name;
    const Suite *own = plan_find_suite(base, base_name), *policy = plan_find_suite(sides->policy, base_name);
    return (Entry){head->name,
                   {own ? own : head, head},
                   policy ? policy : head,
                   .is_new = !own || (sides->base_borrows && *head->name)};
}

/* Every suite of the head's, then those of the policy's that it lacks. */
static GArray *all_entries(const Sides *sides, Report *report) {
    GArray *entries = g_array_new(false, false, sizeof(Entry));
    g_autoptr(GHashTable) kept = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < sides->plans[SIDE_HEAD]->suites->len; i++) {
        Entry entry = entry_for(sides, sides->plans[SIDE_HEAD]->suites->pdata[i]);
        g_hash_table_add(kept, (gpointer)entry.policy);
        g_array_append_val(entries, entry);
    }
    for (size_t i = 0; i < sides->policy->suites->len; i++) {
        const Suite *suite = sides->policy->suites->pdata[i];
        if (!g_hash_table_contains(kept, suite) && plan_find_suite(sides->plans[SIDE_BASE], suite->name))
            g_array_append_val(entries, ((Entry){suite->name, .policy = suite}));
        else if (!g_hash_table_contains(kept, suite) &&
                 !plan_find_suite(sides->plans[SIDE_HEAD], suite->name))
            issues_add(report->issues, &(Issue){ISSUE_SUITE_TOO_NEW, {suite->name}});
    }
    return entries;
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

/* A filter that starts with a suite's name spares the others their builds. */
static bool is_asked_for(const Entry *entry, const Sides *sides, const GateRequest *request) {
    g_autofree char *prefix =
        request->filter ? g_strndup(request->filter, strcspn(request->filter, "/")) : NULL;
    if (prefix && *prefix && plan_find_suite(sides->plans[SIDE_HEAD], prefix) && !same(prefix, entry->name))
        return false;
    return (!request->suite || same(request->suite, entry->name)) &&
           (!request->benchmarks || has_benchmark_in(request->benchmarks, entry->name));
}

static void add_whole_suite_row(Report *report, const Entry *entry, Status base, Status head,
                                const char *message) {
    Series *series =
        &report_add(report, entry->name, &(Result){entry->name, "time", "s", BETTER_LOWER})->series;
    series->status[SIDE_BASE] = base;
    series->status[SIDE_HEAD] = head;
    series->message = g_strdup(message);
}

/* Sets `runs` to false if the suite is skipped for want of a GPU. */
static bool check_gpu(const Entry *entry, const Plan *policy, bool *runs, Report *report, GError **error) {
    g_autoptr(GError) problem = NULL;
    GpuState state;
    *runs = !entry->policy->needs_gpu || nvml_read(&state, &problem);
    if (*runs)
        return true;
    if (!policy->skip_without_gpu)
        return fail(error, "suite '%s' needs a GPU, but %s; use a GPU runner, or set 'on-no-gpu: skip'",
                    entry->name, problem->message);
    add_whole_suite_row(report, entry, STATUS_SKIPPED, STATUS_SKIPPED, "needs a GPU");
    issues_add(report->issues, &(Issue){ISSUE_NO_GPU, {entry->name}, problem->message});
    return true;
}

static bool can_split(const Entry *entry) {
    const Harness *harness = harness_for_command(entry->policy->run);
    harness = harness || !entry->policy->format ? harness : harness_for_format(entry->policy->format);
    return entry->suites[SIDE_HEAD] && !same(entry->policy->format, "time") &&
           (entry->policy->only || (harness && harness->can_select));
}

static bool check_suite_name(const GArray *entries, const char *wanted, GError **error) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (size_t i = 0; i < entries->len; i++) {
        if (same(lineup_at(entries, i)->name, wanted))
            return true;
        g_strv_builder_add(builder, lineup_at(entries, i)->name);
    }
    g_auto(GStrv) names = g_strv_builder_end(builder);
    g_autofree char *all = g_strjoinv(", ", names);
    return fail(error, "no suite is named '%s'; the suites are: %s", wanted, all);
}

GArray *lineup_make(const Sides *sides, const GateRequest *request, Report *report, GError **error) {
    g_autoptr(GArray) entries = all_entries(sides, report), lineup = g_array_new(false, false, sizeof(Entry));
    g_array_set_clear_func(lineup, entry_clear);
    if (request->suite && !check_suite_name(entries, request->suite, error))
        return NULL;
    g_auto(Differences) differences = {sides};

    for (size_t i = 0; i < entries->len; i++) {
        Entry entry = *lineup_at(entries, i);
        /* With suites enough to go round, no shard need build or warm up another's. */
        entry.is_split = request->shards > entries->len &&
                         (entries->len == 1 ? entry.suites[SIDE_HEAD] != NULL : can_split(&entry));
        bool runs = is_asked_for(&entry, sides, request) &&
                    (entry.is_split || !request->shards || i % request->shards + 1 == request->shard);

        report_expect_suite(report, NULL, entry.name, entry.is_split || !runs);
        if (!same(entry.name, entry.policy->name))
            issues_add(report->issues, &(Issue){ISSUE_SUITE_RENAMED, {entry.policy->name}, entry.name});
        if (runs && !entry.suites[SIDE_HEAD])
            add_whole_suite_row(report, &entry, STATUS_OK, STATUS_ABSENT,
                                "the head's config drops this suite");
        else if (runs && !request->ignores_paths && !suite_is_affected(entry.policy, &differences, report))
            issues_add(report->issues, &(Issue){ISSUE_SUITE_SKIPPED, {entry.name}});
        else if (runs && !check_gpu(&entry, sides->policy, &runs, report, error))
            return NULL;
        else if (runs)
            g_array_append_val(lineup, entry);
    }
    return g_steal_pointer(&lineup);
}
