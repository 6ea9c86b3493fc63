/* Brings both sides from commits to warm runners. */
#include "gate/run.h"

#include "gate/kept_base.h"
#include "gate/reconcile.h"
#include "judge/duplicates.h"
#include "measure/executor.h"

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
    spec.changed =
        run->sides.commits[SIDE_BASE] && run->sides.commits[SIDE_HEAD] ? run_changed_files(run) : NULL;
    spec.survives_suites = side == SIDE_BASE;
    spec.cache = side == SIDE_BASE && !run->sides.policy->builds_afresh ? run->options.cache : NULL;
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

static bool build_base(Run *run, GError **error) {
    run->harness = run_harness_change(run);
    return run->harness == HARNESS_ADDED_TO ? build_base_with_harness(run, error)
                                            : build_side(run, SIDE_BASE, NULL, error);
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
    return head_only || build_base(run, error);
}

/* Runs the side's cleanup commands, and removes its tree. */
static bool take_down(Run *run, Side side, GError **error) {
    for (size_t i = 0; i < run->suites->len; i++)
        suite_drop_runners(run->suites->pdata[i], side);
    run->builds[side] = NULL;
    return build_remove(run->workspace, slots[side], error);
}

bool run_rebuild_base(Run *run, const char *why, GError **error) {
    progress_say(run->options.progress, true, "Building the base afresh, because %s", why);
    run->options.cache->reads = false;
    bool has_other_harness = run->builds[SIDE_BASE]->has_other_harness;
    if (!take_down(run, SIDE_BASE, error))
        return false;
    return has_other_harness ? build_base_with_harness(run, error) : build_side(run, SIDE_BASE, NULL, error);
}

static bool warm_side(Run *run, Side side, GError **error) {
    if (!run->builds[side])
        return true;
    size_t earlier_issues = run->issues->len;
    for (size_t i = 0; i < run->suites->len; i++) {
        SuiteRun *suite = run->suites->pdata[i];
        bool is_out = side == SIDE_BASE && suite->base_error;
        if (!is_out && !run_warm_suite(run, suite, side, ASK_ALL, error))
            return false;
    }
    g_autofree char *fault = side == SIDE_BASE ? run_keep_or_drop_base(run) : NULL;
    if (!fault || !run_base_is_restored(run))
        return true;
    g_array_set_size(run->issues, earlier_issues);
    return run_rebuild_base(run, fault, error) && warm_side(run, side, error);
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

static void drop_own_listings(Run *run) {
    for (size_t i = 0; i < run->suites->len; i++)
        g_clear_pointer(&((SuiteRun *)run->suites->pdata[i])->own_listing, results_free);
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
    drop_own_listings(run);
    return build_side(run, SIDE_BASE, NULL, error) && warm_side(run, SIDE_BASE, error);
}

static bool is_broken(const SuiteRun *suite) {
    return suite->base_error && !suite->is_new;
}

bool run_prepare_base_alone(Run *run, GError **error) {
    run->workspace = workspace_open(run->sides.repo, run->options.progress, error);
    return run->workspace && build_side(run, SIDE_BASE, NULL, error) && warm_side(run, SIDE_BASE, error);
}

static bool has_preparations(const Run *run, Side side) {
    bool has_any = run->sides.plans[side]->setup || run->sides.plans[side]->build;
    for (size_t i = 0; i < run->suites->len; i++) {
        const Suite *suite = ((const SuiteRun *)run->suites->pdata[i])->suites[side];
        has_any |= suite->setup || suite->build;
    }
    return has_any;
}

static bool fail_beside_head(const char *message, GError **error) {
    return fail(error,
                "%s, though the base works alone, so the two sides cannot be compared; the sides may share a "
                "file or a port outside their trees, so make its name or number depend on $BENCHGATE_SIDE",
                message);
}

/* Makes the base afresh and warms it up, with nothing of the head's in its way. */
static bool restart_base(Run *run, bool moves_head, GError **error) {
    progress_say(run->options.progress, true, "Trying the base again, alone");
    /* A build that is to be kept is traced, and that may be what breaks it. */
    if (run->options.cache)
        run->options.cache->reads = run->options.cache->writes = false;
    if (!take_down(run, SIDE_BASE, error) || (moves_head && !take_down(run, SIDE_HEAD, error)))
        return false;
    process_end_daemons();
    drop_own_listings(run);
    return build_base(run, error) && warm_base(run, error);
}

/* For a base that failed its build or its warm-up. The head is made again after it. */
static bool try_base_alone(Run *run, GError **error) {
    bool moves_head = has_preparations(run, SIDE_HEAD);
    if (!restart_base(run, moves_head, error))
        return false;
    if (!moves_head)
        return true;
    bool works = false;
    for (size_t i = 0; i < run->suites->len; i++) {
        const SuiteRun *suite = run->suites->pdata[i];
        works |= !suite->base_error || g_error_matches(suite->base_error, RUN_ERROR, RUN_ERROR_CUT_SHORT);
    }
    if (!works && !take_down(run, SIDE_BASE, error))
        return false;
    if (!works)
        process_end_daemons();
    g_autoptr(GError) problem = NULL;
    if (!build_side(run, SIDE_HEAD, NULL, &problem)) {
        if (works && run_error_details(problem))
            return fail_beside_head(problem->message, error);
        g_propagate_error(error, g_steal_pointer(&problem));
        return false;
    }
    for (size_t i = 0; i < run->suites->len; i++) {
        SuiteRun *suite = run->suites->pdata[i];
        if (!suite->runners[SIDE_BASE])
            continue;
        if (!run_warm_suite(run, suite, SIDE_BASE, ASK_ALL, error))
            return false;
        if (suite->base_error)
            return fail_beside_head(suite->base_error->message, error);
    }
    return true;
}

static bool broke_in_rounds(const SuiteRun *suite, const Report *report) {
    return suite->runners[SIDE_BASE] && issues_find(report->issues, ISSUE_BASE_BROKEN, &(RowId){suite->name});
}

/* Sets `works` if none of that many processes of the suite's base fails. */
static bool keeps_working(const SuiteRun *suite, unsigned processes, bool *works, GError **error) {
    const Runner *base = suite->runners[SIDE_BASE];
    *works = base != NULL;
    for (unsigned i = 0; *works && i < processes; i++) {
        Round round = round_of_one(base, SIDE_BASE, NULL);
        g_auto(RoundResult) result = {0};
        if (!round_run(&process_executor, &round, &result, error))
            return false;
        *works = !result.sides[SIDE_BASE].error;
    }
    return true;
}

bool run_confirm_broken_base(Run *run, const Report *report, GError **error) {
    /* A base that fails by chance had to fail three times in a row, so it will hardly last this much longer.
     */
    enum { MORE_PROCESSES = 8 };
    g_autoptr(GPtrArray) broken = g_ptr_array_new();
    for (size_t i = 0; report->outcome != OUTCOME_FAIL && i < run->suites->len; i++)
        if (broke_in_rounds(run->suites->pdata[i], report))
            g_ptr_array_add(broken, run->suites->pdata[i]);
    /* With a kept build, the whole run is made again. */
    if (broken->len == 0 || run_base_is_restored(run))
        return true;
    size_t earlier_issues = run->issues->len;
    if (!restart_base(run, true, error))
        return false;
    for (size_t i = 0; i < broken->len; i++) {
        const SuiteRun *suite = broken->pdata[i];
        unsigned rounds = 0;
        for (size_t j = 0; j < report->comparisons->len; j++)
            if (same(report_at(report, j)->series.id.suite, suite->name))
                rounds = MAX(rounds, report_at(report, j)->rounds);
        bool works = false;
        if (!keeps_working(suite, rounds + MORE_PROCESSES, &works, error))
            return false;
        if (works)
            return fail_beside_head(report->failure.message, error);
    }
    /* The later steps of the run use the head. */
    bool is_ready =
        take_down(run, SIDE_BASE, error) && run_build(run, true, error) && run_warm_up(run, error);
    g_array_set_size(run->issues, earlier_issues);
    return is_ready;
}

/* A bisection makes its own builds, and passes over a commit that is broken. */
static bool should_try_alone(const Run *run) {
    for (size_t i = 0; i < run->suites->len; i++)
        if (is_broken(run->suites->pdata[i]))
            return same(run->builds[SIDE_HEAD]->slot, slots[SIDE_HEAD]);
    return false;
}

static bool warm_both(Run *run, GError **error) {
    size_t earlier_issues = run->issues->len;
    if (!warm_base(run, error))
        return false;
    if (should_try_alone(run)) {
        g_array_set_size(run->issues, earlier_issues);
        if (!try_base_alone(run, error))
            return false;
    }
    if (!warm_side(run, SIDE_HEAD, error))
        return false;
    /* Such a benchmark goes unmeasured, so a fresh build must lack it too. */
    if (run_base_is_restored(run) && run_base_lacks_a_result(run)) {
        g_array_set_size(run->issues, earlier_issues);
        progress_say(run->options.progress, true, "Building the base afresh, because it lacks a benchmark");
        run->options.cache->reads = run->options.cache->writes = false;
        drop_own_listings(run);
        return take_down(run, SIDE_BASE, error) && build_base(run, error) && warm_both(run, error);
    }
    const Build *base = run->builds[SIDE_BASE], *head = run->builds[SIDE_HEAD];
    stubs_check(base ? base->stubs : NULL, head ? head->stubs : NULL, run->issues);
    return run_reconcile(run, error);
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
