/* What benchgate adds to the user's .git folder for a while, and the removing of it. */
#include <fcntl.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/paths.h"
#include "git/command.h"

#define FETCH_MARK "benchgate-fetching"

/* git writes a record's `gitdir` within microseconds of starting on it. */
enum { SETTLING_MICROSECONDS = 200000 };

/* The worktree that a folder in .git/worktrees is the record of, or NULL. */
static char *recorded_tree(const char *record) {
    g_autofree char *pointer = g_build_filename(record, "gitdir", NULL), *text = NULL;
    if (!g_file_get_contents(pointer, &text, NULL, NULL) || !*text)
        return NULL;
    g_autofree char *marker = g_canonicalize_filename(g_strchomp(text), record);
    return g_path_get_dirname(marker);
}

GStrv worktrees_list(const char *repo) {
    g_autofree char *common = git_common_dir(repo, NULL);
    g_auto(GStrv) records = common ? paths_matching(common, "worktrees/*") : NULL;
    g_autoptr(GStrvBuilder) trees = g_strv_builder_new();
    for (char **record = records; record && *record; record++) {
        g_autofree char *tree = recorded_tree(*record);
        if (tree)
            g_strv_builder_add(trees, tree);
    }
    return g_strv_builder_end(trees);
}

/* -1 if the lock on the .git folder cannot be had. */
static int lock_repository(const char *repo, int operation) {
    g_autofree char *common = git_common_dir(repo, NULL);
    int lock = common ? open(common, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    if (lock < 0 || flock(lock, operation) == 0)
        return lock;
    close(lock);
    return -1;
}

void worktrees_mark_in_use(const char *repo) {
    static int lock = -1;
    if (lock < 0)
        lock = lock_repository(repo, LOCK_SH);
}

bool worktrees_are_in_use(const char *repo) {
    int lock = lock_repository(repo, LOCK_EX | LOCK_NB);
    if (lock >= 0)
        close(lock);
    return lock < 0;
}

/* A git that is killed before it has said where the worktree is leaves a record that holds only its own lock.
 */
static bool is_only_begun(const char *record) {
    g_autofree char *tree = recorded_tree(record);
    g_auto(GStrv) names = tree ? NULL : folder_list(record, NULL);
    for (char **name = names; name && *name; name++)
        if (!same(*name, "locked") && !same(*name, "gitdir"))
            return false;
    return names != NULL;
}

/* `git worktree prune` would also drop the user's own worktrees on drives that are not mounted. */
bool worktrees_remove(const char *repo, const char *path, GError **error) {
    g_autofree char *common = git_common_dir(repo, error);
    if (!common || !path_remove(path, error))
        return false;
    g_autofree char *folder = g_build_filename(common, "worktrees", NULL);
    g_auto(GStrv) records = paths_matching(folder, "*");
    for (char **record = records; *record; record++) {
        if (is_only_begun(*record))
            g_usleep(SETTLING_MICROSECONDS);
        g_autofree char *tree = recorded_tree(*record);
        if ((tree ? path_within(path, tree) != NULL : is_only_begun(*record)) && !path_remove(*record, error))
            return false;
    }
    remove(folder);
    return true;
}

/* The kernel grants a write lease only on a file that nobody else has open. It signals the holder when
 * someone opens it, and SIGURG is ignored by default. */
static bool is_open_elsewhere(const char *path) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    bool is_leased = file >= 0 && fcntl(file, F_SETSIG, SIGURG) == 0 && fcntl(file, F_SETLEASE, F_WRLCK) == 0;
    if (file >= 0)
        close(file);
    return !is_leased;
}

/* `mark` is locked, and is empty unless a fetch was under way when its last holder died. */
static void clear_after(const char *common, int mark) {
    static const char *const patterns[] = {"shallow.lock", "shallow_??????", "objects/pack/tmp_*",
                                           "objects/?\?/tmp_obj_*"};
    struct stat begun, status;
    if (fstat(mark, &begun) != 0 || begun.st_size == 0)
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(patterns); i++) {
        g_auto(GStrv) paths = paths_matching(common, patterns[i]);
        for (char **path = paths; *path; path++)
            if (lstat(*path, &status) == 0 && status.st_mtime >= begun.st_mtime && !is_open_elsewhere(*path))
                unlink(*path);
    }
}

static void release_mark(const char *path, int mark, bool is_held) {
    if (is_held)
        unlink(path);
    if (mark >= 0)
        close(mark);
}

void git_clear_killed_fetch(const char *dir) {
    g_autofree char *common = git_common_dir(dir, NULL);
    g_autofree char *path = common ? g_build_filename(common, FETCH_MARK, NULL) : NULL;
    int mark = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
    bool is_held = mark >= 0 && flock(mark, LOCK_EX | LOCK_NB) == 0;
    if (is_held)
        clear_after(common, mark);
    release_mark(path, mark, is_held);
}

bool git_fetch(const char *dir, const char *extent, const char *commit, const char *other_or_null,
               GError **error) {
    g_autofree char *common = git_common_dir(dir, error);
    if (!common)
        return false;
    g_autofree char *path = g_build_filename(common, FETCH_MARK, NULL);
    int mark = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    bool is_held = mark >= 0 && flock(mark, LOCK_EX | LOCK_NB) == 0;
    if (is_held)
        clear_after(common, mark);
    is_held = is_held && pwrite(mark, "\n", 1, 0) == 1;
    bool is_fetched =
        git_run(dir, error, "fetch", "--quiet", "--no-tags", "--no-recurse-submodules",
                "--no-write-fetch-head", extent, "--end-of-options", "origin", commit, other_or_null, NULL);
    /* Ctrl-C and a timeout kill git too. */
    if (is_held && !is_fetched)
        clear_after(common, mark);
    release_mark(path, mark, is_held);
    return is_fetched;
}
