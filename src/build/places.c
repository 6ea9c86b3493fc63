#include "build/places.h"

static const char tree_word[] = "$BENCHGATE_TREE", scratch_word[] = "$BENCHGATE_SCRATCH";

/* A shorter path, such as /base, could be a part of a name by chance. */
enum { DISTINCTIVE_LENGTH = 16 };

static char *replace_all(const char *text, const char *old, const char *new) {
    g_auto(GStrv) parts = g_strsplit(text, old, -1);
    return g_strjoinv(new, parts);
}

static void hide_spelling(char **text, const char *path, const char *word) {
    size_t length = strlen(path);
    if (length < 2 || !strstr(*text, path))
        return;
    GString *hidden = g_string_new(NULL);
    const char *rest = *text;
    for (const char *at; (at = strstr(rest, path)); rest = at + length) {
        bool starts_word = at == *text || !g_ascii_isalnum(at[-1]) || length >= DISTINCTIVE_LENGTH;
        g_string_append_len(hidden, rest, at - rest);
        g_string_append(hidden, starts_word && !g_ascii_isalnum(at[length]) ? word : path);
    }
    replace_string(text, g_string_free(g_string_append(hidden, rest), false));
}

/* JSON and URLs may escape a slash, and harnesses make identifiers and file names out of paths. */
static void hide(char **text, const char *path, const char *word) {
    static const char *const slashes[] = {"/", "\\/", "%2F", "_", "-", "."};
    bool is_distinctive = strlen(path) >= DISTINCTIVE_LENGTH;
    for (size_t i = 0; i < (is_distinctive ? G_N_ELEMENTS(slashes) : 2); i++) {
        g_autofree char *spelling = replace_all(path, "/", slashes[i]);
        hide_spelling(text, spelling, word);
    }
    if (!is_distinctive)
        return;
    g_autofree char *identifier = g_strcanon(g_strdup(path), G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_');
    hide_spelling(text, identifier, word);
    hide_spelling(text, path + 1, word);
}

char *places_hide(const Build *build, const char *text) {
    char *hidden = g_strdup(text);
    /* The scratch folder's path starts with the tree's. */
    hide(&hidden, build->scratch, scratch_word);
    hide(&hidden, build->path, tree_word);
    return hidden;
}

char *places_restore(const Build *build, const char *text) {
    g_autofree char *with_tree = replace_all(text, tree_word, build->path);
    return replace_all(with_tree, scratch_word, build->scratch);
}
