/* Says which functions or GPU kernels gained the time. */
#pragma once

#include "gate/run.h"

/* Zero is a sane default for every field. */
typedef struct {
    /* Profile whatever the policy's `explain` says, and the benchmark that looks worst if none regressed. */
    bool always;

    const char *profile; /* in place of each suite's own */
} ExplainOptions;

/* Profiles the worst regressions of the run's last report into it. It never changes a verdict: a profiler
 * that is missing, forbidden or failing is a note. */
void explain_regressions(const Run *run, const ExplainOptions *options, Report *report);
