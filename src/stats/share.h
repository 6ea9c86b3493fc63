/* How common a rare kind of round could be, given how often it was seen. */
#pragma once

#include "base/common.h"

/* Rounds in which the head was far worse, in which it was far better, and all of them. */
typedef struct {
    size_t worse, better, rounds;
} Extremes;

/* Whether the rounds rule out, at 95%, that far worse ones outnumber far better ones by `share` of all. It
 * may be asked after every round. One in five takes 14 rounds if none is worse, and 42 if one is. */
bool share_is_ruled_out(Extremes seen, double share);

/* The smallest share that is ruled out, to a thousandth; 1 if none is. */
double share_bound(Extremes seen);

/* The most likely that it can be for a value which flips between two levels to give only the one in `first`
 * processes of a side, and only the other in `second` processes of the other side. */
double chance_of_clean_split(double first, double second);
