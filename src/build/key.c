#include "build/key.h"

#include <sys/stat.h>

#include "base/file.h"
#include "base/paths.h"
#include "build/manifest.h"
#include "build/stamp.h"

/* Every other variable counts, since a build may read any. These tell only of the terminal, the login or the
 * job. GitHub names the runner's image in ImageOS and ImageVersion, which count. */
static const char passing_names[] =
    "^(_|OLDPWD|SHLVL|COLUMNS|LINES|COLORTERM|LS_COLORS|DISPLAY|WAYLAND_DISPLAY|XAUTHORITY|WINDOWID|"
    "STY|WINDOW|HOSTNAME|GPG_TTY|SESSION_MANAGER|INVOCATION_ID|JOURNAL_STREAM|SYSTEMD_EXEC_PID|"
    "WSL_INTEROP|BENCHGATE_SEED|TERM|TMUX|"
    "(TERM|TMUX|SSH|DBUS|XDG_SESSION|GNOME_TERMINAL|KONSOLE|KITTY|ALACRITTY|WEZTERM|WT|VSCODE)_\\w+|"
    "(GITHUB|RUNNER|ACTIONS)_\\w+|"
    "GATE_(BINARY|STAGE|CONFIG|NAME|VARIANT|SHARD|REPORT|SHA|BASE|CACHE))=";

/* Such a value is often new for each job. A build that has it in its products is not kept. */
static const char credential_names[] =
    "^(\\w*_)?(TOKEN|SECRET|PASSWORD|CREDENTIALS?|(ACCESS|API|PRIVATE|SECRET)_KEY(_ID)?)=";

/* A shorter value would be found by chance. A path names a secret, and is none. */
static const char secret_values[] = "^[^=]*(TOKEN|SECRET|PASS|CREDENTIAL|KEY|AUTH|_PAT(?==))[^=]*=[^/].{7}|"
                                    "://[^/@\\s]+:[^/@\\s]+@";

static bool matches(const char *pattern, const char *variable, GRegexCompileFlags flags) {
    return g_regex_match_simple(pattern, variable, G_REGEX_RAW | G_REGEX_DOTALL | flags, 0);
}

GStrv secret_variables(void) {
    g_autoptr(GStrvBuilder) secrets = g_strv_builder_new();
    g_auto(GStrv) env = g_get_environ();
    for (char **variable = env; *variable; variable++)
        if (strchr(*variable, '=') && matches(secret_values, *variable, G_REGEX_CASELESS))
            g_strv_builder_add(secrets, *variable);
    return g_strv_builder_end(secrets);
}

static void add_state(GChecksum *sum, States *states, const char *path) {
    g_autofree char *real = realpath(path, NULL), *state = real ? state_of(states, real) : NULL;
    checksum_add(sum, real);
    checksum_add(sum, state);
}

/* A program or a library that is new in one of these folders could be found before the one that was read. */
static void add_search_path(GChecksum *sum, States *states, const char *value) {
    g_auto(GStrv) folders = g_strsplit(value, ":", -1);
    for (char **folder = folders; *folder; folder++)
        if (g_path_is_absolute(*folder))
            add_state(sum, states, *folder);
}

static int by_text(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static void add_commands(GChecksum *sum, States *states, const Build *build, const Suite *suite) {
    g_autofree char *commands =
        g_strconcat(build->plan->build ? build->plan->build : "", "\n", suite ? suite->build : NULL, NULL);
    g_auto(GStrv) env = build_environment(build, suite);
    qsort(env, g_strv_length(env), sizeof *env, by_text);
    for (char **variable = env; *variable; variable++) {
        g_autofree char *name = g_strndup(*variable, strcspn(*variable, "="));
        g_autofree char *plain = g_strconcat("$", name, NULL), *braced = g_strconcat("${", name, NULL);
        bool is_named = strstr(commands, plain) || strstr(commands, braced);
        if (!is_named && (matches(passing_names, *variable, 0) || matches(credential_names, *variable, 0)))
            continue;
        checksum_add(sum, *variable);
        if (g_str_has_suffix(name, "PATH") && (*variable)[strlen(name)])
            add_search_path(sum, states, *variable + strlen(name) + 1);
    }
}

/* A compiler may build for the very processor that it runs on, and a build may look for a library that was
 * not installed the last time. */
static void add_machine(GChecksum *sum, States *states) {
    static const char *const paths[] = {"/etc/os-release",
                                        "/etc/ld.so.cache",
                                        "/var/lib/dpkg/status",
                                        "/var/lib/rpm/rpmdb.sqlite",
                                        "/var/lib/pacman/local",
                                        "/lib/apk/db/installed",
                                        "/usr/local/include",
                                        "/usr/local/lib",
                                        "/usr/local/lib/cmake",
                                        "/usr/local/lib/pkgconfig",
                                        "/opt"};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++)
        add_state(sum, states, paths[i]);
    g_autofree char *cpuinfo = NULL;
    g_auto(GStrv) lines =
        g_strsplit(g_file_get_contents("/proc/cpuinfo", &cpuinfo, NULL, NULL) ? cpuinfo : "", "\n", -1);
    for (char **line = lines; *line && **line; line++)
        if (matches("^(model|flags|Features|CPU part)", *line, 0))
            checksum_add(sum, *line);
}

static void add_shared(GChecksum *sum, States *states, const char *path, GHashTable *seen) {
    char *real = realpath(path, NULL);
    if (!real || !g_hash_table_add(seen, real))
        return;
    add_state(sum, states, path);
    g_auto(GStrv) names = g_file_test(path, G_FILE_TEST_IS_DIR) ? folder_list(path, NULL) : NULL;
    for (char **name = names; name && *name; name++) {
        g_autofree char *inner = g_build_filename(path, *name, NULL);
        if (!same(*name, "__pycache__") && !same(*name, ".git"))
            add_shared(sum, states, inner, seen);
    }
}

char *key_of(const Build *build, const BuildSpec *spec, const GArray *listing, States *states) {
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    /* The head's `harness` files count by what they hold, as inputs, and not by their commit. */
    BuildSpec own = *spec;
    own.harness = NULL;
    g_autofree char *stamp = stamp_of(&own);
    checksum_add(sum, BENCHGATE_VERSION);
    checksum_add(sum, stamp);
    checksum_add(sum, build->has_other_harness ? "other harness" : NULL);
    add_machine(sum, states);
    add_commands(sum, states, build, NULL);
    for (size_t i = 0; i < spec->suites->len; i++)
        if (((const Suite *)spec->suites->pdata[i])->build)
            add_commands(sum, states, build, spec->suites->pdata[i]);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (char *const *share = spec->policy->share; share && *share; share++) {
        g_auto(GStrv) paths = paths_matching(build->checkout, *share);
        for (char **path = paths; *path; path++)
            add_shared(sum, states, *path, seen);
    }
    for (size_t i = 0; i < listing->len; i++) {
        const Item *item = item_at(listing, i);
        if (path_within(build->path, item->path)) {
            g_autofree char *entry = g_strdup_printf("%o %s", item->mode, item->path);
            checksum_add(sum, entry);
            checksum_add(sum, item->state);
        }
    }
    return g_strndup(g_checksum_get_string(sum), 32);
}
