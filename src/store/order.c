/* Puts records in the order of git's history. */
#include "store/store.h"

/* The files of one commit. */
typedef struct {
    GPtrArray *files; /* oldest first */
    const char *ancestor;
    bool is_known;
} Group;

static void group_free(gpointer data) {
    g_ptr_array_unref(((Group *)data)->files);
    g_free(data);
}

static const RecordFile *oldest_of(const Group *group) {
    return group->files->pdata[0];
}

static int compare_files(const void *a, const void *b) {
    const RecordFile *first = *(RecordFile *const *)a, *second = *(RecordFile *const *)b;
    int order = strcmp(first->name.time, second->name.time);
    return order ? order : strcmp(first->path, second->path);
}

static bool has_branch_from_origin(const Store *store) {
    for (size_t i = 0; i < store->locations->len; i++) {
        const StoreLocation *location = store->locations->pdata[i];
        if (location->mirror && location->tip)
            return true;
    }
    return false;
}

/* A line for each commit, newest first: its id, then its parents'. */
static char *list_ancestors(Store *store, const char *tip, unsigned limit, GError **error) {
    if (has_branch_from_origin(store) && git_is_shallow(store->repo)) {
        g_autoptr(GError) problem = NULL;
        g_autoptr(Mirror) mirror = mirror_open(store->repo, false, &problem);
        g_autofree char *fetched = mirror ? mirror_fetch(mirror, tip, limit, "tree:0", &problem) : NULL;
        if (fetched)
            return git_ancestors(store->repo, mirror, tip, limit, error);
        store_note(store,
                   "The clone is shallow and its history could not be fetched, so older records were "
                   "left out: %s",
                   problem->message);
    }
    return git_ancestors(store->repo, NULL, tip, limit, error);
}

/* The groups of the ancestors, newest first. Records of a branch that was merged in would interleave with the
 * main line's, so they are left out, unless they are the greater part. */
static GPtrArray *find_ancestors(char *listing, GHashTable *groups) {
    GPtrArray *all = g_ptr_array_new(), *main_line = g_ptr_array_new();
    const char *expected = NULL;
    for (char *line; (line = strsep(&listing, "\n")) && *line;) {
        const char *commit = strsep(&line, " "), *parent = strsep(&line, " ");
        bool is_first_parent = !expected || same(expected, commit);
        if (is_first_parent)
            expected = parent ? parent : "";
        char prefix[NAMED_COMMIT_DIGITS + 1];
        g_strlcpy(prefix, commit, sizeof prefix);
        Group *group = g_hash_table_lookup(groups, prefix);
        if (!group || group->ancestor)
            continue;
        group->ancestor = commit;
        g_ptr_array_add(all, group);
        if (is_first_parent)
            g_ptr_array_add(main_line, group);
    }
    bool keeps_main_line = 2 * main_line->len >= all->len;
    g_ptr_array_unref(keeps_main_line ? all : main_line);
    return keeps_main_line ? main_line : all;
}

/* Marks the candidates that git knows, and which are therefore on some other line of history. */
static bool find_known(const Store *store, const GPtrArray *candidates, GError **error) {
    if (!store->repo || candidates->len == 0)
        return true;
    g_autoptr(GString) request = g_string_new(NULL);
    for (size_t i = 0; i < candidates->len; i++)
        g_string_append_printf(request, "%s\n", oldest_of(candidates->pdata[i])->name.commit);
    g_auto(Completion) answers = {0};
    if (!git_read_objects(store->repo, NULL, "--batch-check=%(objecttype)", request, &answers, error))
        return false;
    char *rest = answers.out;
    for (size_t i = 0; i < candidates->len; i++)
        ((Group *)candidates->pdata[i])->is_known = same(strsep(&rest, "\n"), "commit");
    return true;
}

static void append_group(GPtrArray *ordered, const Group *group) {
    for (size_t i = 0; i < group->files->len; i++) {
        RecordFile *file = group->files->pdata[i];
        replace_string(&file->ancestor, g_strdup(group->ancestor));
        g_ptr_array_add(ordered, file);
    }
}

static GPtrArray *interleave(const GPtrArray *ancestors, const GPtrArray *others) {
    GPtrArray *ordered = g_ptr_array_new();
    for (size_t left = ancestors->len, next = 0; left > 0 || next < others->len;) {
        const Group *ancestor = left > 0 ? ancestors->pdata[left - 1] : NULL;
        const Group *other = next < others->len ? others->pdata[next] : NULL;
        if (ancestor && (!other || strcmp(oldest_of(ancestor)->name.time, oldest_of(other)->name.time) < 0)) {
            append_group(ordered, ancestor);
            left--;
        } else if (other) {
            /* A squashed or rebased commit is gone, but a record that a commit holds is that commit's. */
            if (!other->is_known || oldest_of(other)->location->kind == LOCATION_COMMITTED)
                append_group(ordered, other);
            next++;
        }
    }
    return ordered;
}

GPtrArray *store_order(Store *store, const char *tip, unsigned limit, GError **error) {
    g_autoptr(GHashTable) by_commit = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) groups = g_ptr_array_new_with_free_func(group_free), others = g_ptr_array_new();
    g_ptr_array_sort(store->files, compare_files);
    for (size_t i = 0; i < store->files->len; i++) {
        RecordFile *file = store->files->pdata[i];
        Group *group = g_hash_table_lookup(by_commit, file->name.commit);
        if (!group) {
            group = g_memdup2(&(Group){g_ptr_array_new()}, sizeof(Group));
            g_hash_table_insert(by_commit, file->name.commit, group);
            g_ptr_array_add(groups, group);
        }
        g_ptr_array_add(group->files, file);
    }
    bool has_history = store->repo && tip && groups->len > 0;
    g_autofree char *listing = has_history ? list_ancestors(store, tip, limit, error) : g_strdup("");
    if (!listing)
        return NULL;
    replace_string(&store->ancestry, g_strdup(listing));
    g_autoptr(GPtrArray) ancestors = find_ancestors(listing, by_commit);
    for (size_t i = 0; i < groups->len; i++) {
        const Group *group = groups->pdata[i];
        if (!group->ancestor &&
            (oldest_of(group)->location->kind != LOCATION_BRANCH || oldest_of(group)->name.is_imported))
            g_ptr_array_add(others, groups->pdata[i]);
    }
    return !has_history || find_known(store, others, error) ? interleave(ancestors, others) : NULL;
}
