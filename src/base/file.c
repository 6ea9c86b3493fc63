#include "base/file.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)

static bool fail_errno(GError **error, const char *verb, const char *path) {
    ErrorCode code = errno == ENOENT ? ERROR_NOT_FOUND : ERROR_GENERAL;
    return fail_as(error, code, "cannot %s '%s': %s", verb, path, g_strerror(errno));
}

char *bytes_to_text(const char *origin, const char *bytes, size_t length, GError **error) {
    const char *bad = NULL;
    if (g_utf8_validate_len(bytes, length, &bad))
        return text_clean(bytes, length);
    unsigned line = 0, column = 0;
    text_locate(bytes, bad, &line, &column);
    fail(error, "%s:%u:%u: not UTF-8 text (UTF-16, another encoding, or compressed?); save it as UTF-8",
         origin, line, column);
    return NULL;
}

char *file_read_text(const char *path, size_t max_bytes, GError **error) {
    g_autoptr(FILE) file = fopen(path, "rbe");
    if (!file) {
        fail_errno(error, "read", path);
        return NULL;
    }
    g_autoptr(GString) bytes = g_string_new(NULL);
    char block[1 << 16];
    for (size_t count; (count = fread(block, 1, sizeof block, file)) > 0;) {
        if (bytes->len + count > max_bytes) {
            fail(error, "%s: larger than the limit of %zu MiB", path, max_bytes >> 20);
            return NULL;
        }
        g_string_append_len(bytes, block, count);
    }
    if (ferror(file)) {
        fail_errno(error, "read", path);
        return NULL;
    }
    return bytes_to_text(path, bytes->str, bytes->len, error);
}

bool folder_make(const char *path, GError **error) {
    return g_mkdir_with_parents(path, 0777) == 0 || fail_errno(error, "create", path);
}

bool file_write(const char *path, const char *text, GError **error) {
    if (same(path, "-"))
        return (fputs(text, stdout) >= 0 && fflush(stdout) == 0) || fail_errno(error, "write", path);
    g_autofree char *folder = g_path_get_dirname(path);
    if (!folder_make(folder, error))
        return false;
    /* Renaming over a link or a device such as /dev/stdout would replace it. */
    struct stat status;
    if (lstat(path, &status) != 0 || S_ISREG(status.st_mode))
        return g_file_set_contents(path, text, -1, error);
    g_autoptr(FILE) file = fopen(path, "we");
    return (file && fputs(text, file) >= 0 && fflush(file) == 0) || fail_errno(error, "write", path);
}

static int compare_names(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

GStrv folder_list(const char *path, GError **error) {
    g_autoptr(GDir) folder = g_dir_open(path, 0, error);
    if (!folder)
        return NULL;
    GPtrArray *names = g_ptr_array_new();
    for (const char *name; (name = g_dir_read_name(folder));)
        g_ptr_array_add(names, g_strdup(name));
    g_ptr_array_sort(names, compare_names);
    g_ptr_array_add(names, NULL);
    return (GStrv)g_ptr_array_free(names, false);
}

static bool is_wanted(const char *path, const JsonSearch *search) {
    if (search->only_regular && !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return false;
    return g_str_has_suffix(path, ".json") ||
           (search->other_suffix && g_str_has_suffix(path, search->other_suffix));
}

static bool find_json(const char *folder, const JsonSearch *search, unsigned depth, GPtrArray *paths,
                      GError **error) {
    bool is_too_deep = search->max_depth && depth > search->max_depth;
    if (is_too_deep && !search->limit_error)
        return true;
    g_auto(GStrv) names = folder_list(folder, error);
    for (char **name = names; name && *name; name++) {
        g_autofree char *path = g_build_filename(folder, *name, NULL);
        if ((search->skips_hidden && **name == '.') ||
            (!search->follows_links && g_file_test(path, G_FILE_TEST_IS_SYMLINK)))
            continue;
        if (is_too_deep || (search->max_files && paths->len == search->max_files))
            return !search->limit_error || fail(error, "'%s' %s", folder, search->limit_error);
        if (g_file_test(path, G_FILE_TEST_IS_DIR)) {
            if (!find_json(path, search, depth + 1, paths, error))
                return false;
        } else if (is_wanted(path, search)) {
            g_ptr_array_add(paths, g_steal_pointer(&path));
        }
    }
    return names != NULL;
}

GPtrArray *folder_find_json(const char *folder, const JsonSearch *search, GError **error) {
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    return find_json(folder, search, 1, paths, error) ? g_steal_pointer(&paths) : NULL;
}

bool path_remove(const char *path, GError **error) {
    struct stat status;
    if (lstat(path, &status) != 0)
        return errno == ENOENT || fail_errno(error, "remove", path);
    if (S_ISDIR(status.st_mode)) {
        /* Go's module cache, for one, makes its folders read-only. */
        chmod(path, S_IRWXU);
        g_auto(GStrv) names = folder_list(path, error);
        if (!names)
            return false;
        for (char **name = names; *name; name++) {
            g_autofree char *child = g_build_filename(path, *name, NULL);
            if (!path_remove(child, error))
                return false;
        }
    }
    return remove(path) == 0 || fail_errno(error, "remove", path);
}
