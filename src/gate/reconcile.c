/* Warms one suite's runners, and holds the two sides' warm-ups against each other. */
#include "gate/reconcile.h"

#include "base/paths.h"
#include "build/isolation.h"
#include "build/remake.h"
#include "gate/sizers.h"
#include "measure/service.h"

GPtrArray *run_known_selectors(const Run *run, const SuiteRun *suite) {
    const RunOptions *options = &run->options;
    if (!options->benchmarks || !options->selectors)
        return NULL;
    g_autoptr(GPtrArray) selectors = g_ptr_array_new();
    g_autofree char *prefix = g_strconcat(suite->name, *suite->name ? "/" : "", NULL);
    g_autoptr(GList) paths = g_list_sort(g_hash_table_get_keys(options->benchmarks), (GCompareFunc)strcmp);
    for (const GList *path = paths; path; path = path->next) {
        char *selector = g_hash_table_lookup(options->selectors, path->data);
        if (!selector)
            return NULL;
        if (g_str_has_prefix(path->data, prefix))
            g_ptr_array_add(selectors, selector);
    }
    return selectors->len ? g_steal_pointer(&selectors) : NULL;
}

static Runner *runner_for(const Run *run, const SuiteRun *suite, Side side, const char *kind) {
    unsigned index = 0;
    g_ptr_array_find(run->all_suites, suite, &index);
    g_autofree char *label = g_strdup_printf("%s%u", kind, index);
    return runner_new(run->builds[side], suite->suites[side], suite->policy,
                      plan_timeout(run->sides.policy, suite->policy), label);
}

/* Where the tracer has gaps, the changed files in the checkout are the ones that must not be missed.
 * Otherwise it was someone else, such as an editor, who opened them. */
static bool warm_beside_checkout(Run *run, Runner *runner, const WarmUp *warm_up, GError **error) {
    const char *checkout = runner->build->checkout;
    bool has_commits = run->sides.commits[SIDE_BASE] && run->sides.commits[SIDE_HEAD];
    Sources *sources = checkout && has_commits ? sources_watch(checkout, run_changed_files(run)) : NULL;
    bool is_warm = runner_warm_up(runner, warm_up, error);
    sources_mark(sources, OPENED_FOR_OTHER_SIDE);
    g_autoptr(GPtrArray) opened = sources_with(sources, OPENED_FOR_OTHER_SIDE, true);
    for (size_t i = 0; runner->footprint->has_gaps && i < opened->len; i++) {
        g_autofree char *path = g_build_filename(checkout, opened->pdata[i], NULL);
        footprint_add_file(runner->footprint, path);
    }
    sources_free(sources);
    return is_warm;
}

static bool warm_runners(Run *run, SuiteRun *suite, Side side, Asking most, GError **error) {
    g_autoptr(GPtrArray) selectors = run_known_selectors(run, suite);
    WarmUp warm_up = {side == SIDE_HEAD ? suite->runners[SIDE_BASE] : NULL, selectors, most, run->issues};
    Runner *runner = suite->runners[side] = runner_for(run, suite, side, "suite");
    if (!*runner->suite->run)
        return run_warm_sizer(run, suite, runner, error);
    if (!warm_beside_checkout(run, runner, &warm_up, error))
        return false;
    if (suite->policy->size && *suite->suites[SIDE_HEAD]->run &&
        !run_warm_sizer(run, suite, suite->sizers[side] = runner_for(run, suite, side, "size"), error))
        return false;
    if (!suite->policy->trace_gpu)
        return true;
    Runner *tracer = suite->tracers[side] = runner_for(run, suite, side, "trace");
    tracer->is_traced = true;
    tracer->is_timed = false;
    g_clear_pointer(&tracer->service, g_free);
    tracer->is_fixed_work = !runner->harness || !runner->harness->calibrates;
    if (!tracer->is_fixed_work)
        issues_add(run->issues, &(Issue){ISSUE_GPU_UNGATED, {suite->name}, runner->harness->name});
    warm_up.leader = NULL;
    warm_up.most = ASK_NOTHING;
    return runner_warm_up(tracer, &warm_up, error);
}

static void break_base(SuiteRun *suite, GError *problem) {
    suite_drop_runners(suite, SIDE_BASE);
    g_clear_error(&suite->base_error);
    suite->base_error = problem;
}

bool run_warm_suite(Run *run, SuiteRun *suite, Side side, Asking most, GError **error) {
    progress_say(run->options.progress, true, "%s %s%s%son the %s",
                 *suite->suites[side]->run ? "Warming up" : "Reading the sizes", *suite->name ? "for '" : "",
                 suite->name, *suite->name ? "' " : "", side_words[side]);
    unsigned earlier = suite->runners[side] ? suite->runners[side]->processes : 0;
    suite_drop_runners(suite, side);
    g_autoptr(GError) problem = NULL;
    Sources *others = run->builds[!side] ? run->builds[!side]->sources : NULL;
    sources_mark(others, 0);
    bool is_warm = warm_runners(run, suite, side, most, &problem);
    sources_mark(others, OPENED_FOR_OTHER_SIDE);
    if (is_warm) {
        suite->runners[side]->processes += earlier;
        return true;
    }
    if (side == SIDE_HEAD || !run_error_details(problem)) {
        g_propagate_error(error, g_steal_pointer(&problem));
        return false;
    }
    break_base(suite, g_steal_pointer(&problem));
    return true;
}

/* A short run on one side and a long one on the other would not compare like with like. */
static bool ask_alike(Run *run, SuiteRun *suite, GError **error) {
    while (suite->runners[SIDE_BASE]) {
        Asking base = suite->runners[SIDE_BASE]->asking, head = suite->runners[SIDE_HEAD]->asking;
        bool is_alike = base == head || (MAX(base, head) == ASK_OUTPUT);
        if (is_alike)
            break;
        if (!run_warm_suite(run, suite, base > head ? SIDE_BASE : SIDE_HEAD, ASK_OUTPUT, error))
            return false;
    }
    return true;
}

/* A process that fails unseen on the base alone may have cut its work short, which would make the fix look
 * slow. So that base is broken, unless a second try goes well. */
static bool account_for_endings(Run *run, SuiteRun *suite, GError **error) {
    const Runner *head = suite->runners[SIDE_HEAD];
    for (int tries = 0; suite->runners[SIDE_BASE]; tries++) {
        g_autoptr(GError) problem = NULL;
        if (runner_check_endings(suite->runners[SIDE_BASE], head, &problem))
            break;
        if (tries > 0)
            break_base(suite, g_steal_pointer(&problem));
        else if (!run_warm_suite(run, suite, SIDE_BASE, suite->runners[SIDE_BASE]->asking, error))
            return false;
    }
    return runner_check_endings(head, suite->runners[SIDE_BASE], error);
}

static bool lacks_a_benchmark(const Results *results, const Results *whole) {
    for (size_t i = 0; i < whole->rows->len; i++)
        if (!results_of(results, results_at(whole, i)->name))
            return true;
    return false;
}

/* A base that breaks part way has given some benchmarks first, and those are compared. If it gives them all,
 * nothing tells which of them it broke. */
static bool keep_what_works(Run *run, SuiteRun *suite, GError **error) {
    const Runner *head = suite->runners[SIDE_HEAD];
    const Build *build = run->builds[SIDE_BASE];
    if (suite->is_new || !build || g_hash_table_contains(build->errors, suite->suites[SIDE_BASE]->name) ||
        head->is_timed || suite->policy->trace_gpu || !suite->base_error ||
        !g_error_matches(suite->base_error, RUN_ERROR, RUN_ERROR_CUT_SHORT))
        return true;
    g_autoptr(Runner) base = runner_for(run, suite, SIDE_BASE, "suite");
    base->may_break = true;
    g_autoptr(GError) problem = NULL;
    if (!runner_warm_up(base, &(WarmUp){head, NULL, ASK_ALL, run->issues}, &problem)) {
        if (run_error_details(problem))
            return true;
        g_propagate_error(error, g_steal_pointer(&problem));
        return false;
    }
    if (base->asking != head->asking || !lacks_a_benchmark(base->first, head->first))
        return true;
    issues_add(
        run->issues,
        &(Issue){ISSUE_BASE_PARTLY_BROKEN, {suite->name}, run_error_details(suite->base_error)->reason});
    g_clear_error(&suite->base_error);
    suite->runners[SIDE_BASE] = g_steal_pointer(&base);
    return true;
}

static bool run_again(void *runner, GError **error) {
    return runner_run_idly(runner, error);
}

static bool build_for_runner(void *self, GError **error) {
    const Runner *runner = self;
    return build_again(runner->build, runner->suite, false, error);
}

static bool set_up_for_runner(void *self, GError **error) {
    const Runner *runner = self;
    return build_again(runner->build, runner->suite, true, error);
}

/* Such files are cleared only if the other side makes them alike. */
static bool check_overwritten(const SidesSeen *seen, Side side, Runner *other, GArray *issues,
                              GError **error) {
    g_auto(GStrv) paths = isolation_overwritten(seen, side);
    Maker maker = {build_for_runner, other, other->build};
    for (char **path = paths; *path; path++)
        if (!written_since(*path, seen->builds[side]->building))
            maker.run = set_up_for_runner;
    const char *undecided = NULL;
    if (!remake_check(paths, seen->builds[side], &maker, &undecided, error))
        return false;
    if (undecided && file_is_code(undecided))
        return fail_shared_file(error, undecided,
                                "each side writes after it has read its own version of a changed file");
    g_autofree char *detail = undecided ? g_strdup_printf("both sides use `%s`, which the %s wrote last",
                                                          undecided, side_words[side])
                                        : NULL;
    if (detail)
        issues_add(issues, &(Issue){ISSUE_ISOLATION_UNCHECKED, .detail = detail, .side = !side});
    return true;
}

static bool check_isolation(Run *run, const SuiteRun *suite, Runner *const runners[SIDE_COUNT],
                            Inventory *inventory, GError **error) {
    Runner *base = runners[SIDE_BASE], *head = runners[SIDE_HEAD];
    if (!head)
        return true;
    SidesSeen seen = {{base ? base->build : NULL, head->build},
                      {base ? base->footprint : NULL, head->footprint},
                      {suite->suites[SIDE_BASE], suite->suites[SIDE_HEAD]},
                      run->sides.policy,
                      inventory};
    if (!isolation_check(&seen, run->issues, error))
        return false;
    if (!base)
        return true;
    head->needs_turns = isolation_needs_turns(&seen);
    g_auto(GStrv) caches = isolation_possible_caches(&seen);
    for (Side side = 0; side < SIDE_COUNT; side++) {
        g_auto(GStrv) products = isolation_possible_products(&seen, side);
        Maker other = {build_for_runner, runners[!side], seen.builds[!side]};
        if (!check_overwritten(&seen, side, runners[!side], run->issues, error) ||
            !remake_check(products, seen.builds[side], &other, NULL, error))
            return false;
    }
    return remake_check(caches, base->build, &(Maker){run_again, head, head->build}, NULL, error);
}

/* A row that only the head gave is new, unless the base missed it by chance. */
static bool look_again_for_new_rows(Run *run, SuiteRun *suite, GError **error) {
    Runner *base = suite->runners[SIDE_BASE];
    g_autoptr(Report) rows = pair_suite(run, suite, base->first, suite->runners[SIDE_HEAD]->first, error);
    for (size_t i = 0; rows && i < rows->comparisons->len; i++) {
        const Series *series = &report_at(rows, i)->series;
        if (series->status[SIDE_HEAD] == STATUS_OK && !series_is_live(series) && run_wants(run, &series->id))
            return runner_warm_up_again(base, run->issues, error);
    }
    return rows != NULL;
}

static bool reconcile_suite(Run *run, SuiteRun *suite, Inventory *inventory, GError **error) {
    if (!keep_what_works(run, suite, error) || !ask_alike(run, suite, error) ||
        !account_for_endings(run, suite, error) ||
        !check_isolation(run, suite, suite->runners, inventory, error) ||
        !check_isolation(run, suite, suite->sizers, inventory, error))
        return false;
    if (suite->runners[SIDE_HEAD]->sized)
        return true;
    runners_choose_watch(suite->runners);
    services_choose(suite->runners, run->sides.policy);
    g_autoptr(GPtrArray) selectors = run_known_selectors(run, suite);
    return !suite->runners[SIDE_BASE] || (look_again_for_new_rows(run, suite, error) &&
                                          runners_level(suite->runners, selectors, run->issues, error));
}

bool run_reconcile(Run *run, GError **error) {
    g_autoptr(Inventory) inventory = inventory_new(run->builds[SIDE_BASE], run->builds[SIDE_HEAD]);
    for (size_t i = 0; i < run->suites->len; i++)
        if (!reconcile_suite(run, run->suites->pdata[i], inventory, error))
            return false;
    return true;
}
