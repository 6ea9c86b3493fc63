#include "git/files.h"

#include <sys/stat.h>

enum { SHA1_DIGITS = 40, LONGEST_POINTER = 1024 };

/* The id that git would give the file as it is, or NULL if there is none of the entry's kind. */
static char *id_on_disk(const char *tree, const TreeEntry *entry) {
    g_autofree char *path = g_build_filename(tree, entry->path, NULL);
    struct stat status;
    if (lstat(path, &status) != 0 || (status.st_mode & S_IFMT) != (entry->mode & S_IFMT))
        return NULL;
    g_autofree char *link = S_ISLNK(status.st_mode) ? g_file_read_link(path, NULL) : NULL;
    g_autoptr(GMappedFile) file = link ? NULL : g_mapped_file_new(path, false, NULL);
    if (!link && !file)
        return NULL;
    size_t length = link ? strlen(link) : g_mapped_file_get_length(file);
    g_autofree char *header = g_strdup_printf("blob %zu", length);
    g_autoptr(GChecksum) sum =
        g_checksum_new(strlen(entry->id) == SHA1_DIGITS ? G_CHECKSUM_SHA1 : G_CHECKSUM_SHA256);
    g_checksum_update(sum, (const guchar *)header, strlen(header) + 1);
    g_checksum_update(sum, (const guchar *)(link ? link : g_mapped_file_get_contents(file)), length);
    return g_strdup(g_checksum_get_string(sum));
}

/* Adds to `differing` those of `converted` that git's clean filters do not turn back into their blobs. */
static bool add_unrecoverable(GitCall place, const GPtrArray *converted, GPtrArray *differing,
                              GError **error) {
    g_autoptr(GString) paths = g_string_new(NULL);
    for (size_t i = 0; i < converted->len; i++) {
        g_autofree char *quoted = g_strescape(((const TreeEntry *)converted->pdata[i])->path, NULL);
        g_string_append_printf(paths, "\"%s\"\n", quoted);
    }
    place.arguments = WORDS("hash-object", "--stdin-paths");
    place.input = paths;
    g_auto(Completion) ids = {0};
    if (converted->len > 0 && !git_call(&place, &ids, error))
        return false;
    char *rest = ids.out;
    for (size_t i = 0; i < converted->len; i++)
        if (!same(strsep(&rest, "\n"), ((const TreeEntry *)converted->pdata[i])->id))
            g_ptr_array_add(differing, converted->pdata[i]);
    return true;
}

GPtrArray *files_differing(GitCall place, const GArray *entries, GError **error) {
    g_autoptr(GPtrArray) differing = g_ptr_array_new(), converted = g_ptr_array_new();
    for (size_t i = 0; i < entries->len; i++) {
        TreeEntry *entry = &g_array_index(entries, TreeEntry, i);
        g_autofree char *id = id_on_disk(place.dir, entry);
        if (!entry->is_submodule && !same(id, entry->id))
            g_ptr_array_add(id && S_ISREG(entry->mode) ? converted : differing, entry);
    }
    return add_unrecoverable(place, converted, differing, error) ? g_steal_pointer(&differing) : NULL;
}

GStrv files_in_lfs(GitCall place, GError **error) {
    g_auto(Completion) listed = {0};
    place.arguments = WORDS("ls-files", "-z", "--", ":(attr:filter=lfs)");
    return git_call(&place, &listed, error) ? git_split_output(&listed) : NULL;
}

bool file_is_lfs_pointer(const char *tree, const char *path) {
    g_autofree char *whole = g_build_filename(tree, path, NULL), *text = NULL;
    struct stat status;
    return lstat(whole, &status) == 0 && S_ISREG(status.st_mode) && status.st_size <= LONGEST_POINTER &&
           g_file_get_contents(whole, &text, NULL, NULL) && g_str_has_prefix(text, "version https://") &&
           strstr(text, "\noid sha256:");
}

static bool restore(GitCall place, const TreeEntry *entry, GError **error) {
    g_autofree char *path = g_build_filename(place.dir, entry->path, NULL);
    if (!S_ISREG(entry->mode) || !g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
        g_file_test(path, G_FILE_TEST_IS_SYMLINK))
        return fail(error, "git did not check out '%s' as the commit has it", entry->path);
    g_auto(Completion) blob = {0};
    place.arguments = WORDS("cat-file", "blob", entry->id);
    return git_call(&place, &blob, error) &&
           g_file_set_contents_full(path, blob.out, blob.out_length, G_FILE_SET_CONTENTS_NONE, 0666, error);
}

bool files_verify(GitCall place, const GArray *entries, GError **error) {
    /* LFS checks its own files, which are large. */
    g_auto(GStrv) in_lfs = files_in_lfs(place, error);
    if (!in_lfs)
        return false;
    g_autoptr(GHashTable) left_out = g_hash_table_new(g_str_hash, g_str_equal);
    for (char **path = in_lfs; *path; path++)
        g_hash_table_add(left_out, *path);
    g_autoptr(GArray) others = g_array_new(false, false, sizeof(TreeEntry));
    for (size_t i = 0; i < entries->len; i++)
        if (!g_hash_table_contains(left_out, g_array_index(entries, TreeEntry, i).path))
            g_array_append_val(others, g_array_index(entries, TreeEntry, i));
    g_autoptr(GPtrArray) differing = files_differing(place, others, error);
    for (size_t i = 0; differing && i < differing->len; i++)
        if (!restore(place, differing->pdata[i], error))
            return false;
    /* The user may have told LFS to skip files. What still cannot be had is found by worktree_stubs. */
    for (char **path = in_lfs; differing && git_has_lfs() && *path; path++) {
        if (!file_is_lfs_pointer(place.dir, *path))
            continue;
        place.arguments = WORDS("lfs", "pull");
        git_call(&place, NULL, NULL);
        place.arguments = WORDS("lfs", "checkout");
        git_call(&place, NULL, NULL);
        break;
    }
    return differing != NULL;
}
