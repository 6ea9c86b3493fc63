#include "gate/compare.h"

#include "base/file.h"
#include "config/config.h"
#include "gate/checkouts.h"
#include "git/git.h"
#include "harness/formats.h"
#include "judge/judge.h"
#include "judge/outcome.h"
#include "judge/pairing.h"
#include "judge/unread.h"
#include "measure/samples.h"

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

static bool has_all_benchmarks(const Results *results, const Results *of) {
    for (size_t i = 0; i < of->rows->len; i++)
        if (!results_of(results, results_at(of, i)->name))
            return false;
    return true;
}

/* A folder may hold the files of several programs, and a file is not at fault for lacking another program's
 * rows. It is taken to be of the same program as a file that has all of its benchmarks. */
static void add_side(Report *report, Side side, const GPtrArray *processes) {
    g_autoptr(GHashTable) first_file_with = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = processes->len; i-- > 0;) {
        Results *results = processes->pdata[i];
        for (size_t j = 0; j < results->rows->len; j++)
            g_hash_table_insert(first_file_with, (char *)results_at(results, j)->name, results);
    }
    for (size_t i = 0; i < processes->len; i++) {
        Results *results[SIDE_COUNT] = {0};
        results[side] = processes->pdata[i];
        const Results *compared = NULL;
        bool is_same_program = false;
        for (size_t j = 0; j < report->comparisons->len; j++) {
            Series *series = &report_at(report, j)->series;
            const char *name = series_name_on(series, side);
            const Results *other = g_hash_table_lookup(first_file_with, name);
            if (other && other != compared) {
                compared = other;
                is_same_program = has_all_benchmarks(other, results[side]);
            }
            if (is_same_program || results_of(results[side], name))
                samples_add(series, results, MODE_TURNS);
        }
    }
}

static bool holds_files(const char *path, const char *name) {
    g_autofree char *folder = g_build_filename(path, name, NULL);
    g_auto(GStrv) names = g_file_test(folder, G_FILE_TEST_IS_DIR) ? folder_list(folder, NULL) : NULL;
    return names && *names;
}

/* A folder that both sides have may hold results to compare. */
static void weigh_inner_folders(Report *report, const char *const paths[SIDE_COUNT], const char *suite) {
    g_auto(GStrv) names = holds_files(paths[SIDE_HEAD], ".") ? folder_list(paths[SIDE_HEAD], NULL) : NULL;
    for (char **name = names; name && *name; name++)
        if (**name != '.' && holds_files(paths[SIDE_BASE], *name) && holds_files(paths[SIDE_HEAD], *name))
            issues_add(report->issues,
                       &(Issue){ISSUE_RESULTS_UNREAD,
                                {suite},
                                "both sides have files in an inner folder; compare those too, or move them",
                                SIDE_HEAD});
}

static bool fill_report(Report *report, const char *const paths[SIDE_COUNT], const char *suite,
                        const ReadOptions *options, const Plan *plan, GError **error) {
    g_autoptr(GPtrArray) base = g_ptr_array_new_with_free_func((GDestroyNotify)results_free);
    g_autoptr(GPtrArray) head = g_ptr_array_new_with_free_func((GDestroyNotify)results_free);
    if (!read_processes(paths[SIDE_BASE], options, base, report, error) ||
        !read_processes(paths[SIDE_HEAD], options, head, report, error) ||
        !checkouts_unify(base, head, error) || !devices_unify(base, head, error))
        return false;
    g_autoptr(Results) all_base = NULL, all_head = NULL;
    if ((base->len > 1 && !(all_base = results_union(base, error))) ||
        (head->len > 1 && !(all_head = results_union(head, error))))
        return false;
    Pairing pairing = {suite,
                       NULL,
                       {all_base ? all_base : base->pdata[0], all_head ? all_head : head->pdata[0]},
                       plan,
                       plan};
    if (!pair_results(&pairing, report, error))
        return false;
    add_side(report, SIDE_BASE, base);
    add_side(report, SIDE_HEAD, head);
    for (size_t i = 0; i < base->len; i++)
        unread_weigh_base(report, plan, suite, base->pdata[i]);
    for (size_t i = 0; i < head->len; i++)
        unread_weigh_first(report->issues, plan, suite, head->pdata[i]);
    weigh_inner_folders(report, paths, suite);
    /* Both sides ran, so a failure that the base lacks is known to be new, as it is in a paired row. */
    for (size_t i = 0; i < report->comparisons->len; i++) {
        Series *series = &report_at(report, i)->series;
        series->paired =
            series->status[SIDE_BASE] == STATUS_ABSENT && series->status[SIDE_HEAD] == STATUS_FAILED;
    }
    return true;
}

static bool choose_suite(const Plan *plan, const char *name, const Suite **suite, GError **error) {
    if (!name) {
        *suite = plan->suites->len == 1 ? plan->suites->pdata[0] : NULL;
        return true;
    }
    *suite = plan_find_suite(plan, name);
    return *suite || fail(error, "the config has no suite named '%s'", name);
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
