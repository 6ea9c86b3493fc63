#include "build/cache.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#include "base/file.h"
#include "base/paths.h"

/* A change that edits `harness` files needs two builds of its base, so a workspace has room for two such. */
enum { MOST_PER_WORKSPACE = 4, MOST_IDLE_SECONDS = 7 * 24 * 3600, ID_LENGTH = 12 };
static const double most_bytes = 5.0 * (1 << 30), spare_bytes = 2.0 * (1 << 30);

char *cache_place(const BuildCache *cache, const char *root, const char *key) {
    g_autofree char *parent = g_path_get_dirname(root), *usual = g_build_filename(parent, "kept", NULL);
    return g_strdup_printf("%s/%s-%s", cache->folder ? cache->folder : usual, basename(root), key);
}

bool cache_has_room(const char *place, double bytes) {
    struct statvfs disk;
    return bytes <= most_bytes && statvfs(place, &disk) == 0 &&
           (double)disk.f_bavail * disk.f_frsize >= bytes + spare_bytes;
}

static double seconds_idle(const char *place) {
    struct stat status;
    return stat(place, &status) == 0 ? time(NULL) - status.st_mtim.tv_sec - status.st_mtim.tv_nsec * 1e-9 : 0;
}

static double bytes_in(const char *place) {
    double bytes = 0;
    g_auto(GStrv) files = paths_matching(place, "*");
    struct stat status;
    for (char **file = files; *file; file++)
        bytes += stat(*file, &status) == 0 ? status.st_size : 0;
    return bytes;
}

typedef struct {
    const char *place;
    double idle;
} Entry;

static int by_last_use(const void *a, const void *b) {
    double first = ((const Entry *)a)->idle, second = ((const Entry *)b)->idle;
    return (first > second) - (first < second);
}

/* Another repository's run may be reading one that goes. It then builds afresh, as for a damaged one. */
void cache_tidy(const char *place) {
    utimensat(AT_FDCWD, place, NULL, 0);
    g_autofree char *folder = g_path_get_dirname(place);
    g_auto(GStrv) places = paths_matching(folder, "*");
    g_autoptr(GArray) entries = g_array_new(false, false, sizeof(Entry));
    for (char **other = places; *other; other++)
        if (g_regex_match_simple("^[0-9a-f]{12}-([0-9a-f]{32}|draft)$", basename(*other), G_REGEX_RAW, 0))
            g_array_append_vals(entries, &(Entry){*other, seconds_idle(*other)}, 1);
    g_array_sort(entries, by_last_use);
    double bytes = 0;
    unsigned own = 0;
    for (size_t i = 0; i < entries->len; i++) {
        const Entry *entry = &g_array_index(entries, Entry, i);
        bool is_own = strncmp(basename(entry->place), basename(place), ID_LENGTH) == 0;
        double with_it = bytes + bytes_in(entry->place);
        if ((is_own && ++own > MOST_PER_WORKSPACE) || with_it > most_bytes || entry->idle > MOST_IDLE_SECONDS)
            path_remove(entry->place, NULL);
        else
            bytes = with_it;
    }
}
