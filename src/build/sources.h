/* Notices which of the changed files a side's setup and build open. A build that takes its product from a
 * cache without looking at the source may have been given the other side's. */
#pragma once

#include "base/common.h"

typedef struct SourceWatch SourceWatch;

/* `files` are paths from the root, and may be NULL. */
SourceWatch *sources_watch(const char *tree, char *const *files);

/* Frees the watch, and maps each file that could be watched to whether it was opened. */
GHashTable *sources_finish(SourceWatch *watch);
