/* The files in which the sides differ, and what that means for `paths` and `harness`. */
#include "gate/run.h"

#include <sys/stat.h>

#include "base/glob.h"
#include "base/paths.h"
#include "git/mirror.h"

const GArray *run_base_files(Run *run) {
    const Sides *sides = &run->sides;
    if (!run->base_files && sides->commits[SIDE_BASE])
        run->base_files = git_tree_entries(sides->repo, NULL, sides->commits[SIDE_BASE], NULL);
    return run->base_files;
}

GStrv run_changed_files(Run *run) {
    const Sides *sides = &run->sides;
    const char *base = sides->commits[SIDE_BASE], *head = sides->commits[SIDE_HEAD];
    if (run->changed_files || !head || !run_base_files(run))
        return run->changed_files;
    g_auto(GStrv) committed = git_changed_files(sides->repo, base, head, NULL, NULL);
    if (!committed)
        return NULL;
    g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
    g_strv_builder_addv(paths, (const char **)committed);
    for (char **change = sides->changes; change && *change; change++)
        g_strv_builder_add(paths, change_path(*change));
    return run->changed_files = g_strv_builder_end(paths);
}

bool globs_take_entry(char *const *globs, const TreeEntry *entry) {
    for (char *const *glob = globs; entry->is_submodule && glob && *glob; glob++)
        if (glob_reaches_into(*glob, entry->path))
            return true;
    return globs_match_path(globs, entry->path);
}

/* Whether the globs take any of the base's own files or submodules that are among `changed`. */
static bool takes_edited_entry(const Run *run, char *const *globs, char *const *changed) {
    g_autoptr(GHashTable) paths = g_hash_table_new(g_str_hash, g_str_equal);
    for (; *changed; changed++)
        g_hash_table_add(paths, *changed);
    for (size_t i = 0; globs && i < run->base_files->len; i++) {
        const TreeEntry *entry = &g_array_index(run->base_files, TreeEntry, i);
        if (g_hash_table_contains(paths, entry->path) && globs_take_entry(globs, entry))
            return true;
    }
    return false;
}

static bool takes_any(const Run *run, char *const *globs, char *const *changed) {
    return globs_match_any(globs, changed) || takes_edited_entry(run, globs, changed);
}

HarnessChange run_harness_change(Run *run) {
    const Sides *sides = &run->sides;
    GStrv globs = sides->policy->harness;
    if (!globs || sides->folders[SIDE_BASE] || sides->folders[SIDE_HEAD])
        return HARNESS_SAME;
    GStrv changed = run_changed_files(run);
    if (!changed || takes_edited_entry(run, globs, changed))
        return HARNESS_EDITED;
    return globs_match_any(globs, changed) ? HARNESS_ADDED_TO : HARNESS_SAME;
}

/* A link stays as it is when its target changes, so it counts only if the globs take that too. */
static bool hides_target(const Run *run, char *const *globs, const TreeEntry *entry) {
    if (!S_ISLNK(entry->mode))
        return false;
    g_autofree char *target = git_link_target(run->sides.repo, entry->path, entry->id);
    if (!target || *target == '/')
        return !target;
    for (size_t i = 0; i < run->base_files->len; i++) {
        const TreeEntry *other = &g_array_index(run->base_files, TreeEntry, i);
        bool is_reached = path_within(target, other->path) || path_within(other->path, target);
        if (is_reached && !globs_take_entry(globs, other))
            return true;
    }
    return false;
}

bool run_glob_is_dead(const Run *run, char *const *globs, size_t index) {
    bool excludes = *globs[index] == '!';
    char *alone[] = {globs[index] + excludes, NULL};
    for (size_t i = 0; i < run->base_files->len; i++) {
        const TreeEntry *entry = &g_array_index(run->base_files, TreeEntry, i);
        if (globs_take_entry(alone, entry) &&
            (excludes || (globs_take_entry(globs, entry) && !hides_target(run, globs, entry))))
            return false;
    }
    return true;
}

bool run_globs_are_dead(const Run *run, char *const *globs) {
    for (size_t i = 0; i < run->base_files->len; i++)
        if (globs_take_entry(globs, &g_array_index(run->base_files, TreeEntry, i)))
            return false;
    return true;
}

/* A new version of a dependency can slow or grow anything. */
static bool has_root_lockfile(char *const *paths) {
    static const char *const others[] = {"package-lock.json",
                                         "npm-shrinkwrap.json",
                                         "pnpm-lock.yaml",
                                         "bun.lockb",
                                         "go.mod",
                                         "go.sum",
                                         "go.work.sum",
                                         "gradle.lockfile",
                                         "packages.lock.json",
                                         "Package.resolved",
                                         "Manifest.toml",
                                         "requirements.txt",
                                         "pylock.toml",
                                         "vcpkg.json",
                                         "cabal.project.freeze",
                                         NULL};
    for (; *paths; paths++)
        if (!strchr(*paths, '/') && (g_str_has_suffix(*paths, ".lock") || g_strv_contains(others, *paths)))
            return true;
    return false;
}

bool changes_reach_suite(Run *run, const Suite *policy, char *const *changed) {
    const Sides *sides = &run->sides;
    if (!changed || !policy->paths || !run_base_files(run))
        return true;
    if (sides->config_path && strv_has(changed, sides->config_path))
        return true;
    if (has_root_lockfile(changed) || takes_any(run, policy->paths, changed) ||
        takes_any(run, sides->policy->harness, changed))
        return true;
    /* The files that a dead glob was meant for may be anywhere. */
    for (size_t i = 0; policy->paths[i]; i++)
        if (*policy->paths[i] != '!' && run_glob_is_dead(run, policy->paths, i))
            return true;
    return run_globs_are_dead(run, policy->paths);
}
