#include "github/actions.h"

#include <errno.h>

#include "base/text.h"
#include "render/terminal.h"

enum { MESSAGE_CHARACTERS = 1000, PROPERTY_CHARACTERS = 250 };

static bool append_to(const char *variable, const char *text, GError **error) {
    const char *path = g_getenv(variable);
    if (!path || !*path)
        return true;
    FILE *file = fopen(path, "ae");
    bool is_written = file && fputs(text, file) >= 0;
    is_written = file && fclose(file) == 0 && is_written;
    return is_written || fail(error, "cannot write %s, '%s': %s", variable, path, g_strerror(errno));
}

bool actions_set_output(const char *name, const char *value, GError **error) {
    g_autofree char *line = g_strdup_printf("%s=%s", name, value ? value : "");
    g_autofree char *whole = g_strconcat(g_strdelimit(line, "\r\n", ' '), "\n", NULL);
    return append_to("GITHUB_OUTPUT", whole, error);
}

bool actions_add_summary(const char *markdown, GError **error) {
    return append_to("GITHUB_STEP_SUMMARY", markdown, error);
}

static void append_escaped(GString *out, const char *text, size_t most, const char *special) {
    g_autofree char *line = text_printable(text, most), *safe = log_safe(line);
    for (const char *at = safe; *at; at++)
        g_string_append_printf(out, strchr(special, *at) ? "%%%02X" : "%c", *at);
}

char *actions_annotation(const Annotation *annotation) {
    GString *out = g_string_new(NULL);
    g_string_append_printf(out, "::%s ", annotation->level);
    if (annotation->file) {
        g_string_append(out, "file=");
        append_escaped(out, annotation->file, PROPERTY_CHARACTERS, "%:,");
        g_string_append_printf(out, ",line=%u,", MAX(1, annotation->line));
    }
    g_string_append(out, "title=");
    append_escaped(out, annotation->title, PROPERTY_CHARACTERS, "%:,");
    g_string_append(out, "::");
    append_escaped(out, annotation->message, MESSAGE_CHARACTERS, "%");
    return g_string_free(g_string_append_c(out, '\n'), false);
}
