/* What a reader fills. It names a benchmark and then adds that benchmark's metrics, the headline first.
 * The first error sticks and makes later calls do nothing, so readers need not check. */
#pragma once

#include "base/json.h"
#include "model/result.h"

typedef struct Rows Rows;

/* `default_name` is for a benchmark that has no name of its own, and may be NULL. */
Rows *rows_new(const char *default_name);
void rows_free(Rows *rows);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rows, rows_free)

/* For what a reader keeps from one document to the next. Its keys are strings, and it frees keys and values.
 */
GHashTable *rows_memo(Rows *rows);

/* Starts a benchmark. If another has the name already, this one becomes "NAME #2". Either may be NULL. */
void rows_begin(Rows *rows, const char *name, const char *selector);

/* Returns to the latest benchmark of this name in this part, or starts one. */
void rows_resume(Rows *rows, const char *name, const char *selector);

/* Returns to the benchmark for which rows_current_name gave `name`. */
void rows_return(Rows *rows, const char *name);

/* Gives a benchmark that has no row yet these fields of Result. A NULL `stem` keeps that of rows_begin. */
void rows_identify(Rows *rows, const char *stem, guint64 parameters);

/* Of the current benchmark, number included. */
const char *rows_current_name(const Rows *rows);

/* Starts a part, such as one executable's document. Repeats never cross parts. */
void rows_next_part(Rows *rows);

/* Whether the current benchmark has `metric`. */
bool rows_has(const Rows *rows, const char *metric);

/* Adds to the current benchmark, and folds a repeated metric into its median. `row.name` is not used. A value
 * that is not finite is left out. */
void rows_add(Rows *rows, Result row);

/* The same for the headline, which fails the benchmark if it is not a finite, non-negative number. */
void rows_add_headline(Rows *rows, Result row);

/* Leaves the current benchmark with one row that has this status. `like` gives its metric, unit and direction
 * unless it has a headline already. */
void rows_stop(Rows *rows, Result like, Status status, const char *message);

/* Counts a line that looks like a result but could not be read. `line` ends at a line break or a NUL. */
void rows_unread(Rows *rows, const char *line);

/* Refuses the input. `line` counts from 1, and is 0 for no place. */
void rows_refuse(Rows *rows, unsigned line, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* The string under `key`. If there is none, refuses the input and gives "". */
const char *rows_name_of(Rows *rows, const cJSON *entry, const char *key);

bool rows_refused(const Rows *rows);
size_t rows_count(const Rows *rows);

/* The results, or NULL with the error. Only rows_free may follow. */
Results *rows_finish(Rows *rows, const char *format, GError **error);
