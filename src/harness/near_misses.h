/* Lines that start as a pattern's matches do, and then spell their figure in a way that it does not match: in
 * another unit, with an exponent, or as "nan". Only the lines that it did match can tell these from logs. */
#pragma once

#include "harness/pattern_value.h"
#include "harness/rows.h"

typedef struct NearMisses NearMisses;

NearMisses *near_misses_new(const char *text);
void near_misses_free(NearMisses *misses);

/* A regex for the start of such a line, with the pattern's earlier groups and an empty `value`; or NULL. */
char *near_misses_source(const ValueGroup *group);

/* Tells of a match of the pattern itself. */
void near_misses_learn(NearMisses *misses, const Search *match, const PatternValue *value);

/* Tells of a match of near_misses_source, outside those of the pattern. `name` is what the pattern would call
 * it. */
void near_misses_add(NearMisses *misses, const Search *match, const char *name);

/* Gives `rows` a failure, an unread line or a watched row for each one that may be a result. */
void near_misses_finish(const NearMisses *misses, Rows *rows);
