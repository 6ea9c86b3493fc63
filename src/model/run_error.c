#include "model/run_error.h"

typedef RunDetails RunErrorPrivate;

static void run_error_private_init(G_GNUC_UNUSED RunErrorPrivate *details) {
}

static void run_error_private_copy(const RunErrorPrivate *from, RunErrorPrivate *to) {
    *to = (RunDetails){from->side, g_strdup(from->command), g_strdup(from->output), g_strdup(from->reason)};
}

static void run_error_private_clear(RunErrorPrivate *details) {
    g_free((char *)details->command);
    g_free((char *)details->output);
    g_free((char *)details->reason);
}

G_DEFINE_EXTENDED_ERROR(RunError, run_error)

bool fail_run(GError **error, RunErrorCode code, RunDetails details, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *reason = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    details.reason = reason;
    GError *made = g_error_new(RUN_ERROR, code, "the %s's %s", side_words[details.side], reason);
    run_error_private_copy(&details, run_error_get_private(made));
    g_propagate_error(error, made);
    return false;
}

const RunDetails *run_error_details(const GError *error) {
    return error && error->domain == RUN_ERROR ? run_error_get_private(error) : NULL;
}

char *message_with_output(const char *message, const char *command, const char *output) {
    GString *text = g_string_new(NULL);
    if (command)
        g_string_append_printf(text, "\n$ %s", command);
    if (output && *output)
        g_string_append_printf(text, "\n%s", output);
    g_string_replace(text, "\n", "\n    ", 0);
    return g_string_free(g_string_prepend(text, message), false);
}

char *error_text(const GError *error) {
    const RunDetails *details = run_error_details(error);
    return details ? message_with_output(error->message, details->command, details->output)
                   : g_strdup(error->message);
}
