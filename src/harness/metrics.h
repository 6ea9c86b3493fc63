/* Rows for rows_add, with the same metric names whatever the harness. */
#pragma once

#include "model/result.h"

Result metric_time(double seconds);

/* By its unit: `time`, `throughput` or `memory`, or else `value` with no direction. `unit` may be NULL, and
 * must outlive the row. */
Result metric_in_unit(double value, double rounding, const char *unit);

/* `count` of a unit whose row for the value 1 is `one`. */
Result metric_times(Result one, double count);

/* As metric_in_unit, for what a harness measures in place of time, such as cycles: in any unit, less is
 * better. */
Result metric_cost(double value, double rounding, const char *unit);

/* `throughput` for "B/s" and `item-rate` for any other rate, as restatements of the time. */
Result metric_derived_rate(double per_second, double rounding, const char *unit);

/* Exact, and better when lower. */
Result metric_count(const char *metric, double value, const char *unit);

Result metric_peak_memory(double bytes);
Result metric_check(const char *metric, bool holds);

/* Of a word in lower case, such as "higher" or "smaller". */
Better direction_of_word(const char *word);

/* Finds a phrase such as "(higher is better)". `rest`, if given, gets the text without it, or NULL if there
 * is none. */
Better direction_in_text(const char *text, char **rest);

/* Gives `row` a direction that was stated, if one was. That ends any doubt about it. */
Result with_direction(Result row, Better stated);

/* Whether any of the words is one such as "errors" or "faults", of which more in a second is no better. */
bool counts_trouble(char *const *words);

/* The `guess` of a row that may be better when higher or when lower, and of one that may be no cost at all.
 */
extern const char guess_of_direction[], guess_of_setting[];
