/* From raw observations to verdicts. No I/O happens here. */
#pragma once

#include "judge/rules.h"
#include "model/report.h"

/* The rules of row `index`. Those of a process's CPU time and of a rate depend on the benchmark's time. */
RowRules judge_row_rules(const Report *report, size_t index, const Plan *plan);

/* One row's share of the false-alarm rate: the plan's, divided among its variants, the report's shards, and
 * the gated rows that both sides gave at first, less a tenth where there are whole suites to test. */
double judge_row_rate(const Report *report, const Plan *plan);

/* The false-alarm rate for each relinked row of the suite that has row `index`. A row of such a suite cannot
 * fail unless it is relinked, so those rows share what all of them were given. */
double judge_layouts_rate(const Report *report, size_t index, const Plan *plan, double row_rate);

/* Whether the row fails the gate whatever its timings: a broken flag, a failure, or lost coverage. */
bool judge_is_broken(const Series *series, const RowRules *rules, const Plan *plan);

/* Judges every row afresh from its series and `accepted`. Verdicts that the report
 * came with count for nothing. For one shard's report, not a merged one. report_decide comes next. */
void judge_report(Report *report, const Plan *plan);
