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
            fail(error, "cannot create '%s': %s; set TMPDIR to a folder that can be written", path,
                 g_strerror(errno));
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
