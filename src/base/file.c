#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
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

static bool write_all(int file, const char *bytes, size_t length) {
    for (ssize_t count = 0; length > 0; bytes += count, length -= count)
        if ((count = write(file, bytes, length)) < 0)
            return false;
    return true;
}

/* A link cannot replace a file, so that takes a second name for a moment. It is always the same one, and the
 * next write takes it over. */
static bool give_name(int file, const char *path) {
    g_autofree char *unnamed = g_strdup_printf("/proc/self/fd/%d", file);
    g_autofree char *second = g_strconcat(path, ".benchgate-new", NULL);
    unlink(second);
    if (linkat(AT_FDCWD, unnamed, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0)
        return true;
    return fdatasync(file) == 0 && linkat(AT_FDCWD, unnamed, AT_FDCWD, second, AT_SYMLINK_FOLLOW) == 0 &&
           rename(second, path) == 0;
}

/* Like g_file_set_contents, but the file has no name until it is whole, so a kill leaves no part of it. */
static bool replace_whole(const char *path, const char *bytes, size_t length, GError **error) {
    g_autofree char *folder = g_path_get_dirname(path);
    int file = open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
    bool is_written = file >= 0 && write_all(file, bytes, length) && give_name(file, path);
    if (file >= 0)
        close(file);
    /* Not every file system has unnamed files. Any other failure comes again here, with its message. */
    return is_written || g_file_set_contents(path, bytes, length, error);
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
        return replace_whole(path, text, strlen(text), error);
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
