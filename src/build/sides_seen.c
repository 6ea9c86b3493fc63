#include "build/sides_seen.h"

#include <unistd.h>

#include "base/paths.h"

bool path_is_systems(const char *path) {
    static const char *const folders[] = {"/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc"};
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++)
        if (path_within(folders[i], path))
            return !path_within("/usr/local", path);
    return false;
}

bool path_is_in_installation(const char *path) {
    static const char *const marks[] = {"-packages/", "/node_modules/", "/lib/python", "/lib/ruby/",
                                        "/gems/",     "/toolchains/",   "/pkg/tool/",  "/.m2/",
                                        "/.gradle/",  "/.nuget/",       "/bin/python", "/libpython",
                                        "/bin/node",  "/bin/ruby"};
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++)
        if (strstr(path, marks[i]))
            return true;
    return path_is_systems(path);
}

char *side_path(const SidesSeen *seen, Side side, const char *relative) {
    return g_build_filename(seen->builds[side]->path, relative, NULL);
}

bool side_has(const SidesSeen *seen, Side side, const char *relative) {
    g_autofree char *path = side_path(seen, side, relative);
    return access(path, F_OK) == 0;
}

bool side_used(const SidesSeen *seen, Side side, const char *relative) {
    g_autofree char *path = side_path(seen, side, relative);
    return footprint_use(seen->footprints[side], path) != 0;
}

bool is_unused(const SidesSeen *seen, const char *relative) {
    return !side_used(seen, SIDE_BASE, relative) && !side_used(seen, SIDE_HEAD, relative);
}

bool side_used_a_difference(const SidesSeen *seen, Side side) {
    g_autoptr(GList) paths = footprint_paths(seen->footprints[side]);
    for (const GList *path = paths; path; path = path->next) {
        const char *relative = path_within(seen->builds[side]->path, path->data);
        bool is_output = footprint_use(seen->footprints[side], path->data) & USE_WRITTEN;
        if (relative && !is_output && *relative != '.' && side_has(seen, side, relative) &&
            inventory_differs(seen->inventory, relative))
            return true;
    }
    return false;
}

static bool has_extension(const char *path, const char *const *extensions) {
    const char *dot = strrchr(basename(path), '.');
    return dot && g_strv_contains(extensions, dot + 1);
}

bool is_prose_or_setting(const char *path) {
    static const char *const extensions[] = {"md",   "rst", "txt", "html", "yml",   "yaml", "toml",
                                             "json", "cfg", "ini", "lock", "cmake", NULL};
    const char *name = basename(path);
    return has_extension(path, extensions) || *name == '.' || strspn(name, G_CSET_A_2_Z "_-") == strlen(name);
}

bool needs_compiling(const char *path) {
    static const char *const extensions[] = {"c",   "cc",  "cpp",   "cxx", "h",    "hpp", "cu",
                                             "cuh", "rs",  "go",    "zig", "java", "kt",  "cs",
                                             "f90", "pyx", "swift", "ts",  NULL};
    return has_extension(path, extensions);
}

const char *source_opened(const SidesSeen *seen, Side side, unsigned marks) {
    g_autoptr(GPtrArray) sources = sources_with(seen->builds[side]->sources, marks, true);
    for (size_t i = 0; i < sources->len; i++) {
        const char *source = sources->pdata[i];
        if (!is_prose_or_setting(source) && is_unused(seen, source) &&
            inventory_differs(seen->inventory, source))
            return source;
    }
    return NULL;
}

const char *source_passed_over(const SidesSeen *seen, Side side) {
    unsigned marks = OPENED_IN_SETUP | OPENED_IN_BUILD;
    g_autoptr(GPtrArray) unread = sources_with(seen->builds[side]->sources, marks, false);
    g_autoptr(GPtrArray) read = sources_with(seen->builds[!side]->sources, marks, true);
    for (size_t i = 0; i < unread->len; i++) {
        const char *source = unread->pdata[i];
        if (needs_compiling(source) && g_ptr_array_find_with_equal_func(read, source, g_str_equal, NULL) &&
            is_unused(seen, source) && inventory_differs(seen->inventory, source))
            return side_used_a_difference(seen, side) ? NULL : source;
    }
    return NULL;
}

static bool was_opened(const Sources *sources, const char *source) {
    g_autoptr(GPtrArray) opened = sources_with(sources, OPENED_IN_SETUP | OPENED_IN_BUILD, true);
    return g_ptr_array_find_with_equal_func(opened, source, g_str_equal, NULL);
}

/* An editor may open a file at the wrong moment, but hardly during both builds. */
const char *source_from_checkout(const SidesSeen *seen) {
    const Build *base = seen->builds[SIDE_BASE], *head = seen->builds[SIDE_HEAD];
    g_autoptr(GPtrArray) opened = sources_with(head->checkout_sources, OPENED_IN_BUILD, true);
    for (size_t i = 0; i < opened->len; i++) {
        const char *source = opened->pdata[i];
        if (needs_compiling(source) && was_opened(base->checkout_sources, source) &&
            !was_opened(base->sources, source) && !was_opened(head->sources, source) &&
            is_unused(seen, source))
            return source;
    }
    return NULL;
}
