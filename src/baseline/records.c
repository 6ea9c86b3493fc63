#include "baseline/records.h"

#include "git/git.h"
#include "git/remote.h"
#include "git/tags.h"

/* Bounds what a commit that is measured every night, for years, adds to a window. */
enum { MOST_FILES_OF_A_WINDOW = 5000 };

GPtrArray *records_in_window(const GPtrArray *ordered, const Window *window) {
    g_autofree char *variant = file_name_hash(window->variant);
    g_autoptr(GPtrArray) newest_first = g_ptr_array_new();
    const char *last_commit = NULL;
    unsigned commits = 0;
    for (size_t i = ordered->len; i-- > 0;) {
        RecordFile *file = ordered->pdata[i];
        if (!window->has_every_variant && !same(file->name.variant, variant))
            continue;
        commits += !same(file->name.commit, last_commit);
        last_commit = file->name.commit;
        bool is_recent = commits <= window->commits && newest_first->len < MOST_FILES_OF_A_WINDOW;
        if (!window->commits || is_recent || (window->pin && g_str_has_prefix(window->pin, last_commit)))
            g_ptr_array_add(newest_first, file);
    }
    GPtrArray *files = g_ptr_array_new();
    for (size_t i = newest_first->len; i-- > 0;)
        g_ptr_array_add(files, newest_first->pdata[i]);
    return files;
}

static void add_to_timeline(G_GNUC_UNUSED const RecordFile *file, Record *record, void *timeline) {
    timeline_add(timeline, record);
}

Timeline *records_read_timeline(Store *store, const GPtrArray *files, const Plan *plan, GError **error) {
    g_autoptr(Timeline) timeline = timeline_new(plan);
    return store_read(store, files, add_to_timeline, timeline, error) ? g_steal_pointer(&timeline) : NULL;
}

static char *recorded_commit(const Store *store, const char *abbreviation) {
    for (size_t i = 0; strlen(abbreviation) >= 7 && i < store->files->len; i++) {
        const RecordFile *file = store->files->pdata[i];
        if (file->ancestor && g_str_has_prefix(file->ancestor, abbreviation))
            return g_strdup(file->ancestor);
    }
    return NULL;
}

static bool has_asked_origin(const Store *store) {
    for (size_t i = 0; i < store->locations->len; i++)
        if (((const StoreLocation *)store->locations->pdata[i])->mirror)
            return true;
    return false;
}

char *records_find_pin(Store *store, const Plan *policy) {
    if (!policy->pin || !store->repo || is_commit_id(policy->pin))
        return is_commit_id(policy->pin) ? g_strdup(policy->pin) : NULL;
    char *commit = git_resolve(store->repo, policy->pin, NULL);
    commit = commit ? commit : recorded_commit(store, policy->pin);
    if (!commit && has_asked_origin(store))
        commit = origin_tag(store->repo, policy->pin);
    if (!commit)
        store_note(store,
                   "There is no drift figure, since the pin `%s` was not found; name a tag or a whole "
                   "commit id.",
                   policy->pin);
    return commit;
}

Lineage *records_find_lineage(const Store *store, const GPtrArray *ordered, const Plan *policy) {
    if (!store->repo || ordered->len == 0)
        return NULL;
    g_autoptr(GHashTable) tags = policy->pin ? NULL : git_tags(store->repo, has_asked_origin(store));
    g_autoptr(GHashTable) recorded = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < ordered->len; i++) {
        const RecordFile *file = ordered->pdata[i];
        if (file->ancestor)
            g_hash_table_add(recorded, file->ancestor);
    }
    return lineage_new(tags, store->ancestry, recorded);
}

unsigned records_since_release(const GPtrArray *ordered, const Lineage *lineage) {
    unsigned commits = 0;
    const char *last = NULL;
    for (size_t i = 0; lineage && lineage->newest && i < ordered->len; i++) {
        const char *commit = ((const RecordFile *)ordered->pdata[i])->ancestor;
        commits += commit && !same(commit, last) &&
                   same(g_hash_table_lookup(lineage->last_releases, commit), lineage->newest);
        last = commit;
    }
    return commits;
}

Store *records_open_to_write(const char *dir, const char *name, GError **error) {
    g_autofree char *repo = git_toplevel(dir, name ? NULL : error);
    g_autofree char *folder = repo ? g_build_filename(repo, BASELINES_FOLDER, NULL) : NULL;
    g_autoptr(Store) store = store_new(repo);
    const char *place = name ? name : folder;
    return place && store_add_named(store, place, true, error) ? g_steal_pointer(&store) : NULL;
}

char *records_repository_url(const char *repo) {
    g_autofree char *url = repo ? git_origin_url(repo) : NULL;
    g_autoptr(GRegex) shape = g_regex_new("^(?|https?://(?:[^/]*@)?([\\w.-]+(?::\\d+)?)/|"
                                          "ssh://(?:[^/]*@)?([\\w.-]+)(?::\\d+)?/|[\\w.-]+@([\\w.-]+):)"
                                          "([\\w.-]+/[\\w.-]+?)(?:\\.git)?/?$",
                                          G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!url || !g_regex_match(shape, url, 0, &match))
        return NULL;
    return g_match_info_expand_references(
        match, g_str_has_prefix(url, "http://") ? "http://\\1/\\2" : "https://\\1/\\2", NULL);
}

void records_take_notes(Store *store, GPtrArray *notes) {
    while (store->notes->len > 0)
        g_ptr_array_add(notes, g_ptr_array_steal_index(store->notes, 0));
}
