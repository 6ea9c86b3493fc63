#include "gate/affected.h"

#include "base/glob.h"
#include "build/overlay.h"
#include "git/git.h"
#include "git/mirror.h"

static bool matches_any_file(char *glob, const GArray *entries) {
    for (size_t i = 0; i < entries->len; i++) {
        const TreeEntry *entry = &g_array_index(entries, TreeEntry, i);
        if (globs_match_path((char *[]){glob, NULL}, entry->path))
            return true;
        if (entry->is_submodule && glob_reaches_into(glob, entry->path))
            return true;
    }
    return false;
}

/* A submodule changes as one path, which may hide any file below it. */
static bool matters(const char *path, const Suite *policy, const Differences *differences) {
    const Sides *sides = differences->sides;
    for (char **glob = policy->paths; *glob && g_hash_table_contains(differences->submodules, path); glob++)
        if (glob_reaches_into(*glob, path))
            return true;
    return same(path, sides->config_path) || globs_match_path(policy->paths, path) ||
           globs_match_path(sides->policy->harness, path);
}

/* False if git cannot say. */
static bool list_once(Differences *differences) {
    const Sides *sides = differences->sides;
    const char *base = sides->commits[SIDE_BASE], *head = sides->commits[SIDE_HEAD];
    if (base && head && !differences->submodules) {
        differences->entries = git_tree_entries(sides->repo, NULL, base, NULL);
        differences->changed = git_changed_files(sides->repo, base, head, NULL, NULL);
        differences->submodules = g_hash_table_new(g_str_hash, g_str_equal);
        for (size_t i = 0; differences->entries && i < differences->entries->len; i++) {
            const TreeEntry *entry = &g_array_index(differences->entries, TreeEntry, i);
            if (entry->is_submodule)
                g_hash_table_add(differences->submodules, entry->path);
        }
    }
    return differences->entries && differences->changed;
}

void differences_clear(Differences *differences) {
    g_clear_pointer(&differences->submodules, g_hash_table_unref);
    g_clear_pointer(&differences->entries, g_array_unref);
    g_clear_pointer(&differences->changed, g_strfreev);
}

bool suite_is_affected(const Suite *policy, Differences *differences, Report *report) {
    if (!policy->paths || !list_once(differences))
        return true;
    for (char **path = differences->changed; *path; path++)
        if (matters(*path, policy, differences))
            return true;
    for (char **change = differences->sides->changes; change && *change; change++)
        if (matters(change_path(*change), policy, differences))
            return true;

    /* A typo would switch the suite off for good. */
    for (char **glob = policy->paths; *glob; glob++)
        if (**glob == '!' ? glob == policy->paths : matches_any_file(*glob, differences->entries))
            return false;
    issues_add(report->issues, &(Issue){ISSUE_PATHS_UNMATCHED, {policy->name}});
    return true;
}
