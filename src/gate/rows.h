/* From warm runners to the report's rows. */
#pragma once

#include "gate/suites.h"

/* Adds the rows that this run wants, with their warm-up values, and returns an array of RunnerPair. */
GArray *rows_from_lineup(const GArray *lineup, const Sides *sides, const GateRequest *request, Report *report,
                         GError **error);
