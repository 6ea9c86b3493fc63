/* The variables that keep one side's code apart from the other's. */
#include "build/build.h"

#include "base/paths.h"
#include "sys/process.h"

static bool has_file(const char *folder, const char *pattern) {
    g_auto(GStrv) found = paths_matching(folder, pattern);
    return *found != NULL;
}

/* Where cargo would put it with no setting, so that commands which name target/ still work. */
static GStrv with_cargo_target(GStrv env, const Build *build, const char *folder) {
    bool is_at_root = has_file(build->path, "Cargo.toml"), is_here = has_file(folder, "Cargo.toml");
    bool is_elsewhere = !is_at_root && !is_here && has_file(build->path, "*/Cargo.toml");
    if (is_elsewhere && !g_environ_getenv(env, "CARGO_TARGET_DIR") &&
        !g_environ_getenv(env, "CARGO_BUILD_TARGET_DIR"))
        return env;
    g_autofree char *target = g_build_filename(is_here && !is_at_root ? folder : build->path, "target", NULL);
    return g_environ_setenv(env, "CARGO_TARGET_DIR", target, true);
}

/* Entries that point into the user's checkout are made to point into this side. */
static GStrv with_search_path(GStrv env, const Build *build, const char *name, const char *first) {
    const char *inherited = g_environ_getenv(env, name);
    g_auto(GStrv) entries = g_strsplit(inherited ? inherited : "", ":", -1);
    g_autoptr(GString) value = g_string_new(first);
    for (char **entry = entries; *entry; entry++) {
        const char *inside = build->checkout && !path_within(build->path, *entry)
                                 ? path_within(build->checkout, *entry)
                                 : NULL;
        g_autofree char *own = inside ? g_build_filename(build->path, inside, NULL) : NULL;
        /* Dependencies installed in the checkout have no counterpart in the tree, so the entry stays too. */
        if (own)
            g_string_append_printf(value, "%s%s", value->len ? ":" : "", own);
        g_string_append_printf(value, "%s%s", value->len ? ":" : "", *entry);
    }
    return value->len ? g_environ_setenv(env, name, value->str, true) : env;
}

/* An installed package may have compiled parts that its source folder, put first on the path, would hide. */
static bool installs(const Plan *plan, const Suite *suite) {
    const char *commands[] = {plan->setup, plan->build, suite ? suite->setup : NULL,
                              suite ? suite->build : NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        if (commands[i] && (strstr(commands[i], "install") || strstr(commands[i], "uv sync")))
            return true;
    return false;
}

static char *own_python_path(const Build *build, const Suite *suite) {
    if (installs(build->plan, suite))
        return g_strdup("");
    return has_file(build->path, "src/*/__init__.py") || has_file(build->path, "src/*.py")
               ? g_strdup_printf("%s/src:%s", build->path, build->path)
               : g_strdup(build->path);
}

static char *expand_variables(const char *text, GStrv env) {
    GString *expanded = g_string_new(NULL);
    for (const char *start, *end; (start = strstr(text, "${")) && (end = strchr(start, '}'));
         text = end + 1) {
        g_autofree char *name = g_strndup(start + 2, end - start - 2);
        const char *value = g_environ_getenv(env, name);
        g_string_append(g_string_append_len(expanded, text, start - text), value ? value : "");
    }
    return g_string_free(g_string_append(expanded, text), false);
}

static GStrv with_settings(GStrv env, char *const *settings) {
    for (; settings && *settings; settings++) {
        g_auto(GStrv) parts = g_strsplit(*settings, "=", 2);
        g_autofree char *value = expand_variables(parts[1], env);
        env = g_environ_setenv(env, parts[0], value, true);
    }
    return env;
}

GStrv build_environment(const Build *build, const Suite *suite) {
    g_autofree char *folder = build_folder(build, suite), *python_path = own_python_path(build, suite);
    GStrv env = environment_for_children();
    env = g_environ_setenv(env, "BENCHGATE_SIDE", side_words[build->side], true);
    env = g_environ_setenv(env, "BENCHGATE_TREE", build->path, true);
    env = g_environ_setenv(env, "BENCHGATE_VARIANT", build->variant ? build->variant : "", true);
    env = g_environ_setenv(env, "PWD", folder, true);
    env = with_cargo_target(env, build, folder);
    env = with_search_path(env, build, "PYTHONPATH", python_path);
    env = with_search_path(env, build, "LD_LIBRARY_PATH", "");
    bool has_server = suite && suite->serve;
    env = has_server ? g_environ_setenv(env, "PORT", PORT_PLACEHOLDER, true) : env;
    env = with_settings(with_settings(env, build->plan->env), suite ? suite->env : NULL);
    return has_server ? g_environ_unsetenv(env, "PORT") : env;
}
