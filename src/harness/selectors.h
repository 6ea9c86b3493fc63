/* Turns the names of wanted benchmarks into filters. */
#pragma once

#include "harness/harness.h"

/* Without repeats, in order; NULL for NULL. */
GPtrArray *selectors_distinct(const GPtrArray *selectors);

/* Appends `text` with a backslash before each character that a regex would obey. */
void regex_append_literal(GString *regex, const char *text, size_t length);
