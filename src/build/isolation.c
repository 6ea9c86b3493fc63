#include "build/isolation.h"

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
