#include "judge/duplicates.h"

Matching matching_new(const Results *base, const Results *head) {
    return (Matching){{[SIDE_BASE] = base, [SIDE_HEAD] = head},
                      {g_hash_table_new(g_str_hash, g_str_equal), g_hash_table_new(g_str_hash, g_str_equal)},
                      g_hash_table_new(g_str_hash, g_str_equal)};
}

void matching_clear(Matching *matching) {
    for (Side side = 0; side < SIDE_COUNT; side++)
        g_hash_table_unref(matching->partners[side]);
    g_hash_table_unref(matching->former_stems);
}

void matching_add(Matching *matching, const char *base_name, const char *head_name) {
    g_hash_table_insert(matching->partners[SIDE_BASE], (char *)base_name, (char *)head_name);
    g_hash_table_insert(matching->partners[SIDE_HEAD], (char *)head_name, (char *)base_name);
}

bool duplicates_exist(const Matching *matching) {
    for (Side side = 0; side < SIDE_COUNT; side++)
        for (size_t i = 0; matching->sides[side] && i < matching->sides[side]->rows->len; i++)
            if (results_at(matching->sides[side], i)->stem)
                return true;
    return false;
}

static char *group_of(const Matching *matching, Side side, const Result *row, guint64 parameters) {
    const char *stem = result_stem(row),
               *former = side == SIDE_HEAD ? g_hash_table_lookup(matching->former_stems, stem) : NULL;
    return g_strdup_printf("%" G_GUINT64_FORMAT " %s", parameters, former ? former : stem);
}

/* The first row of each benchmark of `side` that has no partner, in order. */
static GPtrArray *list_unpaired(const Matching *matching, Side side) {
    const Results *results = matching->sides[side];
    GPtrArray *unpaired = g_ptr_array_new();
    for (size_t i = 0; results && i < results->rows->len; i++) {
        Result *row = results_at(results, i);
        if (!g_hash_table_contains(matching->partners[side], row->name) &&
            results_headline(results, row->name) == row)
            g_ptr_array_add(unpaired, row);
    }
    return unpaired;
}

static void match_in_order(Matching *matching, bool by_parameters) {
    g_autoptr(GHashTable) waiting =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_queue_free);
    g_autoptr(GPtrArray) base = list_unpaired(matching, SIDE_BASE), head = list_unpaired(matching, SIDE_HEAD);
    for (size_t i = 0; i < base->len; i++) {
        const Result *row = base->pdata[i];
        if (by_parameters && !row->parameters)
            continue;
        g_autofree char *group = group_of(matching, SIDE_BASE, row, by_parameters ? row->parameters : 0);
        GQueue *names = g_hash_table_lookup(waiting, group);
        if (!names)
            g_hash_table_insert(waiting, g_steal_pointer(&group), names = g_queue_new());
        g_queue_push_tail(names, (char *)row->name);
    }
    for (size_t i = 0; i < head->len; i++) {
        const Result *row = head->pdata[i];
        g_autofree char *group = group_of(matching, SIDE_HEAD, row, by_parameters ? row->parameters : 0);
        GQueue *names = g_hash_table_lookup(waiting, group);
        if (names && !g_queue_is_empty(names))
            matching_add(matching, g_queue_pop_head(names), row->name);
    }
}

void duplicates_match(Matching *matching) {
    match_in_order(matching, true);
    match_in_order(matching, false);
}

/* From each group to the benchmarks with no partner that may have shifted its pairs. */
static GHashTable *group_strays(const Matching *matching) {
    GHashTable *strays =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    for (Side side = 0; side < SIDE_COUNT; side++) {
        g_autoptr(GPtrArray) unpaired = list_unpaired(matching, side);
        for (size_t i = 0; i < unpaired->len; i++) {
            Result *row = unpaired->pdata[i];
            const guint64 kinds[] = {0, row->parameters};
            for (size_t kind = 0; kind < G_N_ELEMENTS(kinds); kind++) {
                g_autofree char *group = group_of(matching, side, row, kinds[kind]);
                GPtrArray *rows = g_hash_table_lookup(strays, group);
                if (!rows)
                    g_hash_table_insert(strays, g_steal_pointer(&group), rows = g_ptr_array_new());
                g_ptr_array_add(rows, row);
            }
        }
    }
    return strays;
}

GHashTable *duplicates_in_doubt(const Matching *matching) {
    GHashTable *doubted = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) strays = duplicates_exist(matching) ? group_strays(matching) : NULL;
    if (!strays || g_hash_table_size(strays) == 0)
        return doubted;
    GHashTableIter next;
    g_hash_table_iter_init(&next, matching->partners[SIDE_HEAD]);
    for (void *head_name, *base_name; g_hash_table_iter_next(&next, &head_name, &base_name);) {
        const Result *head = results_headline(matching->sides[SIDE_HEAD], head_name),
                     *base = results_headline(matching->sides[SIDE_BASE], base_name);
        g_autofree char *group =
            group_of(matching, SIDE_HEAD, head, head->parameters == base->parameters ? head->parameters : 0);
        GPtrArray *rows = g_hash_table_lookup(strays, group);
        if (rows)
            g_hash_table_add(doubted, (Result *)head);
        while (rows && rows->len > 0)
            g_hash_table_add(doubted, g_ptr_array_steal_index(rows, rows->len - 1));
    }
    return doubted;
}

/* Numbers anew those that the model lacks, where it uses their name for another. `names` keeps the text. */
static void name_newcomers(Matching *matching, GStringChunk *names) {
    const Results *model = matching->sides[SIDE_BASE], *results = matching->sides[SIDE_HEAD];
    g_autoptr(GPtrArray) newcomers = list_unpaired(matching, SIDE_HEAD);
    unsigned number = 1;
    for (size_t i = 0; i < newcomers->len; i++) {
        const Result *row = newcomers->pdata[i];
        g_autofree char *name = g_strdup(row->name);
        while (results_of(model, name) || (!same(name, row->name) && results_of(results, name)))
            replace_string(&name, g_strdup_printf("%s #%u", result_stem(row), ++number));
        matching_add(matching, g_string_chunk_insert(names, name), row->name);
    }
}

bool duplicates_align(const Results *model, Results **results, GError **error) {
    g_auto(Matching) matching = matching_new(model, *results);
    if (!duplicates_exist(&matching))
        return true;
    g_autoptr(Results) aligned = results_new((*results)->format);
    duplicates_match(&matching);
    name_newcomers(&matching, aligned->strings);
    for (size_t i = 0; i < (*results)->rows->len; i++) {
        Result row = *results_at(*results, i);
        row.stem = result_stem(&row);
        row.name = g_hash_table_lookup(matching.partners[SIDE_HEAD], row.name);
        if (!results_add(aligned, &row, error))
            return false;
    }
    results_free(*results);
    *results = g_steal_pointer(&aligned);
    return true;
}
