/* A file is stored under its digest, so an object and the copy of it that a link keeps take up one place. */
#include "build/products.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/file.h"
#include "base/paths.h"
#include "build/cache.h"
#include "build/footprint.h"
#include "build/key.h"
#include "build/states.h"

static void list_into(GArray *items, const char *path) {
    struct stat status;
    if (lstat(path, &status) != 0)
        return;
    g_autofree char *target = S_ISLNK(status.st_mode) ? g_file_read_link(path, NULL) : NULL;
    ItemKind kind = S_ISDIR(status.st_mode) ? ITEM_FOLDER : ITEM_FILE;
    items_add(items, target ? ITEM_LINK : kind, path, target, &status);
    g_auto(GStrv) names = kind == ITEM_FOLDER ? folder_list(path, NULL) : NULL;
    for (char **name = names; name && *name; name++) {
        g_autofree char *inner = g_build_filename(path, *name, NULL);
        if (!same(*name, ".git"))
            list_into(items, inner);
    }
}

GArray *products_list(const Build *build) {
    GArray *items = items_new();
    g_autofree char *records = link_watch_records(build, LINKED_IN_BUILD);
    list_into(items, build->path);
    list_into(items, records);
    return items;
}

bool item_has_changed(const Build *build, const Item *item) {
    struct stat status;
    if (lstat(item->path, &status) != 0 || (status.st_mode & S_IFMT) != (item->mode & S_IFMT))
        return true;
    g_autofree char *target = item->kind == ITEM_LINK ? g_file_read_link(item->path, NULL) : NULL;
    return target ? !same(target, item->state)
                  : item->kind == ITEM_FILE && written_since(item->path, build->building);
}

/* The paths that a later run will have without being given them. Python's bytecode names its source's date,
 * so it must go along with any source that gets its date back. */
static GHashTable *find_unchanged(const Build *build, const GArray *before, GArray *items) {
    g_autoptr(GHashTable) inputs = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < items->len; i++)
        g_hash_table_add(inputs, item_at(items, i)->path);
    GHashTable *unchanged = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < before->len; i++) {
        const Item *item = item_at(before, i);
        g_autofree char *source = bytecode_source(item->path);
        if (item_has_changed(build, item))
            items_add(items, ITEM_REMOVED, item->path, NULL, NULL);
        else if (item->kind != ITEM_FOLDER && !(source && g_hash_table_contains(inputs, source)))
            g_hash_table_add(unchanged, item->path);
    }
    return unchanged;
}

static bool copy(const char *from, const char *to, GError **error) {
    g_autoptr(GMappedFile) file = g_mapped_file_new(from, false, error);
    size_t length = file ? g_mapped_file_get_length(file) : 0;
    return file && g_file_set_contents_full(to, length ? g_mapped_file_get_contents(file) : "", length,
                                            G_FILE_SET_CONTENTS_NONE, 0600, error);
}

typedef struct {
    const char *place;
    GHashTable *first_names; /* by inode */
    GStrv secrets;
    double bytes;
} Saving;

static bool check_secrets(const Saving *saving, const char *path, GError **error) {
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
    const char *bytes = file ? g_mapped_file_get_contents(file) : NULL;
    for (char **secret = saving->secrets; bytes && *secret; secret++) {
        const char *value = strchr(*secret, '=') + 1;
        if (memmem(bytes, g_mapped_file_get_length(file), value, strlen(value)))
            return fail(error, "'%s' holds the value of %.*s", path, (int)(value - *secret - 1), *secret);
    }
    return true;
}

static bool save_file(Saving *saving, const char *path, GArray *items, GError **error) {
    struct stat status;
    if (lstat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return fail(error, "'%s' is no plain file", path);
    const char *first = g_hash_table_lookup(saving->first_names, GSIZE_TO_POINTER(status.st_ino));
    if (first && files_are_one(first, path)) {
        items_add(items, ITEM_SECOND_NAME, path, first, &status);
        return true;
    }
    g_hash_table_insert(saving->first_names, GSIZE_TO_POINTER(status.st_ino), (char *)path);
    g_autofree char *digest = file_digest(path), *stored = g_build_filename(saving->place, digest, NULL);
    if (!digest)
        return fail(error, "'%s' cannot be read", path);
    items_add(items, ITEM_FILE, path, digest, &status);
    if (access(stored, F_OK) == 0)
        return true;
    saving->bytes += status.st_size;
    if (!cache_has_room(saving->place, saving->bytes))
        return fail(error, "it is too large, or the disk too full");
    return check_secrets(saving, path, error) && copy(path, stored, error);
}

bool products_save(const Build *build, const GArray *before, const char *place, GArray *items,
                   GError **error) {
    g_autoptr(GHashTable) unchanged = find_unchanged(build, before, items);
    g_autoptr(GHashTable) first_names = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) after = products_list(build);
    g_auto(GStrv) secrets = secret_variables();
    Saving saving = {place, first_names, secrets};
    bool has_made_any = false;
    for (size_t i = 0; i < after->len; i++) {
        const Item *item = item_at(after, i);
        if (g_hash_table_contains(unchanged, item->path))
            continue;
        has_made_any |= item->kind == ITEM_FILE && path_within(build->path, item->path);
        if (item->kind != ITEM_FILE)
            items_add(items, item->kind, item->path, item->state,
                      &(struct stat){.st_mode = item->mode, .st_mtim = item->modified});
        else if (!save_file(&saving, item->path, items, error))
            return false;
    }
    return has_made_any || fail(error, "it made nothing in its tree");
}

bool products_are_whole(const char *place, const GArray *items) {
    g_autoptr(GHashTable) checked = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < items->len; i++) {
        const Item *item = item_at(items, i);
        if (item->kind != ITEM_FILE || !g_hash_table_add(checked, item->state))
            continue;
        g_autofree char *stored = g_build_filename(place, item->state, NULL), *digest = file_digest(stored);
        if (!same(digest, item->state))
            return false;
    }
    return true;
}

static bool put_back(const Item *item, const char *place, GError **error) {
    if (item->kind == ITEM_FOLDER)
        return folder_make(item->path, error);
    if (!path_remove(item->path, error))
        return false;
    g_autofree char *stored = g_build_filename(place, item->state, NULL);
    if (item->kind == ITEM_FILE)
        return copy(stored, item->path, error);
    return item->kind == ITEM_REMOVED ||
           (item->kind == ITEM_LINK ? symlink : link)(item->state, item->path) == 0 ||
           fail(error, "cannot link '%s': %s", item->path, g_strerror(errno));
}

static void give_date(const Item *item) {
    utimensat(AT_FDCWD, item->path, (struct timespec[]){{.tv_nsec = UTIME_OMIT}, item->modified},
              AT_SYMLINK_NOFOLLOW);
}

/* The sources get their dates back too, or a command such as `cargo bench` would build everything again. */
bool products_restore(Build *build, const char *place, const GArray *items, GError **error) {
    for (size_t i = 0; i < items->len; i++) {
        const Item *item = item_at(items, i);
        if (!item_is_input(item) || !path_within(build->path, item->path))
            continue;
        if (!written_since(item->path, build->started))
            g_hash_table_add(build->only_dated, g_strdup(item->path));
        give_date(item);
    }
    for (size_t i = 0; i < items->len; i++) {
        const Item *item = item_at(items, i);
        if (item_is_input(item))
            continue;
        g_hash_table_remove(build->only_dated, item->path);
        if (!put_back(item, place, error))
            return false;
    }
    /* A folder may be read-only, and is dated anew by what is put in it. */
    for (size_t i = items->len; i-- > 0;) {
        const Item *item = item_at(items, i);
        if (item->kind == ITEM_FILE || item->kind == ITEM_FOLDER)
            chmod(item->path, item->mode & ALLPERMS);
        if (item->kind > ITEM_REMOVED)
            give_date(item);
    }
    return true;
}
