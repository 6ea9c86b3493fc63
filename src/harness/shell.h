/* Finds a harness's call in the user's shell text and changes its flags, leaving every other byte alone. */
#pragma once

#include "harness/harness.h"

/* One simple command. Its words are unquoted, and leave out redirections. */
typedef struct ShellCall Call;

bool shell_calls(const char *command, const Harness *harness);

size_t call_length(Call *call);

/* NULL past the end. */
const char *call_word(Call *call, size_t index);

/* The index of the program's word if it is `program` in any folder, run directly or through a wrapper such as
 * `env`, `npx` or `python -m`. Otherwise -1. From then on, the wrapper's own flags are not found. */
int call_program(Call *call, const char *program);

/* The index of the first word that is `flag` or starts with "FLAG=", or -1. A final `*` matches any rest. */
int call_find(Call *call, const char *flag);
bool call_has(Call *call, const char *flag);
bool call_has_any(Call *call, ...) G_GNUC_NULL_TERMINATED;

/* The value of the first "FLAG=VALUE" or "FLAG VALUE", or NULL. */
const char *call_value(Call *call, const char *flag);

/* Whether the word is neither a flag nor the value of one. `flags` lists those that take a value in the next
 * word or, if `are_valued` is false, those that do not. */
bool call_is_operand(Call *call, size_t index, const char *const *flags, bool are_valued);

/* Removes each "FLAG=VALUE" and "FLAG VALUE". */
void call_drop_flag(Call *call, const char *flag);
void call_drop_word(Call *call, size_t index);

/* These add words, quoted as the shell needs. */
void call_insert_after(Call *call, size_t index, const char *word);
void call_insert_pair(Call *call, size_t index, const char *flag, const char *value);
void call_append(Call *call, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Appends "FLAG=VALUE" unless the call has the flag. Returns whether it did. */
bool call_default(Call *call, const char *flag, const char *value);

/* Puts `shell_text` and a space before the word. */
void call_insert_before(Call *call, size_t index, const char *shell_text);

/* Adds `text` to the end of a word, which keeps whatever the shell would expand in it. */
void call_extend_word(Call *call, size_t index, const char *text);

/* Adds `value` to the end of a variable for this call alone, after the separator. With none, it sets it. */
void call_extend_variable(Call *call, const char *name, const char *separator, const char *value);

/* Gives the harness's `files` these names, if not NULL or too many, as the lines of BENCHGATE_SELECTED. */
void call_name_selected(Call *call, const GPtrArray *names);

/* Whether no other command of the text does any work, and no loop repeats this one. */
bool call_is_alone(Call *call);

/* Puts `shell_text` in place of the words from `index` on, keeping any redirections. */
void call_replace_from(Call *call, size_t index, const char *shell_text);

/* The selectors without repeats, in order; NULL for NULL. */
GPtrArray *selectors_distinct(const GPtrArray *selectors);

/* Appends `text` with a backslash before each character that a regex would obey. */
void regex_append_literal(GString *regex, const char *text, size_t length);
