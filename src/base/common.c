#include "base/common.h"

G_DEFINE_QUARK(benchgate, benchgate_error)

bool fail(GError **error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(BENCHGATE_ERROR, ERROR_GENERAL, format, arguments));
    va_end(arguments);
    return false;
}

bool fail_as(GError **error, ErrorCode code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(BENCHGATE_ERROR, code, format, arguments));
    va_end(arguments);
    return false;
}

bool error_is(const GError *error, ErrorCode code) {
    return g_error_matches(error, BENCHGATE_ERROR, code);
}

void progress_say(Progress progress, bool is_step, const char *format, ...) {
    if (!progress)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    progress(text, is_step);
}
