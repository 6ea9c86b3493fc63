/* The stage that holds the token: the verdict, the comment and the status. It runs none of
 * the change's code. */
#pragma once

#include "ci/target.h"
#include "model/report.h"

/* Judges the parts again, with the pull request's acceptance, and delivers the result, which it returns. What
 * GitHub does not take is left in the job's `undelivered`. */
Report *publish_parts(CiJob *job, const Target *target, GPtrArray *parts);

/* Says that the gate is waiting, and for what. */
void publish_wait(CiJob *job, const Target *target);
