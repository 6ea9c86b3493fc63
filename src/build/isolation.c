#include "build/isolation.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/paths.h"

static char *bytecode_folder(const Build *build) {
    return g_build_filename(build->scratch, "bytecode", NULL);
}

GStrv with_module_list(GStrv env, const Build *build) {
    g_autofree char *folder = bytecode_folder(build);
    return g_environ_setenv(g_environ_unsetenv(env, "PYTHONDONTWRITEBYTECODE"), "PYTHONPYCACHEPREFIX", folder,
                            true);
}

void forget_module_list(const Build *build) {
    g_autofree char *folder = bytecode_folder(build);
    path_remove(folder, NULL);
}

/* The module's path below the entry of sys.path that gave it, if that is an installation. */
static const char *installed_name(const char *source) {
    const char *packages = g_strrstr(source, "-packages/");
    const char *name = packages ? packages + strlen("-packages/") : NULL,
               *egg = name ? strstr(name, ".egg/") : NULL;
    return egg ? egg + strlen(".egg/") : name;
}

static bool is_projects_own(const Build *build, const Suite *suite, const char *source) {
    static const char *const layouts[] = {".", "src", "lib", "python"};
    const char *name = installed_name(source);
    g_autofree char *folder = build_folder(build, suite);
    for (size_t i = 0; name && i < 2 * G_N_ELEMENTS(layouts); i++) {
        g_autofree char *own = g_build_filename(i % 2 ? folder : build->path, layouts[i / 2], name, NULL);
        if (access(own, F_OK) == 0)
            return true;
    }
    return false;
}

/* Walks the head's bytecode below `source_folder`, which mirrors the sources' own paths. */
static char *find_common_module(const Build *base, const Build *head, const Suite *suite,
                                const char *source_folder) {
    g_autofree char *head_root = bytecode_folder(head), *base_root = bytecode_folder(base);
    g_autofree char *folder = g_build_filename(head_root, source_folder, NULL);
    g_auto(GStrv) names = folder_list(folder, NULL);
    char *found = NULL;
    for (char **name = names; name && *name && !found; name++) {
        g_autofree char *path = g_build_filename(source_folder, *name, NULL),
                        *twin = g_build_filename(base_root, path, NULL);
        if (access(twin, F_OK) != 0)
            continue;
        g_autofree char *source =
            g_strdup_printf("%s/%.*s.py", source_folder, (int)strcspn(*name, "."), *name);
        if (!g_str_has_suffix(*name, ".pyc"))
            found = find_common_module(base, head, suite, path);
        else if (is_projects_own(head, suite, source))
            found = g_steal_pointer(&source);
    }
    return found;
}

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

/* A program that the build wrote outside its tree, and that another build has written since; or NULL. */
static const char *overwritten_program(const Build *build) {
    for (char **program = build->outside_programs; program && *program; program++) {
        const char *path = strchr(*program, ' ') + 1;
        g_autofree char *now = describe_program(path);
        if (now && !same(now, *program))
            return path;
    }
    return NULL;
}

bool isolation_check(const Build *base, const Build *head, const Suite *const suites[SIDE_COUNT],
                     GArray *issues, GError **error) {
    g_autofree char *module = find_common_module(base, head, suites[SIDE_HEAD], "/");
    if (module)
        return fail(error,
                    "both sides load '%s', so they run the same code; install each side apart, as in "
                    "'setup: python -m venv .venv && .venv/bin/pip install .'",
                    module);
    const char *overwritten = overwritten_program(head);
    if (!overwritten)
        overwritten = overwritten_program(base);
    if (overwritten)
        return fail(error,
                    "both sides' builds write '%s', so both would run the same code; build inside the "
                    "tree, or put $BENCHGATE_SIDE in the path",
                    overwritten);
    g_autofree char *base_program = suite_program(base, suites[SIDE_BASE]);
    g_autofree char *head_program = suite_program(head, suites[SIDE_HEAD]);
    const char *relative = head_program ? path_within(head->path, head_program) : NULL;
    if (base_program && relative && file_is_elf(base_program) && files_equal(base_program, head_program))
        issues_add(issues, &(Issue){ISSUE_SAME_PROGRAM, .detail = relative});
    return true;
}
