#include "model/parameters.h"

static const char possible_mark = '~';

static char *digest_text(const char *text) {
    return g_compute_checksum_for_string(G_CHECKSUM_MD5, text, -1);
}

void parameters_add(GString *list, const char *key, const char *value, bool is_only_possible) {
    enum { LONGEST_VALUE = 200, LONGEST_LIST = 8192 };
    if (!*value || list->len > LONGEST_LIST)
        return;
    /* A data frame writes 12 as 12.0 once its column has a gap. */
    size_t digits = strspn(value, G_CSET_DIGITS);
    size_t length = digits && same(value + digits, ".0") ? digits : strlen(value);
    g_autofree char *lower = g_strdelimit(g_ascii_strdown(key, strnlen(key, LONGEST_VALUE)), "=~\n", '_');
    g_autofree char *shown = length > LONGEST_VALUE ? digest_text(value) : g_strndup(value, length);
    if (is_only_possible)
        g_string_append_c(list, possible_mark);
    g_string_append_printf(list, "%s=%s\n", lower, g_strdelimit(shown, "\n", ' '));
}

bool number_may_be_chosen(double value) {
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    return value == rint(value) ||
           g_ascii_strtod(g_ascii_formatd(text, sizeof text, "%.2g", value), NULL) == value;
}

GStrv parameters_split(const char *list) {
    GStrv lines = g_strsplit(list ? list : "", "\n", -1);
    size_t count = g_strv_length(lines);
    if (count && !*lines[count - 1])
        replace_string(&lines[count - 1], NULL);
    return lines;
}

bool parameter_is_only_possible(const char *line) {
    return *line == possible_mark;
}

char *parameter_key(const char *line) {
    line += parameter_is_only_possible(line);
    return g_strndup(line, strcspn(line, "="));
}

const char *parameter_value(const char *line) {
    const char *equals = strchr(line, '=');
    return equals ? equals + 1 : "";
}

guint64 parameter_digest(const char *line) {
    g_autofree char *hex = digest_text(line);
    return g_ascii_strtoull(hex + strlen(hex) / 2, NULL, 16);
}

guint64 parameters_digest(const char *list) {
    g_auto(GStrv) lines = parameters_split(list);
    guint64 digest = 0;
    for (char **line = lines; *line; line++)
        digest += parameter_is_only_possible(*line) ? 0 : parameter_digest(*line);
    return digest;
}

char *parameters_filter(const char *list, bool (*keeps)(const char *line, const void *data),
                        const void *data) {
    g_auto(GStrv) lines = parameters_split(list);
    GString *kept = g_string_new(NULL);
    for (char **line = lines; *line; line++)
        if (keeps(*line, data))
            g_string_append_printf(kept, "%s\n", *line);
    return g_string_free(kept, kept->len == 0);
}

static bool is_among(const char *line, const void *lines) {
    return g_strv_contains(lines, line);
}

char *parameters_in_common(const char *list, const char *other) {
    g_auto(GStrv) others = parameters_split(other);
    return parameters_filter(list, is_among, others);
}

char *parameters_look_up(const char *list, const char *line) {
    g_auto(GStrv) lines = parameters_split(list);
    if (strv_has(lines, line))
        return g_strdup(parameter_value(line));
    /* An inner object's parameter comes after that of an outer one with the same key. */
    for (size_t i = g_strv_length(lines); i-- > 0;)
        if (strncmp(lines[i], line, strcspn(line, "=") + 1) == 0)
            return g_strdup(parameter_value(lines[i]));
    return NULL;
}

char *parameters_words(const char *list) {
    g_auto(GStrv) lines = parameters_split(list);
    GString *words = g_string_new(NULL);
    for (char **line = lines; *line; line++)
        g_string_append_printf(words, "%s%s", words->len ? " " : "",
                               *line + parameter_is_only_possible(*line));
    return g_string_free(words, false);
}
