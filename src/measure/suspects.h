/* Which rows get layouts, and for how long. */
#pragma once

#include "measure/loop.h"

/* One suite's turn. */
typedef struct {
    Loop *loop;
    const RunnerPair *pair;
    Relinking *relinking;
    GArray *items;      /* indexes of those that the present set of layouts is for */
    const Group *group; /* whose rows get their layouts early; NULL once the rounds as built have ended */
} LayoutStage;

/* Fills in the stage's `items`, for one more set of layouts. */
void suspects_choose(LayoutStage *stage);

bool takes_layouts(const SequentialTest *test);

/* Whether a row of the group should not wait for the end of the rounds as built. */
bool suspects_are_due(const Loop *loop, const Group *group);

/* Whether the group is in turns only for a slowdown that its layouts put down to luck. */
bool suspects_show_bad_luck(const Loop *loop, const Group *group);

/* Sets `is_unconfirmed` and `is_confirmed` in the tests of the pair's rows. */
void suspects_mark(Loop *loop, const RunnerPair *pair);
