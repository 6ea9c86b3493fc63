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

/* The benchmark of `row`, under the name that the base has for it. */
static RowId benchmark_id(const Matching *matching, Side side, const Result *row) {
    const char *stem = result_stem(row);
    const char *former = side == SIDE_HEAD ? g_hash_table_lookup(matching->former_stems, stem) : NULL;
    return (RowId){.name = former ? former : stem, .parameters = row->parameters};
}

void duplicates_match(Matching *matching) {
    g_autoptr(GPtrArray) base = list_unpaired(matching, SIDE_BASE);
    g_autoptr(GPtrArray) head = list_unpaired(matching, SIDE_HEAD);
    g_autoptr(RowIndex) index = row_index_new(MATCH_REST_BY_ORDER);
    for (size_t i = 0; i < base->len; i++) {
        RowId id = benchmark_id(matching, SIDE_BASE, base->pdata[i]);
        row_index_add(index, &id, base->pdata[i]);
    }
    g_autofree RowId *ids = g_new(RowId, head->len);
    for (size_t i = 0; i < head->len; i++)
        ids[i] = benchmark_id(matching, SIDE_HEAD, head->pdata[i]);
    g_autofree Result **partners = (Result **)row_index_match(index, ids, head->len);
    for (size_t i = 0; i < head->len; i++)
        if (partners[i])
            matching_add(matching, partners[i]->name, ((const Result *)head->pdata[i])->name);
}

static void add_to_group(GHashTable *groups, const RowId *group, Result *row) {
    if (!g_hash_table_contains(groups, group))
        g_hash_table_insert(groups, g_memdup2(group, sizeof *group), g_ptr_array_new());
    g_ptr_array_add(g_hash_table_lookup(groups, group), row);
}

/* From each group to the benchmarks with no partner that may have shifted its pairs. */
static GHashTable *group_unpaired(const Matching *matching) {
    GHashTable *groups =
        g_hash_table_new_full(row_id_hash, row_id_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    for (Side side = 0; side < SIDE_COUNT; side++) {
        g_autoptr(GPtrArray) unpaired = list_unpaired(matching, side);
        for (size_t i = 0; i < unpaired->len; i++) {
            RowId group = benchmark_id(matching, side, unpaired->pdata[i]);
            add_to_group(groups, &group, unpaired->pdata[i]);
            group.parameters = 0;
            add_to_group(groups, &group, unpaired->pdata[i]);
        }
    }
    return groups;
}

GHashTable *duplicates_in_doubt(const Matching *matching) {
    GHashTable *doubted = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) unpaired = duplicates_exist(matching) ? group_unpaired(matching) : NULL;
    if (!unpaired || g_hash_table_size(unpaired) == 0)
        return doubted;
    GHashTableIter next;
    g_hash_table_iter_init(&next, matching->partners[SIDE_HEAD]);
    for (void *head_name, *base_name; g_hash_table_iter_next(&next, &head_name, &base_name);) {
        const Result *head = results_headline(matching->sides[SIDE_HEAD], head_name),
                     *base = results_headline(matching->sides[SIDE_BASE], base_name);
        RowId group = benchmark_id(matching, SIDE_HEAD, head);
        if (head->parameters != base->parameters)
            group.parameters = 0;
        GPtrArray *rows = g_hash_table_lookup(unpaired, &group);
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
    aligned->unread_lines = (*results)->unread_lines;
    if ((*results)->first_unread)
        aligned->first_unread = g_string_chunk_insert(aligned->strings, (*results)->first_unread);
    results_free(*results);
    *results = g_steal_pointer(&aligned);
    return true;
}
