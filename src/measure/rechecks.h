/* Holds a group's lockstep against its rounds in turns, which have the real clock and every core. It is for
 * the groups that mode.h cannot vouch for from one look at their tasks. No I/O happens here. */
#pragma once

#include "judge/sequential.h"
#include "measure/mode.h"

typedef struct Rechecks Rechecks;

/* For a group that has just entered lockstep. `has_go_timer` is for `go test`, and not for another program
 * that prints its format. */
Rechecks *rechecks_new(const ModeChoice *choice, bool has_go_timer);
void rechecks_free(Rechecks *rechecks);

/* Take in a round in turns: what its processes did, which lasted as long as that many benchmarks, and each
 * row's values. */
void rechecks_add_round(Rechecks *rechecks, const Usage sides[SIDE_COUNT], double benchmarks);
void rechecks_add_row(Rechecks *rechecks, const SequentialTest *test, const Usage sides[SIDE_COUNT],
                      const double values[SIDE_COUNT]);

/* Weighs all of that against the rows' rounds in lockstep. Returns why lockstep cannot be trusted, or NULL.
 */
const char *rechecks_weigh(Rechecks *rechecks);

/* Whether that left a doubt about the row, which more rounds have to settle. `rechecks` may be NULL. */
bool rechecks_doubt(const Rechecks *rechecks, const SequentialTest *test);

/* Whether they speak against a slowdown that lockstep shows, settled or not. */
bool rechecks_dispute(const Rechecks *rechecks, const SequentialTest *test);

/* Whether the row's next round is to be in turns. */
bool rechecks_are_due(const Rechecks *rechecks, const SequentialTest *test);

/* How many cores a side kept busy in the last round. */
double rechecks_busy_cores(const Rechecks *rechecks, Side side);
