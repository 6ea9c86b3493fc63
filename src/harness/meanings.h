/* All that a key says, worked out once for each text. */
#pragma once

#include "harness/directions.h"
#include "harness/keys.h"
#include "harness/outcomes.h"

typedef struct {
    Result one; /* for the value 1 */
    KeyKind kind;
    Field field;
    bool is_plain_parameter, counts_failures, may_state_direction;
} Meaning;

/* Remembered, since records repeat their keys and reading one is slow. */
const Meaning *meaning_of(Rows *rows, const char *key);

/* The row for a counter that a benchmark gives its harness, which knows no unit for it. It is not gated, but
 * is watched if its name is that of a time or a rate. */
Result metric_counter(Rows *rows, const char *key, double value);
