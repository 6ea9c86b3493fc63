/* Whether the two sides of a row did the same work, as far as their parameters say. */
#pragma once

#include "model/plan.h"
#include "model/series.h"

/* Sets the row's `differences` from the first rows of its benchmark on each side. `policy` may be NULL. */
void differences_find(Series *series, const Result *base, const Result *head, const Plan *policy);

/* What has another value in a later process of the head is no parameter. Drops it from the row's identity and
 * from its differences. */
void differences_revise(Series *series, const Result *head);

/* Whether the sides' results name different processors or GPUs. */
bool differences_are_of_hardware(const Series *series);
