/* Installs the hook and the stand-in of src/inject, and points commands at them. */
#include "build/build.h"

#include <unistd.h>

#include "base/file.h"
#include "base/paths.h"
#include "build/preload.h"
#include "inject/link_record.h"

#include "assets/hook.so.inc"
#include "assets/stand_in.inc"

static char *path_of(const Build *build, const char *name) {
    return g_build_filename(build->scratch, WATCH_FOLDER, name, NULL);
}

char *link_watch_records(const Build *build, LinkTime time) {
    return path_of(build, time == LINKED_IN_BUILD ? "build" : "run");
}

char *link_watch_go_packages(const Build *build) {
    return path_of(build, "go-packages");
}

static bool has_go_module(const Build *build) {
    static const char *const patterns[] = {"go.mod", "*/go.mod", "*/*/go.mod", "*.go"};
    for (size_t i = 0; i < G_N_ELEMENTS(patterns); i++) {
        g_auto(GStrv) found = paths_matching(build->path, patterns[i]);
        if (*found)
            return true;
    }
    return false;
}

void link_watch_install(const Build *build) {
    g_autofree char *built = link_watch_records(build, LINKED_IN_BUILD), *bin = path_of(build, "bin");
    g_autofree char *run = link_watch_records(build, LINKED_IN_RUN), *go = path_of(build, "bin/go");
    g_autofree char *program = path_of(build, "stand-in"), *hook = path_of(build, "hook.so");
    /* The hook comes last, and stands for all. */
    bool is_ready = folder_make(built, NULL) && folder_make(run, NULL) && folder_make(bin, NULL) &&
                    g_file_set_contents_full(program, stand_in, sizeof stand_in - 1, G_FILE_SET_CONTENTS_NONE,
                                             0755, NULL) &&
                    (!has_go_module(build) || symlink(program, go) == 0);
    if (is_ready)
        g_file_set_contents_full(hook, hook_so, sizeof hook_so - 1, G_FILE_SET_CONTENTS_CONSISTENT, 0755,
                                 NULL);
}

/* Go's tools are static, so the hook cannot reach them. */
static GStrv with_go_stand_in(const Build *build, GStrv env) {
    g_autofree char *bin = path_of(build, "bin"), *go = path_of(build, "bin/go");
    g_autofree char *real = g_file_test(go, G_FILE_TEST_EXISTS) ? g_find_program_in_path("go") : NULL;
    return real && g_environ_getenv(env, "PATH") ? environment_with_path(build, env, "PATH", bin) : env;
}

GStrv link_watch_environment(const Build *build, LinkTime time, GStrv env) {
    g_autofree char *program = path_of(build, "stand-in"), *hook = path_of(build, "hook.so");
    g_autofree char *records = link_watch_records(build, time);
    if (!g_file_test(hook, G_FILE_TEST_EXISTS))
        return env;
    env = g_environ_setenv(env, STAND_IN_VARIABLE, program, true);
    env = g_environ_setenv(env, RECORDS_VARIABLE, records, true);
    return with_go_stand_in(build, environment_with_preload(build, env, hook));
}

GStrv link_watch_go_environment(const Build *build, GStrv env) {
    g_autofree char *packages = link_watch_go_packages(build);
    if (!g_file_test(packages, G_FILE_TEST_EXISTS))
        return env;
    return with_go_stand_in(build, g_environ_setenv(env, GO_PACKAGES_VARIABLE, packages, true));
}
