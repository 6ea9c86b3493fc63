#include "measure/sized_files.h"

#include <stdint.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/glob.h"

typedef struct {
    const char *root;
    char *const *globs;
    GHashTable *seen;         /* files and links, by device and inode */
    GPtrArray *paths, *links; /* from the root; the links are followed last */
} Search;

static bool is_first_sight(Search *search, const struct stat *status) {
    return g_hash_table_add(search->seen,
                            g_strdup_printf("%ju %ju", (uintmax_t)status->st_dev, (uintmax_t)status->st_ino));
}

static bool could_match_in(char *const *globs, const char *folder) {
    for (; *globs; globs++)
        if (glob_reaches_into(*globs, folder))
            return true;
    return false;
}

static void visit(Search *search, const char *path, bool follows_link) {
    g_autofree char *whole = g_build_filename(search->root, path, NULL);
    struct stat status;
    if (search->paths->len > LIMIT_SIZED_FILES || (follows_link ? stat : lstat)(whole, &status) != 0)
        return;
    if (S_ISLNK(status.st_mode) && is_first_sight(search, &status))
        g_ptr_array_add(search->links, g_strdup(path));
    if (S_ISREG(status.st_mode) && globs_match_path(search->globs, path) && is_first_sight(search, &status))
        g_ptr_array_add(search->paths, g_strdup(path));
    g_auto(GStrv) names = S_ISDIR(status.st_mode) && (!*path || could_match_in(search->globs, path))
                              ? folder_list(whole, NULL)
                              : NULL;
    for (char **name = names; name && *name; name++) {
        g_autofree char *child = g_build_filename(path, *name, NULL);
        if (!same(*name, ".git"))
            visit(search, child, false);
    }
}

GPtrArray *sized_files_find(const char *folder, char *const *globs) {
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) links = g_ptr_array_new_with_free_func(g_free);
    Search search = {folder, globs, seen, g_ptr_array_new_with_free_func(g_free), links};
    visit(&search, "", true);
    for (size_t i = 0; i < links->len; i++)
        visit(&search, links->pdata[i], true);
    return search.paths;
}

bool sized_glob_is_dead(const char *folder, const char *glob) {
    g_autoptr(GPtrArray) paths =
        *glob == '!' ? NULL : sized_files_find(folder, (char *[]){(char *)glob, NULL});
    return paths && paths->len == 0;
}
