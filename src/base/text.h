/* Small operations on UTF-8 text. Returned strings belong to the caller. */
#pragma once

#include "base/common.h"

/* Valid UTF-8 with no byte-order mark, colour codes or NULs, and LF line ends. */
char *text_clean(const char *bytes, size_t length);

/* One line with no control characters, cut to `max_characters` with an ellipsis. */
char *text_printable(const char *text, size_t max_characters);

/* The same between backticks, as code in a sentence. */
char *text_code(const char *text, size_t max_characters);

/* The last lines of `text`, each printable, for showing how a command ended. */
char *text_tail(const char *text, unsigned lines);

/* Columns on a terminal. */
size_t text_width(const char *text);

/* Line and column, from 1, of the byte at `at`. */
void text_locate(const char *text, const char *at, unsigned *line, unsigned *column);

/* The entry of the NULL-terminated `candidates` that `word` is probably a typo of, or NULL. */
const char *text_closest(const char *word, const char *const *candidates);

/* `word` as the shell needs it, quoted only if it must be. */
char *text_shell_word(const char *word);
char *text_shell_command(const char *const *words);

/* "" for one, "s" otherwise. */
const char *plural(size_t count);

/* Adds a sentence, unless it is there already. */
void notes_add(GPtrArray *notes, const char *format, ...) G_GNUC_PRINTF(2, 3);
