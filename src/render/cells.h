/* One row of the table as plain text, for each medium to escape and dress. */
#pragma once

#include "render/findings.h"

typedef enum {
    COLUMN_BASE,
    COLUMN_HEAD,
    COLUMN_CHANGE,
    COLUMN_INTERVAL,
    COLUMN_BASELINE,
    COLUMN_DRIFT,
    COLUMN_HISTORY,
    COLUMN_NOTE,
    COLUMN_COUNT,
} Column;

extern const char *const column_titles[COLUMN_COUNT];

/* Every string is printable, bounded in length, and "" when there is nothing to say. */
typedef struct {
    const Comparison *row;
    char *name;   /* "" on a benchmark's later rows */
    char *metric; /* "" for a headline time */
    char *columns[COLUMN_COUNT];
} Cells;

Cells cells_of(const Findings *findings, const Comparison *row, bool is_first);
void cells_clear(Cells *cells);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Cells, cells_clear)

/* The value of the row's `max` or `min`. */
char *limit_cell(const Comparison *row);

/* "[variant] suite/name", less what goes without saying. It is not yet printable. */
char *benchmark_label(const RowId *id);

/* The same with any metric but the time, and printable. */
char *row_label(const RowId *id, size_t max_characters);

/* "+38%" of the base's whole time, and "src/lex.c:120" or "". */
char *hotspot_gain(const Hotspot *hotspot);
char *hotspot_place(const Hotspot *hotspot);
