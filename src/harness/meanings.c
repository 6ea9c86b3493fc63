#include "harness/meanings.h"

#include "base/units.h"

const Meaning *meaning_of(Rows *rows, const char *key) {
    GHashTable *meanings = rows_memo(rows);
    Meaning *meaning = g_hash_table_lookup(meanings, key);
    if (!meaning) {
        char *kept = g_strdup(key);
        meaning = g_new(Meaning, 1);
        *meaning = (Meaning){
            metric_from_key(kept, 1), key_kind(key),
            field_of_key(key),        key_is_plain_parameter(key),
            key_counts_failures(key), key_states_direction(key) || g_ascii_strcasecmp(key, "direction") == 0};
        g_hash_table_insert(meanings, kept, meaning);
    }
    return meaning;
}

Result metric_counter(Rows *rows, const char *key, double value) {
    const Result *one = &meaning_of(rows, key)->one;
    Result row = {.metric = key, .value = value};
    if (one->better == BETTER_HIGHER || (one->better == BETTER_LOWER && unit_is_speed(one->unit))) {
        row.better = one->better;
        row.guess = "its harness gives it no unit";
    }
    return row;
}
