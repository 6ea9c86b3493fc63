/* The lock on a repository's cache folder, and the clearing of it. */
#include "build/build.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/file.h"
#include "build/leftovers.h"
#include "git/git.h"
#include "sys/cancel.h"

char *workspace_root(const char *repo, GError **error) {
    g_autofree char *identity = repo ? git_common_dir(repo, error) : g_get_current_dir();
    if (!identity)
        return NULL;
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, identity, -1);
    g_autofree char *root = g_strdup_printf("%s/benchgate/%.12s", g_get_user_cache_dir(), hash);
    if (!folder_make(root, error)) {
        g_prefix_error(
            error, "benchgate needs a cache folder, so set XDG_CACHE_HOME to a folder that can be written: ");
        return NULL;
    }
    return realpath(root, NULL);
}

static bool take_lock(Workspace *workspace, Progress progress, GError **error) {
    g_autofree char *path = g_build_filename(workspace->root, "lock", NULL);
    int lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (lock < 0)
        return fail(error, "cannot lock '%s': %s", path, g_strerror(errno));
    for (bool is_first = true; flock(lock, LOCK_EX | LOCK_NB) != 0; is_first = false) {
        bool may_wait = errno == EWOULDBLOCK || fail(error, "cannot lock '%s': %s", path, g_strerror(errno));
        if (!may_wait || !cancel_check(error)) {
            close(lock);
            return false;
        }
        if (is_first)
            progress_say(progress, true, "Waiting for another benchgate run in this repository");
        g_usleep(G_USEC_PER_SEC / 10);
    }
    workspace->lock = lock;
    return true;
}

static bool clear_work(const Workspace *workspace, GError **error) {
    g_autofree char *work = g_build_filename(workspace->root, "work", NULL);
    return workspace->repo ? worktrees_remove(workspace->repo, work, error) : path_remove(work, error);
}

Workspace *workspace_open(const char *repo, Progress progress, GError **error) {
    g_autoptr(Workspace) workspace = g_new(Workspace, 1);
    *workspace = (Workspace){g_strdup(repo), workspace_root(repo, error), .lock = -1};
    cancel_catch();
    if (!workspace->root || !take_lock(workspace, progress, error))
        return NULL;
    leftovers_clear(workspace, progress);
    return clear_work(workspace, error) ? g_steal_pointer(&workspace) : NULL;
}

void workspace_close(Workspace *workspace) {
    if (!workspace)
        return;
    g_queue_clear_full(&workspace->builds, (GDestroyNotify)build_free);
    if (workspace->lock >= 0) {
        /* What cannot be removed now is reported by the next run, which must remove it. */
        clear_work(workspace, NULL);
        close(workspace->lock);
    }
    cancel_release();
    g_free(workspace->repo);
    g_free(workspace->root);

    g_free(workspace);
}
