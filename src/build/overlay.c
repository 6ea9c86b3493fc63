#include "build/overlay.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/glob.h"
#include "base/paths.h"
#include "git/git.h"

static bool is_folder(const char *path) {
    struct stat status;
    return lstat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

/* Or a link. */
static bool is_file(const char *path) {
    struct stat status;
    return lstat(path, &status) == 0 && !S_ISDIR(status.st_mode);
}

static bool overlay_change(const char *repo, const char *change, const char *tree, GError **error) {
    const char *path = change_path(change);
    g_autofree char *source = g_build_filename(repo, path, NULL),
                    *target = g_build_filename(tree, path, NULL);
    bool is_only_staged = change[0] != 'D' && change[1] == ' ';
    if (is_folder(source) && git_is_top(source)) {
        g_auto(GStrv) changes = git_uncommitted_changes(source, error);
        return changes && path_mirror(repo, tree, path, false, error) &&
               worktree_take_submodule(source, target, error) &&
               overlay_changes(source, changes, NULL, target, error);
    }
    /* A sparse checkout lacks the file, or a submodule has not been cloned. */
    if (is_only_staged && !is_file(source))
        return worktree_take_staged(repo, tree, path, error);
    /* An untracked file may be an old build product. With its own date, it is rebuilt. */
    return path_mirror(repo, tree, path, change[0] == '?', error);
}

/* Virtual environments and build folders point back at the checkout, so a copy would write there. */
static bool is_tied_to_checkout(const char *repo, const char *path) {
    static const char *const markers[] = {"pyvenv.cfg", "CMakeCache.txt", "CACHEDIR.TAG", "meson-private"};
    for (const char *slash = path; (slash = strchr(slash, '/')); slash++)
        for (size_t i = 0; i < G_N_ELEMENTS(markers); i++) {
            g_autofree char *marker =
                g_strdup_printf("%s/%.*s/%s", repo, (int)(slash - path), path, markers[i]);
            if (access(marker, F_OK) == 0)
                return true;
        }
    return same(path, "CMakeCache.txt") || g_str_has_suffix(path, "/");
}

bool overlay_changes(const char *repo, char *const *changes, char *const *share, const char *tree,
                     GError **error) {
    /* Deletions go first, since a folder may have taken a deleted file's place. */
    for (int pass = 0; pass < 2; pass++)
        for (char *const *change = changes; *change; change++) {
            const char *path = change_path(*change);
            bool is_untracked = **change == '?', is_deleted = (*change)[0] == 'D' || (*change)[1] == 'D';
            if (is_deleted != (pass == 0) ||
                (is_untracked && (globs_match_path(share, path) || is_tied_to_checkout(repo, path))))
                continue;
            if (!overlay_change(repo, *change, tree, error))
                return false;
        }
    return true;
}

static bool link_into(const char *source, const char *target, GError **error) {
    struct stat status;
    if (lstat(target, &status) != 0) {
        g_autofree char *folder = g_path_get_dirname(target);
        return folder_make(folder, error) && (symlink(source, target) == 0 ||
                                              fail(error, "cannot link '%s': %s", target, g_strerror(errno)));
    }
    if (!S_ISDIR(status.st_mode) || !g_file_test(source, G_FILE_TEST_IS_DIR))
        return true;
    g_auto(GStrv) names = folder_list(source, error);
    for (char **name = names; name && *name; name++) {
        g_autofree char *from = g_build_filename(source, *name, NULL),
                        *to = g_build_filename(target, *name, NULL);
        if (!link_into(from, to, error))
            return false;
    }
    return names != NULL;
}

bool overlay_shares(const char *repo, char *const *share, const char *tree, GError **error) {
    for (; share && *share; share++) {
        g_auto(GStrv) sources = paths_matching(repo, *share);
        if (!*sources)
            return fail(error, "share: there is no '%s' in %s; put it there before the run", *share, repo);
        for (char **source = sources; *source; source++) {
            g_autofree char *plain = g_canonicalize_filename(*source, NULL);
            g_autofree char *target = g_build_filename(tree, path_within(repo, plain), NULL);
            if (!link_into(plain, target, error))
                return false;
        }
    }
    return true;
}

static bool overlay_harness_file(const char *source, const char *tree, const char *file, bool *differed,
                                 GError **error) {
    g_autofree char *own = g_build_filename(tree, file, NULL);
    g_autofree char *other = g_build_filename(source, file, NULL);
    if (files_equal(own, other) &&
        (access(own, X_OK) == access(other, X_OK) || g_file_test(own, G_FILE_TEST_IS_SYMLINK)))
        return true;
    /* A product of the user's own build has the head's code in it. */
    if (!g_file_test(own, G_FILE_TEST_EXISTS) && file_is_elf(other))
        return true;
    *differed = true;
    if (!path_mirror(source, tree, file, false, error))
        return false;
    /* A folder that the head has dropped must not stay behind empty. */
    for (char *slash; !is_file(other) && (slash = strrchr(own, '/')) > own + strlen(tree);) {
        *slash = '\0';
        if (rmdir(own) != 0)
            break;
    }
    return true;
}

/* Adds the files below `folder` that match, those of submodules too. */
static bool find_harness(char *const *globs, const char *root, const char *folder, GPtrArray *files,
                         GError **error) {
    g_auto(GStrv) names = folder_list(folder, error);
    for (char **name = names; name && *name; name++) {
        g_autofree char *path = g_build_filename(folder, *name, NULL);
        if (same(*name, ".git"))
            continue;
        if (is_folder(path) && !find_harness(globs, root, path, files, error))
            return false;
        if (is_file(path) && globs_match_path(globs, path_within(root, path)))
            g_ptr_array_add(files, g_strdup(path_within(root, path)));
    }
    return names != NULL;
}

bool overlay_harness(char *const *globs, const char *source, const char *tree, bool *differed,
                     GError **error) {
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    if (!find_harness(globs, tree, tree, files, error) || !find_harness(globs, source, source, files, error))
        return false;
    for (size_t i = 0; i < files->len; i++)
        if (!overlay_harness_file(source, tree, files->pdata[i], differed, error))
            return false;
    return true;
}
