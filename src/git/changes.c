/* How the user's working tree differs from HEAD, whatever git has been told to overlook. */
#include <sys/stat.h>

#include "git/files.h"

typedef struct {
    const char *dir;
    GPtrArray *changes;
    GHashTable *paths; /* of those */
} Changes;

static void add_change(Changes *all, const char *letters, const char *path) {
    if (g_hash_table_contains(all->paths, path))
        return;
    char *change = g_strdup_printf("%.2s %s", letters, path);
    g_ptr_array_add(all->changes, change);
    g_hash_table_add(all->paths, (char *)change_path(change));
}

static bool add_submodule(Changes *all, const TreeEntry *entry, GError **error) {
    g_autofree char *folder = g_build_filename(all->dir, entry->path, NULL);
    if (!git_is_top(folder))
        return true;
    g_autofree char *commit = git_resolve(folder, "HEAD", NULL);
    g_auto(GStrv) inner = git_uncommitted_changes(folder, error);
    if (inner && (*inner || !same(commit, entry->id)))
        add_change(all, " M", entry->path);
    return inner != NULL;
}

/* git status passes over files marked assume-unchanged or skip-worktree, here and in submodules. */
static bool add_overlooked(Changes *all, GError **error) {
    g_auto(GStrv) lines = git_list(all->dir, error, "ls-files", "-z", "-v", "--stage", NULL);
    g_autoptr(GArray) marked = tree_entries_new();
    g_autofree char *sparse = git_output(all->dir, NULL, "config", "--bool", "core.sparseCheckout", NULL);
    for (char **line = lines; line && *line; line++) {
        /* TAG MODE ID STAGE, a tab, and the path. */
        char tag = **line, *id = NULL, *path = strchr(*line, '\t') + 1;
        unsigned mode = strtoul(*line + 2, &id, 8);
        *strchr(++id, ' ') = '\0';
        if ((mode & S_IFMT) == (S_IFDIR | S_IFLNK)) {
            if (!add_submodule(all, &(TreeEntry){id, path}, error))
                return false;
        } else if (tag == 'S' || g_ascii_islower(tag)) {
            g_autofree char *whole = g_build_filename(all->dir, path, NULL);
            struct stat status;
            if (lstat(whole, &status) == 0)
                g_array_append_val(marked, ((TreeEntry){g_strdup(id), g_strdup(path), .mode = mode}));
            else if (g_ascii_toupper(tag) != 'S' || !same(sparse, "true"))
                add_change(all, " D", path);
        }
    }
    g_autoptr(GPtrArray) differing = lines ? files_differing((GitCall){all->dir}, marked, error) : NULL;
    for (size_t i = 0; differing && i < differing->len; i++)
        add_change(all, " M", ((const TreeEntry *)differing->pdata[i])->path);
    return differing != NULL;
}

GStrv git_uncommitted_changes(const char *dir, GError **error) {
    g_auto(GStrv) listed = git_list(dir, error, "status", "--porcelain", "-z", "--untracked-files=all",
                                    "--no-renames", "--ignore-submodules=dirty", NULL);
    if (!listed)
        return NULL;
    g_autoptr(GPtrArray) changes = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) paths = g_hash_table_new(g_str_hash, g_str_equal);
    Changes all = {dir, changes, paths};
    for (char **change = listed; *change; change++)
        add_change(&all, *change, change_path(*change));
    if (!add_overlooked(&all, error))
        return NULL;
    g_ptr_array_add(changes, NULL);
    return (GStrv)g_ptr_array_free(g_steal_pointer(&changes), false);
}
