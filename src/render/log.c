/* Text bound for a terminal or a job's log. */
#include "render/terminal.h"

#include "base/text.h"

static const char *skip_spaces(const char *text) {
    while (g_unichar_isspace(g_utf8_get_char(text)))
        text = g_utf8_next_char(text);
    return text;
}

char *log_safe(const char *text) {
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++) {
        g_autofree char *printable = text_printable(*line, G_MAXSIZE);
        GString *safe = g_string_new(printable);
        /* The runner obeys "::" at the start of a line, and "##[" anywhere. */
        const char *start = skip_spaces(printable);
        if (g_str_has_prefix(start, "::"))
            g_string_insert_c(safe, start - printable, '\\');
        g_string_replace(safe, "##[", "##\\[", 0);
        replace_string(line, g_string_free(safe, false));
    }
    return g_strjoinv("\n", lines);
}

void log_append_line(GString *out, const char *text, const char *colour) {
    g_autofree char *safe = log_safe(text);
    g_string_append_printf(out, colour ? "\x1b[%sm%s\x1b[0m\n" : "%s%s\n", colour ? colour : "",
                           g_strchomp(safe));
}

void log_append_sentence(GString *out, const char *sentence, const char *colour) {
    g_autoptr(GString) plain = g_string_new(sentence);
    g_string_replace(plain, "`", "", 0);
    if (plain->len > 0)
        log_append_line(out, plain->str, colour);
}
