#include "base/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/paths.h"

/* A UUID follows, so that no folder of the user's is taken for one. */
#define SCRATCH_PREFIX "benchgate-"

/* -1 if the folder is someone else's, locked or gone. */
static int take(const char *path) {
    int lock = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    struct stat status;
    if (lock < 0)
        return -1;
    if (flock(lock, LOCK_EX | LOCK_NB) == 0 && lstat(path, &status) == 0 && status.st_uid == geteuid())
        return lock;
    close(lock);
    return -1;
}

char *scratch_make(int *lock, GError **error) {
    enum { TRIES = 3 };
    /* Another run may sweep the folder away before it is locked. Where nothing can be locked, none sweeps. */
    for (unsigned tries = 1;; tries++) {
        g_autofree char *id = g_uuid_string_random();
        g_autofree char *path = g_strconcat(g_get_tmp_dir(), "/" SCRATCH_PREFIX, id, NULL);
        if (mkdir(path, 0700) != 0) {
            fail(error, "cannot create '%s': %s; set TMPDIR", path, g_strerror(errno));
            return NULL;
        }
        if ((*lock = take(path)) >= 0 || tries == TRIES)
            return g_steal_pointer(&path);
        rmdir(path);
    }
}

void scratch_remove(const char *path, int lock) {
    path_remove(path, NULL);
    if (lock >= 0)
        close(lock);
}

void scratch_sweep(void) {
    g_auto(GStrv) paths = paths_matching(g_get_tmp_dir(), SCRATCH_PREFIX "*");
    for (char **path = paths; *path; path++) {
        int lock = g_uuid_string_is_valid(basename(*path) + strlen(SCRATCH_PREFIX)) ? take(*path) : -1;
        if (lock >= 0)
            scratch_remove(*path, lock);
    }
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

bool file_replace(const char *path, const char *bytes, size_t length, GError **error) {
    g_autofree char *folder = g_path_get_dirname(path);
    int file = open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
    bool is_written = file >= 0 && write_all(file, bytes, length) && give_name(file, path);
    if (file >= 0)
        close(file);
    /* Not every file system has unnamed files. Any other failure comes again here, with its message. */
    return is_written || g_file_set_contents(path, bytes, length, error);
}
