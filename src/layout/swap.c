#include "layout/swap.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "build/cleanups.h"
#include "layout/objects.h"

typedef struct {
    char *path, *as_built, *incoming;
    char *note;
    struct stat relinked; /* once it was in place */
} Place;

struct Swap {
    const Build *build;
    GArray *places; /* Place */
};

Swap *swap_new(const Build *build) {
    Swap swap = {build, g_array_new(false, false, sizeof(Place))};
    return g_memdup2(&swap, sizeof swap);
}

static char *hidden_name(const char *path, const char *suffix) {
    const char *name = basename(path);
    return g_strdup_printf("%.*s.%s.%s", (int)(name - path), path, name, suffix);
}

static char *note_return(const Build *build, const Place *place) {
    g_autofree char *path = g_shell_quote(place->path), *as_built = g_shell_quote(place->as_built);
    g_autofree char *incoming = g_shell_quote(place->incoming);
    g_autofree char *script =
        g_strdup_printf("mv -f %s %s || true; rm -f %s %s", as_built, path, as_built, incoming);
    return cleanup_note(build->scratch, build->path, script, build->path, NULL);
}

/* Names that were one file as built must be one again, or cargo would mend that. */
static bool link_or_copy(const char *from, const char *to, GError **error) {
    if (link(from, to) == 0)
        return true;
    g_autoptr(GMappedFile) file = g_mapped_file_new(from, false, error);
    g_autoptr(GBytes) bytes = file ? g_mapped_file_get_bytes(file) : NULL;
    return bytes && bytes_write(to, bytes, error);
}

bool swap_in(Swap *swap, const char *path, const char *relinked, GError **error) {
    Place added = {g_strdup(path), hidden_name(path, "as-built"), hidden_name(path, "relinked")};
    added.note = note_return(swap->build, &added);
    Place *place = &g_array_index(g_array_append_val(swap->places, added), Place, swap->places->len - 1);
    if (!place->note)
        return fail(error, "cannot write to '%s'", swap->build->scratch);
    if (!link_or_copy(relinked, place->incoming, error))
        return false;
    struct stat built;
    bool is_in =
        stat(path, &built) == 0 && chmod(place->incoming, built.st_mode) == 0 &&
        utimensat(AT_FDCWD, place->incoming, (struct timespec[]){built.st_atim, built.st_mtim}, 0) == 0 &&
        link(path, place->as_built) == 0 && rename(place->incoming, path) == 0 &&
        stat(path, &place->relinked) == 0;
    return is_in || fail(error, "cannot replace '%s': %s", path, g_strerror(errno));
}

bool swap_holds(const Swap *swap) {
    for (size_t i = 0; i < swap->places->len; i++) {
        const Place *place = &g_array_index(swap->places, Place, i);
        struct stat now;
        if (stat(place->path, &now) != 0 || now.st_ino != place->relinked.st_ino ||
            memcmp(&now.st_mtim, &place->relinked.st_mtim, sizeof now.st_mtim) != 0)
            return false;
    }
    return swap->places->len > 0;
}

bool swap_out(Swap *swap, GError **error) {
    bool is_back = true;
    for (size_t i = 0; swap && i < swap->places->len; i++) {
        Place *place = &g_array_index(swap->places, Place, i);
        if (rename(place->as_built, place->path) == 0 || errno == ENOENT) {
            /* Renaming does nothing if the two are still one file. */
            unlink(place->as_built);
            unlink(place->incoming);
            if (place->note)
                unlink(place->note);
        } else if (is_back) {
            is_back = fail(error, "cannot put '%s' back as it was built: %s", place->path, g_strerror(errno));
        }
        g_free(place->path);
        g_free(place->as_built);
        g_free(place->incoming);
        g_free(place->note);
    }
    if (swap)
        g_array_unref(swap->places);
    g_free(swap);
    return is_back;
}
