/* What can be told about a row only once all of a text has been read. */
#pragma once

#include "model/result.h"

/* Keeps the possible parameters of those benchmarks that share a name and all their certain ones, and then
 * only the keys whose values tell them all apart. */
void settle_possible_parameters(Results *results);

/* Makes an exact count of each metric that counts failures, if some other row is a time or a rate. Without
 * one the text may be a program's ordinary output. */
void gate_failure_counts(Results *results);

/* Adds one issue if a gated time was taken for seconds. */
void note_assumed_units(Results *results);
