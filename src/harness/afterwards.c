#include "harness/afterwards.h"

#include "base/text.h"
#include "base/units.h"
#include "harness/keys.h"
#include "model/parameters.h"

typedef struct {
    unsigned count;
    GHashTable *lines, *repeated_keys; /* sets; NULL while there is only one benchmark */
    const Result *first;
} Twins;

static void twins_free(void *data) {
    Twins *twins = data;
    g_clear_pointer(&twins->lines, g_hash_table_unref);
    g_clear_pointer(&twins->repeated_keys, g_hash_table_unref);
    g_free(twins);
}

static void note_lines(Twins *twins, const Result *row) {
    g_auto(GStrv) lines = parameters_split(row->parameter_list);
    for (char **line = lines; *line; line++)
        if (parameter_is_only_possible(*line) && !g_hash_table_add(twins->lines, g_strdup(*line)))
            g_hash_table_add(twins->repeated_keys, parameter_key(*line));
}

static void add_twin(Twins *twins, const Result *row) {
    if (++twins->count == 1) {
        twins->first = row;
        return;
    }
    if (twins->count == 2) {
        twins->lines = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        twins->repeated_keys = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        note_lines(twins, twins->first);
    }
    note_lines(twins, row);
}

static bool tells_apart(const char *line, const void *data) {
    const Twins *twins = data;
    g_autofree char *key = parameter_key(line);
    return !parameter_is_only_possible(line) ||
           (twins->count > 1 && !g_hash_table_contains(twins->repeated_keys, key));
}

static Twins *twins_of(GHashTable *all, const Result *row) {
    RowId key = {.name = result_stem(row), .parameters = row->parameters};
    if (!g_hash_table_contains(all, &key))
        g_hash_table_insert(all, g_memdup2(&key, sizeof key), g_new0(Twins, 1));
    return g_hash_table_lookup(all, &key);
}

void settle_possible_parameters(Results *results) {
    g_autoptr(GHashTable) all = g_hash_table_new_full(row_id_hash, row_id_equal, g_free, twins_free);
    for (size_t i = 0; i < results->rows->len; i++)
        if (results_headline(results, results_at(results, i)->name) == results_at(results, i))
            add_twin(twins_of(all, results_at(results, i)), results_at(results, i));
    for (size_t i = 0; i < results->rows->len; i++) {
        Result *row = results_at(results, i);
        const Result *headline = results_headline(results, row->name);
        if (row != headline) {
            row->parameter_list = headline->parameter_list;
            continue;
        }
        g_autofree char *kept = parameters_filter(row->parameter_list, tells_apart, twins_of(all, row));
        row->parameter_list = kept ? g_string_chunk_insert_const(results->strings, kept) : NULL;
    }
}

void gate_failure_counts(Results *results) {
    bool has_speed = false;
    for (size_t i = 0; !has_speed && i < results->rows->len; i++) {
        const Result *row = results_at(results, i);
        has_speed = row->better != BETTER_UNKNOWN && unit_is_speed(row->unit);
    }
    for (size_t i = 0; has_speed && i < results->rows->len; i++) {
        Result *row = results_at(results, i);
        if (row->role != ROLE_MEASURE || row->better != BETTER_UNKNOWN || row->status != STATUS_OK ||
            !key_counts_failures(row->metric))
            continue;
        row->role = ROLE_COUNT;
        row->better = BETTER_LOWER;
        row->counts_failures = true;
    }
}

void note_assumed_units(Results *results) {
    for (size_t i = 0; i < results->rows->len; i++) {
        const Result *row = results_at(results, i);
        if (row->is_unit_assumed && row->better != BETTER_UNKNOWN && !row->guess) {
            g_autofree char *key = text_code(row->metric, 120);
            issues_add(results->issues, &(Issue){ISSUE_UNIT_ASSUMED, .detail = key});
            return;
        }
    }
}
