/* Turns a harness's output into results. */
#pragma once

#include "model/result.h"

/* Zero is a sane default for every field. */
typedef struct {
    const char *format;    /* NULL: recognise it by content */
    const char *pattern;   /* a regex with (?<value>), and perhaps (?<unit>) and (?<name>) */
    char *const *sections; /* regexes for headings, outermost first, which prefix the names under them */
    const char *name;      /* for a result that has no name of its own */
} ReadOptions;

/* Reads text that text_clean has been over. Never gives an empty list. The error is ERROR_NO_RESULTS only for
 * text that no harness printed, and it starts with "LINE:COLUMN: " or "LINE: " where there is a place. */
Results *results_read(const char *text, const ReadOptions *options, GError **error);

/* The same for a file; errors start with its path. */
Results *results_read_file(const char *path, const ReadOptions *options, GError **error);

/* What `format` may be, NULL-terminated and static. "time" is not among them: it reads nothing. */
const char *const *format_names(void);

/* Whether `pattern` compiles and has the groups that it needs; `is_section` for an entry of `sections`. */
bool pattern_check(const char *pattern, bool is_section, GError **error);

/* Reads any text with the user's regular expressions. */
Results *pattern_read(const char *text, const ReadOptions *options, GError **error);
