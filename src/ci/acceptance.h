/* A maintainer's overruling of the gate. It is bound to rows and their size, and lives in the pull request's
 * state. */
#pragma once

#include "ci/gate_comment.h"

/* Ends the comment of a failure. */
#define ACCEPTANCE_HINT                                                                                      \
    "If this is intended, someone with write permission can comment `/benchgate accept REASON`."

/* Judges one part afresh, with the pull request's state's acceptance and none that the part came with. */
void acceptance_judge(Report *part, const Plan *policy, const PullState *saved);

/* Puts in the pull request's state what an acceptance of this report would cover, worst first. */
void acceptance_offer(const Report *report, const Plan *policy, PullState *saved);

/* Accepts what the comment shows for the head, and turns the status green. `cut_short` gets the pull
 * request's state's. The error is a sentence for a reply. */
bool acceptance_grant(CiJob *job, const Target *target, const char *who, const char *reason,
                      unsigned *cut_short, GError **error);

/* The pull request's state's `cut_short` if the head's result has been accepted; otherwise 0. */
unsigned acceptance_cut_short(CiJob *job, const Target *target);
