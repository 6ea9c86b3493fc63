/* A repository, its branches, its commits and their files. */
#include "base/file.h"
#include "base/paths.h"
#include "base/text.h"
#include "git/command.h"

char *git_toplevel(const char *dir, GError **error) {
    g_autoptr(GError) problem = NULL;
    char *toplevel = git_output(dir, &problem, "rev-parse", "--show-toplevel", NULL);
    if (problem && strstr(problem->message, "not a git repository"))
        fail_as(error, ERROR_NOT_FOUND, "not in a git repository; change to the project's folder");
    else if (problem)
        g_propagate_error(error, g_steal_pointer(&problem));
    return toplevel;
}

char *git_common_dir(const char *dir, GError **error) {
    const char *const arguments[] = {"rev-parse", "--path-format=absolute", "--git-common-dir", NULL};
    g_auto(Completion) completion = {0};
    if (!git_call(&(GitCall){dir, arguments, .cleans_up = true}, &completion, error))
        return NULL;
    return g_strchomp(g_steal_pointer(&completion.out));
}

char *git_resolve(const char *dir, const char *revision, GError **error) {
    g_autofree char *peeled = g_strconcat(revision, "^{commit}", NULL);
    g_autoptr(GError) problem = NULL;
    char *commit =
        git_output(dir, &problem, "rev-parse", "--verify", "--quiet", "--end-of-options", peeled, NULL);
    if (error_is(problem, ERROR_CANCELLED))
        g_propagate_error(error, g_steal_pointer(&problem));
    else if (problem)
        fail_as(error, ERROR_NOT_FOUND, "'%s' is not a commit here; check the name, or fetch it", revision);
    return commit;
}

char *git_default_branch(const char *dir) {
    char *remote =
        git_output(dir, NULL, "symbolic-ref", "--quiet", "--short", "refs/remotes/origin/HEAD", NULL);
    static const char *const usual[] = {"origin/main", "origin/master", "main", "master", "trunk"};
    for (size_t i = 0; !remote && i < G_N_ELEMENTS(usual); i++) {
        g_autofree char *commit = git_resolve(dir, usual[i], NULL);
        remote = commit ? g_strdup(usual[i]) : NULL;
    }
    return remote;
}

bool git_ensure_commit(const char *dir, const char *commit, GError **error) {
    g_autofree char *present = git_resolve(dir, commit, NULL);
    if (present)
        return true;
    return git_fetch(dir, git_is_shallow(dir) ? "--depth=1" : "--no-write-fetch-head", commit, NULL, error);
}

bool git_is_top(const char *folder) {
    g_autofree char *marker = g_build_filename(folder, ".git", NULL);
    return g_file_test(marker, G_FILE_TEST_EXISTS);
}

bool git_is_shallow(const char *dir) {
    g_autofree char *answer = git_output(dir, NULL, "rev-parse", "--is-shallow-repository", NULL);
    return same(answer, "true");
}

bool git_is_valid_ref(const char *dir, const char *ref) {
    return git_run(dir, NULL, "check-ref-format", ref, NULL);
}

char *git_current_branch(const char *dir) {
    return git_output(dir, NULL, "symbolic-ref", "--quiet", "--short", "HEAD", NULL);
}

char *git_origin_url(const char *dir) {
    return git_output(dir, NULL, "config", "remote.origin.url", NULL);
}

char *git_merge_base(const char *dir, const char *a, const char *b) {
    return git_output(dir, NULL, "merge-base", a, b, NULL);
}

char *git_parent(const char *dir, const char *commit, unsigned number_from_one) {
    g_autofree char *revision = g_strdup_printf("%s^%u", commit, number_from_one);
    return git_resolve(dir, revision, NULL);
}

char *git_subject(const char *dir, const char *commit, gint64 *time, GError **error) {
    g_autofree char *line = git_output(dir, error, "log", "-1", "--no-show-signature", "--encoding=UTF-8",
                                       "--format=%ct %s", commit, "--", NULL);
    if (!line)
        return NULL;
    if (time)
        *time = g_ascii_strtoll(line, NULL, 10);
    const char *subject = strchrnul(line, ' ');
    g_autofree char *clean = text_clean(subject, strlen(subject));
    return text_printable(g_strchug(clean), 200);
}

GStrv git_first_parents(const char *dir, const char *start, const char *tip, GError **error) {
    g_autofree char *listed =
        git_output(dir, error, "rev-list", "--first-parent", "--reverse", tip, "--not", start, "--", NULL);
    if (!listed)
        return NULL;
    g_autofree char *oldest = g_strndup(listed, strcspn(listed, "\n"));
    g_autofree char *root = *oldest ? git_parent(dir, oldest, 1) : NULL;
    g_autofree char *all = root ? g_strconcat(root, "\n", listed, NULL) : g_strdup(listed);
    return g_strsplit(all, "\n", -1);
}

char *git_read_file(const char *dir, const char *commit, const char *path, size_t max_bytes, GError **error) {
    g_autoptr(GString) request = g_string_new(NULL);
    g_string_printf(request, "%s:%s\n", commit, path);
    g_auto(Completion) completion = {0};
    const char *const arguments[] = {"cat-file", "--batch=%(objecttype)", "--follow-symlinks", NULL};
    if (!git_call(&(GitCall){dir, arguments, request}, &completion, error))
        return NULL;
    if (!g_str_has_prefix(completion.out, "blob\n")) {
        /* A partial clone may lack the contents of a file that the commit has. */
        g_autofree char *entry = git_output(dir, NULL, "ls-tree", "--full-tree", commit, "--", path, NULL);
        if (entry && g_str_has_prefix(entry, "100"))
            fail(error, "this clone lacks the contents of '%s' at %.7s; fetch them", path, commit);
        else
            fail_as(error, ERROR_NOT_FOUND, "commit %.7s has no file '%s'", commit, path);
        return NULL;
    }
    size_t header = strlen("blob\n"), length = completion.out_length - header - 1;
    if (length > max_bytes) {
        fail(error, "%s: larger than the limit of %zu MiB", path, max_bytes >> 20);
        return NULL;
    }
    return bytes_to_text(path, completion.out + header, length, error);
}

bool git_has_folder(const char *dir, const char *commit, const char *path) {
    g_autofree char *name = g_strconcat(commit, ":", path, NULL);
    g_autofree char *type = git_output(dir, NULL, "cat-file", "-t", name, NULL);
    return same(type, "tree");
}

GStrv git_changed_files(const char *dir, const char *from, const char *to, const char *excluded,
                        GError **error) {
    g_autofree char *pathspec = excluded ? g_strconcat(":(top,exclude,glob)", excluded, NULL) : NULL;
    return git_list(dir, error, "diff-tree", "-r", "-z", "--name-only", "--no-renames",
                    "--ignore-submodules=none", from, to, "--", pathspec, NULL);
}

GStrv git_untracked_files(const char *dir, const char *folder, GError **error) {
    return git_list(dir, error, "ls-files", "-z", "--others", "--", folder, NULL);
}

char *git_link_target(const char *repo, const char *path, const char *id) {
    g_autofree char *text = git_output(repo, NULL, "cat-file", "blob", id, NULL);
    if (!text)
        return NULL;
    g_autofree char *link = g_build_filename(repo, path, NULL), *folder = g_path_get_dirname(link);
    g_autofree char *target = g_canonicalize_filename(text, folder);
    return g_strdup(*text != '/' && path_within(repo, target) ? path_within(repo, target) : target);
}

GStrv git_branches(const char *dir, bool asks_origin) {
    g_autofree char *listed = asks_origin ? git_output(dir, NULL, "ls-remote", "--heads", "origin", NULL)
                                          : git_output(dir, NULL, "show-ref", NULL);
    g_autoptr(GRegex) ref = g_regex_new("\\srefs/(?:heads|remotes/[^/]+)/(.+)", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (g_regex_match(ref, listed ? listed : "", 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch(match, 1);
        g_strv_builder_add(names, name);
    }
    return listed ? g_strv_builder_end(names) : NULL;
}

GStrv git_top_folders(const char *dir) {
    return git_list(dir, NULL, "ls-tree", "-dz", "--name-only", "HEAD", NULL);
}

GStrv git_grep(const char *dir, const char *regex, char *const *pathspecs) {
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, "grep", "--untracked", "--no-full-name", "--no-color", "-lzIE", "-e",
                            regex, "--", NULL);
    g_strv_builder_addv(words, (const char **)pathspecs);
    g_auto(GStrv) arguments = g_strv_builder_end(words);
    g_auto(Completion) found = {0};
    if (!git_call(&(GitCall){dir, (const char *const *)arguments}, &found, NULL))
        return g_new0(char *, 1);
    return git_split_output(&found);
}
