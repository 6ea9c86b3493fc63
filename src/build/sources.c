#include "build/sources.h"

#include <sys/inotify.h>
#include <unistd.h>

/* Each gives two events at most, so the kernel's queue holds them all. In so large a change, these are
 * enough. */
enum { MOST_FILES = 2000 };

typedef struct {
    char *name, *path;
    int descriptor;
    unsigned marks;
} Source;

struct Sources {
    int events;
    GArray *files;
};

static bool watch_once(const Sources *sources, Source *source) {
    source->descriptor =
        inotify_add_watch(sources->events, source->path, IN_OPEN | IN_ONESHOT | IN_DONT_FOLLOW);
    return source->descriptor >= 0;
}

Sources *sources_watch(const char *tree, char *const *files) {
    int events = files ? inotify_init1(IN_NONBLOCK | IN_CLOEXEC) : -1;
    if (events < 0)
        return NULL;
    Sources *sources = g_new(Sources, 1);
    *sources = (Sources){events, g_array_new(false, false, sizeof(Source))};
    for (; *files && sources->files->len < MOST_FILES; files++) {
        g_autofree char *path = g_build_filename(tree, *files, NULL);
        Source source = {.path = path};
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR) && watch_once(sources, &source))
            g_array_append_vals(sources->files,
                                &(Source){g_strdup(*files), g_strdup(path), source.descriptor}, 1);
    }
    return sources;
}

void sources_free(Sources *sources) {
    if (!sources)
        return;
    for (size_t i = 0; i < sources->files->len; i++) {
        g_free(g_array_index(sources->files, Source, i).name);
        g_free(g_array_index(sources->files, Source, i).path);
    }
    g_array_unref(sources->files);
    close(sources->events);
    g_free(sources);
}

/* The events of a file, unlike a folder's, carry no name. */
void sources_mark(Sources *sources, unsigned mark) {
    g_autoptr(GHashTable) opened = g_hash_table_new(NULL, NULL);
    for (struct inotify_event event; sources && read(sources->events, &event, sizeof event) > 0;)
        if (event.mask & IN_OPEN)
            g_hash_table_add(opened, GINT_TO_POINTER(event.wd));
    for (size_t i = 0; sources && i < sources->files->len; i++) {
        Source *source = &g_array_index(sources->files, Source, i);
        if (!g_hash_table_contains(opened, GINT_TO_POINTER(source->descriptor)))
            continue;
        source->marks |= mark;
        watch_once(sources, source);
    }
}

void sources_mark_paths(Sources *sources, GHashTable *opened, unsigned mark) {
    for (size_t i = 0; sources && i < sources->files->len; i++) {
        Source *source = &g_array_index(sources->files, Source, i);
        g_autofree char *real = realpath(source->path, NULL);
        source->marks |= real && g_hash_table_contains(opened, real) ? mark : 0;
    }
}

GPtrArray *sources_with(const Sources *sources, unsigned marks, bool is_marked) {
    GPtrArray *names = g_ptr_array_new();
    for (size_t i = 0; sources && i < sources->files->len; i++)
        if (((g_array_index(sources->files, Source, i).marks & marks) != 0) == is_marked)
            g_ptr_array_add(names, g_array_index(sources->files, Source, i).name);
    return names;
}
