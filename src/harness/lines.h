/* Reading console text. */
#pragma once

#include "base/common.h"

typedef struct {
    const char *rest;  /* set this to start; it is then what follows the current line */
    unsigned number;   /* of the current line, from 1 */
    const char *start; /* of the current line, in the text itself */
    GString *copy;
} Lines;

void lines_clear(Lines *lines);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Lines, lines_clear)

/* The next line without its line break, or NULL. The caller may change it, until the next call. */
char *lines_next(Lines *lines);

/* Whether `test` holds for a line that contains `needle`. It gets a copy without indentation. Fast on long
 * text. */
bool any_line(const char *text, const char *needle, bool (*test)(char *line));

/* Whether a line starts with `prefix`, indentation apart. */
bool any_line_starts(const char *text, const char *prefix);

/* What follows `prefix`, or NULL if `text` does not start with it. */
char *after_prefix(const char *text, const char *prefix);

/* Cuts the next word out of the text at `*cursor`; NULL when there is none. */
char *word_next(char **cursor);

typedef struct {
    double value;
    double rounding; /* half the last digit */
} Figure;

/* Reads the number at `text`, which may have its thousands grouped or a decimal comma, and returns its end,
 * or NULL. `comma_is_decimal` settles "1,234". */
char *figure_parse(const char *text, bool comma_is_decimal, Figure *figure);

/* The same for a whole word, with commas that group thousands. */
bool figure_parse_word(const char *word, Figure *figure);

/* "NaN", "+Inf" and their like. */
bool is_non_finite_word(const char *word);
