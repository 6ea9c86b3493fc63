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

/* The files whose executable bit is not the index's. */
typedef struct {
    GPtrArray *flipped;
    bool has_seen[2]; /* a plain file, and an executable one */
} Modes;

static void note_mode(Modes *modes, const TreeEntry *entry, const struct stat *status) {
    if (!S_ISREG(entry->mode) || !S_ISREG(status->st_mode))
        return;
    modes->has_seen[(status->st_mode & S_IXUSR) != 0] = true;
    if ((status->st_mode ^ entry->mode) & S_IXUSR)
        g_ptr_array_add(modes->flipped, entry->path);
}

/* Cuts up TAG MODE ID STAGE, a tab, and the path. */
static TreeEntry entry_of(char *line) {
    char *id = NULL, *path = strchr(line, '\t') + 1;
    unsigned mode = strtoul(line + strlen("H "), &id, 8);
    *strchr(++id, ' ') = '\0';
    return (TreeEntry){id, path, (mode & S_IFMT) == (S_IFDIR | S_IFLNK), mode};
}

/* git status passes over files marked assume-unchanged or skip-worktree, and may be told to pass over modes.
 */
static bool add_overlooked(Changes *all, GError **error) {
    g_auto(GStrv) lines = git_list(all->dir, error, "ls-files", "-z", "-v", "--stage", NULL);
    g_autoptr(GArray) marked = g_array_new(false, false, sizeof(TreeEntry));
    g_autofree char *sparse = git_output(all->dir, NULL, "config", "--bool", "core.sparseCheckout", NULL);
    g_autoptr(GPtrArray) flipped = g_ptr_array_new();
    Modes modes = {flipped};
    for (char **line = lines; line && *line; line++) {
        TreeEntry entry = entry_of(*line);
        bool is_skipped = g_ascii_toupper(**line) == 'S', is_marked = is_skipped || g_ascii_islower(**line);
        g_autofree char *whole = g_build_filename(all->dir, entry.path, NULL);
        struct stat status;
        if (entry.is_submodule) {
            if (!add_submodule(all, &entry, error))
                return false;
        } else if (lstat(whole, &status) == 0) {
            note_mode(&modes, &entry, &status);
            if (is_marked)
                g_array_append_val(marked, entry);
        } else if (is_marked && !(is_skipped && same(sparse, "true"))) {
            add_change(all, " D", entry.path);
        }
    }
    /* Where all files have one mode, the file system keeps none, or they were copied from one that does not.
     */
    for (size_t i = 0; modes.has_seen[0] && modes.has_seen[1] && i < flipped->len; i++)
        add_change(all, " M", flipped->pdata[i]);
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
