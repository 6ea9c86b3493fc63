#include "base/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"

const char *path_within(const char *folder, const char *path) {
    size_t length = strlen(folder);
    if (strncmp(folder, path, length) != 0 || (path[length] && path[length] != '/'))
        return NULL;
    return path + length + (path[length] == '/');
}

bool path_is_own(const char *path) {
    struct stat status;
    return lstat(path, &status) == 0 && !S_ISLNK(status.st_mode) && status.st_uid == geteuid() &&
           !(status.st_mode & (S_ISDIR(status.st_mode) ? S_IWOTH : S_IWOTH | S_IWGRP));
}

GStrv paths_matching(const char *folder, const char *pattern) {
    g_autoptr(GString) whole = g_string_new(NULL);
    for (const char *at = *pattern == '/' ? "" : folder; *at; at++)
        g_string_append_printf(whole, "%s%c", strchr("*?[\\", *at) ? "\\" : "", *at);
    g_string_append_printf(whole, "%s%s", whole->len ? "/" : "", pattern);
    glob_t found = {0};
    GStrv paths = glob(whole->str, 0, NULL, &found) == 0 ? g_strdupv(found.gl_pathv) : g_new0(char *, 1);
    globfree(&found);
    return paths;
}

static GBytes *contents_of(const char *path) {
    char *target = g_file_read_link(path, NULL);
    if (target)
        return g_bytes_new_take(target, strlen(target) + 1);
    g_autoptr(GMappedFile) file =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_mapped_file_new(path, false, NULL) : NULL;
    return file ? g_mapped_file_get_bytes(file) : NULL;
}

bool files_equal(const char *a, const char *b) {
    g_autoptr(GBytes) first = contents_of(a), second = contents_of(b);
    return first && second && g_bytes_equal(first, second);
}

bool files_are_one(const char *a, const char *b) {
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

bool file_is_elf(const char *path) {
    g_autoptr(GBytes) contents = contents_of(path);
    return contents && g_bytes_get_size(contents) > 4 &&
           memcmp(g_bytes_get_data(contents, NULL), "\177ELF", 4) == 0;
}

static bool has_suffix(const char *path, const char *const *suffixes) {
    for (; *suffixes; suffixes++)
        if (g_str_has_suffix(path, *suffixes))
            return true;
    return false;
}

bool file_is_compiled(const char *path) {
    static const char *const suffixes[] = {".jar", ".class", ".dll", ".wasm", NULL};
    return has_suffix(path, suffixes) || (!g_str_has_suffix(path, ".o") && file_is_elf(path));
}

bool file_is_code(const char *path) {
    static const char *const suffixes[] = {".py", ".js",  ".mjs", ".cjs", ".ts", ".rb", ".pl",
                                           ".pm", ".php", ".lua", ".sh",  ".R",  ".jl", NULL};
    return has_suffix(path, suffixes) || file_is_compiled(path) ||
           (access(path, X_OK) == 0 && !strchr(strrchr(path, '/'), '.'));
}

static bool copy_file(const char *from, const char *to, const struct stat *status, bool keeps_time) {
    int source = open(from, O_RDONLY | O_CLOEXEC);
    int target = source < 0 ? -1 : open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, status->st_mode & 0777);
    ssize_t sent = target < 0 ? -1 : 1;
    while (sent > 0)
        sent = sendfile(target, source, NULL, 1 << 30);
    int problem = errno;
    if (sent == 0 && keeps_time)
        futimens(target, (struct timespec[]){status->st_atim, status->st_mtim});
    if (source >= 0)
        close(source);
    if (target >= 0)
        close(target);
    errno = problem;
    return sent == 0;
}

/* The outermost folder above `relative` that is not a real one, or NULL. Nothing may be written or removed
 * through a link. */
static char *first_obstacle(const char *tree, const char *relative) {
    for (const char *slash = relative; (slash = strchr(slash, '/')); slash++) {
        g_autofree char *folder = g_strdup_printf("%s/%.*s", tree, (int)(slash - relative), relative);
        struct stat status;
        if (lstat(folder, &status) != 0 || !S_ISDIR(status.st_mode))
            return g_steal_pointer(&folder);
    }
    return NULL;
}

bool path_mirror(const char *from, const char *to, const char *relative, bool keeps_time, GError **error) {
    g_autofree char *source = g_build_filename(from, relative, NULL),
                    *target = g_build_filename(to, relative, NULL);
    g_autofree char *obstacle = first_obstacle(to, relative);
    struct stat status;
    bool exists = lstat(source, &status) == 0 && (S_ISREG(status.st_mode) || S_ISLNK(status.st_mode));
    if (!exists)
        return obstacle || path_remove(target, error);
    g_autofree char *folder = g_path_get_dirname(target);
    if (!path_remove(obstacle ? obstacle : target, error) || (obstacle && !folder_make(folder, error)))
        return false;
    g_autofree char *link = g_file_read_link(source, NULL);
    return (link ? symlink(link, target) == 0 : copy_file(source, target, &status, keeps_time)) ||
           fail(error, "cannot copy '%s' to '%s': %s", source, target, g_strerror(errno));
}

GStrv file_read_strings(const char *path) {
    g_autoptr(GStrvBuilder) strings = g_strv_builder_new();
    g_autofree char *bytes = NULL;
    size_t length = 0;
    g_file_get_contents(path, &bytes, &length, NULL);
    for (size_t at = 0; at < length && at + strlen(bytes + at) < length; at += strlen(bytes + at) + 1)
        g_strv_builder_add(strings, bytes + at);
    return g_strv_builder_end(strings);
}
