/* The files in which the sides differ, and what that means for `paths` and `harness`. */
#include "gate/run.h"

#include "base/glob.h"
#include "git/mirror.h"

/* False if git cannot say. */
static bool list_files(Run *run) {
    const Sides *sides = &run->sides;
    const char *base = sides->commits[SIDE_BASE], *head = sides->commits[SIDE_HEAD];
    if (run->changed_files || !base || !head)
        return run->changed_files != NULL;
    g_auto(GStrv) committed = git_changed_files(sides->repo, base, head, NULL, NULL);
    run->base_files = committed ? git_tree_entries(sides->repo, NULL, base, NULL) : NULL;
    if (!run->base_files)
        return false;
    run->changed_files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (char **path = committed; *path; path++)
        g_hash_table_add(run->changed_files, g_strdup(*path));
    for (char **change = sides->changes; change && *change; change++)
        g_hash_table_add(run->changed_files, g_strdup(change_path(*change)));
    return true;
}

bool run_changes_any(Run *run, char *const *paths) {
    if (!list_files(run))
        return true;
    while (*paths && !g_hash_table_contains(run->changed_files, *paths))
        paths++;
    return *paths != NULL;
}

static gboolean path_matches(gpointer path, G_GNUC_UNUSED gpointer value, gpointer globs) {
    return globs_match_path(globs, path);
}

static bool any_change_matches(const Run *run, GStrv globs) {
    return g_hash_table_find(run->changed_files, path_matches, globs) != NULL;
}

HarnessChange run_harness_change(Run *run) {
    const Sides *sides = &run->sides;
    GStrv globs = sides->policy->harness;
    if (!globs || sides->folders[SIDE_BASE] || sides->folders[SIDE_HEAD])
        return HARNESS_SAME;
    if (!list_files(run))
        return HARNESS_EDITED;
    for (size_t i = 0; i < run->base_files->len; i++) {
        const char *path = g_array_index(run->base_files, TreeEntry, i).path;
        if (g_hash_table_contains(run->changed_files, path) && globs_match_path(globs, path))
            return HARNESS_EDITED;
    }
    return any_change_matches(run, globs) ? HARNESS_ADDED_TO : HARNESS_SAME;
}

/* A submodule changes as one path, which may hide any file below it. */
static bool reaches_a_changed_submodule(const Run *run, const char *glob) {
    for (size_t i = 0; i < run->base_files->len; i++) {
        const TreeEntry *entry = &g_array_index(run->base_files, TreeEntry, i);
        if (entry->is_submodule && g_hash_table_contains(run->changed_files, entry->path) &&
            glob_reaches_into(glob, entry->path))
            return true;
    }
    return false;
}

static bool matches_any_file(const Run *run, char *glob) {
    for (size_t i = 0; i < run->base_files->len; i++) {
        const TreeEntry *entry = &g_array_index(run->base_files, TreeEntry, i);
        if (globs_match_path((char *[]){glob, NULL}, entry->path))
            return true;
        if (entry->is_submodule && glob_reaches_into(glob, entry->path))
            return true;
    }
    return false;
}

/* False only if the suite has `paths` and it is certain that no file in them, in `harness` or the config
 * differs between the sides. */
bool suite_is_affected(Run *run, const Suite *policy) {
    const Sides *sides = &run->sides;
    if (!policy->paths || !list_files(run))
        return true;
    if (sides->config_path && g_hash_table_contains(run->changed_files, sides->config_path))
        return true;
    if (any_change_matches(run, policy->paths) || any_change_matches(run, sides->policy->harness))
        return true;
    for (char **glob = policy->paths; *glob; glob++)
        if (reaches_a_changed_submodule(run, *glob))
            return true;
    /* A typo would switch the suite off for good. */
    for (char **glob = policy->paths; *glob; glob++)
        if (**glob == '!' ? glob == policy->paths : matches_any_file(run, *glob))
            return false;
    issues_add(run->issues, &(Issue){ISSUE_PATHS_UNMATCHED, {policy->name}});
    return true;
}
