#include "git/remote.h"

#include "git/command.h"
#include "model/record.h"

enum { FIRST_DEEPENING = 32, DEEPENING_FACTOR = 8, LAST_DEEPENING = 1 << 20 };

bool commit_fetch(const char *commit, GError **error) {
    g_autoptr(GError) problem = NULL;
    if (git_ensure_commit(NULL, commit, &problem))
        return true;
    g_autoptr(GError) lack = NULL;
    g_autofree char *root = git_toplevel(NULL, &lack);
    if (!root)
        return fail(error, "the job needs git, and actions/checkout before benchgate: %s", lack->message);
    return fail(error, "cannot fetch commit %.7s: %s", commit, problem->message);
}

GStrv commit_parents(const char *commit) {
    g_autofree char *text =
        commit_fetch(commit, NULL) ? git_output(NULL, NULL, "cat-file", "commit", commit, NULL) : NULL;
    if (!text)
        return NULL;
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    g_autoptr(GStrvBuilder) parents = g_strv_builder_new();
    for (char **line = lines; *line && **line; line++)
        if (g_str_has_prefix(*line, "parent "))
            g_strv_builder_add(parents, *line + strlen("parent "));
    return g_strv_builder_end(parents);
}

char *origin_commit(const char *ref) {
    g_autofree char *listed = git_output(NULL, NULL, "ls-remote", "origin", ref, NULL);
    g_auto(GStrv) words = g_strsplit_set(listed ? listed : "", "\t\n", -1);
    for (char **word = words; word[0] && word[1]; word += 2)
        if (same(word[1], ref) && is_commit_id(word[0]))
            return g_strdup(word[0]);
    return NULL;
}

char *origin_tag(const char *dir, const char *name) {
    g_autofree char *tag = g_strconcat("refs/tags/", name, NULL);
    g_autofree char *peeled = g_strconcat(tag, "^{}", NULL);
    g_autofree char *listed = git_output(dir, NULL, "ls-remote", "origin", tag, peeled, NULL);
    if (!listed || !*listed)
        return NULL;
    /* An annotated tag's commit is listed last. */
    const char *last = strrchr(listed, '\n') ? strrchr(listed, '\n') + 1 : listed;
    return g_strndup(last, strcspn(last, "\t"));
}

GStrv origin_commits(const char *pattern) {
    g_autofree char *listed = git_output(NULL, NULL, "ls-remote", "origin", pattern, NULL);
    g_autoptr(GStrvBuilder) commits = g_strv_builder_new();
    for (char *rest = listed, *line; (line = strsep(&rest, "\n"));) {
        const char *commit = strsep(&line, "\t");
        if (is_commit_id(commit))
            g_strv_builder_add(commits, commit);
    }
    return g_strv_builder_end(commits);
}

char *branch_tip(const char *branch) {
    g_autofree char *ref = g_strconcat("refs/heads/", branch, NULL);
    g_autofree char *tracking = g_strconcat("refs/remotes/origin/", branch, NULL);
    char *tip = origin_commit(ref);
    return tip ? tip : git_resolve(NULL, tracking, NULL);
}

static bool deepen(const char *a, const char *b, unsigned commits, GError **error) {
    g_autofree char *depth = g_strdup_printf("--deepen=%u", commits);
    return git_fetch(NULL, depth, a, b, error);
}

char *commits_merge_base(const char *a, const char *b, GError **error) {
    if (!commit_fetch(a, error) || !commit_fetch(b, error))
        return NULL;
    for (unsigned step = FIRST_DEEPENING;; step *= DEEPENING_FACTOR) {
        char *base = git_merge_base(NULL, a, b);
        if (base)
            return base;
        if (step > LAST_DEEPENING || !git_is_shallow(NULL)) {
            fail(error, "commits %.7s and %.7s share no history", a, b);
            return NULL;
        }
        if (!deepen(a, b, step, error))
            return NULL;
    }
}

bool commit_is_ancestor(const char *ancestor, const char *commit) {
    g_autofree char *shared = commits_merge_base(ancestor, commit, NULL);
    return same(shared, ancestor);
}

bool commits_fetch_range(const char *ancestor, const char *commit, GError **error) {
    for (unsigned step = FIRST_DEEPENING; step <= LAST_DEEPENING && git_is_shallow(NULL);
         step *= DEEPENING_FACTOR) {
        /* Where the clone is cut, a commit seems to have no parent. */
        g_autofree char *cut =
            git_output(NULL, error, "rev-list", "--max-parents=0", commit, "--not", ancestor, NULL);
        if (!cut || !*cut)
            return cut != NULL;
        if (!deepen(ancestor, commit, step, error))
            return false;
    }
    return true;
}

static bool are_alike(const char *a, const char *b, const char *path) {
    g_autofree char *from_root = g_strconcat(":/", path, NULL);
    return git_run(NULL, NULL, "diff-tree", "--quiet", "-r", a, b, "--", from_root, NULL);
}

bool commits_touch(const char *tip, const char *head, const char *path) {
    if (commit_fetch(tip, NULL) && commit_fetch(head, NULL) && are_alike(tip, head, path))
        return false;
    g_autofree char *start = commits_merge_base(tip, head, NULL);
    return !start || !are_alike(start, head, path);
}
