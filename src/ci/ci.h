/* benchgate in GitHub Actions: from the event to the comment and the commit status. docs/workflows.md
 * describes it. Each stage may be a job of its own, and works out from the event what the others did. */
#pragma once

#include "ci/job.h"

/* Returns the exit status. With `error` set, that is 2. */
int ci_run(const CiOptions *options, GError **error);
