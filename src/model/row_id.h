/* Which row this is: one metric of one benchmark. Reports, records, shards and bisect all use this identity.
 */
#pragma once

#include "base/json.h"

/* It borrows its strings, unless it came from row_id_copy. A NULL string is the same as an empty one. */
typedef struct {
    const char *suite, *name, *metric, *unit;
    const char *variant;
    /* Benchmarks that share a name are told apart by a number or a place, as in "sort #2" or "sort[1]". That
     * changes when one is added, so these two say which is which. */
    const char *stem;   /* `name` without the number or place; NULL if it has none */
    guint64 parameters; /* a digest of the size, thread count and so on that the name leaves out; or 0 */
    /* The same spelt out, as in parameters.h. It is no part of the key. Every metric of every record would
     * repeat it, so a copy interns it. */
    const char *parameter_list;
} RowId;

RowId row_id_copy(const RowId *id);
void row_id_clear(RowId *id);

/* For hash tables whose keys are RowId. */
guint row_id_hash(gconstpointer key);
gboolean row_id_equal(gconstpointer a, gconstpointer b);

/* Whether the two are metrics of one benchmark. */
bool same_benchmark(const RowId *a, const RowId *b);

static inline const char *row_id_stem(const RowId *id) {
    return id->stem ? id->stem : id->name;
}

/* "suite/name", which is what rules and filters match. It is just the name when the suite has none, and just
 * the suite when the two are the same. */
char *benchmark_path(const char *suite, const char *name);
char *row_id_path(const RowId *id);

/* The path that all benchmarks with its stem share. */
char *row_id_stem_path(const RowId *id);

/* The suite, name, metric and unit, as members of a JSON object. */
void row_id_add_fields(cJSON *object, const RowId *id);

/* The stem and parameters, as optional members of a JSON object. What is read borrows from the object. */
void row_id_add_duplicate_fields(cJSON *object, const RowId *id);
guint64 parameters_from_json(const cJSON *value);

/* Finds the same rows in another set of them. Rows with one stem and the same parameters match first, and the
 * rest by name, unless their parameters are known to differ. */
typedef struct RowIndex RowIndex;

RowIndex *row_index_new(void);
void row_index_free(RowIndex *index);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RowIndex, row_index_free)

/* Copies `id`. `value` is not NULL. */
void row_index_add(RowIndex *index, const RowId *id, void *value);

/* For each of `ids`, the value of the row that matches it, or NULL. No row matches two. Free with g_free. */
void **row_index_match(RowIndex *index, const RowId *ids, size_t count);
