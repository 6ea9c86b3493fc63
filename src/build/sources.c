#include "build/sources.h"

#include <sys/inotify.h>
#include <unistd.h>

/* Fewer than the kernel's queue holds. In so large a change, a few are enough. */
enum { MOST_FILES = 2000 };

struct SourceWatch {
    int events;
    GHashTable *opened;
    GHashTable *names; /* from a watch descriptor to its key in `opened` */
};

SourceWatch *sources_watch(const char *tree, char *const *files) {
    SourceWatch *watch = g_new(SourceWatch, 1);
    *watch = (SourceWatch){files ? inotify_init1(IN_NONBLOCK | IN_CLOEXEC) : -1,
                           g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                           g_hash_table_new(NULL, NULL)};
    for (size_t i = 0; files && watch->events >= 0 && files[i] && i < MOST_FILES; i++) {
        g_autofree char *path = g_build_filename(tree, files[i], NULL);
        int descriptor = inotify_add_watch(watch->events, path, IN_OPEN | IN_ONESHOT | IN_DONT_FOLLOW);
        if (descriptor < 0 || g_hash_table_contains(watch->opened, files[i]))
            continue;
        char *name = g_strdup(files[i]);
        g_hash_table_insert(watch->opened, name, GINT_TO_POINTER(false));
        g_hash_table_insert(watch->names, GINT_TO_POINTER(descriptor), name);
    }
    return watch;
}

GHashTable *sources_finish(SourceWatch *watch) {
    _Alignas(struct inotify_event) char block[1 << 14];
    for (ssize_t length; watch->events >= 0 && (length = read(watch->events, block, sizeof block)) > 0;)
        for (const char *at = block; at < block + length;) {
            const struct inotify_event *event = (const struct inotify_event *)at;
            const char *name = g_hash_table_lookup(watch->names, GINT_TO_POINTER(event->wd));
            if (name && event->mask & IN_OPEN)
                g_hash_table_insert(watch->opened, g_strdup(name), GINT_TO_POINTER(true));
            at += sizeof *event + event->len;
        }
    if (watch->events >= 0)
        close(watch->events);
    GHashTable *opened = watch->opened;
    g_hash_table_unref(watch->names);
    g_free(watch);
    return opened;
}
