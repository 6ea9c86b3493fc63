/* cJSON with its traps closed. Getters take NULL or a value of the wrong type and give a default. */
#pragma once

#include <cjson/cJSON.h>

#include "base/common.h"

#pragma GCC poison valueint cJSON_Parse cJSON_GetObjectItem cJSON_AddNumberToObject cJSON_CreateNumber

G_DEFINE_AUTOPTR_CLEANUP_FUNC(cJSON, cJSON_Delete)

/* Parses one document and refuses anything after it. Errors start with "LINE:COLUMN: ".
 * A bare NaN or infinity, in any spelling, becomes the string "NaN", "Infinity" or "-Infinity". */
cJSON *json_parse(const char *text, GError **error);

/* Parses the object or array at `*cursor`, a place in `text`, and moves the cursor past it. */
cJSON *json_parse_next(const char *text, const char **cursor, GError **error);

cJSON *json_read_file(const char *path, GError **error);

const cJSON *json_get(const cJSON *object, const char *key);
const cJSON *json_array(const cJSON *object, const char *key);  /* or NULL */
const cJSON *json_object(const cJSON *object, const char *key); /* or NULL */
const char *json_string(const cJSON *object, const char *key);  /* or NULL */
bool json_flag(const cJSON *object, const char *key);

/* The first element of the array under `key`, or NULL. The others follow by `next`. */
const cJSON *json_first(const cJSON *object, const char *key);

/* A finite number, also one written as a string; otherwise NAN. */
double json_as_number(const cJSON *value);
double json_number(const cJSON *object, const char *key);

/* A number from 0 to UINT_MAX; otherwise 0. */
unsigned json_count(const cJSON *object, const char *key);

/* These add to an array when `key` is NULL. Numbers round-trip exactly; NAN, infinity and NULL give null. */
void json_add_number(cJSON *parent, const char *key, double value);
void json_add_numbers(cJSON *parent, const char *key, const double *values, size_t count); /* on one line */
void json_add_string(cJSON *parent, const char *key, const char *value);
void json_add_flag(cJSON *parent, const char *key, bool value);
void json_add_strings(cJSON *parent, const char *key, const GPtrArray *strings);
cJSON *json_add_object(cJSON *parent, const char *key);
cJSON *json_add_array(cJSON *parent, const char *key);

/* Appends `value` to a list as one line of text, after `indent`. Text takes far less memory than a tree. */
void json_add_printed(cJSON *list, const char *indent, const cJSON *value);

/* Free with g_free. The indented form ends in a newline. */
char *json_print(const cJSON *value);
char *json_print_compact(const cJSON *value);
