#include "build/watch.h"

#include <dirent.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "base/glob.h"
#include "base/paths.h"

/* Under the smallest per-user allowance in common use. Folders nearest the root are watched first. */
enum { MOST_FOLDERS = 4000 };

struct Watch {
    int events;
    GHashTable *folders; /* watch descriptor to path */
    const Tree *own;
    const char *other;
    char *const *share;
};

/* The user's tools and dependencies may live in the checkout, and both sides may use those. */
static bool holds_dependencies(const char *folder, const char *name) {
    g_autofree char *venv = g_build_filename(folder, "pyvenv.cfg", NULL),
                    *conda = g_build_filename(folder, "conda-meta", NULL);
    return *name == '.' || same(name, "node_modules") || access(venv, F_OK) == 0 || access(conda, F_OK) == 0;
}

static void watch_tree(Watch *watch, const char *root, bool is_checkout) {
    g_auto(GQueue) pending = G_QUEUE_INIT;
    g_queue_push_tail(&pending, g_strdup(root));
    for (size_t count = 0; !g_queue_is_empty(&pending); count++) {
        g_autofree char *folder = g_queue_pop_head(&pending);
        DIR *entries = count < MOST_FOLDERS && !same(folder, watch->own->path) ? opendir(folder) : NULL;
        if (!entries)
            continue;
        for (const struct dirent *entry; (entry = readdir(entries));) {
            const char *name = entry->d_name;
            if (entry->d_type != DT_DIR || same(name, ".") || same(name, "..") || same(name, ".git"))
                continue;
            g_autofree char *child = g_build_filename(folder, name, NULL);
            if (!is_checkout || !holds_dependencies(child, name))
                g_queue_push_tail(&pending, g_steal_pointer(&child));
        }
        closedir(entries);
        int descriptor = inotify_add_watch(watch->events, folder, IN_OPEN);
        if (descriptor >= 0)
            g_hash_table_insert(watch->folders, GINT_TO_POINTER(descriptor), g_steal_pointer(&folder));
    }
}

Watch *watch_start(const Tree *own, const Tree *other, char *const *share) {
    Watch *watch = g_new(Watch, 1);
    *watch = (Watch){inotify_init1(IN_NONBLOCK | IN_CLOEXEC), g_hash_table_new_full(NULL, NULL, NULL, g_free),
                     own, other ? other->path : NULL, share};
    if (watch->other)
        watch_tree(watch, watch->other, same(watch->other, own->checkout));
    if (own->checkout && !same(watch->other, own->checkout))
        watch_tree(watch, own->checkout, true);
    return watch;
}

/* Python opens only the cached bytecode of a module that it has compiled before. */
static char *source_of(const char *folder, const char *name) {
    if (!g_str_has_suffix(folder, "/__pycache__"))
        return g_build_filename(folder, name, NULL);
    return g_strdup_printf("%.*s%.*s.py", (int)(strlen(folder) - strlen("__pycache__")), folder,
                           (int)strcspn(name, "."), name);
}

/* From the checkout, a side may take a script that it lacks or has the very same: a driver, given by its
 * path. */
static bool is_foreign(const Watch *watch, const char *path) {
    if (!file_is_code(path))
        return false;
    const char *relative = watch->own->checkout ? path_within(watch->own->checkout, path) : NULL;
    if (relative && globs_match_path(watch->share, relative))
        return false;
    if (!relative ||
        (watch->other && path_within(watch->other, path) && !same(watch->other, watch->own->checkout)))
        return true;
    g_autofree char *own_copy = g_build_filename(watch->own->path, relative, NULL);
    return access(own_copy, F_OK) == 0 ? !files_equal(own_copy, path) : file_is_compiled(path);
}

char *watch_finish(Watch *watch) {
    g_autoptr(GHashTable) opened = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    _Alignas(struct inotify_event) char block[1 << 14];
    for (ssize_t length; (length = read(watch->events, block, sizeof block)) > 0;)
        for (char *at = block; at < block + length;
             at += sizeof(struct inotify_event) + ((struct inotify_event *)at)->len) {
            const struct inotify_event *event = (struct inotify_event *)at;
            const char *folder = g_hash_table_lookup(watch->folders, GINT_TO_POINTER(event->wd));
            if (folder && event->len > 0 && !(event->mask & IN_ISDIR))
                g_hash_table_add(opened, source_of(folder, event->name));
        }
    close(watch->events);
    g_autoptr(GList) paths = g_list_sort(g_hash_table_get_keys(opened), (GCompareFunc)strcmp);
    char *foreign = NULL;
    for (const GList *path = paths; path && !foreign; path = path->next)
        foreign = is_foreign(watch, path->data) ? g_strdup(path->data) : NULL;
    g_hash_table_unref(watch->folders);
    g_free(watch);
    return foreign;
}
