#include "harness/lines.h"

#include "base/units.h"

void lines_clear(Lines *lines) {
    if (lines->copy)
        g_string_free(lines->copy, true);
}

/* Text copied from a web page, and numbers in some locales, have no-break spaces. */
static void make_spaces_plain(GString *line) {
    g_auto(GStrv) parts = g_strsplit(line->str, "\u00a0", -1);
    g_autofree char *plain = g_strjoinv(" ", parts);
    g_string_assign(line, plain);
}

char *lines_next(Lines *lines) {
    if (!*lines->rest)
        return NULL;
    const char *end = strchrnul(lines->rest, '\n');
    lines->copy = lines->copy ? g_string_truncate(lines->copy, 0) : g_string_new(NULL);
    g_string_append_len(lines->copy, lines->rest, end - lines->rest);
    if (memchr(lines->copy->str, '\xa0', lines->copy->len))
        make_spaces_plain(lines->copy);
    lines->start = lines->rest;
    lines->rest = end + (*end == '\n');
    lines->number++;
    return lines->copy->str;
}

bool any_line(const char *text, const char *needle, bool (*test)(char *line)) {
    g_auto(Lines) lines = {text};
    for (const char *at; (at = strstr(lines.rest, needle));) {
        const char *line_break = memrchr(lines.rest, '\n', at - lines.rest);
        lines.rest = line_break ? line_break + 1 : lines.rest;
        char *line = lines_next(&lines);
        if (test(line + strspn(line, " \t")))
            return true;
    }
    return false;
}

bool any_line_starts(const char *text, const char *prefix) {
    for (const char *at = text; (at = strstr(at, prefix)); at = strchrnul(at + 1, '\n')) {
        const char *start = at;
        while (start > text && (start[-1] == ' ' || start[-1] == '\t'))
            start--;
        if (start == text || start[-1] == '\n')
            return true;
    }
    return false;
}

char *after_prefix(const char *text, const char *prefix) {
    size_t length = strlen(prefix);
    return text && strncmp(text, prefix, length) == 0 ? (char *)text + length : NULL;
}

char *word_next(char **cursor) {
    char *word = *cursor + strspn(*cursor, " \t"), *end = word + strcspn(word, " \t");
    *cursor = end + (*end != '\0');
    *end = '\0';
    return *word ? word : NULL;
}

/* Length of the mark at `at` if it lies between digits. Spaces of any width and
 * apostrophes group thousands. */
static size_t mark_length(const char *at) {
    static const char *const marks[] = {".", ",", "'", "_", "\u00a0", "\u202f", "\u2019"};
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++) {
        const char *next = after_prefix(at, marks[i]);
        if (next && g_ascii_isdigit(*next))
            return next - at;
    }
    return 0;
}

/* The decimal mark among the digits and marks from `start` to `end`, or NULL. */
static const char *decimal_mark(const char *start, const char *end, bool comma_is_decimal) {
    const char *last = end;
    while (last > start && g_ascii_isdigit(last[-1]))
        last--;
    if (last-- == start || (*last != '.' && *last != ',') || memchr(start, *last, last - start))
        return NULL;
    size_t whole = strspn(start, "0123456789");
    bool may_group = start + whole == last && whole >= 1 && whole <= 3 && *start != '0' && end - last == 4;
    return may_group && *last == ',' && !comma_is_decimal ? NULL : last;
}

char *figure_parse(const char *text, bool comma_is_decimal, Figure *figure) {
    const char *start = text + (*text == '-' || *text == '+'), *end = start;
    while (g_ascii_isdigit(*end) || ((end > start || *end == '.') && mark_length(end)))
        end += g_ascii_isdigit(*end) ? 1 : mark_length(end);
    char plain[128] = {*text == '-' ? '-' : '+'};
    size_t length = 1;
    if (end == start || end - start > 100)
        return NULL;
    const char *decimal = decimal_mark(start, end, comma_is_decimal);
    for (const char *at = start; at < end; at++) {
        size_t mark = at == decimal ? 0 : mark_length(at);
        /* India groups by two, so only the group before the decimals must be of three. */
        size_t group = mark ? strspn(at + mark, "0123456789") : 3;
        if (group != 3 && !(group == 2 && *at == ',' && at[3] == ',' && at + 3 != decimal))
            return NULL;
        if (at == decimal || g_ascii_isdigit(*at))
            plain[length++] = at == decimal ? '.' : *at;
    }
    size_t rest = *end == 'e' || *end == 'E' ? strnlen(end, 6) : 0;
    memcpy(plain + length, end, rest);
    const char *stop = number_parse(plain, &figure->value, &figure->rounding);
    return stop ? (char *)end + (stop - (plain + length)) : NULL;
}

bool figure_parse_word(const char *word, Figure *figure) {
    const char *end = word ? figure_parse(word, false, figure) : NULL;
    return end && !*end;
}

bool is_non_finite_word(const char *word) {
    word += *word == '-' || *word == '+';
    return g_ascii_strcasecmp(word, "nan") == 0 || g_ascii_strcasecmp(word, "inf") == 0 ||
           g_ascii_strcasecmp(word, "infinity") == 0;
}
