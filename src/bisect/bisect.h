/* Finds every commit between two that made a benchmark worse. render/bisection.h shows the result, and
 * formats/bisection.h reads it back. */
#pragma once

#include "gate/run.h"
#include "model/bisection.h"

/* Zero is a sane default for every field, given the two revisions. */
typedef struct {
    /* revisions[SIDE_BASE] is the good commit and revisions[SIDE_HEAD] the bad one. Of the rest, labels,
     * config, trusts_only_commits, policy_commit, flags, suite, filter, variant and progress apply. If the
     * good commit is no ancestor of the bad one, the search starts from their merge base. */
    RunOptions run;
    bool enters_merges; /* a culprit that is a merge is searched in turn */
    bool starts_afresh; /* forget what an interrupted bisection had measured */
} BisectRequest;

/* Always gives a result; whatever stopped the search is its failure, with OUTCOME_ERROR. A shallow clone must
 * hold every commit between the two. */
Bisection *bisect_run(const BisectRequest *request);
