#include "gate/checkouts.h"

/* The first absolute path in `name`, or NULL. */
static const char *find_path(const char *name) {
    for (const char *at = name; (at = strchr(at, '/')); at++)
        if ((at == name || strchr(" \t=:([\"',/", at[-1])) && at[1] && at[1] != ' ' && at[1] != '/')
            return at;
    return NULL;
}

static GHashTable *names_with_paths(const GPtrArray *processes) {
    GHashTable *names = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < processes->len; i++) {
        const Results *results = processes->pdata[i];
        for (size_t j = 0; j < results->rows->len; j++)
            if (find_path(result_stem(results_at(results, j))))
                g_hash_table_add(names, (char *)result_stem(results_at(results, j)));
    }
    return names;
}

/* The deepest folder that holds the paths of all the names that `others` lacks, ending in a slash; or NULL.
 */
static char *common_folder(GHashTable *names, GHashTable *others) {
    char *folder = NULL;
    GHashTableIter next;
    g_hash_table_iter_init(&next, names);
    for (void *name; g_hash_table_iter_next(&next, &name, NULL);) {
        if (g_hash_table_contains(others, name))
            continue;
        const char *path = find_path(name);
        folder = folder ? folder : g_strndup(path, strcspn(path, " \t"));
        size_t length = 0;
        for (size_t i = 0; folder[i] && folder[i] == path[i]; i++)
            length = folder[i] == '/' ? i + 1 : length;
        folder[length] = '\0';
    }
    return folder;
}

static char *moved(const char *text, const char *from, const char *to) {
    GString *copy = text ? g_string_new(text) : NULL;
    if (copy)
        g_string_replace(copy, from, to, 0);
    return copy ? g_string_free(copy, false) : NULL;
}

static size_t count_matches(GHashTable *base, GHashTable *head, const char *from, const char *to) {
    size_t count = 0;
    GHashTableIter next;
    g_hash_table_iter_init(&next, base);
    for (void *name; g_hash_table_iter_next(&next, &name, NULL);) {
        g_autofree char *renamed = moved(name, from, to);
        count += g_hash_table_contains(head, renamed);
    }
    return count;
}

/* Cuts the last part off a folder, unless only the root would be left. */
static bool go_up(char *folder) {
    char *slash = memrchr(folder, '/', strlen(folder) - 1);
    if (slash && slash > folder)
        slash[1] = '\0';
    return slash && slash > folder;
}

static bool move_results(Results **results, const char *from, const char *to, GError **error) {
    g_autoptr(Results) renamed = results_new((*results)->format);
    for (size_t i = 0; i < (*results)->rows->len; i++) {
        Result row = *results_at(*results, i);
        g_autofree char *name = moved(row.name, from, to), *stem = moved(row.stem, from, to);
        row.name = name;
        row.stem = stem;
        if (!results_add(renamed, &row, error))
            return false;
    }
    issues_add_all(renamed->issues, (*results)->issues);
    results_free(*results);
    *results = g_steal_pointer(&renamed);
    return true;
}

bool checkouts_unify(GPtrArray *base, const GPtrArray *head, GError **error) {
    enum { MOST_LEVELS = 16 };
    g_autoptr(GHashTable) base_names = names_with_paths(base), head_names = names_with_paths(head);
    g_autofree char *from = common_folder(base_names, head_names),
                    *deepest = common_folder(head_names, base_names);
    if (!from || !deepest || same(from, "/") || same(deepest, "/"))
        return true;
    /* A benchmark that only one side has may lie in a folder of its own, so either folder may be too deep. */
    g_autofree char *best_from = NULL, *best_to = NULL;
    size_t most = count_matches(base_names, head_names, from, from);
    for (int outer = 0; outer < MOST_LEVELS && (outer == 0 || go_up(from)); outer++) {
        g_autofree char *to = g_strdup(deepest);
        for (int inner = 0; inner < MOST_LEVELS && (inner == 0 || go_up(to)); inner++) {
            size_t count = count_matches(base_names, head_names, from, to);
            if (count <= most)
                continue;
            most = count;
            replace_string(&best_from, g_strdup(from));
            replace_string(&best_to, g_strdup(to));
        }
    }
    for (size_t i = 0; best_from && i < base->len; i++)
        if (!move_results((Results **)&base->pdata[i], best_from, best_to, error))
            return false;
    return true;
}

/* " Device=N", if that is in the name of every row; otherwise NULL. */
static char *only_device(const GPtrArray *processes) {
    g_autofree char *device = NULL;
    for (size_t i = 0; i < processes->len; i++) {
        const Results *results = processes->pdata[i];
        for (size_t j = 0; j < results->rows->len; j++) {
            const char *at = strstr(results_at(results, j)->name, " Device=");
            g_autofree char *own = at ? g_strndup(at, 1 + strcspn(at + 1, " ")) : NULL;
            if (!own || (device && !same(device, own)))
                return NULL;
            replace_string(&device, g_steal_pointer(&own));
        }
    }
    return g_steal_pointer(&device);
}

bool devices_unify(GPtrArray *base, const GPtrArray *head, GError **error) {
    if (!same(((const Results *)head->pdata[0])->format, "nvbench"))
        return true;
    g_autofree char *from = only_device(base), *to = only_device(head);
    for (size_t i = 0; from && to && !same(from, to) && i < base->len; i++)
        if (!move_results((Results **)&base->pdata[i], from, to, error))
            return false;
    return true;
}
