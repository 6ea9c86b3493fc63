/* What a path holds, as a short text that changes when that does. */
#pragma once

#include "base/common.h"

/* Remembers the digests of files that have not been touched, so that a compiler or a data set is read once.
 */
typedef struct States States;

/* `memory` is the file in which they last from run to run. */
States *states_open(const char *memory);
void states_close(States *states);

/* A file's digest, where a link leads, or a digest of a folder's names, its links and its programs' sizes.
 * For anything else, or nothing, it is empty. */
char *state_of(States *states, const char *path);

/* Of a file's bytes, or NULL if they cannot be read. It guards against mistakes, not forgery. */
char *file_digest(const char *path);

/* Adds a text, which may be NULL, so that it cannot run into the next. */
void checksum_add(GChecksum *sum, const char *text);
