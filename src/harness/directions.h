/* Which way is better, where a field says so or where a benchmark's name casts doubt on what its unit
 * implies.
 */
#pragma once

#include "harness/metrics.h"

/* What a member or a column such as "better": "higher" or "lower_is_better": "true" says. */
Better direction_of_field(const char *key, const char *value);

/* Whether the key is that of such a field, whatever its value. */
bool key_states_direction(const char *key);

/* Takes the direction from a row that has it only by its unit, if `name` is one such as "free memory". */
Result with_name_heeded(Result row, const char *name);
