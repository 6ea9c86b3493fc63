/* What git knows of recorded commits, and records do not: their parents, and the releases among them. */
#pragma once

#include "base/common.h"

typedef struct {
    GHashTable *releases; /* from a commit to the name of its release tag */
    GHashTable
        *last_releases;  /* from a recorded commit to the last release at or before it, if there is one */
    GHashTable *parents; /* from a recorded commit to its first parent */
    const char *newest;  /* the last release at or before the tip, or NULL */
} Lineage;

/* Whether a tag is a version, such as v2, 1.4.0 or parser-1.4, and no pre-release or nightly build. */
bool tag_is_release(const char *name);

/* `tags` maps names to commits, or is NULL. `ancestry` has a line for each commit, the tip first: its id,
 * then its parents'. `recorded` is a set of ids, and the tip counts as one of them. */
Lineage *lineage_new(GHashTable *tags, const char *ancestry, GHashTable *recorded);
void lineage_free(Lineage *lineage);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Lineage, lineage_free)
