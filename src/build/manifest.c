/* The file is a GVariant, since paths need not be UTF-8, followed by its digest. */
#include "build/manifest.h"

enum { DIGEST_LENGTH = 32 };

#define ITEM_FORMAT "(u^ay^ayuxx)"
#define ITEMS_TYPE G_VARIANT_TYPE("a(uayayuxx)")

static void item_clear(gpointer item) {
    g_free(((Item *)item)->path);
    g_free(((Item *)item)->state);
}

GArray *items_new(void) {
    GArray *items = g_array_new(false, false, sizeof(Item));
    g_array_set_clear_func(items, item_clear);
    return items;
}

void items_add(GArray *items, ItemKind kind, const char *path, const char *state, const struct stat *status) {
    Item item = {kind, g_strdup(path), g_strdup(state ? state : "")};
    if (status) {
        item.mode = status->st_mode;
        item.modified = status->st_mtim;
    }
    g_array_append_val(items, item);
}

bool manifest_write(const char *place, const GArray *items, GError **error) {
    GVariantBuilder builder;
    g_variant_builder_init(&builder, ITEMS_TYPE);
    for (size_t i = 0; i < items->len; i++) {
        const Item *item = item_at(items, i);
        g_variant_builder_add(&builder, ITEM_FORMAT, item->kind, item->path, item->state, item->mode,
                              (gint64)item->modified.tv_sec, (gint64)item->modified.tv_nsec);
    }
    g_autoptr(GVariant) list = g_variant_ref_sink(g_variant_builder_end(&builder));
    g_autoptr(GString) bytes = g_string_new_len(g_variant_get_data(list), g_variant_get_size(list));
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_MD5, bytes->str, bytes->len);
    g_autofree char *path = g_build_filename(place, "manifest", NULL);
    g_string_append(bytes, digest);
    return g_file_set_contents(path, bytes->str, bytes->len, error);
}

GArray *manifest_read(const char *place) {
    g_autofree char *path = g_build_filename(place, "manifest", NULL), *bytes = NULL;
    size_t length = 0;
    if (!g_file_get_contents(path, &bytes, &length, NULL) || length <= DIGEST_LENGTH)
        return NULL;
    length -= DIGEST_LENGTH;
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_MD5, bytes, length);
    if (!same(digest, bytes + length))
        return NULL;
    g_autoptr(GVariant) list =
        g_variant_ref_sink(g_variant_new_from_data(ITEMS_TYPE, bytes, length, false, NULL, NULL));
    GArray *items = items_new();
    GVariantIter next;
    g_variant_iter_init(&next, list);
    Item item;
    for (gint64 seconds, rest; g_variant_iter_next(&next, ITEM_FORMAT, &item.kind, &item.path, &item.state,
                                                   &item.mode, &seconds, &rest);) {
        item.modified = (struct timespec){seconds, rest};
        g_array_append_val(items, item);
    }
    return items;
}
