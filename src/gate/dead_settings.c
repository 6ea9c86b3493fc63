/* Settings that apply to nothing. Where one could leave something ungated it is doubt, unless the head mends
 * it: the policy comes from the base, so nothing else would let the mend land. */
#include "gate/run.h"

#include "base/glob.h"
#include "base/paths.h"
#include "judge/idle_rules.h"

/* A file that the head adds brings a glob to life. */
static bool is_dead(Run *run, char *const *globs, size_t index) {
    char *alone[] = {globs[index] + (*globs[index] == '!'), NULL};
    if (!run_glob_is_dead(run, globs, index))
        return false;
    for (char **path = run->changed_files; *path; path++)
        if (globs_match_path(alone, *path) && (*globs[index] == '!' || globs_match_path(globs, *path)))
            return false;
    return true;
}

static void check_paths(Run *run, const Suite *policy) {
    if (run_globs_are_dead(run, policy->paths) && !globs_match_any(policy->paths, run->changed_files)) {
        issues_add(run->issues, &(Issue){ISSUE_PATHS_UNMATCHED, {policy->name}});
        return;
    }
    for (size_t i = 0; policy->paths[i]; i++) {
        const char *glob = policy->paths[i];
        if (is_dead(run, policy->paths, i))
            issues_printf(run->issues, ISSUE_SETTING_IDLE,
                          "`%s` in the `paths` of suite `%s` selects no file%s.", glob, policy->name,
                          *glob == '!' ? "" : ", so the suite runs on every change");
    }
}

static void check_harness(Run *run) {
    GStrv globs = run->sides.policy->harness, own = run->sides.plans[SIDE_HEAD]->harness;
    bool is_rewritten = !own || !g_strv_equal((const char *const *)globs, (const char *const *)own);
    for (size_t i = 0; globs[i]; i++) {
        if (!is_dead(run, globs, i))
            continue;
        bool is_mended = is_rewritten;
        for (size_t j = 0; is_mended && own && own[j]; j++)
            is_mended = !same(own[j], globs[i]) || !is_dead(run, own, j);
        /* A dead exclusion may give the base some of the head's code. */
        bool could_hide = *globs[i] != '!' || run_harness_change(run) != HARNESS_SAME;
        bool matters = could_hide && run->suites->len > 0 && !is_mended;
        issues_printf(run->issues, matters ? ISSUE_SETTING_UNMATCHED : ISSUE_SETTING_IDLE,
                      "`%s` in `harness` selects no file%s.", globs[i],
                      matters ? ", so a side may have run the wrong files; fix or remove it" : "");
    }
}

/* In CI this job would set the status for all of them. */
static bool check_variants(Run *run, GError **error) {
    const Sides *sides = &run->sides;
    if (!sides->policy->variants || run->options.variant || run->suites->len == 0)
        return true;
    g_autofree char *listed = g_strjoinv(", ", sides->policy->variants);
    bool is_mended = !sides->plans[SIDE_HEAD]->variants;
    if (run->options.trusts_only_commits && !is_mended)
        return fail(error, "this job measures none of the config's variants (%s); give each job its variant",
                    listed);
    issues_printf(run->issues, is_mended ? ISSUE_SETTING_IDLE : ISSUE_SETTING_UNMATCHED,
                  "None of the `variants` (%s) was measured; `--variant` picks one.", listed);
    return true;
}

/* A missing entry is an error when a side is checked out, so the head's list applies if it drops one. */
static void follow_mended_share(Run *run) {
    const Sides *sides = &run->sides;
    GStrv own = sides->plans[SIDE_HEAD]->share;
    for (char **entry = sides->policy->share; sides->repo && entry && *entry; entry++) {
        g_auto(GStrv) found = paths_matching(sides->repo, *entry);
        if (*found || strv_has(own, *entry))
            continue;
        issues_printf(run->issues, ISSUE_SETTING_IDLE,
                      "`%s` in `share` is not there, so the head's `share` applies.", *entry);
        g_strfreev(sides->policy->share);
        sides->policy->share = g_strdupv(own);
        return;
    }
}

static bool are_tracked(const char *repo, char *const *paths, GHashTable *tracked) {
    for (; *paths; paths++) {
        g_autofree char *plain = g_canonicalize_filename(*paths, NULL);
        const char *relative = path_within(repo, plain);
        if (relative && g_hash_table_contains(tracked, relative))
            continue;
        g_auto(GStrv) visible = paths_matching(plain, "*");
        if (!*visible || g_file_test(plain, G_FILE_TEST_IS_SYMLINK) || !are_tracked(repo, visible, tracked))
            return false;
    }
    return true;
}

/* Each side keeps its own copy of a tracked file. */
static void check_share(Run *run) {
    const Sides *sides = &run->sides;
    g_autoptr(GHashTable) tracked = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < run->base_files->len; i++)
        g_hash_table_add(tracked, g_array_index(run->base_files, TreeEntry, i).path);
    for (char **entry = sides->policy->share; *entry; entry++) {
        g_auto(GStrv) found = paths_matching(sides->repo, *entry);
        if (*found && are_tracked(sides->repo, found, tracked))
            issues_printf(run->issues, ISSUE_SETTING_IDLE,
                          "`%s` in `share` holds only tracked files, so each side has its own.", *entry);
    }
}

/* A job's clone holds one commit, so there origin is asked. */
static void check_branches(Run *run) {
    g_auto(GStrv) names = git_branches(run->sides.repo, run->options.trusts_only_commits);
    for (char **glob = run->sides.policy->branches; names && *glob; glob++) {
        char **name = names;
        while (*name && !glob_matches_name(*glob, *name))
            name++;
        if (!*name)
            issues_printf(run->issues, ISSUE_SETTING_IDLE, "`%s` in `branches` matches no known branch.",
                          *glob);
    }
}

static bool has_command(const Run *run) {
    return plan_flags_give_suite(run->options.flags);
}

bool run_check_settings(Run *run, GError **error) {
    const Plan *policy = run->sides.policy;
    follow_mended_share(run);
    for (size_t i = 0; i < run->suites->len; i++) {
        const SuiteRun *suite = run->suites->pdata[i];
        if (suite->policy->paths && run_changed_files(run))
            check_paths(run, suite->policy);
    }
    if (policy->harness && run_changed_files(run))
        check_harness(run);
    if (policy->share && run_base_files(run))
        check_share(run);
    if (policy->branches && run->sides.repo)
        check_branches(run);
    return has_command(run) || check_variants(run, error);
}

void run_check_rules(const Run *run, Report *report) {
    const PlanFlags *flags = run->options.flags;
    /* These flags give other rows than the rules were written for. */
    if (has_command(run) || (flags && (flags->format || flags->pattern)))
        return;
    rules_check(report, run->sides.policy, run->sides.plans[SIDE_HEAD]);
}
