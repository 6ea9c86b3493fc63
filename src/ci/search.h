/* "/benchgate bisect": which of a pull request's commits made it slower. The answer is a reply. */
#pragma once

#include "ci/target.h"

/* Does this job's stages. */
bool search_commits(CiJob *job, Target *target, GError **error);
