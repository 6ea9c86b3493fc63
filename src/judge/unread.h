/* What a reader left out becomes the report's issues here: doubt where it could hide a measurement, and
 * otherwise a note. */
#pragma once

#include "model/report.h"

/* For the first process of the head, or any of its result files. */
void unread_weigh_first(GArray *issues, const Plan *policy, const char *suite, const Results *head);

/* For a later one, which may have run only some benchmarks. `head` may be NULL. */
void unread_weigh_round(GArray *issues, const Plan *policy, const char *suite, const Results *head);

/* The base can hide only the partner of a row that then looks new, so call this once the suite has its rows.
 * What it garbles later is a miss. */
void unread_weigh_base(Report *report, const Plan *policy, const char *suite, const Results *base);
