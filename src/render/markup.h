/* Puts anyone's text into GitHub's Markdown so that it stays text: it cannot break a table, format, link,
 * mention anyone or refer to an issue. */
#pragma once

#include "base/common.h"

void markup_text(GString *out, const char *text);

/* A code span. `in_table` escapes what would end the cell. */
void markup_code(GString *out, const char *text, bool in_table);

/* Text in which `backticks` mark code, outside a table. */
void markup_sentence(GString *out, const char *sentence);

/* A fenced block, and a blank line after it. */
void markup_block(GString *out, const char *text);

/* CELL_MARKDOWN is for what has been escaped already. */
typedef enum { CELL_TEXT, CELL_BOLD, CELL_CODE, CELL_MARKDOWN } CellStyle;

typedef struct {
    const char *text; /* NULL leaves the cell out */
    CellStyle style;
} TableCell;

void markup_table_row(GString *out, const TableCell *cells, size_t count);
