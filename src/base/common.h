/* What every file needs. */
#pragma once

#include <glib.h>
#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/limits.h"

#pragma GCC poison atoi atof atol strcpy strcat sprintf strtok strtod

#define BENCHGATE_ERROR (benchgate_error_quark())
GQuark benchgate_error_quark(void);

/* Codes exist only where a caller acts on the difference. All of them end in exit status 2. */
typedef enum {
    ERROR_GENERAL,
    ERROR_NO_RESULTS, /* the text is in no known format, so timing the process is an option */
    ERROR_NOT_FOUND,
    ERROR_CUT_SHORT, /* a JSON document lacks its end */
    ERROR_CANCELLED,
} ErrorCode;

/* Set `error` and return false. A message is lower case, names the cause, and ends with the next step. */
bool fail(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
bool fail_as(GError **error, ErrorCode code, const char *format, ...) G_GNUC_PRINTF(3, 4);

bool error_is(const GError *error, ErrorCode code);

/* Equality of two strings, either of which may be NULL. */
static inline bool same(const char *a, const char *b) {
    return g_strcmp0(a, b) == 0;
}

/* `list` ends with NULL, or is NULL. */
static inline bool strv_has(char *const *list, const char *entry) {
    return list && g_strv_contains((const char *const *)list, entry);
}

/* Replaces an owned string, taking ownership of `value`. */
static inline void replace_string(char **owner, char *value) {
    g_free(*owner);
    *owner = value;
}

/* Shows what is happening. A step is worth a line in a log; anything else only updates the last one. */
typedef void (*Progress)(const char *text, bool is_step);

/* `progress` may be NULL. */
void progress_say(Progress progress, bool is_step, const char *format, ...) G_GNUC_PRINTF(3, 4);
