/* A maintainer's overruling of the gate. It is bound to rows and their size, and lives in the ledger. */
#pragma once

#include "ci/gate_comment.h"

/* Ends the comment of a failure. */
#define ACCEPTANCE_HINT                                                                                      \
    "If this is intended, someone with write permission can comment `/benchgate accept REASON`."

/* Judges one part afresh, with the ledger's acceptance and none that the part came with. */
void acceptance_judge(Report *part, const Plan *policy, const Ledger *ledger);

/* Puts in the ledger what an acceptance of this report would cover, worst first. */
void acceptance_offer(const Report *report, const Plan *policy, Ledger *ledger);

/* Accepts what the comment shows for the head, and turns the status green. `cut_short` gets the ledger's. The
 * error is a sentence for a reply. */
bool acceptance_grant(Job *job, const Target *target, const char *who, const char *reason,
                      unsigned *cut_short, GError **error);

/* The ledger's `cut_short` if the head's result has been accepted; otherwise 0. */
unsigned acceptance_cut_short(Job *job, const Target *target);
