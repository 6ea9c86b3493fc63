/* The programs that a build makes, inside its tree and outside it. */
#include "build/build.h"

#include <sys/stat.h>

#include "base/paths.h"

static GStrv command_words(const Suite *suite) {
    GStrv words = NULL;
    return g_shell_parse_argv(suite->run, NULL, &words, NULL) ? words : g_new0(char *, 1);
}

char *suite_program(const Build *build, const Suite *suite) {
    g_auto(GStrv) words = command_words(suite);
    g_autofree char *folder = build_folder(build, suite);
    g_autofree char *whole = *words ? g_canonicalize_filename(*words, folder) : NULL;
    return whole && strchr(*words, '/') ? realpath(whole, NULL) : NULL;
}

static char *describe_program(const char *path) {
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
    if (!file)
        return NULL;
    g_autoptr(GBytes) contents = g_mapped_file_get_bytes(file);
    g_autofree char *checksum = g_compute_checksum_for_bytes(G_CHECKSUM_MD5, contents);
    return g_strconcat(checksum, " ", path, NULL);
}

static bool is_before(struct timespec a, struct timespec b) {
    return a.tv_sec < b.tv_sec || (a.tv_sec == b.tv_sec && a.tv_nsec < b.tv_nsec);
}

static void add_if_written(GHashTable *paths, const char *path, const Build *build, struct timespec since) {
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return;
    /* Some file systems keep whole seconds. */
    if (status.st_ctim.tv_nsec == 0)
        since.tv_nsec = 0;
    if (is_before(status.st_ctim, since) || !file_is_code(path))
        return;
    g_autofree char *real = realpath(path, NULL);
    if (real && !path_within(build->path, real))
        g_hash_table_add(paths, g_steal_pointer(&real));
}

static void add_written_programs(GHashTable *paths, const Build *build, const Suite *suite,
                                 struct timespec since) {
    if (!build->plan->setup && !build->plan->build && !suite->setup && !suite->build)
        return;
    g_auto(GStrv) words = command_words(suite);
    for (char **word = words; *word; word++)
        if (g_path_is_absolute(*word))
            add_if_written(paths, *word, build, since);
    g_auto(GStrv) env = build_environment(build, suite);
    g_autofree char *searched = g_strjoin(":", "/usr/local/lib", g_environ_getenv(env, "PATH"),
                                          g_environ_getenv(env, "LD_LIBRARY_PATH"), NULL);
    g_auto(GStrv) folders = g_strsplit(searched, ":", -1);
    for (char **folder = folders; *folder; folder++) {
        g_auto(GStrv) files = paths_matching(g_path_is_absolute(*folder) ? *folder : build->path, "*");
        for (char **file = files; *file; file++)
            add_if_written(paths, *file, build, since);
    }
}

GStrv find_outside_programs(const Build *build, const GPtrArray *suites, struct timespec since) {
    g_autoptr(GHashTable) paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; suites && i < suites->len; i++)
        add_written_programs(paths, build, suites->pdata[i], since);
    g_autoptr(GStrvBuilder) programs = g_strv_builder_new();
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, paths);
    for (gpointer path; g_hash_table_iter_next(&iterator, &path, NULL);) {
        g_autofree char *program = describe_program(path);
        if (program)
            g_strv_builder_add(programs, program);
    }
    return g_strv_builder_end(programs);
}

const char *overwritten_program(const Build *build) {
    for (char **program = build->outside_programs; program && *program; program++) {
        const char *path = strchr(*program, ' ') + 1;
        g_autofree char *now = describe_program(path);
        if (now && !same(now, *program))
            return path;
    }
    return NULL;
}
