#include "build/kept.h"

#include <errno.h>

#include "base/file.h"
#include "base/paths.h"
#include "build/inputs.h"
#include "build/key.h"
#include "build/products.h"

struct Kept {
    BuildCache *cache;
    Progress progress;
    const char *side;
    char *place, *draft;
    States *states;
    GArray *before; /* the products_list after `setup` */
    GArray *items;  /* of the build that was restored, or NULL */
    Inputs *inputs; /* of the one that is being made, or NULL */
    bool has_draft;
};

static bool has_build_commands(const BuildSpec *spec) {
    bool has_any = spec->plan->build != NULL;
    for (size_t i = 0; i < spec->suites->len; i++)
        has_any |= ((const Suite *)spec->suites->pdata[i])->build != NULL;
    return has_any;
}

Kept *kept_open(const Build *build, const BuildSpec *spec, const char *root) {
    BuildCache *cache = spec->cache;
    if (!cache || !(cache->reads || cache->writes) || spec->folder || !has_build_commands(spec) ||
        g_hash_table_size(build->errors) > 0)
        return NULL;
    g_autofree char *memory = g_build_filename(root, "digests", NULL);
    Kept *kept = g_new(Kept, 1);
    *kept = (Kept){cache,
                   spec->progress,
                   side_words[spec->side],
                   .draft = cache_place(cache, root, "draft"),
                   .states = states_open(memory),
                   .before = products_list(build)};
    g_autofree char *key = key_of(build, spec, kept->before, kept->states);
    kept->place = cache_place(cache, root, key);
    return kept;
}

void kept_free(Kept *kept) {
    if (!kept)
        return;
    path_remove(kept->draft, NULL);
    g_clear_pointer(&kept->inputs, inputs_free);
    g_clear_pointer(&kept->items, g_array_unref);
    g_array_unref(kept->before);
    states_close(kept->states);
    g_free(kept->place);
    g_free(kept->draft);
    g_free(kept);
}

static GArray *read_if_sound(const Kept *kept, const Build *build) {
    if (!kept->cache->reads || !g_file_test(kept->place, G_FILE_TEST_EXISTS))
        return NULL;
    g_autoptr(GArray) items = manifest_read(kept->place);
    const char *changed = items ? inputs_first_changed(build, items, kept->states) : NULL;
    if (changed)
        progress_say(kept->progress, true, "The %s's kept build is out of date: '%s' has changed", kept->side,
                     changed);
    else if (items && products_are_whole(kept->place, items))
        return g_steal_pointer(&items);
    else
        progress_say(kept->progress, true, "The %s's kept build is damaged", kept->side);
    return NULL;
}

/* The checks of isolation ask which of the changed files the build opened. */
static void mark_sources(const Build *build, const GArray *items) {
    g_autoptr(GHashTable) opened = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < items->len; i++)
        if (item_at(items, i)->kind == ITEM_READ)
            g_hash_table_add(opened, item_at(items, i)->path);
    sources_mark_paths(build->sources, opened, OPENED_IN_BUILD);
    sources_mark_paths(build->checkout_sources, opened, OPENED_IN_BUILD);
}

bool kept_restore(Kept *kept, Build *build, GError **error) {
    if (!kept)
        return true;
    kept->items = read_if_sound(kept, build);
    if (!kept->items) {
        kept->inputs = kept->cache->writes ? inputs_begin(build, kept->before, kept->states) : NULL;
        return true;
    }
    progress_say(kept->progress, true, "Using the %s's build from an earlier run", kept->side);
    build->is_restored = true;
    cache_tidy(kept->place);
    mark_sources(build, kept->items);
    return products_restore(build, kept->place, kept->items, error);
}

bool kept_wants_trace(const Kept *kept) {
    return kept && kept->inputs;
}

void kept_add_trace(Kept *kept, const Trace *trace) {
    if (kept_wants_trace(kept) && trace)
        inputs_add(kept->inputs, trace);
}

void kept_draft(Kept *kept, const Build *build) {
    if (!kept_wants_trace(kept))
        return;
    g_autoptr(GArray) items = items_new();
    g_autoptr(GError) problem = NULL;
    kept->has_draft = path_remove(kept->draft, &problem) && folder_make(kept->draft, &problem) &&
                      inputs_end(kept->inputs, items, &problem) &&
                      products_save(build, kept->before, kept->draft, items, &problem) &&
                      manifest_write(kept->draft, items, &problem);
    g_clear_pointer(&kept->inputs, inputs_free);
    if (problem)
        kept_discard(kept, problem->message);
}

void kept_publish(Kept *kept) {
    if (!kept || !kept->has_draft)
        return;
    kept->has_draft = false;
    if (!path_remove(kept->place, NULL) || rename(kept->draft, kept->place) != 0) {
        kept_discard(kept, g_strerror(errno));
        return;
    }
    kept->cache->has_written = true;
    cache_tidy(kept->place);
}

void kept_discard(Kept *kept, const char *why) {
    if (!kept)
        return;
    if (why)
        progress_say(kept->progress, true, "The %s's build is not kept: %s", kept->side, why);
    kept->has_draft = false;
    g_clear_pointer(&kept->inputs, inputs_free);
    path_remove(kept->draft, NULL);
    path_remove(kept->place, NULL);
}

GHashTable *kept_digests(const Kept *kept) {
    GHashTable *digests = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (size_t i = 0; kept && kept->items && i < kept->items->len; i++) {
        const Item *item = item_at(kept->items, i);
        if (item->kind == ITEM_FILE || item->kind == ITEM_SECOND_NAME)
            g_hash_table_insert(
                digests, g_strdup(item->path),
                g_strdup(item->kind == ITEM_FILE ? item->state : g_hash_table_lookup(digests, item->state)));
    }
    return digests;
}
