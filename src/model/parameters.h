/* What a benchmark ran with, where its name does not say: a text with a line "key=value" for each parameter.
 * NULL is the empty list. The lists that these functions return are new, and NULL when empty. */
#pragma once

#include "base/common.h"

/* The key of the condition that names the processor or the GPU. It comes first in its list. */
#define HARDWARE_KEY "hardware"

/* A field that is `possible` may just as well be a result. Does nothing for an empty value. */
void parameters_add(GString *list, const char *key, const char *value, bool is_only_possible);

/* The lines of a list. Free with g_strfreev. */
GStrv parameters_split(const char *list);

bool parameter_is_only_possible(const char *line);
char *parameter_key(const char *line);
const char *parameter_value(const char *line);

/* Of one line, and of all that are certain. They add up, so their order does not matter. */
guint64 parameter_digest(const char *line);
guint64 parameters_digest(const char *list);

/* The lines for which `keeps` holds. */
char *parameters_filter(const char *list, bool (*keeps)(const char *line, const void *data),
                        const void *data);

/* The lines of `list` that `other` has too. */
char *parameters_in_common(const char *list, const char *other);

/* The value that `list` has for the key of `line`, or NULL. */
char *parameters_look_up(const char *list, const char *line);

/* "size=10 threads=4" */
char *parameters_words(const char *list);

/* Whether a person may have chosen it, as 1024 or 0.25, which a measured fraction seldom looks like. */
bool number_may_be_chosen(double value);
