/* Refreshing the baselines after a merge, and telling people about a step in the history. */
#pragma once

#include "ci/target.h"

/* Does this job's stages. Only publishing writes to the data branch. */
bool merges_refresh(CiJob *job, Target *target, GError **error);
