/* Rows such as "Total" or "geomean", which a script works out from its other benchmarks. */
#pragma once

#include "model/result.h"

/* Makes a detail of each row whose name and value both show it to be one. It would otherwise change whenever
 * a benchmark is added. */
void find_summaries(Results *results);
