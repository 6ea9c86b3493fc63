/* The fields by which a script's JSON or table says that a benchmark failed or was skipped. */
#pragma once

#include "harness/rows.h"

typedef enum {
    FIELD_ORDINARY,
    FIELD_STATUS,    /* "status": "failed" */
    FIELD_EXIT_CODE, /* "returncode": 1 */
    FIELD_FAILURE,   /* "failed": true, or "error": "no input" */
    FIELD_SKIP,      /* "skipped": true */
    FIELD_SUCCESS,   /* "success": false */
} Field;

Field field_of_key(const char *key);

/* What such a field says with this value. */
Status field_status(Field field, const char *value);

/* What a word says in place of a figure, such as "FAILED", "timeout" or "skipped". */
Status word_status(const char *word);

/* The text of an error, which may be a string or an object; or NULL. */
const char *stated_error(const cJSON *error);

/* What the members of a JSON object say. Unless that is STATUS_OK, `*message` is set, for the caller to free.
 */
Status object_status(const cJSON *object, char **message);

/* Watches a time or a rate of the current benchmark, which says that it failed. It may be meant to, as one
 * that gives a linter bad input is. */
void watch_failed(Rows *rows, Result row);
