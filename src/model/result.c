#include "model/result.h"

/* Within one process, the name and metric tell every row apart. */
static RowId key_of(const Result *row) {
    return (RowId){.name = row->name, .metric = row->metric};
}

static guint hash_row(gconstpointer row) {
    RowId key = key_of(row);
    return row_id_hash(&key);
}

static gboolean rows_equal(gconstpointer a, gconstpointer b) {
    RowId first = key_of(a), second = key_of(b);
    return row_id_equal(&first, &second);
}

Results *results_new(const char *format) {
    Results *results = g_new(Results, 1);
    *results =
        (Results){format,
                  g_ptr_array_new_with_free_func(g_free),
                  g_hash_table_new(hash_row, rows_equal),
                  g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref),
                  g_string_chunk_new(4096),
                  issues_new()};
    return results;
}

void results_free(Results *results) {
    if (!results)
        return;
    g_hash_table_unref(results->index);
    g_hash_table_unref(results->benchmarks);
    g_ptr_array_unref(results->rows);
    g_array_unref(results->issues);
    g_string_chunk_free(results->strings);
    g_free(results);
}

static const char *keep(Results *results, const char *text) {
    return text ? g_string_chunk_insert_const(results->strings, text) : NULL;
}

bool results_add(Results *results, const Result *row, GError **error) {
    if (strlen(row->name) > LIMIT_NAME_BYTES || strlen(row->metric) > LIMIT_NAME_BYTES)
        return fail(error, "a benchmark's name is longer than the limit of %d bytes", LIMIT_NAME_BYTES);
    if (results->rows->len >= LIMIT_ROWS)
        return fail(error, "more results than the limit of %d rows", LIMIT_ROWS);
    if (g_hash_table_contains(results->index, row))
        return fail(error, "two benchmarks are both named '%s'; rename one", row->name);
    if (row->status == STATUS_OK && !isfinite(row->value))
        return fail(error, "the %s of '%s' is not a finite number", row->metric, row->name);
    Result *copy = g_memdup2(row, sizeof *row);
    copy->name = keep(results, row->name);
    copy->metric = keep(results, row->metric);
    copy->unit = keep(results, row->unit ? row->unit : "");
    copy->selector = keep(results, row->selector);
    copy->message = keep(results, row->message);
    copy->stem = keep(results, row->stem);
    copy->parameter_list = keep(results, row->parameter_list);
    copy->conditions = keep(results, row->conditions);
    g_ptr_array_add(results->rows, copy);
    g_hash_table_add(results->index, copy);
    GPtrArray *metrics = g_hash_table_lookup(results->benchmarks, copy->name);
    if (!metrics)
        g_hash_table_insert(results->benchmarks, (char *)copy->name, metrics = g_ptr_array_new());
    g_ptr_array_add(metrics, copy);
    return true;
}

Result *results_find(const Results *results, const char *name, const char *metric) {
    return g_hash_table_lookup(results->index, &(Result){.name = name, .metric = metric});
}

bool result_is_new_value(const Result *row, const Results *earlier) {
    const Result *known = results_find(earlier, row->name, row->metric);
    return row->status == STATUS_OK && !(known && (known->status == STATUS_OK || known->is_gap));
}

const GPtrArray *results_of(const Results *results, const char *name) {
    return g_hash_table_lookup(results->benchmarks, name);
}
