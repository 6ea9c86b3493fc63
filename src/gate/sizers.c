#include "gate/sizers.h"

#include "measure/sized_files.h"

static bool lists(char *const *globs, const char *glob) {
    return globs && g_strv_contains((const char *const *)globs, glob);
}

/* Adds those of the side's own globs that the policy lacks and that find files. Returns whether there are
 * any. */
static bool add_new_globs(const Runner *runner, char *const *policy, GStrvBuilder *globs) {
    bool has_any = false;
    for (char **glob = runner->suite->size; glob && *glob; glob++) {
        if (**glob == '!' || lists(policy, *glob) || sized_glob_is_dead(runner->dir, *glob))
            continue;
        g_strv_builder_add(globs, *glob);
        has_any = true;
    }
    return has_any;
}

bool run_warm_sizer(Run *run, const SuiteRun *suite, Runner *runner, GError **error) {
    Side side = runner->build->side;
    g_autofree char *other =
        run->builds[!side] ? build_folder(run->builds[!side], suite->suites[!side]) : NULL;
    GStrv own = runner->suite->size, policy = suite->policy->size ? suite->policy->size : own;
    const char *lost = NULL, *idle = NULL;
    for (char **glob = policy; *glob; glob++) {
        if (!sized_glob_is_dead(runner->dir, *glob))
            continue;
        if (!other || !sized_glob_is_dead(other, *glob) || side == SIDE_BASE)
            lost = *glob;
        else if (lists(own, *glob))
            idle = *glob;
    }
    g_autoptr(GStrvBuilder) globs = g_strv_builder_new();
    bool has_moved = lost && add_new_globs(runner, policy, globs);
    g_strv_builder_addv(globs, (const char **)policy);
    runner_give_sizes(runner, g_strv_builder_end(globs), other);
    if (!runner_warm_up(runner, &(WarmUp){.issues = run->issues}, error))
        return false;
    const char *dead = lost && !has_moved ? lost : idle;
    if (dead && side == SIDE_HEAD)
        issues_printf(run->issues, ISSUE_SETTING_UNMATCHED,
                      "`%s` in the `size` of suite `%s` matches no file on the head, so %s.", dead,
                      suite->name,
                      dead == idle ? "mend or remove it" : "its files may have moved out of the total");
    return true;
}
