#include "store/store.h"

#include "base/file.h"
#include "base/text.h"

char *file_name_hash(const char *text) {
    char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text ? text : "", -1);
    hash[NAMED_HASH_DIGITS] = '\0';
    return hash;
}

char *file_name_of(const Record *record) {
    g_autofree char *time = time_format(record->time, "%Y%m%dT%H%M%SZ");
    g_autofree char *class = machine_class(&record->machine);
    g_autofree char *variant = file_name_hash(record->variant), *machine = file_name_hash(class);
    return g_strdup_printf("%s-%.*s-%s-%s-%s.json", time, NAMED_COMMIT_DIGITS, record->commit, variant,
                           machine, record->job);
}

static bool take_field(const char **cursor, const char *alphabet, char *field, size_t size) {
    if (strspn(*cursor, alphabet) != size - 1 || (*cursor)[size - 1] != '-')
        return false;
    g_strlcpy(field, *cursor, size);
    *cursor += size;
    return true;
}

/* Reads the last part of `path`; false if no record would be called that. */
static bool file_name_parse(const char *path, FileName *name) {
    static const char hex[] = "0123456789abcdef";
    const char *cursor = basename(path);
    bool has_fields = take_field(&cursor, "0123456789TZ", name->time, sizeof name->time) &&
                      take_field(&cursor, hex, name->commit, sizeof name->commit) &&
                      take_field(&cursor, hex, name->variant, sizeof name->variant) &&
                      take_field(&cursor, hex, name->machine, sizeof name->machine);
    name->is_imported = g_str_has_prefix(cursor, "import");
    return has_fields && same(cursor + strspn(cursor, "0123456789abcdefghijklmnopqrstuvwxyz"), ".json");
}

enum { MOST_NOTES = 20 };

static void location_free(gpointer data) {
    StoreLocation *location = data;
    mirror_close(location->mirror);
    g_free(location->place);
    g_free(location->tip);
    g_free(location);
}

static void file_free(gpointer data) {
    RecordFile *file = data;
    g_free(file->path);
    g_free(file->object);
    g_free(file->ancestor);
    g_free(file);
}

Store *store_new(const char *repo) {
    Store *store = g_new(Store, 1);
    *store = (Store){g_strdup(repo), g_ptr_array_new_with_free_func(location_free),
                     g_ptr_array_new_with_free_func(file_free),
                     g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                     g_ptr_array_new_with_free_func(g_free)};
    return store;
}

void store_free(Store *store) {
    if (!store)
        return;
    g_free(store->repo);
    g_free(store->ancestry);
    g_ptr_array_unref(store->locations);
    g_ptr_array_unref(store->files);
    g_hash_table_unref(store->names);
    g_ptr_array_unref(store->notes);
    g_free(store);
}

void store_note(Store *store, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *note = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *line = text_printable(note, 600);
    if (store->notes->len == MOST_NOTES)
        g_ptr_array_add(store->notes, g_strdup("More of the store was skipped than is listed here."));
    if (store->notes->len < MOST_NOTES)
        notes_add(store->notes, "%s", line);
}

char *location_describe(const StoreLocation *location) {
    return g_strdup_printf("the %s `%s`", location->kind == LOCATION_BRANCH ? "branch" : "folder",
                           location->place);
}

static StoreLocation *add_location(Store *store, LocationKind kind, const char *place) {
    StoreLocation *location = g_new(StoreLocation, 1);
    *location = (StoreLocation){kind, g_strdup(place)};
    g_ptr_array_add(store->locations, location);
    return location;
}

/* What one location turned out to hold. */
typedef struct {
    Store *store;
    const StoreLocation *location;
    unsigned records;
    GPtrArray *strays; /* JSON files that are not named like records */
} Listing;

/* A project may have a baselines/ of its own, which is none of benchgate's business. */
static void listing_finish(Listing *listing, bool is_named) {
    g_autofree char *where = location_describe(listing->location);
    for (size_t i = 0; (is_named || listing->records) && i < listing->strays->len; i++)
        store_note(listing->store, "`%s` in %s was skipped: it is not named like a record.",
                   (char *)listing->strays->pdata[i], where);
    g_ptr_array_unref(listing->strays);
}

static void list_file(Listing *listing, const char *path, const char *object) {
    RecordFile file = {.location = listing->location};
    if (!file_name_parse(path, &file.name)) {
        if (g_str_has_suffix(path, ".json"))
            g_ptr_array_add(listing->strays, g_strdup(path));
        return;
    }
    listing->records++;
    if (!g_hash_table_add(listing->store->names, g_path_get_basename(path)))
        return;
    file.path = g_strdup(path);
    file.object = g_strdup(object);
    g_ptr_array_add(listing->store->files, g_memdup2(&file, sizeof file));
}

static bool add_folder(Store *store, const char *folder, GHashTable *only, bool is_named, GError **error) {
    static const JsonSearch search = {.follows_links = true, .skips_hidden = true, .max_depth = 4};
    const StoreLocation *location = add_location(store, LOCATION_FOLDER, folder);
    if (!g_file_test(folder, G_FILE_TEST_EXISTS))
        return true;
    g_autoptr(GPtrArray) files = folder_find_json(folder, &search, error);
    if (!files)
        return false;
    Listing listing = {store, location, 0, g_ptr_array_new_with_free_func(g_free)};
    g_autofree char *prefix = g_build_filename(folder, "/", NULL);
    for (size_t i = 0; i < files->len; i++) {
        const char *path = (char *)files->pdata[i] + strlen(prefix);
        if (!only || g_hash_table_contains(only, path))
            list_file(&listing, path, NULL);
    }
    listing_finish(&listing, is_named);
    return true;
}

static bool list_objects(Store *store, const StoreLocation *location, const char *tree, GError **error) {
    g_autoptr(GArray) entries = git_tree_entries(store->repo, location->mirror, tree, error);
    if (!entries)
        return false;
    Listing listing = {store, location, 0, g_ptr_array_new_with_free_func(g_free)};
    for (size_t i = 0; i < entries->len; i++) {
        const TreeEntry *entry = &g_array_index(entries, TreeEntry, i);
        if (!entry->is_submodule)
            list_file(&listing, entry->path, entry->id);
    }
    listing_finish(&listing, location->kind == LOCATION_BRANCH);
    return true;
}

static char *copy_in_clone(const Store *store, const char *branch) {
    g_autofree char *tracking = g_strconcat("refs/remotes/origin/", branch, NULL);
    g_autofree char *local = g_strconcat("refs/heads/", branch, NULL);
    char *tip = git_resolve(store->repo, tracking, NULL);
    return tip ? tip : git_resolve(store->repo, local, NULL);
}

static bool add_branch(Store *store, const char *branch, const char *copy, bool accepts_copy,
                       GError **error) {
    StoreLocation *location = add_location(store, LOCATION_BRANCH, branch);
    g_autofree char *ref = g_strconcat("refs/heads/", branch, NULL);
    g_autoptr(GError) problem = NULL;
    location->mirror = mirror_open(store->repo, copy != NULL, error);
    if (!location->mirror)
        return false;
    location->tip = mirror_fetch(location->mirror, ref, 1, "blob:none", &problem);
    if (error_is(problem, ERROR_NOT_FOUND))
        return true;
    if (problem && (!copy || !accepts_copy || error_is(problem, ERROR_CANCELLED)))
        return fail_as(error, problem->code, "cannot reach the branch '%s' on origin: %s", branch,
                       problem->message);
    if (problem) {
        store_note(store,
                   "Origin could not be reached, so this clone's copy of `%s` was read, which may be old.",
                   branch);
        g_clear_pointer(&location->mirror, mirror_close);
        location->tip = g_strdup(copy);
    }
    return list_objects(store, location, location->tip, error);
}

bool store_add_data_branch(Store *store, bool asks_origin, GError **error) {
    g_autofree char *copy = store->repo ? copy_in_clone(store, DATA_BRANCH) : NULL;
    return !store->repo || (!copy && !asks_origin) || add_branch(store, DATA_BRANCH, copy, true, error);
}

bool store_add_named(Store *store, const char *name, bool may_be_new, GError **error) {
    if (!g_str_has_prefix(name, "branch:")) {
        bool exists = g_file_test(name, G_FILE_TEST_EXISTS);
        if (!*name || (exists ? !g_file_test(name, G_FILE_TEST_IS_DIR) : !may_be_new))
            return fail(error, "the store '%s' %s; a store is a folder or branch:NAME", name,
                        exists ? "is not a folder" : "does not exist");
        return add_folder(store, name, NULL, true, error);
    }
    const char *branch = name + strlen("branch:");
    g_autofree char *ref = g_strconcat("refs/heads/", branch, NULL);
    if (!store->repo)
        return fail(error, "the store '%s' needs a git repository; change to the project's folder", name);
    if (!git_is_valid_ref(store->repo, ref))
        return fail(error, "'%s' is not a name that a branch can have", branch);
    g_autofree char *copy = copy_in_clone(store, branch);
    return add_branch(store, branch, copy, false, error);
}

bool store_add_tree(Store *store, const char *tree, GHashTable *paths, GError **error) {
    g_autofree char *folder = g_build_filename(tree, BASELINES_FOLDER, NULL);
    return !g_file_test(folder, G_FILE_TEST_IS_DIR) || add_folder(store, folder, paths, false, error);
}

bool store_add_commit(Store *store, const char *commit, GError **error) {
    g_autofree char *tree = g_strconcat(commit, ":" BASELINES_FOLDER, NULL);
    return !git_has_folder(store->repo, commit, BASELINES_FOLDER) ||
           list_objects(store, add_location(store, LOCATION_COMMITTED, BASELINES_FOLDER), tree, error);
}
