#include "model/row_id.h"

RowId row_id_copy(const RowId *id) {
    return (RowId){
        g_strdup(id->suite),   g_strdup(id->name), g_strdup(id->metric), g_strdup(id->unit),
        g_strdup(id->variant), g_strdup(id->stem), id->parameters,       g_intern_string(id->parameter_list)};
}

void row_id_clear(RowId *id) {
    const char *strings[] = {id->suite, id->name, id->metric, id->unit, id->variant, id->stem};
    for (size_t i = 0; i < G_N_ELEMENTS(strings); i++)
        g_free((char *)strings[i]);
    *id = (RowId){0};
}

static bool same_text(const char *a, const char *b) {
    return strcmp(a ? a : "", b ? b : "") == 0;
}

static bool path_has_suite(const char *suite, const char *name) {
    return suite && *suite && !same(suite, name);
}

char *benchmark_path(const char *suite, const char *name) {
    return path_has_suite(suite, name) ? g_strconcat(suite, "/", name, NULL) : g_strdup(name);
}

char *row_id_path(const RowId *id) {
    return benchmark_path(id->suite, id->name);
}

char *row_id_stem_path(const RowId *id) {
    return benchmark_path(id->suite, row_id_stem(id));
}

static guint hash_text(guint hash, const char *text) {
    for (; text && *text; text++)
        hash = hash * 33 + (guchar)*text;
    return hash;
}

guint row_id_hash(gconstpointer key) {
    const RowId *id = key;
    guint hash = g_int64_hash(&id->parameters);
    if (path_has_suite(id->suite, id->name))
        hash = hash_text(hash_text(hash, id->suite), "/");
    hash = hash_text(hash, id->name);
    hash = hash_text(hash, id->metric);
    return hash_text(hash, id->variant);
}

/* A former name is known only as a path, so where the suite ends does not matter. */
static bool same_path(const RowId *a, const RowId *b) {
    if (same_text(a->suite, b->suite))
        return same_text(a->name, b->name);
    g_autofree char *first = row_id_path(a);
    g_autofree char *second = row_id_path(b);
    return same(first, second);
}

gboolean row_id_equal(gconstpointer a, gconstpointer b) {
    const RowId *first = a, *second = b;
    return first->parameters == second->parameters && same_text(first->metric, second->metric) &&
           same_text(first->unit, second->unit) && same_text(first->variant, second->variant) &&
           same_path(first, second);
}

bool same_benchmark(const RowId *a, const RowId *b) {
    return same_text(a->name, b->name) && same_text(a->suite, b->suite) && same_text(a->variant, b->variant);
}

void row_id_add_fields(cJSON *object, const RowId *id) {
    json_add_string(object, "suite", id->suite);
    json_add_string(object, "name", id->name);
    json_add_string(object, "metric", id->metric);
    json_add_string(object, "unit", id->unit);
}

void row_id_add_duplicate_fields(cJSON *object, const RowId *id) {
    if (id->stem && !same(id->stem, id->name))
        json_add_string(object, "stem", id->stem);
    if (id->parameter_list)
        json_add_string(object, "parameter_list", id->parameter_list);
    if (!id->parameters)
        return;
    g_autofree char *digest = g_strdup_printf("%016" G_GINT64_MODIFIER "x", id->parameters);
    json_add_string(object, "parameters", digest);
}

guint64 parameters_from_json(const cJSON *value) {
    return cJSON_IsString(value) ? g_ascii_strtoull(value->valuestring, NULL, 16) : 0;
}

typedef struct {
    RowId id;
    void *value;
    unsigned matched_in; /* the number of the last call that matched it */
} IndexedRow;

/* The rows that share a key, in the order added. */
typedef struct {
    RowId key;
    GPtrArray *rows;
    size_t next; /* the first row that the call numbered `used_in` has not passed */
    unsigned used_in;
} Candidates;

struct RowIndex {
    GPtrArray *rows;        /* IndexedRow */
    GHashTable *candidates; /* from a key to its Candidates */
    unsigned calls;
};

static void indexed_row_free(gpointer row) {
    row_id_clear(&((IndexedRow *)row)->id);
    g_free(row);
}

static void candidates_free(gpointer candidates) {
    g_ptr_array_unref(((Candidates *)candidates)->rows);
    g_free(candidates);
}

RowIndex *row_index_new(void) {
    RowIndex *index = g_new(RowIndex, 1);
    *index = (RowIndex){g_ptr_array_new_with_free_func(indexed_row_free),
                        g_hash_table_new_full(row_id_hash, row_id_equal, NULL, candidates_free)};
    return index;
}

void row_index_free(RowIndex *index) {
    if (!index)
        return;
    g_hash_table_unref(index->candidates);
    g_ptr_array_unref(index->rows);
    g_free(index);
}

static RowId key_of(const RowId *id, const char *name, guint64 parameters) {
    return (RowId){id->suite, name, id->metric, id->unit, id->variant, .parameters = parameters};
}

static void add_candidate(RowIndex *index, RowId key, IndexedRow *row) {
    Candidates *candidates = g_hash_table_lookup(index->candidates, &key);
    if (!candidates) {
        candidates = g_new(Candidates, 1);
        *candidates = (Candidates){key, g_ptr_array_sized_new(1)};
        g_hash_table_insert(index->candidates, &candidates->key, candidates);
    }
    g_ptr_array_add(candidates->rows, row);
}

void row_index_add(RowIndex *index, const RowId *id, void *value) {
    IndexedRow *row = g_new(IndexedRow, 1);
    *row = (IndexedRow){row_id_copy(id), value};
    g_ptr_array_add(index->rows, row);
    if (id->parameters)
        add_candidate(index, key_of(&row->id, row_id_stem(&row->id), id->parameters), row);
    add_candidate(index, key_of(&row->id, row->id.name, 0), row);
}

static void *take_match(RowIndex *index, RowId key, bool skips_parameters) {
    Candidates *candidates = g_hash_table_lookup(index->candidates, &key);
    if (!candidates)
        return NULL;
    if (candidates->used_in != index->calls)
        candidates->next = 0;
    candidates->used_in = index->calls;
    while (candidates->next < candidates->rows->len) {
        IndexedRow *row = candidates->rows->pdata[candidates->next++];
        if (row->matched_in == index->calls || (skips_parameters && row->id.parameters))
            continue;
        row->matched_in = index->calls;
        return row->value;
    }
    return NULL;
}

void **row_index_match(RowIndex *index, const RowId *ids, size_t count) {
    void **matches = g_new0(void *, count + 1);
    g_autoptr(GHashTable) stable_stems = g_hash_table_new_full(row_id_hash, row_id_equal, g_free, NULL);
    index->calls++;
    for (size_t i = 0; i < count; i++) {
        const RowId *id = &ids[i];
        RowId stem = key_of(id, row_id_stem(id), 0);
        if (id->parameters)
            matches[i] = take_match(index, key_of(id, stem.name, id->parameters), false);
        if (matches[i])
            g_hash_table_add(stable_stems, g_memdup2(&stem, sizeof stem));
    }
    for (size_t i = 0; i < count; i++) {
        const RowId *id = &ids[i];
        if (matches[i])
            continue;
        /* What looks like a parameter may differ in every run. It tells rows apart only where some have
         * matched by it. */
        RowId stem = key_of(id, row_id_stem(id), 0);
        bool is_known_to_differ = id->parameters && g_hash_table_contains(stable_stems, &stem);
        matches[i] = take_match(index, key_of(id, id->name, 0), is_known_to_differ);
    }
    return matches;
}
