#include "gate/sides.h"

#include <errno.h>

#include "config/config.h"
#include "git/git.h"

void sides_clear(Sides *sides) {
    for (Side side = 0; side < SIDE_COUNT; side++) {
        revision_clear(&sides->revisions[side]);
        g_free(sides->commits[side]);
        g_free(sides->folders[side]);
        plan_free(sides->plans[side]);
    }
    g_free(sides->repo);
    g_free(sides->config_path);
    g_free(sides->config_text);
    g_strfreev(sides->changes);
    plan_free(sides->policy);
    g_free(sides->policy_hash);
    g_free(sides->invalid_text);
    *sides = (Sides){0};
}

static bool resolve_folder(Sides *sides, Side side, const char *folder, Revision *revision, GError **error) {
    sides->folders[side] = realpath(folder, NULL);
    if (!sides->folders[side] || !g_file_test(folder, G_FILE_TEST_IS_DIR))
        return fail(error, "the %s's folder '%s' cannot be used: %s", side_words[side], folder,
                    g_strerror(sides->folders[side] ? ENOTDIR : errno));
    *revision = (Revision){git_is_top(folder) ? git_resolve(folder, "HEAD", NULL) : NULL, g_strdup(folder)};
    return true;
}

static bool resolve_commit(Sides *sides, Side side, const char *name, Revision *revision, GError **error) {
    sides->commits[side] = git_resolve(sides->repo, name, error);
    *revision = (Revision){g_strdup(sides->commits[side]), g_strdup(name)};
    return sides->commits[side] != NULL;
}

static bool resolve_working_tree(Sides *sides, Revision *revision, GError **error) {
    if (!resolve_commit(sides, SIDE_HEAD, "HEAD", revision, NULL))
        return fail(error, "this repository has no commit yet, so there is no base to compare with");
    sides->changes = git_uncommitted_changes(sides->repo, error);
    if (sides->changes && *sides->changes)
        replace_string(&revision->label, g_strdup("working tree"));
    return sides->changes != NULL;
}

static bool resolve_merge_base(Sides *sides, Revision *revision, GError **error) {
    const char *head = sides->commits[SIDE_HEAD] ? sides->commits[SIDE_HEAD] : "HEAD";
    revision->label = git_default_branch(sides->repo);
    if (!revision->label)
        return fail(error, "cannot tell which branch is the default; name the base with --base");
    sides->commits[SIDE_BASE] = git_merge_base(sides->repo, revision->label, head);
    revision->commit = g_strdup(sides->commits[SIDE_BASE]);
    return revision->commit ||
           fail(error,
                "the head shares no history with %s (is the clone shallow?); name the base with --base",
                revision->label);
}

static bool resolve_side(Sides *sides, Side side, const RunOptions *options, GError **error) {
    Revision *revision = &sides->revisions[side];
    if (side == SIDE_BASE && options->has_no_base && sides->folders[SIDE_HEAD])
        return resolve_folder(sides, side, options->folders[SIDE_HEAD], revision, error);
    if (side == SIDE_BASE && options->has_no_base)
        return resolve_commit(sides, side, sides->commits[SIDE_HEAD], revision, error);
    if (options->folders[side] && options->revisions[side])
        return fail(error, "give --%s or --%s-dir, not both", side_words[side], side_words[side]);
    if (options->folders[side])
        return resolve_folder(sides, side, options->folders[side], revision, error);
    if (options->revisions[side])
        return resolve_commit(sides, side, options->revisions[side], revision, error);
    if (side == SIDE_HEAD)
        return resolve_working_tree(sides, revision, error);
    return resolve_merge_base(sides, revision, error);
}

char *sides_command(const Sides *sides, const RunOptions *options) {
    GString *command = g_string_new("benchgate run");
    for (Side side = 0; side < SIDE_COUNT; side++) {
        g_autofree char *folder_flag = g_strconcat(side_words[side], "-dir", NULL);
        bool is_working_tree = side == SIDE_HEAD && sides->changes && *sides->changes;
        g_autofree char *commit =
            sides->commits[side] && !is_working_tree ? g_strndup(sides->commits[side], 12) : NULL;
        append_flag(command, side_words[side], commit);
        append_flag(command, folder_flag, options->folders[side]);
    }
    append_flag(command, "config", same(options->config, CONFIG_NAME) ? NULL : options->config);
    append_flag(command, "suite", options->suite);
    append_flag(command, "filter", options->filter);
    append_flag(command, "variant", options->variant);
    if (options->flags)
        plan_flags_append(options->flags, command);
    return g_string_free(command, false);
}

static bool check_variant(const Plan *policy, const char *variant, GError **error) {
    if (!policy->variants || !variant || strv_has(policy->variants, variant))
        return true;
    g_autofree char *listed = g_strjoinv(", ", policy->variants);
    return fail(error, "variant '%s' is not among the base config's variants: %s", variant, listed);
}

static bool check_sides_differ(const Sides *sides, GArray *issues, GError **error) {
    if (sides->folders[SIDE_BASE] && same(sides->folders[SIDE_BASE], sides->folders[SIDE_HEAD]))
        return fail(error,
                    "the base and the head are the same folder, so both sides would run the same code");
    bool is_edited = sides->changes && *sides->changes;
    if (sides->commits[SIDE_BASE] && same(sides->commits[SIDE_BASE], sides->commits[SIDE_HEAD]) && !is_edited)
        issues_add(issues, &(Issue){ISSUE_SAME_COMMIT});
    return true;
}

bool sides_resolve(Sides *sides, const RunOptions *options, GArray *issues, GError **error) {
    bool needs_git = !options->folders[SIDE_HEAD] || (!options->folders[SIDE_BASE] && !options->has_no_base);
    sides->repo = git_toplevel(NULL, needs_git ? error : NULL);
    if (needs_git && !sides->repo)
        return false;
    if (!resolve_side(sides, SIDE_HEAD, options, error) || !resolve_side(sides, SIDE_BASE, options, error))
        return false;
    if (!options->has_no_base && !check_sides_differ(sides, issues, error))
        return false;
    for (Side side = 0; side < SIDE_COUNT; side++)
        if (options->labels[side])
            replace_string(&sides->revisions[side].label, g_strdup(options->labels[side]));
    return sides_read_plans(sides, options, issues, error) &&
           check_variant(sides->policy, options->variant, error);
}
