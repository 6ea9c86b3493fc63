/* Builds and measures one pair of commits. Builds are kept, since a search comes back to them. */
#include "bisect/state.h"

#include <sys/statvfs.h>

#include "base/glob.h"
#include "config/config.h"
#include "git/git.h"
#include "judge/outcome.h"
#include "judge/sequential.h"
#include "sys/cancel.h"

/* A search comes back only to the ends of the ranges that it is inside, one for each halving. */
enum { MOST_KEPT = 12 };

static bool is_wanted(const BisectState *state, const Suite *suite) {
    const char *only = state->options->suite;
    return (!only || same(only, suite->name)) &&
           (!state->suites || g_hash_table_contains(state->suites, suite->name));
}

/* Until it is known which suites got worse, a later one is no reason to give up a commit's config. */
static bool lacks_suites(const BisectState *state, const Plan *plan) {
    const GPtrArray *suites = state->ends.plans[SIDE_HEAD]->suites;
    size_t wanted = 0, lacking = 0;
    for (size_t i = 0; i < suites->len; i++) {
        const Suite *suite = suites->pdata[i];
        wanted += is_wanted(state, suite);
        lacking += is_wanted(state, suite) && !plan_find_suite(plan, suite->name);
    }
    return lacking > 0 && (state->suites || lacking == wanted);
}

/* The commit's own plan; NULL if that is missing, is not valid or lacks a suite, so that the bad commit's
 * serves. */
static Plan *own_plan(const BisectState *state, const char *commit) {
    const Sides *ends = &state->ends;
    const PlanFlags *flags = state->options->flags;
    g_autoptr(Plan) plan = config_read_place(
        &(ConfigPlace){CONFIG_NAME, ends->config_path, .repo = ends->repo, .commit = commit}, NULL);
    if (!plan || (flags && !plan_flags_apply(flags, plan, NULL)) || lacks_suites(state, plan))
        return NULL;
    return g_steal_pointer(&plan);
}

static double free_bytes(const Workspace *workspace) {
    struct statvfs status;
    return statvfs(workspace->root, &status) == 0 ? (double)status.f_bavail * status.f_frsize : INFINITY;
}

/* The newest few include the harness and the other commit of the pair. */
static bool make_room(BisectState *state, GError **error) {
    GQueue *builds = &state->workspace->builds;
    while (builds->length > 3 &&
           (builds->length >= MOST_KEPT || free_bytes(state->workspace) < 3 * state->largest_build)) {
        g_autofree char *slot = g_strdup(((const Build *)g_queue_peek_tail(builds))->slot);
        if (!build_remove(state->workspace, slot, error))
            return false;
    }
    return true;
}

static Build *build_anew(BisectState *state, const char *slot, const BuildSpec *spec, GError **error) {
    progress_say(state->options->progress, true, "Building %.7s", spec->commit);
    if (!make_room(state, error))
        return NULL;
    double was_free = free_bytes(state->workspace);
    state->result->built++;
    Build *build = build_get(state->workspace, slot, spec, error);
    if (build)
        state->largest_build = fmax(state->largest_build, was_free - free_bytes(state->workspace));
    else
        build_remove(state->workspace, slot, NULL);
    return build;
}

/* Whether a file that `setup` or `build` may have used names the side. One that only `run` names is told its
 * side afresh each time. */
static bool files_name_side(const BisectState *state, const Build *build, const BuildSpec *spec) {
    g_autoptr(GString) builds = g_string_new(NULL), runs = g_string_new(NULL);
    g_string_printf(builds, "%s%s", spec->plan->setup ? spec->plan->setup : "",
                    spec->plan->build ? spec->plan->build : "");
    for (size_t i = 0; i < spec->suites->len; i++) {
        const Suite *suite = spec->suites->pdata[i];
        g_string_append_printf(builds, "%s%s", suite->setup ? suite->setup : "",
                               suite->build ? suite->build : "");
        g_string_append_printf(runs, "%s\n%s\n", suite->run, suite->serve ? suite->serve : "");
    }
    char *const not_prose[] = {":!*.md", ":!*.rst", ":!.github", NULL};
    g_auto(GStrv) files = builds->len > 0 ? git_grep(build->path, "BENCHGATE_SIDE", not_prose) : NULL;
    for (char **file = files; file && *file; file++) {
        bool is_only_run = strstr(runs->str, basename(*file)) && !strstr(builds->str, basename(*file));
        if (!is_only_run && !same(*file, state->ends.config_path))
            return true;
    }
    return false;
}

static bool build_side(BisectState *state, Run *run, Side side, GError **error) {
    BuildSpec spec = run_build_spec(run, side);
    g_autoptr(GPtrArray) suites = g_ptr_array_new();
    for (size_t i = 0; i < spec.plan->suites->len; i++)
        if (is_wanted(state, spec.plan->suites->pdata[i]))
            g_ptr_array_add(suites, spec.plan->suites->pdata[i]);
    spec.suites = suites;
    spec.progress = NULL;
    spec.stays = build_is_portable(spec.plan) && !state->is_tied_to_sides;
    if (state->shares_harness) {
        BuildSpec checkout = {state->ends.commits[SIDE_HEAD], .stays = true};
        spec.harness = build_get(state->workspace, BISECT_BUILDS "/harness", &checkout, error);
        if (!spec.harness)
            return false;
    }
    /* Both kinds of name have twelve letters. */
    g_autofree char *slot = spec.stays ? g_strdup_printf(BISECT_BUILDS "/%.12s", spec.commit)
                                       : g_strdup_printf(BISECT_BUILDS "/current-%s", side_words[side]);
    run->builds[side] = build_find(state->workspace, slot, &spec);
    if (run->builds[side])
        return true;
    run->builds[side] = build_anew(state, slot, &spec, error);
    /* The files are searched only now, since a partial clone would fetch them one by one. */
    if (run->builds[side] && spec.stays && files_name_side(state, run->builds[side], &spec)) {
        state->is_tied_to_sides = true;
        run->builds[side] = NULL;
        return build_remove(state->workspace, slot, error) && build_side(state, run, side, error);
    }
    if (!run->builds[side] && !run_error_details(*error))
        g_prefix_error(error, "at %.7s: ", spec.commit);
    return run->builds[side] != NULL;
}

/* Which side the commit was on means nothing to the user. */
static Report *report_of_fault(const char *commit, const RunDetails *details) {
    g_autofree char *message = g_strconcat("its ", details->reason, NULL);
    Report *report = report_new();
    report->revisions[SIDE_HEAD].commit = g_strdup(commit);
    issues_add(report->issues, &(Issue){ISSUE_ERROR, .detail = message});
    failure_set(&report->failure, message, details->command, details->output);
    report_decide(report);
    return report;
}

static Report *measure_pair(BisectState *state, const RunOptions *options, const Sampling *sampling,
                            GError **error) {
    g_auto(Run) run = {0};
    if (!run_open(&run, options, error) || !build_side(state, &run, SIDE_BASE, error) ||
        !build_side(state, &run, SIDE_HEAD, error))
        return NULL;
    if (options->benchmarks)
        progress_say(state->options->progress, true, "Comparing %.7s with %.7s: %u rounds",
                     options->revisions[SIDE_HEAD], options->revisions[SIDE_BASE], sampling->max_rounds);
    state->result->comparisons++;
    return run_warm_up(&run, error) ? run_measure(&run, sampling, error) : NULL;
}

Report *compare_commits(BisectState *state, const char *const commits[SIDE_COUNT], GHashTable *benchmarks,
                        unsigned rounds, GError **error) {
    const Sides *ends = &state->ends;
    RunOptions options = *state->options;
    for (Side side = 0; side < SIDE_COUNT; side++) {
        g_autoptr(Plan) plan = own_plan(state, commits[side]);
        options.revisions[side] = commits[side];
        options.config_commits[side] = plan ? commits[side] : ends->commits[SIDE_HEAD];
    }
    /* One policy holds for every pair: the one that `run` would apply to the good and the bad commit. */
    if (ends->policy_borrows)
        options.policy_commit = ends->commits[SIDE_HEAD];
    else if (!options.policy_commit)
        options.policy_commit = ends->revisions[SIDE_BASE].commit;
    options.config_text = ends->config_text;
    options.workspace = state->workspace;
    options.selectors = state->selectors;
    options.ignores_paths = true;
    Sampling sampling = {.min_rounds = FEWEST_ROUNDS};
    if (benchmarks) {
        options.benchmarks = benchmarks;
        options.filter = NULL;
        options.progress = NULL;
        sampling.min_rounds = sampling.max_rounds = rounds;
        /* Luck would make steps of its own, and could hide a real one. */
        sampling.layouts = rounds * LAYOUT_OFFSETS;
        sampling.layouts_replace_rounds = true;
    }

    g_autoptr(GError) problem = NULL;
    g_autoptr(Report) report = measure_pair(state, &options, &sampling, &problem);
    if (!cancel_check(error))
        return NULL;
    const RunDetails *details = run_error_details(problem);
    if (details)
        return report_of_fault(commits[details->side], details);
    if (!report) {
        g_propagate_error(error, g_steal_pointer(&problem));
        return NULL;
    }
    const Issue *broken = issues_find(report->issues, ISSUE_BASE_BROKEN, NULL);
    if (broken)
        return report_of_fault(commits[SIDE_BASE], &(RunDetails){SIDE_BASE, report->failure.command,
                                                                 report->failure.output, broken->detail});

    return g_steal_pointer(&report);
}

bool commits_differ_in_method(const BisectState *state, const char *before, const char *commit) {
    const Sides *ends = &state->ends;
    g_autoptr(Plan) first = own_plan(state, before);
    g_autoptr(Plan) second = own_plan(state, commit);
    const Plan *borrowed = ends->plans[SIDE_HEAD];
    g_autofree char *keys = plans_differences(first ? first : borrowed, second ? second : borrowed, true);
    g_auto(GStrv) files =
        state->shares_harness ? NULL : git_changed_files(ends->repo, before, commit, NULL, NULL);
    for (char **file = files; file && *file; file++)
        if (globs_match_path(ends->policy->harness, *file))
            return true;
    return keys != NULL;
}
