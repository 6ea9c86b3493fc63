/* Watches what is opened in the trees that a side must not load code from. */
#include "build/isolation.h"

#include <dirent.h>
#include <errno.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "base/glob.h"
#include "base/paths.h"

/* The user's other programs need watches too. Folders nearest the root are watched first. */
enum { MOST_FOLDERS = 100000 };

struct Watch {
    int events;
    GHashTable *folders; /* watch descriptor to path */
    const Build *own;
    const char *other;
    char *const *share;
    const char *blind_spot;
};

/* The user's tools and dependencies may live in the checkout, and both sides may use those. */
static bool holds_dependencies(const char *folder, const char *name) {
    g_autofree char *venv = g_build_filename(folder, "pyvenv.cfg", NULL),
                    *conda = g_build_filename(folder, "conda-meta", NULL);
    return *name == '.' || same(name, "node_modules") || access(venv, F_OK) == 0 || access(conda, F_OK) == 0;
}

static bool is_shared(const Watch *watch, const char *folder) {
    const char *relative = watch->own->checkout ? path_within(watch->own->checkout, folder) : NULL;
    return relative && globs_match_path(watch->share, relative);
}

static void list_folders(const Watch *watch, const char *root, GPtrArray *folders) {
    bool is_checkout = same(root, watch->own->checkout);
    if (same(root, watch->own->path))
        return;
    size_t next = folders->len;
    g_ptr_array_add(folders, g_strdup(root));
    for (; next < folders->len && folders->len <= MOST_FOLDERS; next++) {
        const char *folder = folders->pdata[next];
        DIR *entries = opendir(folder);
        if (!entries)
            continue;
        for (const struct dirent *entry; (entry = readdir(entries));) {
            const char *name = entry->d_name;
            if (entry->d_type != DT_DIR || same(name, ".") || same(name, "..") || same(name, ".git"))
                continue;
            g_autofree char *child = g_build_filename(folder, name, NULL);
            bool is_allowed = is_checkout && (holds_dependencies(child, name) || is_shared(watch, child));
            if (!is_allowed && !same(child, watch->own->path))
                g_ptr_array_add(folders, g_steal_pointer(&child));
        }
        closedir(entries);
    }
}

/* Listing a folder is an event in its parent, so all are listed before any is watched. */
static void watch_folders(Watch *watch) {
    g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);
    if (watch->other)
        list_folders(watch, watch->other, folders);
    if (watch->own->checkout && !same(watch->other, watch->own->checkout))
        list_folders(watch, watch->own->checkout, folders);
    if (folders->len > MOST_FOLDERS)
        watch->blind_spot = "the checkout has too many folders to watch";
    for (size_t i = 0; i < MIN(folders->len, MOST_FOLDERS); i++) {
        int descriptor = inotify_add_watch(watch->events, folders->pdata[i], IN_OPEN);
        if (descriptor >= 0)
            g_hash_table_insert(watch->folders, GINT_TO_POINTER(descriptor),
                                g_steal_pointer(&folders->pdata[i]));
        else if (errno != ENOENT && errno != EACCES)
            watch->blind_spot = "not every folder could be watched; raise `fs.inotify.max_user_watches`";
    }
}

Watch *watch_start(const Build *own, const Build *other, char *const *share) {
    Watch *watch = g_new(Watch, 1);
    *watch = (Watch){inotify_init1(IN_NONBLOCK | IN_CLOEXEC), g_hash_table_new_full(NULL, NULL, NULL, g_free),
                     own, other ? other->path : NULL, share};
    if (watch->events >= 0)
        watch_folders(watch);
    else
        watch->blind_spot = "inotify is not available; raise `fs.inotify.max_user_instances`";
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

char *watch_finish(Watch *watch, const char **blind_spot) {
    *blind_spot = watch->blind_spot;
    g_autoptr(GHashTable) opened = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    _Alignas(struct inotify_event) char block[1 << 14];
    for (ssize_t length; (length = read(watch->events, block, sizeof block)) > 0;)
        for (char *at = block; at < block + length;
             at += sizeof(struct inotify_event) + ((struct inotify_event *)at)->len) {
            const struct inotify_event *event = (struct inotify_event *)at;
            const char *folder = g_hash_table_lookup(watch->folders, GINT_TO_POINTER(event->wd));
            if (event->mask & IN_Q_OVERFLOW)
                *blind_spot = "too many files were opened outside its tree; keep data in a folder, and list "
                              "that under `share`";
            if (folder && event->len > 0 && !(event->mask & IN_ISDIR))
                g_hash_table_add(opened, source_of(folder, event->name));
        }
    if (watch->events >= 0)
        close(watch->events);
    g_autoptr(GList) paths = g_list_sort(g_hash_table_get_keys(opened), (GCompareFunc)strcmp);
    char *foreign = NULL;
    for (const GList *path = paths; path && !foreign; path = path->next)
        foreign = is_foreign(watch, path->data) ? g_strdup(path->data) : NULL;
    g_hash_table_unref(watch->folders);
    g_free(watch);
    return foreign;
}
