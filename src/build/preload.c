#include "build/preload.h"

#include <fcntl.h>
#include <unistd.h>

#include "inject/link_record.h"

/* A colon or a space would split a list of paths. Such a path is given by way of a folder that stays open for
 * as long as benchgate runs. */
static char *listable(const Build *build, const char *path) {
    static GHashTable *descriptors;
    if (!strpbrk(path, ": "))
        return g_strdup(path);
    if (!descriptors)
        descriptors = g_hash_table_new(g_str_hash, g_str_equal);
    g_autofree char *slots = g_path_get_dirname(build->scratch), *root = g_path_get_dirname(slots);
    if (!g_hash_table_contains(descriptors, root))
        g_hash_table_insert(descriptors, g_strdup(root), GINT_TO_POINTER(open(root, O_PATH | O_CLOEXEC)));
    int descriptor = GPOINTER_TO_INT(g_hash_table_lookup(descriptors, root));
    return g_strdup_printf("/proc/%d/fd/%d%s", getpid(), descriptor, path + strlen(root));
}

static GStrv with_first(GStrv env, const char *list, const char *entry) {
    g_autofree char *longer = g_strjoin(":", entry, g_environ_getenv(env, list), NULL);
    return g_environ_setenv(env, list, longer, true);
}

GStrv environment_with_path(const Build *build, GStrv env, const char *list, const char *path) {
    g_autofree char *entry = listable(build, path);
    return with_first(env, list, entry);
}

GStrv environment_with_preload(const Build *build, GStrv env, const char *path) {
    return environment_with_path(build, with_first(env, "ASAN_OPTIONS", ALLOW_PRELOAD), "LD_PRELOAD", path);
}
