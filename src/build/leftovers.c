#include "build/leftovers.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/paths.h"
#include "build/cleanups.h"
#include "git/git.h"

/* After this, the compiler may no longer be the one that made a bisection's builds. */
enum { MOST_IDLE_SECONDS = 3 * 24 * 3600 };

/* The launcher ends a run's processes, unless it was killed too. They are known by the tree that they were
 * given. */
static void end_processes(const char *root) {
    g_auto(GStrv) environments = paths_matching("/proc", "[0-9]*/environ");
    for (char **path = environments; *path; path++) {
        g_auto(GStrv) env = file_read_strings(*path);
        const char *tree = g_environ_getenv(env, "BENCHGATE_TREE");
        pid_t pid = strtol(*path + strlen("/proc/"), NULL, 10);
        if (tree && path_within(root, tree) && pid > 1 && pid != getpid())
            kill(pid, SIGKILL);
    }
}

static bool has(const char *root, const char *name) {
    g_autofree char *path = g_build_filename(root, name, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

/* -1 if a run that is alive holds it. */
static int try_lock(const char *root, const char *name) {
    g_autofree char *path = g_build_filename(root, name, NULL);
    int lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (lock < 0 || flock(lock, LOCK_EX | LOCK_NB) == 0)
        return lock;
    close(lock);
    return -1;
}

/* `repo` may be NULL. */
static void remove_trees(const char *repo, const char *root, const char *name) {
    g_autofree char *path = g_build_filename(root, name, NULL);
    if (repo)
        worktrees_remove(repo, path, NULL);
    else
        path_remove(path, NULL);
}

bool bisection_is_recent(const char *root) {
    g_autofree char *path = g_build_filename(root, BISECT_JOURNAL, NULL);
    struct stat status;
    return stat(path, &status) == 0 && time(NULL) - status.st_mtime < MOST_IDLE_SECONDS;
}

/* A recent journal stays, since it is small and spares the measuring. */
static void clear_bisection(const char *repo, const char *root) {
    int lock = has(root, BISECT_LOCK) ? try_lock(root, BISECT_LOCK) : -1;
    if (lock < 0)
        return;
    close(lock);
    bool is_recent = bisection_is_recent(root);
    if (!is_recent || !has(root, BISECT_PAUSED))
        remove_trees(repo, root, BISECT_BUILDS);
    if (!is_recent)
        remove_trees(NULL, root, BISECT_JOURNAL);
}

static void clear_root(const char *repo, const char *root, Progress progress) {
    if (cleanups_run_due(root, progress) || has(root, "work") ||
        (has(root, BISECT_BUILDS) && !has(root, BISECT_PAUSED)))
        end_processes(root);
    clear_bisection(repo, root);
}

static void clear_other_root(const Workspace *workspace, const char *root, Progress progress) {
    if (same(root, workspace->root))
        return;
    /* A run in another container has its workspace where this one cannot see it. */
    if (!has(root, "") && workspace->repo && !worktrees_are_in_use(workspace->repo))
        remove_trees(workspace->repo, root, "");
    int lock = path_is_own(root) && has(root, "lock") ? try_lock(root, "lock") : -1;
    if (lock < 0)
        return;
    clear_root(workspace->repo, root, progress);
    remove_trees(workspace->repo, root, "work");
    /* No later run would be led to it. */
    if (!has(root, BISECT_BUILDS))
        remove_trees(NULL, root, BISECT_JOURNAL);
    close(lock);
}

/* Whether a worktree's .git file points at a repository that is no longer there. */
static bool is_orphan(const char *marker) {
    g_autofree char *text = NULL, *tree = g_path_get_dirname(marker);
    if (!g_file_get_contents(marker, &text, NULL, NULL) || !g_str_has_prefix(text, "gitdir: "))
        return false;
    g_autofree char *record = g_canonicalize_filename(g_strchomp(text) + strlen("gitdir: "), tree);
    return !g_file_test(record, G_FILE_TEST_EXISTS);
}

/* `path` may be a tree in some workspace, or anything of the user's. */
static void clear_root_of(const Workspace *workspace, const char *path, Progress progress) {
    g_autoptr(GRegex) regex =
        g_regex_new("^(.*/benchgate/[0-9a-f]{12})/(work|" BISECT_BUILDS ")/", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autofree char *root = g_regex_match(regex, path, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
    if (root)
        clear_other_root(workspace, root, progress);
}

void leftovers_clear(const Workspace *workspace, Progress progress) {
    clear_root(workspace->repo, workspace->root, progress);
    g_auto(GStrv) trees = workspace->repo ? worktrees_list(workspace->repo) : NULL;
    for (char **tree = trees; tree && *tree; tree++)
        clear_root_of(workspace, *tree, progress);
    g_autofree char *cache = g_path_get_dirname(workspace->root);
    g_auto(GStrv) markers = paths_matching(cache, "*/*/*/.git");
    for (char **marker = markers; *marker; marker++)
        if (is_orphan(*marker))
            clear_root_of(workspace, *marker, progress);
    if (workspace->repo)
        git_clear_killed_fetch(workspace->repo);
}
