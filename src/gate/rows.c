/* From warm runners to a report's rows. */
#include "gate/run.h"

#include "judge/duplicates.h"
#include "judge/pairing.h"
#include "judge/rules.h"
#include "judge/unread.h"
#include "measure/samples.h"
#include "model/parameters.h"

Report *pair_suite(const Run *run, const SuiteRun *suite, const Results *base, const Results *head,
                   GError **error) {
    const char *base_name = suite->suites[SIDE_BASE]->name;
    Pairing pairing = {suite->name,
                       same(base_name, suite->name) ? NULL : base_name,
                       {base, head},
                       run->sides.plans[SIDE_HEAD],
                       run->sides.policy};
    g_autoptr(Report) rows = report_new();
    if (!pair_results(&pairing, rows, error))
        return NULL;
    for (size_t i = 0; i < rows->comparisons->len; i++)
        for (Side side = 0; side < SIDE_COUNT; side++)
            samples_add_warm_up(&report_at(rows, i)->series, side, pairing.sides[side]);
    return g_steal_pointer(&rows);
}

/* Benchmarks that the base's own harness files gave, and the head's do not, take the place of whatever the
 * head's files made of them on the base. */
static bool add_lost_rows(const Run *run, const SuiteRun *suite, Report *rows, GArray *issues,
                          GError **error) {
    const Results *head = suite->runners[SIDE_HEAD]->first;
    g_autoptr(Report) own = pair_suite(run, suite, suite->own_listing, head, error);
    if (!own)
        return false;
    g_autoptr(GHashTable) lost = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) on_base = g_hash_table_new(g_str_hash, g_str_equal);
    size_t kept = rows->comparisons->len;
    for (size_t i = 0; i < kept; i++)
        if (report_at(rows, i)->series.status[SIDE_BASE] != STATUS_ABSENT)
            g_hash_table_add(on_base, (char *)report_at(rows, i)->series.id.name);
    for (size_t i = 0; i < own->comparisons->len; i++) {
        const Series *series = &report_at(own, i)->series;
        const char *name = series->id.name;
        if (series_is_live(series) && suite->runners[SIDE_BASE] && !g_hash_table_contains(on_base, name))
            issues_add(issues, &(Issue){ISSUE_HARNESS_LOST_ROW, series->id, .count = 1});
        if (series->status[SIDE_BASE] != STATUS_OK || series->status[SIDE_HEAD] == STATUS_OK)
            continue;
        if (!results_of(head, name) ||
            (results_of(head, name)->len == 1 && results_headline(head, name)->status != STATUS_OK))
            g_hash_table_add(lost, (char *)name);
        g_ptr_array_add(rows->comparisons, g_steal_pointer(&own->comparisons->pdata[i]));
    }
    while (kept-- > 0)
        if (g_hash_table_contains(lost, report_at(rows, kept)->series.id.name))
            g_ptr_array_remove_index(rows->comparisons, kept);
    return true;
}

static void remember_selector(GHashTable *selectors, const Series *series, const Results *results) {
    const Result *result = series_result(series, SIDE_HEAD, results);
    if (selectors && result)
        g_hash_table_insert(selectors, row_id_stem_path(&series->id), g_strdup(result_selector(result)));
}

/* Once the change is merged, a rule that goes by a number applies to whichever benchmark has that number
 * then. */
static void check_numbered_rules(const Run *run, const Series *series, GArray *issues) {
    const GPtrArray *rules = run->sides.plans[SIDE_HEAD]->rules;
    if (!series->former_name || !series_is_live(series) || !same(series->former_suite, series->id.suite) ||
        !(series->id.stem || g_str_has_prefix(series->former_name, series->id.name)))
        return;
    const Series merged = {series->id, .role = series->role};
    for (size_t i = 0; i < rules->len; i++) {
        const Rule *rule = rules->pdata[i];
        if (rule->was || !rule_applies(rule, series) || rule_applies(rule, &merged))
            continue;
        g_autofree char *parameters = parameters_words(series->id.parameter_list);
        issues_printf(issues, ISSUE_SETTING_IDLE,
                      "The rule for `%s` will stop matching after the merge, because the head calls its "
                      "benchmark `%s`. Match it as `%s%s%s`.",
                      rule->match, series->id.name, *parameters ? row_id_stem(&series->id) : series->id.name,
                      *parameters ? " " : "", parameters);
    }
}

/* Adds the rows of two runners to the report, and their RunnerPair to the run. `wanted` counts the rows that
 * the filters take, in any shard. */
static bool add_pair(Run *run, const SuiteRun *suite, Runner *const *runners, Report *report, size_t *wanted,
                     GError **error) {
    const Runner *base = runners[SIDE_BASE], *head = runners[SIDE_HEAD];
    g_autoptr(Report) rows = pair_suite(run, suite, base ? base->first : NULL, head->first, error);
    if (!rows)
        return false;
    if (suite->own_listing && !head->is_traced && !head->sized &&
        !add_lost_rows(run, suite, rows, report->issues, error))
        return false;
    RunnerPair pair = {{runners[SIDE_BASE], runners[SIDE_HEAD]},
                       report->comparisons->len,
                       .is_filtered = run->options.benchmarks != NULL};
    for (size_t i = 0; i < rows->comparisons->len; i++) {
        Series *series = &report_at(rows, i)->series;
        bool is_wanted = run_wants(run, &series->id);
        *wanted += is_wanted;
        if (!is_wanted || (suite->is_split && !run_shard_owns(run, &series->id))) {
            pair.is_filtered = true;
            continue;
        }
        if (base)
            samples_add_warm_up(series, SIDE_BASE, base->incomplete);
        check_numbered_rules(run, series, report->issues);
        remember_selector(run->options.selectors, series, head->first);
        g_ptr_array_add(report->comparisons, g_steal_pointer(&rows->comparisons->pdata[i]));
        pair.row_count++;
    }
    if (pair.row_count > 0)
        g_array_append_val(run->pairs, pair);
    return true;
}

/* A suite that is not run at all has one row, which stands for all of it. */
static void add_suite_row(Report *report, const SuiteRun *suite, Status base, Status head,
                          const char *message) {
    Series *series =
        &report_add(report, suite->name, &(Result){suite->name, "time", "s", BETTER_LOWER})->series;
    series->status[SIDE_BASE] = base;
    series->status[SIDE_HEAD] = head;
    series->message = g_strdup(message);
}

static bool add_suite(Run *run, const SuiteRun *suite, Report *report, size_t *wanted, GError **error) {
    Runner *base = suite->runners[SIDE_BASE];
    /* The base's rules know its benchmarks by the numbers that its own harness files gave them. */
    if (base && suite->own_listing && !duplicates_number_like(suite->own_listing, &base->first, error))
        return false;
    unread_weigh_first(report->issues, run->sides.policy, suite->name, suite->runners[SIDE_HEAD]->first);
    if (suite->base_error && suite->is_new)
        issues_add(report->issues, &(Issue){ISSUE_SUITE_ADDED, {suite->name}, suite->base_error->message});
    else if (suite->base_error)
        report_add_broken_base(report, suite->name, suite->base_error);
    if (!add_pair(run, suite, suite->runners, report, wanted, error))
        return false;
    if (base)
        unread_weigh_base(report, run->sides.policy, suite->name, base->first);
    return (!suite->tracers[SIDE_HEAD] || add_pair(run, suite, suite->tracers, report, wanted, error)) &&
           (!suite->sizers[SIDE_HEAD] || add_pair(run, suite, suite->sizers, report, wanted, error));
}

bool run_add_rows(Run *run, bool is_paired, Report *report, GError **error) {
    g_array_set_size(run->pairs, 0);
    for (size_t i = 0; i < run->all_suites->len; i++) {
        const SuiteRun *suite = run->all_suites->pdata[i];
        if (suite->state == SUITE_DROPPED)
            add_suite_row(report, suite, STATUS_OK, STATUS_ABSENT, "the head's config drops this suite");
        if (suite->state == SUITE_NEEDS_GPU)
            add_suite_row(report, suite, STATUS_SKIPPED, STATUS_SKIPPED, "needs a GPU");
    }
    size_t first_measured = report->comparisons->len, wanted = 0;
    for (size_t i = 0; i < run->suites->len; i++)
        if (!add_suite(run, run->suites->pdata[i], report, &wanted, error))
            return false;
    for (size_t i = first_measured; i < report->comparisons->len; i++)
        report_at(report, i)->series.paired = is_paired;

    const RunOptions *options = &run->options;
    if (!options->filter || wanted > 0 || run->suites->len == 0)
        return true;
    /* Another shard's suites may hold what the filter is after. */
    if (options->shards && run->suites->len < run->sides.plans[SIDE_HEAD]->suites->len) {
        issues_add(report->issues, &(Issue){ISSUE_FILTER_EMPTY});
        return true;
    }
    return fail(error, "the filter '%s' matches no benchmark; it is a glob over suite/name, as in '*parse*'",
                options->filter);
}
