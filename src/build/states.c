#include "build/states.h"

#include <stdint.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/paths.h"
#include "build/footprint.h"

struct States {
    char *memory;
    GStrv earlier;     /* marks and their digests, in turn */
    GHashTable *known; /* the same as a table */
    GHashTable *used;  /* what the next run is told */
    struct timespec opened;
};

States *states_open(const char *memory) {
    States *states = g_new(States, 1);
    *states = (States){g_strdup(memory), file_read_strings(memory), g_hash_table_new(g_str_hash, g_str_equal),
                       g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free), file_clock()};
    for (char **pair = states->earlier; pair[0] && pair[1]; pair += 2)
        g_hash_table_insert(states->known, pair[0], pair[1]);
    return states;
}

void states_close(States *states) {
    g_autoptr(GString) text = g_string_new(NULL);
    GHashTableIter next;
    g_hash_table_iter_init(&next, states->used);
    for (void *mark, *digest; g_hash_table_iter_next(&next, &mark, &digest);)
        g_string_append_printf(text, "%s%c%s%c", (char *)mark, 0, (char *)digest, 0);
    g_file_set_contents(states->memory, text->str, text->len, NULL);
    g_hash_table_unref(states->known);
    g_hash_table_unref(states->used);
    g_strfreev(states->earlier);
    g_free(states->memory);
    g_free(states);
}

void checksum_add(GChecksum *sum, const char *text) {
    g_checksum_update(sum, (const guchar *)(text ? text : ""), text ? strlen(text) + 1 : 1);
}

char *file_digest(const char *path) {
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
    g_autoptr(GBytes) bytes = file ? g_mapped_file_get_bytes(file) : NULL;
    return bytes ? g_compute_checksum_for_bytes(G_CHECKSUM_MD5, bytes) : NULL;
}

/* No program can set a file's time of change. One that is new may still change within the same tick. */
static char *state_of_file(States *states, const char *path, const struct stat *status) {
    g_autofree char *mark = g_strdup_printf("%jx %jx %jx %jx.%lx", (uintmax_t)status->st_dev,
                                            (uintmax_t)status->st_ino, (uintmax_t)status->st_size,
                                            (uintmax_t)status->st_ctim.tv_sec, status->st_ctim.tv_nsec);
    const char *known = g_hash_table_lookup(states->used, mark);
    known = known ? known : g_hash_table_lookup(states->known, mark);
    char *digest = known ? g_strdup(known) : file_digest(path);
    if (digest && !written_since(path, states->opened))
        g_hash_table_insert(states->used, g_steal_pointer(&mark), g_strdup(digest));
    return digest ? digest : g_strdup("");
}

static char *state_of_link(const char *path) {
    g_autofree char *target = g_file_read_link(path, NULL), *real = target ? realpath(path, NULL) : NULL;
    return target ? g_strconcat("-> ", real ? real : target, NULL) : NULL;
}

static char *state_of_folder(const char *folder) {
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_MD5);
    g_auto(GStrv) names = folder_list(folder, NULL);
    for (char **name = names; name && *name; name++) {
        if (same(*name, "__pycache__"))
            continue;
        g_autofree char *path = g_build_filename(folder, *name, NULL), *link = state_of_link(path);
        checksum_add(sum, *name);
        checksum_add(sum, link);
        /* A compiler that ccache stands in for is never opened. */
        struct stat status;
        if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_mode & S_IXUSR)
            g_checksum_update(sum, (const guchar *)&status.st_size, sizeof status.st_size);
    }
    return g_strconcat("/", g_checksum_get_string(sum), NULL);
}

char *state_of(States *states, const char *path) {
    struct stat status;
    if (lstat(path, &status) != 0)
        return g_strdup("");
    if (S_ISREG(status.st_mode))
        return state_of_file(states, path, &status);
    char *state = S_ISDIR(status.st_mode) ? state_of_folder(path) : state_of_link(path);
    return state ? state : g_strdup("");
}
