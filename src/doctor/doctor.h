/* Runs the suite against itself, and looks over the build, the machine and the workflows. */
#pragma once

#include "base/common.h"
#include "gate/run.h"
#include "model/diagnosis.h"

/* The head, or else HEAD, is both sides; the config is the one on the disk. The flags' max-rounds
 * is how many rounds to take now. Without `measures`, only the config and the workflows are read. */
bool doctor_run(const RunOptions *options, bool measures, Diagnosis *diagnosis, GError **error);

/* Signs that the suite of `runner` was built without optimisation, or runs instrumented. */
void doctor_check_build(const Runner *runner, Diagnosis *diagnosis);

/* The workflows in .github/workflows that use benchgate. */
void doctor_check_workflows(const char *repo, Diagnosis *diagnosis);

/* From two readings of /proc/stat, taken while benchgate was idle. */
void doctor_check_load(const char *before, const char *after, Diagnosis *diagnosis);

/* Fills in the figures of `diagnosis` from its judged report. Every benchmark is taken to get an equal share
 * of the budget; a real run gives the suspects what the settled ones leave, and so sees a little more. */
void advise(Diagnosis *diagnosis, const Plan *plan, Progress progress);
