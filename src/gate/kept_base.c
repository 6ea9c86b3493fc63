#include "gate/kept_base.h"

#include "base/paths.h"
#include "build/kept.h"
#include "build/states.h"
#include "model/run_error.h"

static bool was_written_by(const Build *build, const char *path) {
    return build && written_since(path, build->building) && !written_since(path, build->ended);
}

/* Only the tree is kept, and no process. This gives a clause, or NULL. */
static char *need_beyond_tree(const Run *run, const Footprint *footprint) {
    const Build *base = run->builds[SIDE_BASE];
    if (g_hash_table_size(footprint->servers) > 0)
        return g_strdup("its benchmarks use a server");
    g_autoptr(GList) paths = footprint_paths(footprint);
    for (const GList *link = paths; link; link = link->next) {
        const char *path = link->data;
        if (!path_within(base->path, path) &&
            (was_written_by(base, path) || was_written_by(run->builds[SIDE_HEAD], path)))
            return g_strdup_printf("its benchmarks use '%s', which a build wrote outside its tree", path);
    }
    return NULL;
}

static char *fault_of_base(const Run *run) {
    char *fault = NULL;
    for (size_t i = 0; !fault && i < run->suites->len; i++) {
        const SuiteRun *suite = run->suites->pdata[i];
        fault = suite->runners[SIDE_BASE] ? need_beyond_tree(run, suite->runners[SIDE_BASE]->footprint)
                                          : g_strdup("a suite fails on it");
    }
    return fault;
}

char *run_keep_or_drop_base(Run *run) {
    const Build *base = run->builds[SIDE_BASE];
    char *fault = base->kept ? fault_of_base(run) : NULL;
    if (fault)
        kept_discard(base->kept, base->is_restored ? NULL : fault);
    else
        kept_publish(base->kept);
    return fault;
}

bool run_base_lacks_a_result(const Run *run) {
    for (size_t i = 0; i < run->suites->len; i++) {
        const SuiteRun *suite = run->suites->pdata[i];
        const Runner *base = suite->runners[SIDE_BASE], *head = suite->runners[SIDE_HEAD];
        for (size_t j = 0; base && !head->sized && j < head->first->rows->len; j++)
            if (result_is_new_value(results_at(head->first, j), base->first))
                return true;
    }
    return false;
}

static bool has_issue(const Report *report, IssueKind kind) {
    for (size_t i = 0; i < report->issues->len; i++)
        if (issue_at(report->issues, i)->kind == kind)
            return true;
    return false;
}

/* Whether the base's build may have gone wrong in a way that its bytes do not show. */
static bool base_has_faltered(const Report *report) {
    return has_issue(report, ISSUE_BASE_BROKEN) || has_issue(report, ISSUE_BASE_PARTLY_BROKEN) ||
           has_issue(report, ISSUE_ROW_UNRELIABLE) ||
           (report->blocking && has_issue(report, ISSUE_LAYOUT_UNCHECKED));
}

/* Leaves in `made` the paths that the base's benchmarks may have used. */
static void drop_unused(const Run *run, GHashTable *made) {
    GHashTableIter next;
    g_hash_table_iter_init(&next, made);
    for (void *path; g_hash_table_iter_next(&next, &path, NULL);) {
        bool is_used = false;
        for (size_t i = 0; i < run->suites->len; i++) {
            const SuiteRun *suite = run->suites->pdata[i];
            const Runner *runner = suite->runners[SIDE_BASE], *sizer = suite->sizers[SIDE_BASE];
            is_used |= sizer && footprint_use(sizer->footprint, path);
            const Footprint *footprint = runner ? runner->footprint : NULL;
            is_used |= !footprint || footprint->is_blind || footprint_use(footprint, path) ||
                       (footprint->has_gaps && file_is_code(path));
        }
        if (!is_used || !path_within(run->builds[SIDE_BASE]->path, path))
            g_hash_table_iter_remove(&next);
    }
}

/* Tracing slows a build, and this one is only to be compared. */
static bool rebuild_untraced(Run *run) {
    BuildCache *cache = run->options.cache;
    bool writes = cache->writes;
    cache->writes = false;
    bool is_built = run_rebuild_base(run, "a failure must be confirmed", NULL) && run->builds[SIDE_BASE];
    cache->writes = writes;
    return is_built && g_hash_table_size(run->builds[SIDE_BASE]->errors) == 0;
}

/* If so, a fresh build was in effect measured, and to repeat that could only lose a true failure. */
static bool builds_alike_again(Run *run) {
    g_autoptr(GHashTable) digests = kept_digests(run->builds[SIDE_BASE]->kept);
    drop_unused(run, digests);
    if (g_hash_table_size(digests) == 0 || !rebuild_untraced(run))
        return false;
    GHashTableIter next;
    g_hash_table_iter_init(&next, digests);
    for (void *path, *digest; g_hash_table_iter_next(&next, &path, &digest);) {
        g_autofree char *fresh = file_digest(path);
        if (!same(fresh, digest))
            return false;
    }
    return true;
}

BaseTrust run_check_kept_base(Run *run, Report *report, const GError *problem) {
    if (!run_base_is_restored(run))
        return BASE_IS_CONFIRMED;
    /* Other errors stand, since the checks of isolation may not see a shared cache being made twice. */
    if (!report) {
        const RunDetails *details = run_error_details(problem);
        return details && details->side == SIDE_BASE ? BASE_IS_IN_DOUBT : BASE_IS_CONFIRMED;
    }
    bool fails = report->blocking;
    if (base_has_faltered(report) || (fails && !builds_alike_again(run)))
        return BASE_IS_IN_DOUBT;
    issues_printf(report->issues, ISSUE_NOTE, "The base's build was kept from an earlier run%s.",
                  fails ? ", and was made again to confirm the failure" : "");
    return fails ? BASE_IS_CONFIRMED : BASE_IS_KEPT;
}

bool keep_as_base(const RunOptions *options, GError **error) {
    RunOptions own = *options;
    own.has_no_base = true;
    g_auto(Run) run = {0};
    return run_open(&run, &own, error) &&
           (run.sides.policy->builds_afresh || run_prepare_base_alone(&run, error));
}
