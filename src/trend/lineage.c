#include "trend/lineage.h"

bool tag_is_release(const char *name) {
    /* A lone number needs its "v", or every numbered build and dated tag would count. */
    static const char version[] = "^(?:(?:[\\w@./-]*[-_/@])?v\\d{1,4}|"
                                  "(?:(?:[a-z@][a-z@._/-]*|[\\w@./-]*[a-z]\\d*[-_/@]v?))?\\d+(?:[._]\\d+)+)"
                                  "(?:[.-](?:final|release|ga|post\\d+))?(?:\\+[\\w.-]+)?$";
    static const char unfinished[] = "(?<![a-z])(?:alpha|beta|rc|pre|prerelease|preview|dev|nightly|daily|"
                                     "weekly|snapshot|canary|edge|next|"
                                     "test|testing|ci|build|deploy|staging|backup)v?(?![a-z])";
    g_autofree char *plain = g_ascii_strdown(name, (gssize)strcspn(name, "+"));
    return g_regex_match_simple(version, name, G_REGEX_CASELESS | G_REGEX_RAW, 0) &&
           !g_regex_match_simple(unfinished, plain, G_REGEX_RAW, 0);
}

/* Of several on one commit, "v1.2.0" says more than the "v1" that moves with it. */
static bool is_better_name(const char *name, const char *other) {
    if (!other)
        return true;
    return strlen(name) != strlen(other) ? strlen(name) > strlen(other) : strcmp(name, other) > 0;
}

static void add_releases(Lineage *lineage, GHashTable *tags) {
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, tags);
    for (gpointer name, commit; g_hash_table_iter_next(&iterator, &name, &commit);)
        if (is_better_name(name, g_hash_table_lookup(lineage->releases, commit)) && tag_is_release(name))
            g_hash_table_insert(lineage->releases, g_strdup(commit), g_strdup(name));
}

Lineage *lineage_new(GHashTable *tags, const char *ancestry, GHashTable *recorded) {
    Lineage *lineage = g_new(Lineage, 1);
    *lineage = (Lineage){g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                         g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                         g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    if (tags)
        add_releases(lineage, tags);
    g_autofree char *listing = g_strdup(ancestry);
    g_autoptr(GPtrArray) since_release = g_ptr_array_new();
    for (char *rest = listing, *line; (line = strsep(&rest, "\n")) && *line;) {
        char *commit = strsep(&line, " "), *parent = strsep(&line, " ");
        if (commit == listing || g_hash_table_contains(recorded, commit)) {
            g_ptr_array_add(since_release, commit);
            g_hash_table_insert(lineage->parents, g_strdup(commit), g_strdup(parent));
        }
        char *release = g_hash_table_lookup(lineage->releases, commit);
        if (!release)
            continue;
        lineage->newest = lineage->newest ? lineage->newest : release;
        for (size_t i = 0; i < since_release->len; i++)
            g_hash_table_insert(lineage->last_releases, g_strdup(since_release->pdata[i]), release);
        g_ptr_array_set_size(since_release, 0);
    }
    return lineage;
}

void lineage_free(Lineage *lineage) {
    if (!lineage)
        return;
    g_hash_table_unref(lineage->releases);
    g_hash_table_unref(lineage->last_releases);
    g_hash_table_unref(lineage->parents);
    g_free(lineage);
}
