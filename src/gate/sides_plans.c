/* Finds each side's config, and the one that sets the policy. */
#include "gate/sides.h"

#include "base/file.h"
#include "base/paths.h"
#include "config/config.h"
#include "config/policy.h"
#include "git/git.h"

enum { BUDGET_WITHOUT_CONFIG = 30 };

/* One place's config text, or why there is none. */
typedef struct {
    char *text;
    GError *error;
} Source;

static void source_clear(Source *source) {
    g_clear_pointer(&source->text, g_free);
    g_clear_error(&source->error);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Source, source_clear)

static bool is_missing(const Source *source) {
    return error_is(source->error, ERROR_NOT_FOUND);
}

static void read_disk(Source *source, const char *folder, const char *path) {
    g_autofree char *whole = g_canonicalize_filename(path, folder);
    source_clear(source);
    source->text = file_read_text(whole, LIMIT_CONFIG_BYTES, &source->error);
}

static void read_side(Source *source, const Sides *sides, Side side) {
    if (sides->folders[side])
        read_disk(source, sides->folders[side], sides->config_path);
    else if (side == SIDE_HEAD && sides->changes)
        read_disk(source, sides->repo, sides->config_path);
    else
        source->text = git_read_file(sides->repo, sides->commits[side], sides->config_path,
                                     LIMIT_CONFIG_BYTES, &source->error);
}

static char *config_path_in_tree(const Sides *sides, const GateRequest *request) {
    if (!request->config)
        return g_strdup(CONFIG_NAME);
    g_autofree char *here = realpath(request->trusts_only_commits ? sides->repo
                                     : request->dir               ? request->dir
                                                                  : ".",
                                     NULL);
    g_autofree char *whole = g_canonicalize_filename(request->config, here);
    return sides->repo ? g_strdup(path_within(sides->repo, whole)) : NULL;
}

static Plan *plan_from(const Source *source, const char *name, const Sides *sides, const GateRequest *request,
                       GError **error) {
    if (source->error && !is_missing(source)) {
        g_propagate_error(error, g_error_copy(source->error));
        return NULL;
    }
    g_autoptr(Plan) plan = source->text ? config_parse(name, source->text, error) : plan_new();
    if (plan && !source->text)
        plan->budget = BUDGET_WITHOUT_CONFIG;
    if (!plan || (request->flags && !plan_flags_apply(request->flags, plan, error)))
        return NULL;
    /* A command runs in the tree's counterpart of the folder that it was typed in. */
    g_autofree char *here = realpath(request->dir ? request->dir : ".", NULL);
    bool has_folders =
        sides->folders[SIDE_BASE] && sides->folders[SIDE_HEAD] && !request->folders_are_checkouts;
    const char *inside = here && sides->repo && !has_folders ? path_within(sides->repo, here) : NULL;
    if (request->flags && request->flags->command && inside && *inside)
        ((Suite *)plan->suites->pdata[0])->cwd = g_strdup(inside);
    return g_steal_pointer(&plan);
}

static void note_differences(const Sides *sides, Report *report) {
    g_autofree char *policy = plans_differences(sides->policy, sides->plans[SIDE_HEAD], false);
    g_autofree char *commands = plans_differences(sides->plans[SIDE_BASE], sides->plans[SIDE_HEAD], true);
    if (policy)
        issues_add(report->issues, &(Issue){ISSUE_POLICY_EDITED, .detail = policy});
    if (commands)
        issues_add(report->issues, &(Issue){ISSUE_COMMANDS_EDITED, .detail = commands});
}

/* The base's or the policy's plan, which is the head's if that place has no valid one. */
static Plan *trusted_plan(const Source *own, const Source *head, const char *name, Sides *sides,
                          const GateRequest *request, Report *report, GError **error) {
    g_autoptr(GError) problem = NULL;
    Plan *plan = is_missing(own) ? NULL : plan_from(own, name, sides, request, &problem);
    if (plan)
        return plan;
    sides->base_borrows = head->text != NULL;
    if (problem)
        issues_add(report->issues, &(Issue){ISSUE_CONFIG_INVALID, .detail = problem->message});
    else if (head->text)
        issues_add(report->issues, &(Issue){ISSUE_CONFIG_MISSING, .detail = name});
    return plan_from(head, name, sides, request, error);
}

static void find_sources(Sides *sides, const GateRequest *request, Source *base, Source *head) {
    sides->config_path = config_path_in_tree(sides, request);
    if (sides->config_path) {
        read_side(base, sides, SIDE_BASE);
        read_side(head, sides, SIDE_HEAD);
    }
    bool is_in_neither = !sides->config_path || (is_missing(base) && is_missing(head));
    if (!is_in_neither || (request->trusts_only_commits && sides->config_path))
        return;
    const char *folder = request->config || !sides->repo ? request->dir : sides->repo;
    read_disk(head, folder, request->config ? request->config : CONFIG_NAME);
    source_clear(base);
    *base = (Source){g_strdup(head->text), head->error ? g_error_copy(head->error) : NULL};
    g_clear_pointer(&sides->config_path, g_free);
}

bool sides_read_plans(Sides *sides, const GateRequest *request, Report *report, GError **error) {
    const char *name = request->config ? request->config : CONFIG_NAME;
    g_auto(Source) base = {0}, head = {0}, elsewhere = {0};
    find_sources(sides, request, &base, &head);
    bool has_command = request->flags && request->flags->command;
    if (is_missing(&head) && is_missing(&base) && (request->config || !has_command))
        return fail_as(error, ERROR_NOT_FOUND,
                       "there is no %s; write one with 'benchgate init', or give a command after '--'", name);
    if (request->policy_revision && sides->config_path)
        elsewhere.text = git_read_file(sides->repo, request->policy_revision, sides->config_path,
                                       LIMIT_CONFIG_BYTES, &elsewhere.error);
    const Source *policy = elsewhere.text || elsewhere.error ? &elsewhere : &base;

    if (!(sides->plans[SIDE_HEAD] = plan_from(&head, name, sides, request, error)) ||
        !(sides->policy = trusted_plan(policy, &head, name, sides, request, report, error)) ||
        !(sides->plans[SIDE_BASE] = trusted_plan(&base, &head, name, sides, request, report, error)))
        return false;
    if (sides->policy->suites->len == 0 && sides->plans[SIDE_HEAD]->suites->len == 0)
        return fail(error, "%s lists no suites; add one, or give a command after '--'", name);
    note_differences(sides, report);
    return true;
}
