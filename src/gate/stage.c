#include "gate/stage.h"

#include "base/file.h"
#include "base/paths.h"
#include "build/installed.h"
#include "build/overlay.h"
#include "git/worktree.h"
#include "judge/duplicates.h"

void stage_clear(Stage *stage) {
    for (Side side = 0; side < SIDE_COUNT; side++)
        tree_clear(&stage->trees[side]);
    g_clear_pointer(&stage->workspace, workspace_close);
}

bool stage_absorb(Stage *stage, Side side, Entry *entry, GError **problem, GError **error) {
    if (!*problem)
        return true;
    if (side == SIDE_HEAD || !run_error_details(*problem)) {
        g_propagate_error(error, g_steal_pointer(problem));
        return false;
    }
    for (size_t i = 0; i < stage->lineup->len; i++) {
        Entry *each = lineup_at(stage->lineup, i);
        if (entry && each != entry)
            continue;
        g_clear_error(&each->base_error);
        each->base_error = g_error_copy(*problem);
        entry_withdraw(each, SIDE_BASE);
    }
    g_clear_error(problem);
    return true;
}

/* Makes the side's tree afresh. Both paths have one length, so that neither side's stack starts lower. */
static bool check_out(Stage *stage, Side side, GError **error) {
    const Sides *sides = stage->sides;
    Tree *tree = &stage->trees[side];
    bool is_again = tree->path != NULL;
    g_autofree char *path = g_build_filename(stage->workspace->work, side_words[side], NULL);
    g_autofree char *scratch = g_strconcat(path, "-scratch", NULL);
    tree_clear(tree);
    tree_init(tree, side, sides->folders[side] ? sides->folders[side] : path, scratch, sides->plans[side]);
    tree->checkout = sides->repo;
    tree->variant = stage->request->variant;
    if (sides->folders[side])
        return true;
    if ((is_again && !(worktrees_remove(sides->repo, path, error) && path_remove(scratch, error))) ||
        !worktree_add(sides->repo, sides->commits[side], path, error))
        return false;
    if (worktree_lacks_lfs(path))
        issues_add(stage->report->issues, &(Issue){ISSUE_LFS_POINTERS});
    return side == SIDE_BASE || !sides->changes ||
           overlay_changes(sides->repo, sides->changes, sides->policy->share, path, error);
}

typedef bool (*Step)(Tree *tree, const Suite *suite, Progress progress, GError **error);

static bool is_in(const Entry *entry, Side side) {
    return side == SIDE_HEAD || !entry->base_error;
}

/* The plan's own command, then each suite's. */
static bool run_steps(Stage *stage, Side side, Step step, GError **error) {
    for (size_t i = 0; i <= stage->lineup->len; i++) {
        Entry *entry = i > 0 ? lineup_at(stage->lineup, i - 1) : NULL;
        bool is_needed = entry && is_in(entry, side);
        for (size_t j = 0; !entry && j < stage->lineup->len; j++)
            is_needed |= is_in(lineup_at(stage->lineup, j), side);
        g_autoptr(GError) problem = NULL;
        if (is_needed)
            step(&stage->trees[side], entry ? entry->suites[side] : NULL, stage->request->progress, &problem);
        if (!stage_absorb(stage, side, entry, &problem, error))
            return false;
    }
    return true;
}

static bool build_side(Stage *stage, Side side, GError **error) {
    const Sides *sides = stage->sides;
    if (!sides->folders[side])
        return overlay_shares(sides->repo, sides->policy->share, stage->trees[side].path, error) &&
               run_steps(stage, side, tree_setup, error) && run_steps(stage, side, tree_build, error);
    const PlanFlags *flags = stage->request->flags;
    return !flags || !flags->build || run_steps(stage, side, tree_build, error);
}

static bool ready_base(Stage *stage, GError **error) {
    for (size_t i = 0; i < stage->lineup->len; i++) {
        g_clear_error(&lineup_at(stage->lineup, i)->base_error);
        entry_withdraw(lineup_at(stage->lineup, i), SIDE_BASE);
    }
    return build_side(stage, SIDE_BASE, error) && stage_warm_up(stage, SIDE_BASE, error);
}

/* With the head's harness on both sides, a benchmark that the head drops would vanish from both unseen. */
static bool list_own_benchmarks(Stage *stage, GError **error) {
    progress_say(stage->request->progress, true,
                 "Listing the base's own benchmarks, since the head edits the harness");
    if (!ready_base(stage, error))
        return false;
    for (size_t i = 0; i < stage->lineup->len; i++) {
        Entry *entry = lineup_at(stage->lineup, i);
        entry->base_is_broken = entry->base_error != NULL;
        if (entry->runners[SIDE_BASE])
            entry->own_listing = g_steal_pointer(&entry->runners[SIDE_BASE]->first);
    }
    return check_out(stage, SIDE_BASE, error);
}

static bool copy_files(char *const *files, const char *from, const char *to, GError **error) {
    for (; *files; files++)
        if (!path_mirror(from, to, *files, true, error))
            return false;
    return true;
}

/* Whether a benchmark that worked in `own` has failed or been skipped in `now`, which may be NULL. */
static bool has_stopped_any(const Results *own, const Results *now) {
    g_auto(Matching) matching = matching_new(own, now);
    duplicates_match(&matching);
    for (size_t i = 0; now && i < now->rows->len; i++) {
        const char *name = g_hash_table_lookup(matching.partners[SIDE_HEAD], results_at(now, i)->name);
        if (name && results_at(now, i)->status != STATUS_OK &&
            results_headline(own, name)->status == STATUS_OK)
            return true;
    }
    return false;
}

/* A new suite that fails there is simply added, and so is no reason to give up the head's harness. */
static const char *harness_fault(const Stage *stage) {
    for (size_t i = 0; i < stage->lineup->len; i++) {
        const Entry *entry = lineup_at(stage->lineup, i);
        if (!entry->is_new && !entry->base_is_broken && entry->base_error)
            return entry->base_error->message;
        if (entry->runners[SIDE_BASE] && entry->own_listing &&
            has_stopped_any(entry->own_listing, entry->runners[SIDE_BASE]->first))
            return "a benchmark does not run";
    }
    return NULL;
}

static bool ready_base_with_harness(Stage *stage, char *const *files, bool alters, const char *copies,
                                    GError **error) {
    if ((alters && !list_own_benchmarks(stage, error)) ||
        !copy_files(files, copies, stage->trees[SIDE_BASE].path, error) || !ready_base(stage, error))
        return false;
    const char *fault = harness_fault(stage);
    if (!fault) {
        issues_add(stage->report->issues, &(Issue){ISSUE_HARNESS_SHARED});
        return true;
    }
    issues_add(stage->report->issues,
               &(Issue){alters ? ISSUE_HARNESS_DIFFERS : ISSUE_HARNESS_NOT_SHARED, .detail = fault});
    for (size_t i = 0; i < stage->lineup->len; i++)
        g_clear_pointer(&lineup_at(stage->lineup, i)->own_listing, results_free);
    return check_out(stage, SIDE_BASE, error) && ready_base(stage, error);
}

static bool prepare_both(Stage *stage, GError **error) {
    const Sides *sides = stage->sides;
    const Tree *head = &stage->trees[SIDE_HEAD];
    bool alters = false, has_commits = !sides->folders[SIDE_BASE] && !sides->folders[SIDE_HEAD];
    if (!check_out(stage, SIDE_BASE, error))
        return false;
    /* The head's files are set aside first, since its build may change them. */
    g_auto(GStrv) files = harness_differences(has_commits ? sides->policy->harness : NULL,
                                              stage->trees[SIDE_BASE].path, head->path, &alters, error);
    g_autofree char *copies = g_build_filename(stage->workspace->work, "harness", NULL);
    if (!files || !folder_make(copies, error) || !copy_files(files, head->path, copies, error) ||
        !build_side(stage, SIDE_HEAD, error))
        return false;
    for (size_t i = 0; i < stage->lineup->len; i++)
        lineup_at(stage->lineup, i)->outside_programs =
            outside_programs(head, lineup_at(stage->lineup, i)->suites[SIDE_HEAD]);
    return (*files ? ready_base_with_harness(stage, files, alters, copies, error)
                   : ready_base(stage, error)) &&
           stage_warm_up(stage, SIDE_HEAD, error) && stage_check_apart(stage, error);
}

bool stage_prepare(Stage *stage, GError **error) {
    stage->workspace = workspace_open(stage->sides->repo, stage->request->progress, error);

    if (!stage->workspace || !check_out(stage, SIDE_HEAD, error))
        return false;
    if (stage->request->head_only)
        return build_side(stage, SIDE_HEAD, error) && stage_warm_up(stage, SIDE_HEAD, error);
    return prepare_both(stage, error);
}
