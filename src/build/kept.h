/* Spares a side its `build` commands, by keeping what they made for a later run. The side is always checked
 * out and set up afresh, and the files are copied before any benchmark has run beside them. */
#pragma once

#include "build/build.h"
#include "sys/trace.h"

/* For a tree that has been set up. NULL if it is neither to be restored nor kept. */
Kept *kept_open(const Build *build, const BuildSpec *spec, const char *root);

/* In this and all that follow, `kept` may be NULL. */
void kept_free(Kept *kept);

/* Puts an earlier build in the tree, if there is one that was made from the same inputs. Otherwise the
 * build's `is_restored` stays false, and its commands must be run. */
bool kept_restore(Kept *kept, Build *build, GError **error);

/* Whether those commands must be traced, and where each one's trace goes. */
bool kept_wants_trace(const Kept *kept);
void kept_add_trace(Kept *kept, const Trace *trace);

/* Copies what they made. No later run sees it until it is published, and a build that cannot be kept is no
 * error. */
void kept_draft(Kept *kept, const Build *build);
void kept_publish(Kept *kept);

/* Drops the draft and any earlier build with this key. `why` is a clause for the log, or NULL. */
void kept_discard(Kept *kept, const char *why);

/* The restored files, as a table from path to digest. */
GHashTable *kept_digests(const Kept *kept);
