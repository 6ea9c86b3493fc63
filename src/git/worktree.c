/* git worktrees that hold exactly their commit, and leave the user's checkout, index and configuration as
 * they are. */
#include "base/file.h"
#include "base/paths.h"
#include "git/files.h"

#include <unistd.h>

static GQuark commit_fault_quark(void) {
    return g_quark_from_static_string("benchgate-commit-fault");
}

bool worktree_blames_commit(const GError *error) {
    return error && error->domain == commit_fault_quark();
}

/* Always false. */
static bool blame_commit(GError **error, GError *problem) {
    if (!error_is(problem, ERROR_CANCELLED) &&
        !g_regex_match_simple(
            "No space left|quota exceeded|Read-only file system|dubious ownership|killed by signal",
            problem->message, G_REGEX_RAW, 0))
        problem->domain = commit_fault_quark();
    g_propagate_error(error, problem);
    return false;
}

static bool run_in(const char *tree, const char *const *arguments, GError **error) {
    return git_call(&(GitCall){tree, arguments, .is_own_tree = true}, NULL, error);
}

static bool add_submodule(const char *checkout, const char *tree, const TreeEntry *entry, GError **error);

/* Writes the files of `commit` into a repository that has none yet. `checkout` is the user's counterpart. */
static bool fill(GitCall place, const char *commit, const char *checkout, GError **error) {
    GError *problem = NULL;
    place.is_own_tree = true;
    place.arguments = WORDS("reset", "--quiet", "--hard", "--no-recurse-submodules", commit, "--");
    if (!git_call(&place, NULL, &problem)) {
        if (g_regex_match_simple("filter lfs failed|invalid path|name too long", problem->message,
                                 G_REGEX_RAW, 0))
            return blame_commit(error, problem);
        g_propagate_error(error, problem);
        return false;
    }
    g_autoptr(GArray) entries = git_tree_entries(place.dir, NULL, commit, error);
    if (!entries || !files_verify(place, entries, error))
        return false;
    for (size_t i = 0; i < entries->len; i++) {
        const TreeEntry *entry = &g_array_index(entries, TreeEntry, i);
        if (entry->is_submodule && !add_submodule(checkout, place.dir, entry, error))
            return false;
    }
    return true;
}

/* `source` is a repository of the user's, whose objects are borrowed. */
static bool clone_into(const char *source, const char *commit, const char *checkout, const char *path,
                       GError **error) {
    return path_remove(path, error) &&
           run_in("/",
                  WORDS("-c", "protocol.file.allow=always", "clone", "--quiet", "--shared", "--no-checkout",
                        "--", source, path),
                  error) &&
           fill((GitCall){path}, commit, checkout, error);
}

bool worktree_take_submodule(const char *source, const char *path, GError **error) {
    g_autofree char *commit = git_resolve(source, "HEAD", error);
    return commit && clone_into(source, commit, source, path, error);
}

/* Its name in .gitmodules, or NULL. */
static char *submodule_name(const char *tree, const char *path) {
    g_auto(GStrv) entries = git_list(tree, NULL, "config", "-z", "--file", ".gitmodules", "--get-regexp",
                                     "^submodule\\..*\\.path$", NULL);
    for (char **entry = entries; entry && *entry; entry++) {
        const char *name = *entry + strlen("submodule."), *end = strstr(name, ".path\n");
        if (end && same(end + strlen(".path\n"), path))
            return g_strndup(name, end - name);
    }
    return NULL;
}

/* The user's copy needs no network. git keeps it even after the submodule has been moved or removed. */
static bool clone_users_copy(const char *checkout, const char *name, const TreeEntry *entry,
                             const char *path) {
    g_autofree char *local = g_build_filename(checkout, entry->path, NULL);
    g_autofree char *found = git_is_top(local) ? git_resolve(local, entry->id, NULL) : NULL;
    if (found && clone_into(local, entry->id, local, path, NULL))
        return true;
    g_autofree char *common =
        name && !strstr(name, "..") && git_is_top(checkout) ? git_common_dir(checkout, NULL) : NULL;
    g_autofree char *kept = common ? g_build_filename(common, "modules", name, NULL) : NULL;
    return kept && g_file_test(kept, G_FILE_TEST_IS_DIR) && clone_into(kept, entry->id, local, path, NULL);
}

/* Settings are passed with -c because `--init` would write them to the user's configuration. A hosted runner
 * has no SSH key, so the token is tried first. */
static bool clone_upstream(const char *tree, const char *name, const char *path, GError **error) {
    g_autofree char *active = g_strdup_printf("submodule.%s.active=true", name);
    g_autofree char *pathspec = g_strconcat(":(literal)", path, NULL);
    GitCall call = {tree, WORDS("-c", active, "submodule", "update", "--quiet", "--checkout", "--", pathspec),
                    .is_own_tree = true, .prefers_https = true};
    if (git_has_token() && git_call(&call, NULL, NULL))
        return true;
    call.prefers_https = false;
    return git_call(&call, NULL, error);
}

static bool is_optional(const char *tree, const char *name) {
    g_autofree char *key = g_strdup_printf("submodule.%s.update", name);
    g_autofree char *update = git_output(tree, NULL, "config", "--file", ".gitmodules", key, NULL);
    return same(update, "none");
}

static bool leave_empty(const char *path, GError **error) {
    return path_remove(path, error) && folder_make(path, error);
}

/* One that has no address, or that the commit calls optional, stays empty if it cannot be had. */
static bool add_submodule(const char *checkout, const char *tree, const TreeEntry *entry, GError **error) {
    g_autofree char *name = submodule_name(tree, entry->path),
                    *path = g_build_filename(tree, entry->path, NULL);
    if (clone_users_copy(checkout, name, entry, path))
        return true;
    if (!leave_empty(path, error))
        return false;
    g_autofree char *local = g_build_filename(checkout, entry->path, NULL);
    g_autoptr(GError) problem = NULL;
    if (!name)
        return true;
    /* With no repository in the folder, git would work on the one around it. */
    if (clone_upstream(tree, name, entry->path, &problem) &&
        (git_is_top(path) || fail(&problem, "git left it empty")) &&
        fill((GitCall){path}, entry->id, local, &problem))
        return true;
    if (is_optional(tree, name))
        return leave_empty(path, error);
    g_prefix_error(&problem, "cannot check out submodule '%s': ", entry->path);
    return blame_commit(error, g_steal_pointer(&problem));
}

/* No setting turns off .git/info/attributes. So where there is one, `view` gets a folder of links to
 * everything else in .git. Only the lines that fetch the contents of large files are kept. */
static bool hide_attributes(const char *tree, char **view, GError **error) {
    g_autofree char *answer =
        git_output(tree, error, "rev-parse", "--path-format=absolute", "--git-common-dir", "--git-dir", NULL);
    if (!answer)
        return false;
    g_auto(GStrv) folders = g_strsplit(answer, "\n", 2);
    g_autofree char *path = g_build_filename(folders[0], "info", "attributes", NULL), *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL))
        return true;
    g_autoptr(GString) kept = g_string_new(NULL);
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));)
        if (g_regex_match_simple("\\sfilter=(lfs|annex)(\\s|$)", line, G_REGEX_RAW, 0))
            g_string_append_printf(kept, "%s\n", line);
    *view = g_build_filename(folders[1], "benchgate-view", NULL);
    replace_string(&path, g_build_filename(*view, "info", "attributes", NULL));
    g_auto(GStrv) names = file_write(path, kept->str, error) ? folder_list(folders[0], error) : NULL;
    for (char **name = names; name && *name; name++) {
        g_autofree char *target = g_build_filename(folders[0], *name, NULL),
                        *link = g_build_filename(*view, *name, NULL);
        if (!same(*name, "info") && symlink(target, link) != 0)
            return fail(error, "cannot link '%s'; is .git on a file system without links?", link);
    }
    return names != NULL;
}

bool worktree_add(const char *repo, const char *commit, const char *path, GError **error) {
    /* Stopped half way, this step would leave a record that breaks other git commands; so it is kept short,
     * and may finish. */
    GitCall add = {
        repo,
        WORDS("worktree", "add", "--quiet", "--detach", "--no-checkout", "--force", "--force", path, commit),
        .cleans_up = true, .is_own_tree = true};
    g_autofree char *view = NULL;
    worktrees_mark_in_use(repo);
    return git_call(&add, NULL, error) && hide_attributes(path, &view, error) &&
           fill((GitCall){path, .common_dir = view}, commit, repo, error);
}

bool worktree_take_staged(const char *repo, const char *tree, const char *path, GError **error) {
    g_autofree char *pathspec = g_strconcat(":(literal)", path, NULL),
                    *whole = g_build_filename(tree, path, NULL);
    g_autofree char *staged = git_output(repo, error, "ls-files", "-z", "--stage", "--", pathspec, NULL);
    if (!staged || !*staged)
        return staged != NULL;
    g_auto(GStrv) words = g_strsplit(staged, " ", 3);
    if (!run_in(tree, WORDS("update-index", "--add", "--replace", "--cacheinfo", words[0], words[1], path),
                error))
        return false;
    if (!same(words[0], "160000"))
        return run_in(tree, WORDS("checkout-index", "--force", "--", path), error);
    return leave_empty(whole, error) &&
           add_submodule(repo, tree, &(TreeEntry){words[1], (char *)path}, error);
}

bool worktree_stubs(const char *tree, const char *prefix, GHashTable *stubs, GError **error) {
    g_autoptr(GArray) entries = git_tree_entries(tree, NULL, "HEAD", error);
    g_auto(GStrv) in_lfs = entries ? files_in_lfs((GitCall){tree, .is_own_tree = true}, error) : NULL;
    if (!in_lfs)
        return false;
    for (char **path = in_lfs; *path; path++) {
        g_autofree char *whole = g_build_filename(tree, *path, NULL), *pointer = NULL;
        if (file_is_lfs_pointer(tree, *path) && g_file_get_contents(whole, &pointer, NULL, NULL))
            g_hash_table_insert(stubs, g_strconcat(prefix, *path, NULL), g_steal_pointer(&pointer));
    }
    for (size_t i = 0; i < entries->len; i++) {
        const TreeEntry *entry = &g_array_index(entries, TreeEntry, i);
        if (!entry->is_submodule)
            continue;
        g_autofree char *folder = g_build_filename(tree, entry->path, NULL);
        g_autofree char *inner = g_strconcat(prefix, entry->path, "/", NULL);
        g_auto(GStrv) names = folder_list(folder, NULL);
        if (names && !*names)
            g_hash_table_insert(stubs, g_strconcat(prefix, entry->path, NULL), g_strdup(entry->id));
        else if (git_is_top(folder) && !worktree_stubs(folder, inner, stubs, error))
            return false;
    }
    return true;
}
