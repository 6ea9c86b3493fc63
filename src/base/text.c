#include "base/text.h"

enum { ESCAPE = 0x1b, TAIL_LINE_CHARACTERS = 300 };

/* Length of the terminal escape sequence at `at` (ECMA-48: CSI, OSC, or a short one). */
static size_t escape_length(const char *at, const char *end) {
    const char *next = at + 1;
    if (next < end && *next == ']') {
        while (next < end && *next != '\a' && *next != ESCAPE && *next != '\n')
            next++;
        return next - at + (next < end && *next == '\a');
    }
    char last_parameter = next < end && *next == '[' ? '?' : '/';
    next += last_parameter == '?';
    while (next < end && *next >= ' ' && *next <= last_parameter)
        next++;
    return next - at + (next < end && g_ascii_isgraph(*next));
}

char *text_clean(const char *bytes, size_t length) {
    const char *end = bytes + length;
    if (length >= 3 && memcmp(bytes, "\xef\xbb\xbf", 3) == 0)
        bytes += 3;
    g_autofree char *plain = g_malloc(length + 1);
    char *out = plain;
    for (const char *at = bytes; at < end; at++) {
        if (*at == ESCAPE)
            at += escape_length(at, end) - 1;
        else if (*at == '\r' && (at + 1 == end || at[1] != '\n'))
            *out++ = '\n';
        else if (*at != '\r' && *at != '\0')
            *out++ = *at;
    }
    *out = '\0';
    return g_utf8_validate(plain, -1, NULL) ? g_steal_pointer(&plain) : g_utf8_make_valid(plain, -1);
}

/* Bidirectional overrides are here because they can make one name look like another. */
static bool is_control(gunichar character) {
    return g_unichar_iscntrl(character) || (character >= 0x2028 && character <= 0x202e) ||
           (character >= 0x2066 && character <= 0x2069);
}

char *text_printable(const char *text, size_t max_characters) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *line = g_string_new(NULL);
    size_t count = 0;
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        if (++count == max_characters && *g_utf8_next_char(at)) {
            g_string_append(line, "…");
            break;
        }
        gunichar character = g_utf8_get_char(at);
        g_string_append_unichar(line, is_control(character) ? ' ' : character);
    }
    return g_string_free(line, false);
}

char *text_tail(const char *text, unsigned lines) {
    const char *end = text + strlen(text);
    while (end > text && g_ascii_isspace(end[-1]))
        end--;
    const char *start = end;
    while (start > text && (start[-1] != '\n' || --lines > 0))
        start--;
    g_autofree char *tail = g_strndup(start, end - start);
    g_auto(GStrv) parts = g_strsplit(tail, "\n", -1);
    for (char **part = parts; *part; part++)
        replace_string(part, text_printable(*part, TAIL_LINE_CHARACTERS));
    return g_strjoinv("\n", parts);
}

size_t text_width(const char *text) {
    size_t width = 0;
    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        width += g_unichar_iszerowidth(character) ? 0 : 1 + g_unichar_iswide(character);
    }
    return width;
}

void text_locate(const char *text, const char *at, unsigned *line, unsigned *column) {
    const char *line_start = text;
    *line = 1;
    for (const char *next = text; next < at; next++)
        if (*next == '\n') {
            ++*line;
            line_start = next + 1;
        }
    *column = 1 + g_utf8_strlen(line_start, at - line_start);
}

static bool alike(char a, char b) {
    return g_ascii_tolower(a) == g_ascii_tolower(b) || (a == '_' && b == '-');
}

/* Whether at most `edits` insertions, deletions, changes or swaps turn `a` into `b`. */
static bool within_edits(const char *a, const char *b, unsigned edits) {
    while (*a && alike(*a, *b)) {
        a++;
        b++;
    }
    if (!*a || !*b)
        return strlen(a) + strlen(b) <= edits;
    if (edits-- == 0)
        return false;
    bool swapped = a[0] == b[1] && a[1] == b[0];
    return within_edits(a + 1, b, edits) || within_edits(a, b + 1, edits) ||
           within_edits(a + 1, b + 1, edits) || (swapped && within_edits(a + 2, b + 2, edits));
}

const char *text_closest(const char *word, const char *const *candidates) {
    unsigned most_edits = MIN(3, 1 + strlen(word) / 4);
    for (unsigned edits = 0; edits <= most_edits; edits++)
        for (const char *const *candidate = candidates; *candidate; candidate++)
            if (within_edits(word, *candidate, edits))
                return *candidate;
    return NULL;
}

char *text_shell_word(const char *word) {
    for (const char *at = word; *at; at++)
        if (!g_ascii_isalnum(*at) && !strchr("_-+=%@:,./", *at))
            return g_shell_quote(word);
    return g_strdup(*word ? word : "''");
}

char *text_shell_command(const char *const *words) {
    GString *command = g_string_new(NULL);
    for (const char *const *word = words; *word; word++) {
        g_autofree char *quoted = text_shell_word(*word);
        g_string_append_printf(command, "%s%s", word == words ? "" : " ", quoted);
    }
    return g_string_free(command, false);
}

const char *plural(size_t count) {
    return count == 1 ? "" : "s";
}

void notes_add(GPtrArray *notes, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *note = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (!g_ptr_array_find_with_equal_func(notes, note, g_str_equal, NULL))
        g_ptr_array_add(notes, g_steal_pointer(&note));
}

char *text_code(const char *text, size_t max_characters) {
    g_autofree char *shown = text_printable(text, max_characters);
    return g_strdup_printf("`%s`", g_strdelimit(shown, "`", '\''));
}
