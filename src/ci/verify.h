/* Reads the reports of another job, which ran the change's code and so may have written anything. */
#pragma once

#include "ci/target.h"

/* The parts, once each is known to be about the target's commits and made under its policy. Their verdicts
 * are still their own. */
GPtrArray *verified_reports(const CiJob *job, const Target *target, GError **error);
