/* What csv.c, which finds a table and splits it, shares with csv_dialects.c, which knows what the columns
 * mean. */
#pragma once

#include "harness/reader.h"

typedef enum { DECIMAL_UNKNOWN, DECIMAL_POINT, DECIMAL_COMMA } Decimal;

typedef struct Table Table;

typedef struct {
    const Table *table;
    GStrv cells; /* at least as many as the header has */
    unsigned line;
} CsvRow;

typedef struct {
    /* Each is a column that the header must have, in any case, as alternatives between bars. The first names
     * a row and the second holds its value. */
    const char *columns[7];
    void (*read)(Table *table);
    bool is_unrounded; /* no measured value is ever just the sum of the others */
    /* In place of `columns`, where the headers are the user's own. Returns whether the header fits. */
    bool (*find_columns)(char *const *header, int *name_column, int *value_column);
} Dialect;

struct Table {
    const Dialect *dialect;
    char delimiter;
    GStrv header;
    int name_column, value_column;
    GArray *body;    /* CsvRow, followed by one with no cells */
    Decimal decimal; /* as far as the table's numbers show it */
    Rows *rows;
};

static inline const CsvRow *first_row(const Table *table) {
    return (const CsvRow *)table->body->data;
}

/* In the order of detection, ending in one with no `read`. */
extern const Dialect csv_dialects[];

/* The headers of a plain table's names and of its values, as in Dialect. */
extern const char csv_plain_name[], csv_plain_value[];

/* -1 if there is none. */
int csv_column(char *const *header, const char *names);

/* "" if there is no such column. */
const char *csv_cell(const CsvRow *row, const char *names);

/* The number that starts `cell`, or NAN. `rest`, if given, gets what follows it; otherwise nothing may. A
 * number that could be read in two ways refuses the table. */
Figure csv_figure(const CsvRow *row, const char *cell, const char **rest);

/* Whether the text starts with a header that has a column of values, and none of names. */
bool csv_lacks_names(const char *text);

/* The dialect of a table that no harness wrote. */
void csv_read_plain(Table *table);

/* The dialect of Triton. */
bool csv_find_triton_columns(char *const *header, int *name_column, int *value_column);
void csv_read_triton(Table *table);
