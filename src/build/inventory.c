#include "build/inventory.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/paths.h"

struct Inventory {
    const Build *builds[SIDE_COUNT];
    GHashTable *paths;
    GHashTable *by_name, *by_size; /* to lists of those paths */
    GPtrArray *changes, *nothing;
};

Inventory *inventory_new(const Build *base, const Build *head) {
    Inventory *inventory = g_new(Inventory, 1);
    *inventory = (Inventory){{base, head}, .nothing = g_ptr_array_new()};
    return inventory;
}

void inventory_free(Inventory *inventory) {
    g_clear_pointer(&inventory->by_name, g_hash_table_unref);
    g_clear_pointer(&inventory->by_size, g_hash_table_unref);
    g_clear_pointer(&inventory->paths, g_hash_table_unref);
    g_clear_pointer(&inventory->changes, g_ptr_array_unref);
    g_ptr_array_unref(inventory->nothing);
    g_free(inventory);
}

bool folder_holds_dependencies(const char *path) {
    g_autofree char *venv = g_build_filename(path, "pyvenv.cfg", NULL),
                    *conda = g_build_filename(path, "conda-meta", NULL);
    return same(basename(path), "node_modules") || access(venv, F_OK) == 0 || access(conda, F_OK) == 0;
}

static void add_to(GHashTable *lists, gpointer key, char *path) {
    GPtrArray *list = g_hash_table_lookup(lists, key);
    if (!list)
        g_hash_table_insert(lists, key, list = g_ptr_array_new());
    g_ptr_array_add(list, path);
}

static void add_file(Inventory *inventory, const char *relative, size_t bytes) {
    char *path = g_hash_table_lookup(inventory->paths, relative);
    if (!path) {
        g_hash_table_add(inventory->paths, path = g_strdup(relative));
        add_to(inventory->by_name, basename(path), path);
    }
    add_to(inventory->by_size, GSIZE_TO_POINTER(bytes), path);
}

static void add_folder(Inventory *inventory, const Build *build, const char *folder) {
    DIR *entries = opendir(folder);
    for (const struct dirent *entry; entries && (entry = readdir(entries));) {
        const char *name = entry->d_name;
        struct stat status;
        if (same(name, ".") || same(name, "..") || same(name, ".git") || same(name, "__pycache__") ||
            fstatat(dirfd(entries), name, &status, AT_SYMLINK_NOFOLLOW) != 0)
            continue;
        g_autofree char *path = g_build_filename(folder, name, NULL);
        bool is_a_side =
            same(path, inventory->builds[SIDE_BASE]->path) || same(path, inventory->builds[SIDE_HEAD]->path);
        if (S_ISREG(status.st_mode))
            add_file(inventory, path_within(build->path, path), status.st_size);
        else if (S_ISDIR(status.st_mode) && !is_a_side && !folder_holds_dependencies(path))
            add_folder(inventory, build, path);
    }
    if (entries)
        closedir(entries);
}

static void read_trees(Inventory *inventory) {
    if (inventory->paths)
        return;
    inventory->paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    inventory->by_name =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    inventory->by_size = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    for (Side side = 0; side < SIDE_COUNT; side++)
        add_folder(inventory, inventory->builds[side], inventory->builds[side]->path);
}

const GPtrArray *inventory_named(Inventory *inventory, const char *name) {
    read_trees(inventory);
    const GPtrArray *paths = g_hash_table_lookup(inventory->by_name, name);
    return paths ? paths : inventory->nothing;
}

const GPtrArray *inventory_sized(Inventory *inventory, size_t bytes) {
    read_trees(inventory);
    const GPtrArray *paths = g_hash_table_lookup(inventory->by_size, GSIZE_TO_POINTER(bytes));
    return paths ? paths : inventory->nothing;
}

bool inventory_differs(const Inventory *inventory, const char *relative) {
    g_autofree char *base = g_build_filename(inventory->builds[SIDE_BASE]->path, relative, NULL);
    g_autofree char *head = g_build_filename(inventory->builds[SIDE_HEAD]->path, relative, NULL);
    return !files_equal(base, head);
}

static bool was_built(const Build *build, const char *relative) {
    g_autofree char *path = g_build_filename(build->path, relative, NULL);
    return build_wrote(build, path);
}

const GPtrArray *inventory_changes(Inventory *inventory) {
    if (inventory->changes)
        return inventory->changes;
    read_trees(inventory);
    inventory->changes = g_ptr_array_new();
    g_autoptr(GList) paths = g_list_sort(g_hash_table_get_keys(inventory->paths), (GCompareFunc)strcmp);
    for (const GList *path = paths; path; path = path->next)
        if (!was_built(inventory->builds[SIDE_BASE], path->data) &&
            !was_built(inventory->builds[SIDE_HEAD], path->data) && inventory_differs(inventory, path->data))
            g_ptr_array_add(inventory->changes, path->data);
    return inventory->changes;
}
