/* What a row's relinked rounds say: whether its change is the code's, or the luck of where the code lies. */
#pragma once

#include "judge/sequential.h"
#include "stats/strata.h"

/* Fewer layouts would not show a slow process, as fewer rounds would not. */
enum { LAYOUTS_TO_CLEAR = (ROUNDS_TO_CLEAR + LAYOUT_OFFSETS - 1) / LAYOUT_OFFSETS * LAYOUT_OFFSETS };

/* Whether the row's figure can depend on layout, as a time can and a size cannot. */
bool layout_matters(const Series *series, const RowRules *rules);

/* The log ratio across layouts. */
typedef struct {
    size_t layouts; /* 0 if the row has none, and then it shows nothing */
    Stratified change;
    double rounding;
    double limit; /* T */
    bool rules_out_slow_processes;
} LayoutTest;

LayoutTest layout_test(const Series *series, const RowRules *rules);

/* As for a row as built: the estimate is beyond T, and T/2 is ruled out at `rate`. This is the last look. */
bool layouts_show_regression(const LayoutTest *test, double rate);

bool layouts_rule_out_regression(const LayoutTest *test);

/* Whether they do so for a row that looks slower as built. */
bool layouts_clear_row(const SequentialTest *test);

/* Whether the row looks slower as built by enough for layouts alone to fail it. T/2 can be enough, because
 * good luck may hide the rest, and the next edit that moves the code would then bring it in as bad luck. */
bool layouts_decide_row(const SequentialTest *test);

/* Weaker forms of showing and of ruling out a regression, at 95% and however few the layouts. */
bool layouts_look_worse(const LayoutTest *test);
bool layouts_look_no_worse(const LayoutTest *test);

/* Whether a look after these layouts, and after each earlier set, may end them. `as_built` is the estimate
 * that they are to confirm. */
bool layouts_are_settled(const LayoutTest *test, double as_built, double rate);

/* Fills in `across`, and holds the verdict as built against it. `do_decide` is as layouts_decide_row.
 * Returns whether the layouts leave a regression possible where the row as built does not. */
bool layouts_weigh(const RowRules *rules, double rate, bool do_decide, Comparison *row);

/* A copy of a relinked row in which each set of layouts is one round, so that luck cancels within it;
 * otherwise a plain copy. */
void series_across_layouts(Series *copy, const Series *series);

/* How much slower the head is at its worst offset than at its best, as a fraction; NAN without layouts. Where
 * noise would explain that, `is_bound` is set, and the figure is what the noise could hide. */
double layouts_spread(const Series *series, bool *is_bound);
