/* From a suite's run against itself to what it can detect, and the threshold and budget to use. */
#pragma once

#include "base/progress.h"
#include "model/diagnosis.h"

/* Fills in the figures of `diagnosis` from its judged report. Every benchmark is taken to get an equal share
 * of the budget; a real run gives the suspects what the settled ones leave, and so sees a little more. */
void advise(Diagnosis *diagnosis, const Plan *plan, Progress progress);
