/* One figure for each suite. It decides nothing. */
#pragma once

#include "model/report.h"

/* Replaces the report's `means`, from its judged rows. A suite has one if it gates the time or the rate of
 * several benchmarks, each of which counts by its first metric. A rate counts as the time that it stands for.
 */
void means_fill(Report *report);
