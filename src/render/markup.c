#include "render/markup.h"

#include "base/text.h"

/* Invisible, and enough to keep GitHub from seeing a mention, a reference, an emoji or an address. */
#define WORD_JOINER "&#8288;"

static bool could_link(const char *start, const char *at) {
    if (strchr("@#:", *at))
        return at[1] != ' ' && (at[1] || *at != ':');
    const char *before = at - MIN(at - start, *at == '.' ? 3 : 2);
    return (*at == '.' && g_ascii_strncasecmp(before, "www.", 4) == 0) ||
           (*at == '-' && g_ascii_strncasecmp(before, "gh-", 3) == 0);
}

void markup_text(GString *out, const char *text) {
    g_autofree char *line = text_printable(text, G_MAXSIZE);
    for (const char *at = line; *at; at++) {
        bool could_start_list = at == line && (*at == '-' || *at == '=') && !g_ascii_isdigit(at[1]);
        if (strchr("\\`*_[]<>|~&$#", *at) || could_start_list)
            g_string_append_c(out, '\\');
        if (*at == '.' && could_link(line, at))
            g_string_append(out, WORD_JOINER);
        g_string_append_c(out, *at);
        if (*at != '.' && could_link(line, at))
            g_string_append(out, WORD_JOINER);
    }
}

static char *fence_for(const char *text, size_t shortest) {
    size_t length = shortest;
    for (const char *at = text; (at = strchr(at, '`')); at += strspn(at, "`"))
        length = MAX(length, strspn(at, "`") + 1);
    return g_strnfill(length, '`');
}

void markup_code(GString *out, const char *text, bool in_table) {
    g_autofree char *line = text_printable(text, G_MAXSIZE);
    if (!*line)
        return;
    g_autoptr(GString) code = g_string_new(line);
    if (in_table)
        g_string_replace(code, "|", "\\|", 0);
    g_autofree char *fence = fence_for(line, 1);
    const char *padding = fence[1] ? " " : "";
    g_string_append_printf(out, "%s%s%s%s%s", fence, padding, code->str, padding, fence);
}

void markup_sentence(GString *out, const char *sentence) {
    g_auto(GStrv) parts = g_strsplit(sentence, "`", -1);
    for (size_t i = 0; parts[i]; i++)
        if (i % 2 && parts[i + 1] && (i == 1 || *parts[i - 1]))
            markup_code(out, parts[i], false);
        else
            markup_text(out, parts[i]);
}

void markup_block(GString *out, const char *text) {
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    g_autofree char *fence = fence_for(text, 3);
    g_string_append_printf(out, "%stext\n", fence);
    for (char **line = lines; *line; line++) {
        g_autofree char *printable = text_printable(*line, G_MAXSIZE);
        g_string_append_printf(out, "%s\n", printable);
    }
    g_string_append_printf(out, "%s\n\n", fence);
}

void markup_table_row(GString *out, const TableCell *cells, size_t count) {
    for (const TableCell *cell = cells; cell < cells + count; cell++) {
        if (!cell->text)
            continue;
        const char *emphasis = cell->style == CELL_BOLD ? "**" : "";
        g_string_append_printf(out, "| %s", emphasis);
        if (cell->style == CELL_MARKDOWN)
            g_string_append(out, cell->text);
        else if (cell->style == CELL_CODE)
            markup_code(out, cell->text, true);
        else
            markup_text(out, cell->text);
        g_string_append_printf(out, "%s ", emphasis);
    }
    g_string_append(out, "|\n");
}
