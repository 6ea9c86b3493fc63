/* What is happening, on standard error. */
#include "cli/verb.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include "base/text.h"
#include "render/terminal.h"
#include "sys/process.h"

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
    g_autofree char *line = text_printable(text, is_live ? MAX(20, size.ws_col ? size.ws_col - 1 : 79) : 300);
    g_autofree char *safe = log_safe(line);
    fprintf(stderr, is_live ? "\r\x1b[K%s" : "%s\n", safe);
    has_live_line = is_live;
}
