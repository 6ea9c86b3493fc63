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

/* Gives a benchmark that has no row yet its stem and its list of parameters. A NULL `stem` keeps that of
 * rows_begin. Possible parameters are kept only where nothing else tells benchmarks apart. */
void rows_identify(Rows *rows, const char *stem, const char *parameters);

/* Names the processor or the GPU of the benchmarks that are begun from now on in this part. It may be NULL.
 */
void rows_set_hardware(Rows *rows, const char *name);

/* Notes what the sides must have in common for a fair comparison, though it tells no benchmark from another.
 * It comes before the benchmark's rows. `value` may be NULL. */
void rows_add_condition(Rows *rows, const char *key, const char *value);

/* Of the current benchmark, number included. */
const char *rows_current_name(const Rows *rows);

/* Starts a part, such as one executable's document. Repeats never cross parts. */
void rows_next_part(Rows *rows);

/* Whether the current benchmark has `metric`. */
bool rows_has(const Rows *rows, const char *metric);

/* Adds to the current benchmark, and folds a repeated metric into its median. `row.name` is not used. A value
 * that is not finite is left out. */
void rows_add(Rows *rows, Result row);

/* The same where only a guess makes repeats of the values, since they could be the steps of one job. Their
 * mean, which a long step cannot hide in, becomes a row of its own. */
void rows_add_repeat_or_step(Rows *rows, Result row);

/* Adds to the benchmark `name` a row that is not gated, and is doubt if it gets worse, for the reason
 * `guess`. The current benchmark stays current. */
void rows_watch(Rows *rows, const char *name, Result row, const char *guess);

/* As rows_add for the headline, which fails the benchmark if it is not a finite, non-negative number. */
void rows_add_headline(Rows *rows, Result row);

/* Leaves the current benchmark with one row that has this status. `like` gives its metric, unit and direction
 * unless it has a headline already. */
void rows_stop(Rows *rows, Result like, Status status, const char *message);

/* Gives one metric of the current benchmark this status, and leaves the others alone. */
void rows_stop_metric(Rows *rows, Result like, Status status, const char *message);

/* Says that this process has no value for a metric that others may have. Its round then does not count. */
void rows_add_gap(Rows *rows, Result like, const char *message);

/* Adds a failure that is no benchmark's, such as a package's, under a name of its own. */
void rows_add_failure(Rows *rows, const char *name, const char *message);

/* Counts a line that looks like a result but could not be read. `line` ends at a line break or a NUL. */
void rows_unread(Rows *rows, const char *line);

/* The same for a line of a known benchmark. It is forgotten if another line gives that benchmark's result. */
void rows_unread_of(Rows *rows, const char *name, const char *line);

/* Reports anything else that was left out. The detail must be the same in every process. */
void rows_report(Rows *rows, IssueKind kind, const char *name, const char *format, ...) G_GNUC_PRINTF(4, 5);

/* Refuses the input. `line` counts from 1, and is 0 for no place. */
void rows_refuse(Rows *rows, unsigned line, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* The string under `key`. If there is none, refuses the input and gives "". */
const char *rows_name_of(Rows *rows, const cJSON *entry, const char *key);

bool rows_refused(const Rows *rows);
size_t rows_count(const Rows *rows);

/* What has been added so far, with no repeats folded. */
const Results *rows_so_far(const Rows *rows);

/* The results, or NULL with the error. Only rows_free may follow. */
Results *rows_finish(Rows *rows, const char *format, GError **error);
