#include "build/installed.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/paths.h"

static char *bytecode_folder(const Tree *tree) {
    return g_build_filename(tree->scratch, "bytecode", NULL);
}

GStrv with_module_list(GStrv env, const Tree *tree) {
    g_autofree char *folder = bytecode_folder(tree);
    return g_environ_setenv(g_environ_unsetenv(env, "PYTHONDONTWRITEBYTECODE"), "PYTHONPYCACHEPREFIX", folder,
                            true);
}

void forget_module_list(const Tree *tree) {
    g_autofree char *folder = bytecode_folder(tree);
    path_remove(folder, NULL);
}

/* The module's path below the entry of sys.path that gave it, if that is an installation. */
static const char *installed_name(const char *source) {
    const char *packages = g_strrstr(source, "-packages/");
    const char *name = packages ? packages + strlen("-packages/") : NULL,
               *egg = name ? strstr(name, ".egg/") : NULL;
    return egg ? egg + strlen(".egg/") : name;
}

static bool is_projects_own(const Tree *tree, const Suite *suite, const char *source) {
    static const char *const layouts[] = {".", "src", "lib", "python"};
    const char *name = installed_name(source);
    g_autofree char *folder = tree_folder(tree, suite);
    for (size_t i = 0; name && i < 2 * G_N_ELEMENTS(layouts); i++) {
        g_autofree char *own = g_build_filename(i % 2 ? folder : tree->path, layouts[i / 2], name, NULL);
        if (access(own, F_OK) == 0)
            return true;
    }
    return false;
}

/* Walks the head's bytecode below `source_folder`, which mirrors the sources' own paths. */
static char *find_common_module(const Tree *base, const Tree *head, const Suite *suite,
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

char *module_of_both_sides(const Tree *base, const Tree *head, const Suite *suite) {
    return find_common_module(base, head, suite, "/");
}

static GStrv command_words(const Suite *suite) {
    GStrv words = NULL;
    return g_shell_parse_argv(suite->run, NULL, &words, NULL) ? words : g_new0(char *, 1);
}

char *suite_program(const Tree *tree, const Suite *suite) {
    g_auto(GStrv) words = command_words(suite);
    g_autofree char *folder = tree_folder(tree, suite);
    g_autofree char *whole = *words ? g_canonicalize_filename(*words, folder) : NULL;
    return whole && strchr(*words, '/') ? realpath(whole, NULL) : NULL;
}

static void add_if_written(GStrvBuilder *programs, const char *path, const Tree *tree) {
    struct stat status;
    if (stat(path, &status) != 0 || status.st_ctime < tree->made || !S_ISREG(status.st_mode) ||
        !file_is_code(path))
        return;
    g_autofree char *real = realpath(path, NULL);
    g_autoptr(GMappedFile) file =
        real && !path_within(tree->path, real) ? g_mapped_file_new(real, false, NULL) : NULL;
    if (!file)
        return;
    g_autoptr(GBytes) contents = g_mapped_file_get_bytes(file);
    g_autofree char *checksum = g_compute_checksum_for_bytes(G_CHECKSUM_MD5, contents);
    g_autofree char *entry = g_strconcat(real, "\n", checksum, NULL);
    g_strv_builder_add(programs, entry);
}

GStrv outside_programs(const Tree *tree, const Suite *suite) {
    g_autoptr(GStrvBuilder) programs = g_strv_builder_new();
    if (!tree->plan->setup && !tree->plan->build && !suite->setup && !suite->build)
        return g_strv_builder_end(programs);
    g_auto(GStrv) words = command_words(suite), env = tree_environment(tree, suite);
    for (char **word = words; *word; word++)
        if (g_path_is_absolute(*word))
            add_if_written(programs, *word, tree);
    g_autofree char *searched = g_strjoin(":", "/usr/local/lib", g_environ_getenv(env, "PATH"),
                                          g_environ_getenv(env, "LD_LIBRARY_PATH"), NULL);
    g_auto(GStrv) folders = g_strsplit(searched, ":", -1);
    for (char **folder = folders; *folder; folder++) {
        g_auto(GStrv) paths = paths_matching(g_path_is_absolute(*folder) ? *folder : tree->path, "*");
        for (char **path = paths; *path; path++)
            add_if_written(programs, *path, tree);
    }
    return g_strv_builder_end(programs);
}

char *overwritten_program(char *const *earlier, char *const *now) {
    for (; *now; now++) {
        size_t length = strcspn(*now, "\n");
        for (char *const *then = earlier; then && *then; then++)
            if (strncmp(*now, *then, length + 1) == 0 && !same(*now, *then))
                return g_strndup(*now, length);
    }
    return NULL;
}
