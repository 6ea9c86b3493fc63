/* Finds each side's config, and the one that sets the policy. */
#include "gate/sides.h"

#include "base/file.h"
#include "base/paths.h"
#include "config/config.h"
#include "git/git.h"

enum { BUDGET_WITHOUT_CONFIG = 30 };

static const char *config_name(const RunOptions *options) {
    return options->config ? options->config : CONFIG_NAME;
}

/* A sparse checkout may leave out a config that the working tree has. */
static bool is_config_on_disk(const Sides *sides) {
    if (!sides->changes || !sides->config_path)
        return false;
    for (char **change = sides->changes; *change; change++)
        if (same(change_path(*change), sides->config_path))
            return true;
    g_autofree char *path = g_build_filename(sides->repo, sides->config_path, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

static ConfigPlace place_of_side(const Sides *sides, const RunOptions *options, Side side) {
    ConfigPlace place = {config_name(options), sides->config_path, sides->config_text, .repo = sides->repo};
    if (options->config_commits[side])
        place.commit = options->config_commits[side];
    else if (side == SIDE_HEAD && is_config_on_disk(sides))
        place.folder = sides->repo;
    else if (sides->folders[side])
        place.folder = sides->folders[side];
    else
        place.commit = sides->commits[side];
    return place;
}

static bool side_has_config(const Sides *sides, const RunOptions *options, Side side) {
    ConfigPlace place = place_of_side(sides, options, side);
    g_autoptr(GError) problem = NULL;
    plan_free(config_read_place(&place, &problem));
    return !error_is(problem, ERROR_NOT_FOUND);
}

static char *config_path_in_tree(const Sides *sides, const RunOptions *options) {
    if (!options->config)
        return g_strdup(CONFIG_NAME);
    if (!sides->repo)
        return NULL;
    g_autofree char *here = realpath(options->trusts_only_commits ? sides->repo : ".", NULL);
    g_autofree char *whole = g_canonicalize_filename(options->config, here);
    return g_strdup(path_within(sides->repo, whole));
}

/* Sets `config_path` or `config_text`, or neither for a command that needs no config. */
static bool find_config(Sides *sides, const RunOptions *options, GError **error) {
    sides->config_text = g_strdup(options->config_text);
    if (sides->config_text)
        return true;
    sides->config_path = config_path_in_tree(sides, options);
    bool is_in_tree = sides->config_path != NULL;
    if (is_in_tree &&
        (side_has_config(sides, options, SIDE_HEAD) || side_has_config(sides, options, SIDE_BASE)))
        return true;
    if (!is_in_tree || !options->trusts_only_commits) {
        g_clear_pointer(&sides->config_path, g_free);
        g_autofree char *path =
            g_canonicalize_filename(config_name(options), options->config ? NULL : sides->repo);
        g_autoptr(GError) problem = NULL;
        sides->config_text = file_read_text(path, LIMIT_CONFIG_BYTES, &problem);
        if (sides->config_text)
            return true;
        if (!error_is(problem, ERROR_NOT_FOUND))
            return fail(error, "%s", problem->message);
    }
    bool has_command = plan_flags_give_suite(options->flags);
    return (has_command && !options->config) ||
           fail_as(error, ERROR_NOT_FOUND,
                   "there is no %s; write one with 'benchgate init', or give a command after '--'",
                   config_name(options));
}

static bool apply_flags(Plan *plan, const Sides *sides, const PlanFlags *flags, GError **error) {
    if (!plan_flags_apply(flags, plan, error))
        return false;
    if (!plan_flags_give_suite(flags) || !sides->repo ||
        (sides->folders[SIDE_BASE] && sides->folders[SIDE_HEAD]))
        return true;
    /* A command runs in the tree's counterpart of the folder that it was typed in. */
    g_autofree char *here = realpath(".", NULL);
    const char *inside = here ? path_within(sides->repo, here) : NULL;
    if (inside && *inside)
        ((Suite *)plan->suites->pdata[0])->cwd = g_strdup(inside);
    return true;
}

/* The plan at `own`, or else the head's, or else the defaults; with the flags applied. `own` may be NULL.
 * Sets `borrows` if the head's config took the place of that at `own`. */
static Plan *read_plan(const Sides *sides, const RunOptions *options, const ConfigPlace *own, bool *borrows,
                       GArray *issues, GError **error) {
    ConfigPlace head = place_of_side(sides, options, SIDE_HEAD);
    g_autoptr(GError) why_borrowed = NULL, problem = NULL;
    g_autoptr(Plan) plan =
        own ? config_read_trusted(own, &head, &why_borrowed, &problem) : config_read_place(&head, &problem);
    if (why_borrowed && !error_is(why_borrowed, ERROR_NOT_FOUND))
        issues_add(issues, &(Issue){ISSUE_CONFIG_INVALID, .detail = why_borrowed->message});
    else if (why_borrowed && plan)
        issues_add(issues, &(Issue){ISSUE_CONFIG_MISSING, .detail = head.name});
    if (why_borrowed && plan)
        *borrows = true;
    if (error_is(problem, ERROR_NOT_FOUND)) {
        plan = plan_new();
        plan->budget = BUDGET_WITHOUT_CONFIG;
    } else if (problem) {
        g_propagate_error(error, g_steal_pointer(&problem));
        return NULL;
    }
    if (options->flags && !apply_flags(plan, sides, options->flags, error))
        return NULL;
    return g_steal_pointer(&plan);
}

static void note_differences(const Sides *sides, GArray *issues) {
    g_autofree char *policy = plans_differences(sides->policy, sides->plans[SIDE_HEAD], false);
    g_autofree char *commands = plans_differences(sides->plans[SIDE_BASE], sides->plans[SIDE_HEAD], true);
    if (policy)
        issues_add(issues, &(Issue){ISSUE_POLICY_EDITED, .detail = policy});
    if (commands)
        issues_add(issues, &(Issue){ISSUE_COMMANDS_EDITED, .detail = commands});
}

bool sides_read_plans(Sides *sides, const RunOptions *options, GArray *issues, GError **error) {
    if (!find_config(sides, options, error))
        return false;
    ConfigPlace base = place_of_side(sides, options, SIDE_BASE);
    ConfigPlace policy = base;
    if (options->policy_commit) {
        policy.folder = NULL;
        policy.commit = options->policy_commit;
    }
    sides->plans[SIDE_HEAD] = read_plan(sides, options, NULL, NULL, issues, error);
    if (!sides->plans[SIDE_HEAD])
        return false;
    sides->policy = read_plan(sides, options, &policy, &sides->policy_borrows, issues, error);
    if (!sides->policy)
        return false;
    sides->policy_hash = policy_hash(sides->policy);
    sides->plans[SIDE_BASE] = read_plan(sides, options, &base, &sides->base_borrows, issues, error);
    if (!sides->plans[SIDE_BASE])
        return false;
    if (sides->base_borrows && side_has_config(sides, options, SIDE_BASE)) {
        char *text = config_read_text(&base, NULL);
        sides->invalid_text = text ? text : g_strdup("");
    }
    if (sides->policy->suites->len == 0 && sides->plans[SIDE_HEAD]->suites->len == 0)
        return fail(error, "%s lists no suites; add one, or give a command after '--'", config_name(options));
    note_differences(sides, issues);
    return true;
}
