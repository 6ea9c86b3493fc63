/* Which way is better, where a text says so or where a benchmark's name casts doubt on what its unit implies.
 */
#pragma once

#include "model/result.h"

/* What a member or a column such as "better": "higher" or "lower_is_better": "true" says. */
Better direction_of_field(const char *key, const char *value);

/* Whether the key is that of such a field, whatever its value. */
bool key_states_direction(const char *key);

/* Finds a phrase such as "(higher is better)". `rest`, if given, gets the text without it, or NULL if there
 * is none. */
Better direction_in_text(const char *text, char **rest);

/* Gives `row` a direction that was stated, if one was. That ends any doubt about it. */
Result with_direction(Result row, Better stated);

/* Takes the direction from a row that has it only by its unit, if `name` is one such as "free memory". */
Result with_name_heeded(Result row, const char *name);
