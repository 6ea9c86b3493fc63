/* The variables and settings that git runs under. */
#include <sys/mman.h>
#include <unistd.h>

#include "base/paths.h"
#include "git/command.h"

static char *token_server, *token_header;

void git_use_token(const char *server_url, const char *token) {
    g_clear_pointer(&token_server, g_free);
    g_clear_pointer(&token_header, g_free);
    if (!token || !*token)
        return;
    g_autofree char *credentials = g_strconcat("x-access-token:", token, NULL);
    g_autofree char *encoded = g_base64_encode((const guchar *)credentials, strlen(credentials));
    token_server = g_strdup(server_url);
    token_header = g_strconcat("AUTHORIZATION: basic ", encoded, NULL);
}

bool git_has_token(void) {
    return token_server != NULL;
}

bool git_has_lfs(void) {
    g_autofree char *program = g_find_program_in_path("git-lfs");
    return program != NULL;
}

/* As `git -c` hands a setting on. These outrank every file, and GIT_CONFIG_COUNT too. */
static void add_setting(GString *settings, const char *key, const char *value) {
    g_autofree char *quoted_key = g_shell_quote(key), *quoted_value = g_shell_quote(value);
    g_string_append_printf(settings, "%s%s=%s", settings->len ? " " : "", quoted_key, quoted_value);
}

static void add_token(GString *settings, bool prefers_https) {
    g_autofree char *key = g_strdup_printf("http.%s/.extraheader", token_server), *host = NULL;
    /* An empty value drops a header that the checkout persisted; GitHub refuses two. */
    add_setting(settings, key, "");
    add_setting(settings, key, token_header);
    if (!prefers_https || !g_uri_split_network(token_server, G_URI_FLAGS_NONE, NULL, &host, NULL, NULL))
        return;
    g_autofree char *rewrite = g_strdup_printf("url.%s/.insteadOf", token_server);
    g_autofree char *short_form = g_strdup_printf("git@%s:", host);
    g_autofree char *long_form = g_strdup_printf("ssh://git@%s/", host);
    add_setting(settings, rewrite, short_form);
    add_setting(settings, rewrite, long_form);
}

static const char *const usual_settings[][2] = {
    {"core.hooksPath", "/dev/null"}, {"gc.auto", "0"},
    {"maintenance.auto", "false"},   {"core.useReplaceRefs", "false"},
    {"core.fsmonitor", "false"},     {"core.untrackedCache", "false"},
    {"core.trustctime", "true"},     {"core.checkStat", "default"},
};

static const char *const tree_settings[][2] = {
    {"core.sparseCheckout", "false"},
    {"index.sparse", "false"},
    {"core.autocrlf", "false"},
    {"core.eol", "lf"},
    {"core.safecrlf", "false"},
    {"core.symlinks", "true"},
    {"core.fileMode", "true"},
    {"core.ignoreCase", "false"},
    {"core.ignoreStat", "false"},
    {"core.attributesFile", "/dev/null"},
    {"attr.tree", ""},
    {"submodule.recurse", "false"},
    {"clone.rejectShallow", "false"},
};

static GStrv with_settings(GStrv env, const GitCall *call) {
    g_autoptr(GString) settings = g_string_new(g_environ_getenv(env, "GIT_CONFIG_PARAMETERS"));
    for (size_t i = 0; i < G_N_ELEMENTS(usual_settings); i++)
        add_setting(settings, usual_settings[i][0], usual_settings[i][1]);
    for (size_t i = 0; call->is_own_tree && i < G_N_ELEMENTS(tree_settings); i++)
        add_setting(settings, tree_settings[i][0], tree_settings[i][1]);
    if (call->is_own_tree) {
        /* LFS works whether or not the user has run `git lfs install`. Without it, pointers stay. */
        bool has_lfs = git_has_lfs();
        add_setting(settings, "filter.lfs.process", has_lfs ? "git-lfs filter-process" : "");
        add_setting(settings, "filter.lfs.smudge", has_lfs ? "git-lfs smudge -- %f" : "");
        add_setting(settings, "filter.lfs.clean", has_lfs ? "git-lfs clean -- %f" : "");
        add_setting(settings, "filter.lfs.required", has_lfs ? "true" : "false");
    }
    if (token_server)
        add_token(settings, call->prefers_https);
    return g_environ_setenv(env, "GIT_CONFIG_PARAMETERS", settings->str, true);
}

static bool is_in_actions_workspace(void) {
    const char *named = g_getenv("GITHUB_WORKSPACE");
    g_autofree char *workspace = named ? realpath(named, NULL) : NULL, *here = realpath(".", NULL);
    return workspace && here && path_within(workspace, here);
}

static void add_include(GString *config, const char *path) {
    g_autofree char *whole = g_canonicalize_filename(path, NULL);
    g_autoptr(GString) quoted = g_string_new(whole);
    g_string_replace(quoted, "\\", "\\\\", 0);
    g_string_replace(quoted, "\"", "\\\"", 0);
    g_string_append_printf(config, "[include]\npath = \"%s\"\n", quoted->str);
}

/* In a `container:` job the workspace is another user's, and git refuses it. Before 2.38 only a global config
 * can say otherwise, so this gives the path of one, in memory, that includes the user's. NULL elsewhere. */
static const char *trusting_config(void) {
    static char path[64];
    if (*path || !is_in_actions_workspace())
        return *path ? path : NULL;
    g_autoptr(GString) config = g_string_new(NULL);
    g_autofree char *newer = g_build_filename(g_get_user_config_dir(), "git", "config", NULL);
    g_autofree char *older = g_build_filename(g_get_home_dir(), ".gitconfig", NULL);
    const char *named = g_getenv("GIT_CONFIG_GLOBAL");
    const char *const own[] = {named ? named : newer, named ? NULL : older};
    for (size_t i = 0; i < G_N_ELEMENTS(own); i++)
        if (own[i] && access(own[i], R_OK) == 0)
            add_include(config, own[i]);
    g_string_append(config, "[safe]\ndirectory = *\n");
    int file = memfd_create("gitconfig", MFD_CLOEXEC);
    if (file < 0 || write(file, config->str, config->len) != (ssize_t)config->len)
        return NULL;
    g_snprintf(path, sizeof path, "/proc/%d/fd/%d", getpid(), file);
    return path;
}

GStrv git_environment(const GitCall *call) {
    static const char *const withheld[] = {
        "GIT_CONFIG",          "GIT_NAMESPACE",         "GIT_ATTR_SOURCE",
        "GIT_NO_LAZY_FETCH",   "GIT_GLOB_PATHSPECS",    "GIT_NOGLOB_PATHSPECS",
        "GIT_ICASE_PATHSPECS", "GIT_LITERAL_PATHSPECS", "GIT_DIFF_OPTS",
    };
    const char *const variables[][2] = {
        {"GIT_TERMINAL_PROMPT", "0"},
        {"GIT_OPTIONAL_LOCKS", "0"},
        {"GIT_NO_REPLACE_OBJECTS", "1"},
        {"GIT_GRAFT_FILE", ""},
        {"LC_ALL", "C"},
        {"GIT_CONFIG_GLOBAL", trusting_config()},
        {"GIT_DIR", call->git_dir},
        {"GIT_COMMON_DIR", call->common_dir},
        {"GIT_ATTR_NOSYSTEM", call->is_own_tree ? "1" : NULL},
        {"GIT_TEMPLATE_DIR", call->is_own_tree ? "" : NULL},
    };
    GStrv env = environment_for_children();
    for (size_t i = 0; i < G_N_ELEMENTS(withheld); i++)
        env = g_environ_unsetenv(env, withheld[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++)
        if (variables[i][1])
            env = g_environ_setenv(env, variables[i][0], variables[i][1], true);
    return with_settings(env, call);
}
