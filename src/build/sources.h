/* Notices when the files that a change edits are opened in a side's tree, by any process. The tracer follows
 * neither builds nor servers, and this tells whether the change went into one. */
#pragma once

#include "base/common.h"

typedef struct Sources Sources;

/* When a file was opened. */
enum { OPENED_IN_SETUP = 1, OPENED_IN_BUILD = 2, OPENED_FOR_OTHER_SIDE = 4 };

/* `files` are paths from the root, and may be NULL. */
Sources *sources_watch(const char *tree, char *const *files);
void sources_free(Sources *sources);

/* Marks those that were opened since the last call. In all of these, `sources` may be NULL. */
void sources_mark(Sources *sources, unsigned mark);

/* Marks those whose whole paths are keys of `opened`. */
void sources_mark_paths(Sources *sources, GHashTable *opened, unsigned mark);

/* The watched files that have one of the marks, or with `is_marked` false that have none. Free only the list.
 */
GPtrArray *sources_with(const Sources *sources, unsigned marks, bool is_marked);
