/* A table of plain text in aligned columns. */
#pragma once

#include "base/common.h"

enum { GRID_MOST_COLUMNS = 9 };

typedef struct {
    const char *alignment;            /* 'l' or 'r' for each column */
    GPtrArray *cells;                 /* row after row */
    size_t widths[GRID_MOST_COLUMNS]; /* of the widest cells, unless changed; 0 leaves a column out */
} Grid;

/* `titles`, if given, is the first row. */
Grid grid_start(const char *alignment, const char *const *titles);
void grid_clear(Grid *grid);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Grid, grid_clear)

/* Takes ownership of `cell`. */
void grid_add(Grid *grid, char *cell);

/* One row, with no trailing spaces or line break. */
char *grid_line(const Grid *grid, size_t row);

void grid_append(GString *out, const Grid *grid, const char *indent);
