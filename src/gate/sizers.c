#include "gate/sizers.h"

#include "measure/sized_files.h"

static size_t count_new_globs(const Runner *runner, char *const *policy) {
    size_t count = 0;
    for (char **glob = runner->suite->size; glob && *glob; glob++)
        count += **glob != '!' && !strv_has(policy, *glob) && !sized_glob_is_dead(runner->dir, *glob);
    return count;
}

/* A glob that the head drops, and that finds nothing on the base either, is a mend. */
static void check_globs(Run *run, const SuiteRun *suite, const Runner *head) {
    const char *lost = NULL, *idle = NULL;
    size_t losses = 0;
    for (char **glob = head->sized; *glob; glob++) {
        if (!sized_glob_is_dead(head->dir, *glob))
            continue;
        bool is_lost = head->other_dir && !sized_glob_is_dead(head->other_dir, *glob);
        losses += is_lost;
        lost = is_lost ? *glob : lost;
        idle = !is_lost && strv_has(head->suite->size, *glob) ? *glob : idle;
    }
    const char *dead = losses > count_new_globs(head, head->sized) ? lost : idle;
    if (dead)
        issues_printf(run->issues, ISSUE_SETTING_UNMATCHED,
                      "`%s` in the `size` of suite `%s` matches no file on the head, so %s.", dead,
                      suite->name,
                      dead == idle ? "fix or remove it" : "its files may have moved out of the total");
}

bool run_warm_sizer(Run *run, const SuiteRun *suite, Runner *runner, GError **error) {
    Side side = runner->build->side;
    g_autofree char *other =
        run->builds[!side] ? build_folder(run->builds[!side], suite->suites[!side]) : NULL;
    runner_give_sizes(runner, suite->policy->size ? suite->policy->size : runner->suite->size, other);
    if (!runner_warm_up(runner, &(WarmUp){.issues = run->issues}, error))
        return false;
    if (side == SIDE_HEAD)
        check_globs(run, suite, runner);
    return true;
}
