/* Says which functions or GPU kernels gained the time. */
#pragma once

#include "gate/gate.h"

/* Zero is a sane default for every field. */
typedef struct {
    /* Profile whatever the policy's `explain` says, and the benchmark that looks worst if none regressed. */
    bool always;
    Progress progress;
    const char *profile; /* in place of each suite's own */
} ExplainOptions;

/* For GateRequest.judged, with NULL or an ExplainOptions as its data. Profiles the worst regressions into
 * the report. It never changes a verdict: a profiler that is missing, forbidden or failing is a note. */
void explain_regressions(const GArray *contests, const Plan *policy, Report *report, void *data);
