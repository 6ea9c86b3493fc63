/* The files of a commit or of a working tree. */
#include "base/file.h"
#include "git/command.h"

char *git_read_file(const char *dir, const char *commit, const char *path, size_t max_bytes, GError **error) {
    g_autofree char *request = g_strdup_printf("%s:%s\n", commit, path);
    g_autoptr(GBytes) input = g_bytes_new(request, strlen(request));
    g_auto(Completion) completion = {0};
    const char *const arguments[] = {"cat-file", "--batch=%(objecttype)", "--follow-symlinks", NULL};
    if (!git_call(&(GitCall){dir, arguments, .input = input}, &completion, error))
        return NULL;
    if (!g_str_has_prefix(completion.out, "blob\n")) {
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

GStrv git_uncommitted_changes(const char *dir, GError **error) {
    return git_list(dir, error, "status", "--porcelain", "-z", "--untracked-files=all", "--no-renames",
                    "--ignore-submodules=none", NULL);
}

GStrv git_working_files(const char *dir, GError **error) {
    return git_list(dir, error, "ls-files", "-z", "--cached", "--others", "--exclude-standard", NULL);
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
