/* The stage that runs the change's code. It writes nothing to GitHub. */
#pragma once

#include "ci/target.h"
#include "gate/run.h"

/* A request with the job's config, variant and shard, and the target's policy and filter, but no sides. */
bool measure_request(const CiJob *job, const Target *target, RunOptions *request, GError **error);

/* Always gives a report, about `sha` even where GitHub's merge of it was measured. */
Report *measure_gate(CiJob *job, Target *target);

/* A report that holds only the reason why the target could not be judged. */
Report *report_of_error(const Target *target, const GError *error);
