/* A row's values against its `max` and `min`. */
#pragma once

#include "judge/rules.h"
#include "model/report.h"

/* Zero is a sane default for every field after `rate`. */
typedef struct {
    double rate; /* the row's share of the false-alarm rate */

    /* Once measuring has ended, samples that are too few for the test still clear a row if they are this far
     * within. If they are not of paired rounds, they fail it if they are this far past. */
    double gross_change;
} LimitTest;

/* A limit is crossed if the head is surely past it, and either the base is surely within it or the head is
 * surely worse than the base. So a slow machine, on which both sides are past it, fails no change. */
LimitCheck limit_check(const Series *series, const RowRules *rules, LimitTest test);

/* Sets the row's `limit`, and makes the row block or doubtful if that calls for it. */
void limit_weigh(const RowRules *rules, LimitTest test, Comparison *row);
