#include "gate/compare.h"

#include "base/file.h"
#include "config/config.h"
#include "config/policy.h"
#include "git/git.h"
#include "harness/formats.h"
#include "judge/duplicates.h"
#include "judge/judge.h"
#include "judge/outcome.h"
#include "judge/pairing.h"

static Plan *read_plan(const char *config, GError **error) {
    g_autofree char *repo =
        config || g_file_test(CONFIG_NAME, G_FILE_TEST_EXISTS) ? NULL : git_toplevel(NULL, NULL);
    return config_read_optional(repo, config, error);
}

static bool read_processes(const char *path, const ReadOptions *options, GPtrArray *processes, Report *report,
                           GError **error) {
    if (!g_file_test(path, G_FILE_TEST_IS_DIR)) {
        Results *results = results_read_file(path, options, error);
        if (results)
            g_ptr_array_add(processes, results);
        return results != NULL;
    }
    g_auto(GStrv) names = folder_list(path, error);
    for (char **name = names; name && *name; name++) {
        g_autofree char *child = g_build_filename(path, *name, NULL);
        if (**name == '.')
            continue;
        if (g_file_test(child, G_FILE_TEST_IS_DIR))
            issues_add(report->issues, &(Issue){ISSUE_UNREAD_FOLDERS, .detail = path});
        else if (!read_processes(child, options, processes, report, error))
            return false;
    }
    return names && (processes->len > 0 || fail(error, "%s: the folder holds no result files", path));
}

/* Every row that any process gave, under a name that all then share. A benchmark that failed in one process
 * has failed. */
static Results *all_rows(GPtrArray *processes, GError **error) {
    g_autoptr(Results) all = results_new(((const Results *)processes->pdata[0])->format);
    for (size_t i = 0; i < processes->len; i++) {
        if (!duplicates_align(all, (Results **)&processes->pdata[i], error))
            return NULL;
        const Results *results = processes->pdata[i];
        for (size_t j = 0; j < results->rows->len; j++) {
            const Result *row = results_at(results, j);
            Result *known = results_find(all, row->name, row->metric);
            bool both_ok = known && known->status == STATUS_OK && row->status == STATUS_OK;
            if (both_ok && !same(known->unit, row->unit)) {
                fail(error, "the files give the %s of '%s' in both '%s' and '%s'", row->metric, row->name,
                     known->unit, row->unit);
                return NULL;
            }
            if (!known && !results_add(all, row, error))
                return NULL;
            if (known && (row->status == STATUS_FAILED ||
                          (known->status == STATUS_SKIPPED && row->status == STATUS_OK)))
                *known = *row;
        }
    }
    return g_steal_pointer(&all);
}

static void add_samples(Series *series, Side side, const GPtrArray *processes) {
    for (size_t i = 0; series->status[side] == STATUS_OK && i < processes->len; i++) {
        const Result *row = series_result(series, side, processes->pdata[i]);
        bool lost_its_flag = !row && series->role == ROLE_CHECK && side == SIDE_HEAD &&
                             results_of(processes->pdata[i], series->id.name);
        if (lost_its_flag)
            series_add(series, side, (Sample){0});
        if (row && row->status == STATUS_OK)
            series_add(series, side,
                       (Sample){series->role == ROLE_CHECK && row->role != ROLE_CHECK ? 0 : row->value,
                                row->rounding});
    }
}

static bool fill_report(Report *report, const char *const paths[SIDE_COUNT], const char *suite,
                        const ReadOptions *options, const Plan *plan, GError **error) {
    g_autoptr(GPtrArray) base = g_ptr_array_new_with_free_func((GDestroyNotify)results_free);
    g_autoptr(GPtrArray) head = g_ptr_array_new_with_free_func((GDestroyNotify)results_free);
    if (!read_processes(paths[SIDE_BASE], options, base, report, error) ||
        !read_processes(paths[SIDE_HEAD], options, head, report, error))
        return false;
    g_autoptr(Results) all_base = NULL, all_head = NULL;
    if ((base->len > 1 && !(all_base = all_rows(base, error))) ||
        (head->len > 1 && !(all_head = all_rows(head, error))))
        return false;
    Pairing pairing = {
        suite, NULL, {all_base ? all_base : base->pdata[0], all_head ? all_head : head->pdata[0]}, plan};
    if (!pair_results(&pairing, report, error))
        return false;
    for (size_t i = 0; i < report->comparisons->len; i++) {
        add_samples(&report_at(report, i)->series, SIDE_BASE, base);
        add_samples(&report_at(report, i)->series, SIDE_HEAD, head);
    }
    return true;
}

static bool choose_suite(const Plan *plan, const char *name, const Suite **suite, GError **error) {
    *suite = name ? plan_find_suite(plan, name) : plan->suites->len == 1 ? plan->suites->pdata[0] : NULL;
    return *suite || !name || fail(error, "the config has no suite named '%s'", name);
}

Report *compare_files(const char *const paths[SIDE_COUNT], const char *config, const char *suite_name,
                      const PlanFlags *flags, GError **error) {
    g_autoptr(Plan) plan = read_plan(config, error);
    const Suite *suite = NULL;
    if (!plan || !plan_flags_apply(flags, plan, error) || !choose_suite(plan, suite_name, &suite, error))
        return NULL;
    ReadOptions options = {flags->format, flags->pattern, flags->sections, suite ? suite->name : "result"};
    if (suite && suite->pattern && !flags->format && !flags->pattern) {
        options.pattern = suite->pattern;
        options.sections = suite->sections;
    }
    g_autoptr(Report) report = report_new();
    if (!fill_report(report, paths, suite ? suite->name : "", &options, plan, error))
        return NULL;
    for (Side side = 0; side < SIDE_COUNT; side++)
        report->revisions[side].label = g_strdup(paths[side]);
    report->policy_hash = policy_hash(plan);
    judge_report(report, plan);
    report_decide(report);
    return g_steal_pointer(&report);
}
