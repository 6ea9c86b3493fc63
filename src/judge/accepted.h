/* What a maintainer's acceptance covers. */
#pragma once

#include "judge/log_ratio.h"
#include "model/report.h"

/* If a size was accepted for the row, makes `moved` a copy of its series in which the base is worse by that
 * size, so that judging it shows only what goes beyond. The caller clears it. `row` has its base already. */
bool series_after_acceptance(const Comparison *row, const RowRules *rules, Series *moved);

/* For a row that failed, was removed or was skipped. */
bool is_accepted_as_broken(const Comparison *row);

/* The size under which an inconclusive row is accepted. */
double unsettled_size(const Comparison *row);

/* For an inconclusive row: whether it looks no worse, by its threshold, than when that was accepted. */
bool is_accepted_as_unsettled(const Comparison *row);

/* Whether the row's drift could be within its threshold of the drift that was accepted. */
bool is_drift_accepted(const Comparison *row);
