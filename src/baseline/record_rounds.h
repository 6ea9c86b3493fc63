/* More measuring for a record, while a run's trees still exist. */
#pragma once

#include "measure/contest.h"

/* A report with the rows of `report`, whose head is measured again with the machine to itself. */
Report *records_measure_alone(const GArray *contests, const MeasureOptions *options, const Report *report,
                              GError **error);

/* Adds rounds to a measured report, while the budget lasts, until its paired changes are as precise as
 * a chain needs. */
void records_sharpen_changes(const GArray *contests, const MeasureOptions *options, Report *report);
