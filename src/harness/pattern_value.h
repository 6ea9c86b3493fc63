/* The figure that a pattern's match stands for. Its groups may hold only a part of it, as `[\d.]+` does of
 * "1,900", so the text around them is read too. */
#pragma once

#include "harness/search.h"
#include "model/result.h"

/* What a pattern spells out around its value group. It borrows the source. */
typedef struct {
    const char *source, *group, *after_group;
    bool is_at_top; /* the group is in no other, and the pattern has no alternatives around it */
    bool has_unit_group;
} ValueGroup;

/* `group` is NULL if there is none. */
ValueGroup value_group_of(const char *source);

typedef struct {
    Result row;   /* its value is NAN for "nan" and its like */
    char *unit;   /* as it is spelt, in a group or not; or NULL. `row` may borrow it. */
    Stretch text; /* of the whole figure, with its unit */
} PatternValue;

void pattern_value_clear(PatternValue *value);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PatternValue, pattern_value_clear)

/* Of the current match. Fails if it is no number, or could be read as two. */
bool pattern_value_read(const Search *search, const ValueGroup *group, PatternValue *value, GError **error);

/* The start of the line that holds `at`, or a place not far back in a very long one. */
const char *line_start_near(const char *text, const char *at);
