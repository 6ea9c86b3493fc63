/* Gives both sides of a suite one layout after another, by linking their programs again with padding.
 *
 * An edit moves the functions after it by a multiple of 16 bytes, and a loop's speed depends on where in a
 * 64-byte line it lies. Over four layouts in a row, a function that only moved meets the same four offsets on
 * both sides. */
#pragma once

#include "layout/programs.h"

typedef struct Layouts Layouts;

/* NULL if no code can have moved. Nothing is linked yet. `sides` need only their first four fields, and
 * `head_alone` is as for programs_find. */
Layouts *layouts_new(const LayoutSide sides[SIDE_COUNT], bool head_alone, guint32 seed);
void layouts_free(Layouts *layouts);

/* Puts a layout in place; they are numbered from 0. Each call needs one of layouts_leave, whatever came of
 * it. It is false only if benchgate cannot go on. `is_in` says whether there is such a layout to be had. */
bool layouts_enter(Layouts *layouts, unsigned number, bool *is_in, GError **error);

/* Puts the programs back as they were built. `was_in` says whether the layout is what ran meanwhile. */
bool layouts_leave(Layouts *layouts, bool *was_in, GError **error);

/* A clause that says why there are no layouts, or what code they fail to move; or NULL. */
const char *layouts_doubt(const Layouts *layouts);
