#include "build/remake.h"

#include "build/cleanups.h"
#include "build/places.h"

bool fail_shared_file(GError **error, const char *path, const char *why) {
    return fail(
        error,
        "both sides use '%s', which %s, so they would run the same code; build and install inside the "
        "tree, or put $BENCHGATE_SIDE in the path",
        path, why);
}

static char *aside(const char *path) {
    return g_strconcat(path, ".benchgate-aside", NULL);
}

/* NULL if there is no such file. A side's own paths in it are no difference. */
static char *digest_of(const char *path, const Build *build) {
    g_autofree char *bytes = NULL;
    size_t length = 0;
    if (!g_file_get_contents(path, &bytes, &length, NULL))
        return NULL;
    for (size_t i = 0; i < length; i++)
        if (!bytes[i])
            bytes[i] = '\n';
    g_autofree char *hidden = places_hide(build, bytes);
    return g_compute_checksum_for_string(G_CHECKSUM_MD5, hidden, -1);
}

/* After a kill, the next run puts the files back as it would run a cleanup. Returns the note's path, or NULL.
 */
static char *note_return(char *const *paths, const Build *build) {
    g_autoptr(GString) script = g_string_new(NULL);
    for (; *paths; paths++) {
        g_autofree char *kept = aside(*paths), *from = g_shell_quote(kept), *to = g_shell_quote(*paths);
        g_string_append_printf(script, "mv -f %s %s || true\n", from, to);
    }
    return cleanup_note(build->scratch, build->path, script->str, build->path, NULL);
}

/* The digests of the maker's own versions, with NULL for any that it did not make. */
static GPtrArray *make_again(char *const *paths, const Maker *maker, GError **error) {
    g_autoptr(GPtrArray) digests = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_set_size(digests, g_strv_length((char **)paths));
    g_autofree char *note = note_return(paths, maker->build);
    size_t moved = 0;
    for (; paths[moved]; moved++) {
        g_autofree char *kept = aside(paths[moved]);
        if (rename(paths[moved], kept) != 0)
            break;
    }
    bool has_run = maker->run(maker->self, error);
    for (size_t i = 0; i < moved; i++) {
        g_autofree char *kept = aside(paths[i]);
        digests->pdata[i] = digest_of(paths[i], maker->build);
        rename(kept, paths[i]);
    }
    if (note)
        remove(note);
    return has_run ? g_steal_pointer(&digests) : NULL;
}

bool remake_check(char *const *paths, const Build *author, const Maker *maker, const char **undecided,
                  GError **error) {
    g_autoptr(GPtrArray) first = *paths ? make_again(paths, maker, error) : g_ptr_array_new(), second = NULL;
    for (size_t i = 0; first && paths[i]; i++) {
        g_autofree char *original = digest_of(paths[i], author);
        if (same(first->pdata[i], original))
            continue;
        if (undecided)
            *undecided = paths[i];
        if (!first->pdata[i])
            continue;
        /* What differs each time that it is made, as random data does, says nothing of the code. */
        second = second ? second : make_again(paths, maker, error);
        if (!second)
            return false;
        g_autofree char *why = g_strdup_printf("the %s made and the %s makes differently",
                                               side_words[author->side], side_words[maker->build->side]);
        if (same(first->pdata[i], second->pdata[i]))
            return fail_shared_file(error, paths[i], why);
    }
    return first != NULL;
}
