/* What the members of a script's own JSON mean, for the readers of nested JSON and of lists of results. */
#pragma once

#include "harness/meanings.h"
#include "harness/reader.h"

/* What an object takes from those around it. */
typedef struct {
    const char *key;  /* the nearest, which gives "mean" or "p99" its meaning */
    const char *unit; /* from a "unit" beside or above */
    bool is_unit_beside;
} Context;

/* 1 for true, 0 for false, -1 for what is not a flag. */
int flag_value(const cJSON *value);

/* Whether the key is one such as "value" or "mean", which says nothing of what was measured. */
bool key_is_headline(const char *key);

/* What a member such as "better" or "higher_is_better" says. */
Better members_direction(Rows *rows, const cJSON *object);

/* The row for a number under `key`. */
Result member_measure(Rows *rows, const char *key, double value, Context context);

/* The row for a number, a flag, or a string such as "12.5 ms"; its value is NAN for anything else. */
Result member_scalar(Rows *rows, const char *key, const cJSON *value, Context context);

/* Appends the parameters among the members of `object`. Only an element of a list is taken to have any but
 * the plainest. */
void members_add_parameters(Rows *rows, const cJSON *object, bool is_record, GString *list);

/* As object_status, but fast for an object that has no such field. */
Status members_status(Rows *rows, const cJSON *object, char **message);
