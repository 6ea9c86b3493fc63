#include "support/sandbox.h"

#include <sys/stat.h>
#include <sys/wait.h>

#include "base/file.h"

/* The last four settings spare git the work that a repository of a few seconds has no use for. */
static const char git_config[] = "[user]\nname = test\nemail = test@example.invalid\n"
                                 "[protocol \"file\"]\nallow = always\n"
                                 "[init]\ndefaultBranch = main\ntemplateDir =\n"
                                 "[core]\nfsync = none\n"
                                 "[maintenance]\nauto = false\n"
                                 "[receive]\nautoGc = false\n";

void sandbox_setenv(Sandbox *sandbox, const char *name, const char *value) {
    sandbox->env =
        value ? g_environ_setenv(sandbox->env, name, value, true) : g_environ_unsetenv(sandbox->env, name);
}

Sandbox *sandbox_new(void) {
    Sandbox *sandbox = g_new0(Sandbox, 1);
    sandbox->root = g_dir_make_tmp("benchgate-test-XXXXXX", NULL);
    cr_assert(sandbox->root);
    sandbox->repo = g_build_filename(sandbox->root, "repo", NULL);
    g_autofree char *binaries = g_path_get_dirname(BENCHGATE_BINARY);
    g_autofree char *path = g_strconcat(binaries, ":", g_getenv("PATH"), NULL);
    const char *const settings[][2] = {
        {"PATH", path},
        {"HOME", sandbox->root},
        {"ROOT", sandbox->root},
        /* No server listens on port 1; a test that needs the API starts its own. */
        {"GITHUB_API_URL", "http://127.0.0.1:1"},
        {"GIT_CONFIG_NOSYSTEM", "1"},
        {"ASAN_OPTIONS", "exitcode=99"},
        {"UBSAN_OPTIONS", "exitcode=99:print_stacktrace=1"},
        {"G_SLICE", "always-malloc"},
        {"G_DEBUG", "fatal-warnings"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++)
        sandbox_setenv(sandbox, settings[i][0], settings[i][1]);
    cr_assert(folder_make(sandbox->repo, NULL));
    sandbox_write(sandbox, "../.gitconfig", git_config);
    assert_exits(0, sandbox, "git init -q");
    return sandbox;
}

void sandbox_free(Sandbox *sandbox) {
    path_remove(sandbox->root, NULL);
    g_free(sandbox->root);
    g_free(sandbox->repo);
    g_strfreev(sandbox->env);
    g_free(sandbox->out);
    g_free(sandbox->err);
    g_free(sandbox);
}

int sandbox_run(Sandbox *sandbox, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *script = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_clear_pointer(&sandbox->out, g_free);
    g_clear_pointer(&sandbox->err, g_free);
    int status = 0;
    cr_assert(g_spawn_sync(sandbox->repo, (char *[]){"/bin/sh", "-c", script, NULL}, sandbox->env,
                           G_SPAWN_DEFAULT, NULL, NULL, &sandbox->out, &sandbox->err, &status, NULL));
    sandbox->status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    return sandbox->status;
}

void sandbox_write(Sandbox *sandbox, const char *path, const char *text) {
    g_autofree char *whole = g_canonicalize_filename(path, sandbox->repo);
    cr_assert(file_write(whole, text, NULL), "cannot write %s", whole);
    if (g_str_has_prefix(text, "#!"))
        chmod(whole, 0755);
}

char *sandbox_read(Sandbox *sandbox, const char *path) {
    g_autofree char *whole = g_canonicalize_filename(path, sandbox->repo);
    char *text = NULL;
    cr_assert(g_file_get_contents(whole, &text, NULL, NULL), "cannot read %s", whole);
    return text;
}

cJSON *sandbox_read_json(Sandbox *sandbox, const char *path) {
    g_autofree char *text = sandbox_read(sandbox, path);
    cJSON *document = json_parse(text, NULL);
    cr_assert(document, "%s is not JSON:\n%s", path, text);
    return document;
}

void sandbox_commit(Sandbox *sandbox, const char *message) {
    g_autofree char *quoted = g_shell_quote(message);
    assert_exits(0, sandbox, "git add -A && git commit -q --allow-empty -m %s", quoted);
}
