/* Progress on standard error, and where a result goes. */
#include "cli/verb.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "formats/report.h"
#include "render/html.h"
#include "render/markdown.h"
#include "render/terminal.h"

static bool has_live_line;

void end_progress(void) {
    if (has_live_line)
        fputs("\r\x1b[K", stderr);
    has_live_line = false;
}

void show_progress(const char *text, bool is_step) {
    static double shown_at;
    struct winsize size = {0};
    bool is_live = !same(g_getenv("TERM"), "dumb") && ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0;
    double now = clock_seconds();
    if (!is_step && now - shown_at < (is_live ? 0.1 : 30))
        return;
    shown_at = now;
    int columns = size.ws_col ? size.ws_col : 80;
    g_autofree char *line = text_printable(text, is_live ? MAX(20, columns - 1) : 300);
    g_autofree char *safe = log_safe(line);
    fprintf(stderr, is_live ? "\r\x1b[K%s" : "%s\n", safe);
    has_live_line = is_live;
}

bool outputs_check(GError **error) {
    const char *paths[] = {flags.json, flags.markdown, flags.html};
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

static FILE *output_stream(void) {
    bool is_taken = same(flags.json, "-") || same(flags.markdown, "-") || same(flags.html, "-");
    return is_taken ? stderr : stdout;
}

bool output_has_colour(void) {
    const char *refusal = g_getenv("NO_COLOR");
    return output_stream() == stdout && isatty(STDOUT_FILENO) && !(refusal && *refusal) &&
           !same(g_getenv("TERM"), "dumb");
}

void output_print(char *text) {
    end_progress();
    fputs(text, output_stream());
    fflush(stdout);
    g_free(text);
}

bool output_write(const char *path, char *text, GError **error) {
    g_autofree char *owned = text;
    return file_write(path, owned, error);
}

int output_report(const Report *report, GError **error) {
    output_print(render_terminal(report, output_has_colour()));
    if ((flags.json && !output_write(flags.json, report_to_json(report), error)) ||
        (flags.markdown &&
         !output_write(flags.markdown, render_markdown(report, &(MarkdownOptions){0}), error)) ||
        (flags.html && !output_write(flags.html, render_report_html(report), error)))
        return EXIT_ERROR;
    return report_conclusion(report, error);
}
