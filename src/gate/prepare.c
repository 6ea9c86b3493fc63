/* Brings both sides from commits to warm runners. */
#include "gate/run.h"

#include "build/isolation.h"
#include "judge/duplicates.h"

static const char *const slots[SIDE_COUNT] = {"work/base", "work/head"};

BuildSpec run_build_spec(const Run *run, Side side) {
    const Sides *sides = &run->sides;
    const PlanFlags *flags = run->options.flags;
    bool is_built = sides->folders[side] != NULL;
    return (BuildSpec){
        .commit = sides->commits[side],
        .changes = side == SIDE_HEAD ? sides->changes : NULL,
        .folder = sides->folders[side],
        .policy = sides->policy,
        .side = side,
        .plan = sides->plans[side],
        .variant = run->options.variant,
        .skips_setup = is_built,
        .skips_build = is_built && !(flags && flags->build),
        .progress = run->options.progress,
    };
}

/* `harness` is as in BuildSpec. */
static bool build_side(Run *run, Side side, const Build *harness, GError **error) {
    g_autoptr(GPtrArray) suites = g_ptr_array_new();
    for (size_t i = 0; i < run->suites->len; i++) {
        SuiteRun *suite = run->suites->pdata[i];
        suite_drop_runners(suite, side);
        g_ptr_array_add(suites, (Suite *)suite->suites[side]);
    }
    BuildSpec spec = run_build_spec(run, side);
    spec.suites = suites;
    spec.harness = harness;
    spec.survives_suites = side == SIDE_BASE;
    g_autoptr(GError) problem = NULL;
    const Build *build = run->builds[side] = build_get(run->workspace, slots[side], &spec, &problem);
    if (!build && (side == SIDE_HEAD || !run_error_details(problem))) {
        g_propagate_error(error, g_steal_pointer(&problem));
        return false;
    }
    for (size_t i = 0; side == SIDE_BASE && i < run->suites->len; i++) {
        SuiteRun *suite = run->suites->pdata[i];
        const GError *cause = build ? g_hash_table_lookup(build->errors, suite->suites[side]->name) : problem;
        g_clear_error(&suite->base_error);
        suite->base_error = cause ? g_error_copy(cause) : NULL;
    }
    return true;
}

/* The files come from a checkout of their own, since the head's build may change them. */
static bool build_base_with_harness(Run *run, GError **error) {
    const Sides *sides = &run->sides;
    BuildSpec spec = {sides->commits[SIDE_HEAD], sides->changes, .policy = sides->policy};
    const Build *harness = build_get(run->workspace, "work/harness", &spec, error);
    return harness && build_side(run, SIDE_BASE, harness, error);
}

/* The cleanup of an earlier run's base may undo what the head's setup did, so that head is not used again. */
static bool clean_up_earlier_run(Run *run, GError **error) {
    const Build *base = build_in_slot(run->workspace, slots[SIDE_BASE]);
    if (!base || base->cleanups->len == 0)
        return true;
    return build_remove(run->workspace, slots[SIDE_BASE], error) &&
           build_remove(run->workspace, slots[SIDE_HEAD], error);
}

bool run_build(Run *run, bool head_only, GError **error) {
    if (run->suites->len == 0)
        return true;
    if (!run->workspace)
        run->workspace = workspace_open(run->sides.repo, run->options.progress, error);
    if (!run->workspace || !clean_up_earlier_run(run, error) || !build_side(run, SIDE_HEAD, NULL, error))
        return false;
    if (head_only)
        return true;
    run->harness = run_harness_change(run);
    return run->harness == HARNESS_ADDED_TO ? build_base_with_harness(run, error)
                                            : build_side(run, SIDE_BASE, NULL, error);
}

/* The selectors of the wanted benchmarks of this suite, if all are known. */
static GPtrArray *known_selectors(const RunOptions *options, const char *suite) {
    if (!options->benchmarks || !options->selectors)
        return NULL;
    g_autoptr(GPtrArray) selectors = g_ptr_array_new();
    g_autofree char *prefix = g_strconcat(suite, *suite ? "/" : "", NULL);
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

static bool warm_runners(Run *run, SuiteRun *suite, Side side, bool plain, GError **error) {
    g_autoptr(GPtrArray) selectors = known_selectors(&run->options, suite->name);
    WarmUp warm_up = {
        .leader = side == SIDE_HEAD ? suite->runners[SIDE_BASE] : NULL,
        .other = run->builds[!side],
        .share = run->sides.policy->share,
        .selectors = selectors,
        .plain = plain,
        .issues = run->issues,
    };
    Runner *runner = suite->runners[side] = runner_for(run, suite, side, "suite");
    if (!runner_warm_up(runner, &warm_up, error))
        return false;
    if (!suite->policy->trace_gpu)
        return true;
    Runner *tracer = suite->tracers[side] = runner_for(run, suite, side, "trace");
    tracer->is_traced = true;
    tracer->is_timed = false;
    tracer->is_fixed_work = !runner->harness || !runner->harness->calibrates;
    if (!tracer->is_fixed_work)
        issues_add(run->issues, &(Issue){ISSUE_GPU_UNGATED, {suite->name}, runner->harness->name});
    warm_up.leader = NULL;
    warm_up.plain = true;
    return runner_warm_up(tracer, &warm_up, error);
}

static bool warm_suite(Run *run, SuiteRun *suite, Side side, bool plain, GError **error) {
    progress_say(run->options.progress, true, "Warming up %s%son the %s", suite->name,
                 *suite->name ? " " : "", side_words[side]);
    suite_drop_runners(suite, side);
    g_autoptr(GError) problem = NULL;
    if (warm_runners(run, suite, side, plain, &problem))
        return true;
    if (side == SIDE_HEAD || !run_error_details(problem)) {
        g_propagate_error(error, g_steal_pointer(&problem));
        return false;
    }
    suite_drop_runners(suite, side);
    suite->base_error = g_steal_pointer(&problem);
    return true;
}

static bool warm_side(Run *run, Side side, GError **error) {
    if (!run->builds[side])
        return true;
    forget_module_list(run->builds[side]);
    for (size_t i = 0; i < run->suites->len; i++) {
        SuiteRun *suite = run->suites->pdata[i];
        bool is_out = side == SIDE_BASE && suite->base_error;
        if (!is_out && !warm_suite(run, suite, side, false, error))
            return false;
    }
    return true;
}

/* With the head's harness on both sides, a benchmark that the head drops would vanish from both unseen. So
 * the base has first run with its own. */
static void keep_own_listings(Run *run) {
    for (size_t i = 0; i < run->suites->len; i++) {
        SuiteRun *suite = run->suites->pdata[i];
        suite->base_is_broken = suite->base_error != NULL;
        if (suite->runners[SIDE_BASE])
            suite->own_listing = g_steal_pointer(&suite->runners[SIDE_BASE]->first);
    }
}

/* Whether a benchmark that worked in `own` has failed or been skipped in `now`. */
static bool has_stopped_any(const Results *own, const Results *now) {
    g_auto(Matching) matching = matching_new(own, now);
    duplicates_match(&matching);
    for (size_t i = 0; i < now->rows->len; i++) {
        const char *name = g_hash_table_lookup(matching.partners[SIDE_HEAD], results_at(now, i)->name);
        if (name && results_at(now, i)->status != STATUS_OK &&
            results_headline(own, name)->status == STATUS_OK)
            return true;
    }
    return false;
}

/* How the head's harness fails on the base, or NULL. A new suite that fails there is simply added. */
static const char *harness_fault(const Run *run) {
    for (size_t i = 0; i < run->suites->len; i++) {
        const SuiteRun *suite = run->suites->pdata[i];
        if (suite->base_error && !suite->is_new && !suite->base_is_broken)
            return suite->base_error->message;
        if (suite->runners[SIDE_BASE] && suite->own_listing &&
            has_stopped_any(suite->own_listing, suite->runners[SIDE_BASE]->first))
            return "a benchmark does not run";
    }
    return NULL;
}

static bool warm_base(Run *run, GError **error) {
    if (!warm_side(run, SIDE_BASE, error))
        return false;
    if (run->harness == HARNESS_SAME)
        return true;
    if (run->harness == HARNESS_EDITED) {
        keep_own_listings(run);
        progress_say(run->options.progress, true, "Giving the base the head's harness files");
        if (!build_base_with_harness(run, error) || !warm_side(run, SIDE_BASE, error))
            return false;
    }
    const char *fault = harness_fault(run);
    if (!fault) {
        if (run->builds[SIDE_BASE] && run->builds[SIDE_BASE]->has_other_harness)
            issues_add(run->issues, &(Issue){ISSUE_HARNESS_SHARED});
        return true;
    }
    /* Where files were only added, the benchmarks that both sides have are still the same. */
    IssueKind kind = run->harness == HARNESS_EDITED ? ISSUE_HARNESS_DIFFERS : ISSUE_HARNESS_NOT_SHARED;
    issues_add(run->issues, &(Issue){kind, .detail = fault});
    for (size_t i = 0; i < run->suites->len; i++)
        g_clear_pointer(&((SuiteRun *)run->suites->pdata[i])->own_listing, results_free);
    return build_side(run, SIDE_BASE, NULL, error) && warm_side(run, SIDE_BASE, error);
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

static bool reconcile_sides(Run *run, SuiteRun *suite, GError **error) {
    /* A short run on one side and a long one on the other would not compare like with like. */
    bool base_asks = suite->runners[SIDE_BASE]->asks;
    if (base_asks != suite->runners[SIDE_HEAD]->asks &&
        !warm_suite(run, suite, base_asks ? SIDE_BASE : SIDE_HEAD, true, error))
        return false;
    if (!suite->runners[SIDE_BASE])
        return true;
    return isolation_check(run->builds[SIDE_BASE], run->builds[SIDE_HEAD], suite->suites, run->issues,
                           error) &&
           look_again_for_new_rows(run, suite, error);
}

static bool warm_both(Run *run, GError **error) {
    if (!warm_base(run, error) || !warm_side(run, SIDE_HEAD, error))
        return false;
    const Build *base = run->builds[SIDE_BASE], *head = run->builds[SIDE_HEAD];
    stubs_check(base ? base->stubs : NULL, head ? head->stubs : NULL, run->issues);
    for (size_t i = 0; i < run->suites->len; i++) {
        SuiteRun *suite = run->suites->pdata[i];
        if (suite->runners[SIDE_BASE] && !reconcile_sides(run, suite, error))
            return false;
    }
    return true;
}

bool run_warm_up(Run *run, GError **error) {
    g_autoptr(GError) problem = NULL;
    if (warm_both(run, &problem))
        return true;
    /* The sides may have turned out to share their code, and then neither build is what its stamp says. */
    for (Side side = 0; !run_error_details(problem) && side < SIDE_COUNT; side++)
        if (run->builds[side])
            g_clear_pointer(&run->builds[side]->stamp, g_free);
    g_propagate_error(error, g_steal_pointer(&problem));
    return false;
}
