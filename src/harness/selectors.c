#include "harness/selectors.h"

GPtrArray *selectors_distinct(const GPtrArray *selectors) {
    if (!selectors)
        return NULL;
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    GPtrArray *distinct = g_ptr_array_new();
    for (size_t i = 0; i < selectors->len; i++)
        if (g_hash_table_add(seen, selectors->pdata[i]))
            g_ptr_array_add(distinct, selectors->pdata[i]);
    return distinct;
}

void regex_append_literal(GString *regex, const char *text, size_t length) {
    for (size_t i = 0; i < length; i++) {
        /* Of the closing brackets, some POSIX engines refuse the escape and ECMAScript's refuse them bare. */
        if (text[i] == '}')
            g_string_append(regex, "[}]");
        else
            g_string_append_printf(regex, strchr("\\.^$|?*+()[{", text[i]) ? "\\%c" : "%c", text[i]);
    }
}

char *selectors_regex(const GPtrArray *selectors) {
    g_autoptr(GPtrArray) distinct = selectors_distinct(selectors);
    GString *regex = g_string_new("^(");
    for (size_t i = 0; i < distinct->len; i++) {
        g_string_append(regex, i ? "|" : "");
        regex_append_literal(regex, distinct->pdata[i], strlen(distinct->pdata[i]));
    }
    return g_string_free(g_string_append(regex, ")$"), false);
}
