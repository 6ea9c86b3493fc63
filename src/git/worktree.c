/* git worktrees that leave the user's checkout, index and configuration as they are. */
#include "git/git.h"

#include "base/file.h"
#include "base/paths.h"
#include "git/command.h"

static bool add_submodules(const char *checkout, const char *path, GError **error);

static bool has_lfs(void) {
    g_autofree char *program = g_find_program_in_path("git-lfs");
    return program != NULL;
}

bool worktree_lacks_lfs(const char *path) {
    return !has_lfs() && git_run(path, NULL, "grep", "--quiet", "filter=lfs", "--", "*.gitattributes", NULL);
}

/* LFS works whether or not the user has run `git lfs install`. */
static const char *lfs_setting(void) {
    return has_lfs() ? "filter.lfs.process=git-lfs filter-process" : "filter.lfs.required=false";
}

/* Where the user's copy of the submodule has the commit, it is cloned from there and no network is needed.
 * Settings are passed with -c because `--init` would write them to the user's configuration. */
static bool add_submodule(const char *checkout, const char *tree, const char *name, const char *path,
                          GError **error) {
    g_autofree char *entry = git_output(tree, NULL, "ls-tree", "HEAD", "--", path, NULL);
    if (!entry || !g_str_has_prefix(entry, "160000 commit "))
        return true;
    g_autofree char *commit =
        g_strndup(entry + strlen("160000 commit "), strcspn(entry + strlen("160000 commit "), "\t"));
    g_autofree char *local = g_build_filename(checkout, path, NULL);
    g_autofree char *found = git_is_top(local) ? git_resolve(local, commit, NULL) : NULL;
    g_autofree char *active = g_strdup_printf("submodule.%s.active=true", name);
    g_autofree char *url = g_strdup_printf("submodule.%s.url=%s", name, local);
    if (!git_run(tree, error, "-c", lfs_setting(), "-c", active, "-c", found ? url : active, "-c",
                 found ? "protocol.file.allow=always" : active, "submodule", "update", "--quiet",
                 "--checkout", "--", path, NULL)) {
        g_prefix_error(error, "cannot check out submodule '%s': ", path);
        return false;
    }
    g_autofree char *inner = g_build_filename(tree, path, NULL);
    return add_submodules(local, inner, error);
}

static bool add_submodules(const char *checkout, const char *path, GError **error) {
    g_autofree char *modules = g_build_filename(path, ".gitmodules", NULL);
    if (!g_file_test(modules, G_FILE_TEST_EXISTS))
        return true;
    g_auto(GStrv) entries = git_list(path, NULL, "config", "-z", "--file", ".gitmodules", "--get-regexp",
                                     "^submodule\\..*\\.path$", NULL);
    for (char **entry = entries; entry && *entry; entry++) {
        const char *name = *entry + strlen("submodule."), *value = strstr(name, ".path\n");
        g_autofree char *whole_name = value ? g_strndup(name, value - name) : NULL;
        if (value && !add_submodule(checkout, path, whole_name, value + strlen(".path\n"), error))
            return false;
    }
    return true;
}

bool worktree_add(const char *repo, const char *commit, const char *path, GError **error) {
    /* Stopped half way, this step would leave a record that breaks other git commands; so it is kept short,
     * and may finish. */
    const char *const arguments[] = {"worktree", "add",     "--quiet", "--detach", "--no-checkout",
                                     "--force",  "--force", path,      commit,     NULL};
    return git_call(&(GitCall){repo, arguments, .cleans_up = true}, NULL, error) &&
           git_run(path, error, "-c", lfs_setting(), "reset", "--quiet", "--hard", "--no-recurse-submodules",
                   NULL) &&
           add_submodules(repo, path, error);
}

/* `git worktree prune` would also drop the user's own worktrees on drives that are not mounted. */
bool worktrees_remove(const char *repo, const char *path, GError **error) {
    g_autofree char *common = git_common_dir(repo, error);
    if (!common || !path_remove(path, error))
        return false;
    g_autofree char *records = g_build_filename(common, "worktrees", NULL);
    g_auto(GStrv) pointers = paths_matching(records, "*/gitdir");
    for (char **pointer = pointers; *pointer; pointer++) {
        g_autofree char *record = g_path_get_dirname(*pointer), *text = NULL;
        if (!g_file_get_contents(*pointer, &text, NULL, NULL))
            continue;
        g_autofree char *target = g_canonicalize_filename(g_strchomp(text), record);
        if (path_within(path, target) && !path_remove(record, error))
            return false;
    }
    remove(records);
    return true;
}
