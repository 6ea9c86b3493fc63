#include "git/mirror.h"

#include "base/file.h"
#include "base/scratch.h"
#include "git/command.h"
#include "sys/cancel.h"

static void append_quoted(GString *config, const char *text, size_t length) {
    g_string_append_c(config, '"');
    for (size_t i = 0; i < length; i++) {
        g_string_append(config, strchr("\"\\\n", text[i]) ? "\\" : "");
        g_string_append_c(config, text[i] == '\n' ? 'n' : text[i]);
    }
    g_string_append_c(config, '"');
}

static void append_setting(GString *config, const char *key, const char *value) {
    const char *first_dot = strchr(key, '.'), *last_dot = strrchr(key, '.');
    g_string_append_printf(config, "[%.*s", (int)(first_dot - key), key);
    if (last_dot > first_dot)
        append_quoted(g_string_append_c(config, ' '), first_dot + 1, last_dot - first_dot - 1);
    g_string_append_printf(config, "]\n%s = ", last_dot + 1);
    append_quoted(config, value, strlen(value));
    g_string_append_c(config, '\n');
}

/* How the checkout reaches origin. */
static void append_transport(GString *config, const char *repo) {
    g_auto(GStrv) settings =
        git_list(repo, NULL, "config", "--local", "--includes", "-z", "--get-regexp",
                 "^(http|url|credential|ssh|protocol)\\.|^core\\.(sshcommand|askpass|gitproxy)$|"
                 "^remote\\.origin\\.(url|pushurl|proxy|uploadpack|receivepack)$",
                 NULL);
    g_autofree char *url = NULL;
    for (char **setting = settings; setting && *setting; setting++) {
        g_auto(GStrv) parts = g_strsplit(*setting, "\n", 2);
        append_setting(config, parts[0], parts[1] ? parts[1] : "true");
        if (!url && same(parts[0], "remote.origin.url"))
            url = g_strdup(parts[1]);
    }
    if (!url)
        append_setting(config, "remote.origin.url", repo);
    /* A repository on this disk serves part of a branch only if it is told to. */
    if (!url || !strchr(url, ':') || g_str_has_prefix(url, "file://"))
        append_setting(
            config, "remote.origin.uploadpack",
            "git -c uploadpack.allowFilter=true -c uploadpack.allowAnySHA1InWant=true upload-pack");
}

static bool lay_out(const Mirror *mirror, bool borrows, GError **error) {
    g_autofree char *answer =
        git_output(mirror->repo, error, "rev-parse", "--is-shallow-repository", "--show-object-format",
                   "--path-format=absolute", "--git-path", "objects", NULL);
    if (!answer)
        return false;
    g_auto(GStrv) facts = g_strsplit(answer, "\n", 3);
    g_autofree char *format = g_strconcat("--object-format=", facts[1], NULL);
    g_autofree char *config_path = g_build_filename(mirror->path, "config", NULL);
    g_autofree char *alternates = g_build_filename(mirror->path, "objects", "info", "alternates", NULL);
    if (!git_run(mirror->path, error, "init", "--quiet", "--bare", "--template=", format, NULL))
        return false;
    g_autofree char *initial = file_read_text(config_path, LIMIT_CONFIG_BYTES, error);
    g_autoptr(GString) config = g_string_new(initial);
    append_transport(config, mirror->repo);
    append_setting(config, "core.alternateRefsPrefixes", "refs/benchgate-none/");
    append_setting(config, "core.fsync", "none");
    append_setting(config, "fetch.negotiationAlgorithm", "noop");
    return initial && file_write(config_path, config->str, error) &&
           (!borrows || same(facts[0], "true") || file_write(alternates, facts[2], error));
}

Mirror *mirror_open(const char *repo, bool borrows, GError **error) {
    g_autoptr(Mirror) mirror = g_new(Mirror, 1);
    cancel_catch();
    *mirror = (Mirror){g_strdup(repo)};
    mirror->path = scratch_make(&mirror->lock, error);
    return mirror->path && lay_out(mirror, borrows, error) ? g_steal_pointer(&mirror) : NULL;
}

void mirror_close(Mirror *mirror) {
    if (!mirror)
        return;
    if (mirror->path)
        scratch_remove(mirror->path, mirror->lock);
    cancel_release();
    g_free(mirror->repo);
    g_free(mirror->path);
    g_free(mirror);
}

/* Git starts in the checkout even for a mirror, since origin's address may be a relative path. */
static bool call_in(const char *repo, const Mirror *mirror, const char *const *arguments,
                    const GString *input, Completion *completion, GError **error) {
    return git_call(&(GitCall){repo, arguments, input, mirror ? mirror->path : NULL}, completion, error);
}

char *mirror_fetch(const Mirror *mirror, const char *revision, unsigned depth, const char *filter,
                   GError **error) {
    g_autofree char *deepen = g_strdup_printf("--depth=%u", MIN(depth, G_MAXINT - 1));
    g_autofree char *omit = g_strconcat("--filter=", filter, NULL);
    g_autofree char *refspec = g_strconcat("+", revision, ":refs/benchgate/fetched", NULL);
    g_auto(Completion) fetched = {0}, tip = {0};
    g_autoptr(GError) problem = NULL;
    const char *const fetch[] = {"fetch",  "--quiet", "--no-tags", "--no-recurse-submodules", deepen, omit,
                                 "origin", refspec,   NULL};
    if (!call_in(mirror->repo, mirror, fetch, NULL, &fetched, &problem)) {
        if (fetched.err && strstr(fetched.err, "couldn't find remote ref"))
            fail_as(error, ERROR_NOT_FOUND, "%s", problem->message);
        else
            g_propagate_error(error, g_steal_pointer(&problem));
        return NULL;
    }
    const char *const name_tip[] = {"rev-parse", "refs/benchgate/fetched", NULL};
    if (!call_in(mirror->repo, mirror, name_tip, NULL, &tip, error))
        return NULL;
    return g_strchomp(g_steal_pointer(&tip.out));
}

bool mirror_fetch_blobs(const Mirror *mirror, const char *tip, GHashTable *wanted, GError **error) {
    g_auto(Completion) listed = {0};
    const char *const list[] = {"rev-list",        "--objects", "--no-walk", "--quiet",
                                "--missing=print", tip,         NULL};
    if (!call_in(mirror->repo, mirror, list, NULL, &listed, error))
        return false;
    g_autoptr(GString) request = g_string_new(NULL);
    char *rest = listed.out;
    for (const char *line; (line = strsep(&rest, "\n"));)
        if (*line == '?' && g_hash_table_contains(wanted, line + 1))
            g_string_append_printf(request, "%s\n", line + 1);
    const char *const fetch[] = {"fetch",
                                 "--quiet",
                                 "--no-tags",
                                 "--no-write-fetch-head",
                                 "--no-recurse-submodules",
                                 "--filter=blob:none",
                                 "--stdin",
                                 "origin",
                                 NULL};
    return request->len == 0 || call_in(mirror->repo, mirror, fetch, request, NULL, error);
}

bool mirror_push(const Mirror *mirror, const GString *script, const char *branch, GError **error) {
    g_autofree char *refspec = g_strconcat(MIRROR_NEW_COMMIT ":refs/heads/", branch, NULL);
    const char *const commit[] = {"fast-import", "--quiet", "--force", "--done", NULL};
    const char *const push[] = {"push",
                                "--quiet",
                                "--no-thin",
                                "--no-verify",
                                "--no-signed",
                                "--no-follow-tags",
                                "--recurse-submodules=no",
                                "origin",
                                refspec,
                                NULL};
    return call_in(mirror->repo, mirror, commit, script, NULL, error) &&
           call_in(mirror->repo, mirror, push, NULL, NULL, error);
}

static void tree_entry_clear(gpointer data) {
    TreeEntry *entry = data;
    g_free(entry->id);
    g_free(entry->path);
}

GArray *git_tree_entries(const char *repo, const Mirror *mirror, const char *tree, GError **error) {
    const char *const arguments[] = {"ls-tree", "-r", "-z", "--full-tree", tree, NULL};
    g_auto(Completion) listed = {0};
    if (!call_in(repo, mirror, arguments, NULL, &listed, error))
        return NULL;
    GArray *entries = g_array_new(false, false, sizeof(TreeEntry));
    g_array_set_clear_func(entries, tree_entry_clear);
    g_auto(GStrv) lines = git_split_output(&listed);
    for (char **line = lines; *line; line++) {
        /* MODE TYPE ID, a tab, and the path. */
        const char *type = strchr(*line, ' ') + 1;
        const char *id = strchr(type, ' ') + 1;
        const char *tab = strchr(id, '\t');
        TreeEntry entry = {g_strndup(id, tab - id), g_strdup(tab + 1), g_str_has_prefix(type, "commit"),
                           strtoul(*line, NULL, 8)};
        g_array_append_val(entries, entry);
    }
    return entries;
}

char *git_ancestors(const char *repo, const Mirror *mirror, const char *tip, unsigned limit, GError **error) {
    g_autofree char *most = g_strdup_printf("--max-count=%u", MIN(limit, G_MAXINT));
    const char *const arguments[] = {"rev-list", "--parents", most, tip, "--", NULL};
    g_auto(Completion) listed = {0};
    return call_in(repo, mirror, arguments, NULL, &listed, error) ? g_steal_pointer(&listed.out) : NULL;
}

bool git_read_objects(const char *repo, const Mirror *mirror, const char *mode, const GString *ids,
                      Completion *completion, GError **error) {
    const char *const arguments[] = {"cat-file", "--buffer", mode, NULL};
    return call_in(repo, mirror, arguments, ids, completion, error);
}
