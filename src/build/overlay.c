#include "build/overlay.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/glob.h"
#include "base/paths.h"
#include "git/git.h"

static bool mirror_entry(const char *from, const char *to, const char *relative, bool keeps_time,
                         GError **error) {
    g_autofree char *source = g_build_filename(from, relative, NULL),
                    *target = g_build_filename(to, relative, NULL);
    if (g_file_test(source, G_FILE_TEST_IS_SYMLINK) || !git_is_top(source))
        return path_mirror(from, to, relative, keeps_time, error);
    /* A submodule that has moved or been edited is taken whole. */
    g_auto(GStrv) files = git_working_files(source, error);
    if (!files || !path_remove(target, error) || !folder_make(target, error))
        return false;
    for (char **file = files; *file; file++)
        if (!mirror_entry(source, target, *file, false, error))
            return false;
    return true;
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
            /* An untracked file may be an old build product. With its own date, it is rebuilt. */
            bool is_untracked = **change == '?', is_deleted = (*change)[0] == 'D' || (*change)[1] == 'D';
            if (is_deleted != (pass == 0) ||
                (is_untracked && (globs_match_path(share, path) || is_tied_to_checkout(repo, path))))
                continue;
            if (!mirror_entry(repo, tree, path, is_untracked, error))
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
    if (files_equal(own, other) || g_file_test(own, G_FILE_TEST_IS_DIR) ||
        g_file_test(other, G_FILE_TEST_IS_DIR))
        return true;
    /* A product of the user's own build has the head's code in it. */
    if (!g_file_test(own, G_FILE_TEST_EXISTS) && file_is_elf(other))
        return true;
    *differed = true;
    return path_mirror(source, tree, file, false, error);
}

bool overlay_harness(char *const *globs, const char *source, const char *tree, bool *differed,
                     GError **error) {
    const char *const listed[] = {tree, source};
    for (size_t i = 0; i < G_N_ELEMENTS(listed); i++) {
        g_auto(GStrv) files = git_working_files(listed[i], error);
        if (!files)
            return false;
        for (char **file = files; *file; file++)
            if (globs_match_path(globs, *file) && !overlay_harness_file(source, tree, *file, differed, error))
                return false;
    }
    return true;
}
