/* Where a report goes. */
#include "cli/verb.h"

#include <errno.h>
#include <unistd.h>

#include "base/file.h"
#include "formats/report.h"
#include "render/html.h"
#include "render/markdown.h"
#include "render/terminal.h"

void outputs_clear(Outputs *outputs) {
    g_free(outputs->json);
    g_free(outputs->markdown);
    g_free(outputs->html);
}

GOptionEntry *outputs_flags(Outputs *outputs) {
    const GOptionEntry entries[] = {
        TEXT_FLAG("json", &outputs->json, "Write the report as JSON; - is standard output", "FILE"),
        TEXT_FLAG("markdown", &outputs->markdown, "Write it as the comment would be", "FILE"),
        TEXT_FLAG("html", &outputs->html, "Write it as one self-contained page", "FILE"),
        {0},
    };
    return g_memdup2(entries, sizeof entries);
}

bool outputs_check(const Outputs *outputs, GError **error) {
    const char *paths[] = {outputs->json, outputs->markdown, outputs->html};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        if (!paths[i] || same(paths[i], "-"))
            continue;
        g_autofree char *folder = g_path_get_dirname(paths[i]);
        if (!folder_make(folder, error))
            return false;
        if (g_file_test(paths[i], G_FILE_TEST_IS_DIR))
            return fail(error, "cannot write '%s': it is a folder", paths[i]);
        if (access(paths[i], W_OK) != 0 && access(folder, W_OK) != 0)
            return fail(error, "cannot write '%s': %s", paths[i], g_strerror(errno));
    }
    return true;
}

bool terminal_has_colour(void) {
    const char *refusal = g_getenv("NO_COLOR");
    return isatty(STDOUT_FILENO) && !(refusal && *refusal) && !same(g_getenv("TERM"), "dumb");
}

static bool write_rendered(const char *path, char *text, GError **error) {
    g_autofree char *owned = text;
    return file_write(path, owned, error);
}

int outputs_deliver(const Outputs *outputs, const Report *report, GError **error) {
    end_progress();
    bool gives_stdout_away =
        same(outputs->json, "-") || same(outputs->markdown, "-") || same(outputs->html, "-");
    g_autofree char *table = render_terminal(report, !gives_stdout_away && terminal_has_colour());
    fputs(table, gives_stdout_away ? stderr : stdout);
    fflush(stdout);
    if ((outputs->json && !write_rendered(outputs->json, report_to_json(report), error)) ||
        (outputs->markdown &&
         !write_rendered(outputs->markdown, render_markdown(report, &(MarkdownOptions){0}), error)) ||
        (outputs->html && !write_rendered(outputs->html, render_report_html(report), error)))
        return EXIT_ERROR;
    return report_conclusion(report, error);
}
