/* The fields by which a script's JSON or table says that a benchmark failed or was skipped. */
#pragma once

#include "base/json.h"
#include "model/words.h"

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

/* What the members of a JSON object say. Unless that is STATUS_OK, `*message` is set, for the caller to free.
 */
Status object_status(const cJSON *object, char **message);
