/* Copies what a side's `build` commands made to a kept build's folder, and back. */
#pragma once

#include "build/build.h"
#include "build/manifest.h"

/* All that is in the tree and among the records of its links, git's own files apart, with each folder before
 * what it holds. Only links have a `state`. */
GArray *products_list(const Build *build);

/* Whether something in that list has been changed or removed since the `build` commands began. */
bool item_has_changed(const Build *build, const Item *item);

/* Adds to `items` how the tree differs from the list `before`, and copies the files to `place`. `items` must
 * hold the inputs already. The error is a clause that says why the build cannot be kept. */
bool products_save(const Build *build, const GArray *before, const char *place, GArray *items,
                   GError **error);

/* Whether every file in `place` is as it was saved. */
bool products_are_whole(const char *place, const GArray *items);

/* Makes the tree, which has been set up, what it was after the build. */
bool products_restore(Build *build, const char *place, const GArray *items, GError **error);
