#include "git/tags.h"

#include "git/command.h"

/* Each line is an id and a ref. An annotated tag has a second line, which ends in "^{}", for its commit. */
static void add_tags(GHashTable *tags, char *listing) {
    for (char *line; (line = strsep(&listing, "\n"));) {
        const char *id = strsep(&line, " \t");
        if (!line || !g_str_has_prefix(line, "refs/tags/"))
            continue;
        const char *name = line + strlen("refs/tags/");
        g_hash_table_insert(tags, g_strndup(name, strcspn(name, "^")), g_strdup(id));
    }
}

GHashTable *git_tags(const char *dir, bool asks_origin) {
    GHashTable *tags = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autofree char *local = git_output(dir, NULL, "show-ref", "--tags", "--dereference", NULL);
    g_autofree char *remote =
        asks_origin ? git_output(dir, NULL, "ls-remote", "--tags", "origin", NULL) : NULL;
    add_tags(tags, local);
    add_tags(tags, remote);
    return tags;
}
