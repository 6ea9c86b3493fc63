/* The gate: prepares two sides, measures them and judges the difference. */
#pragma once

#include "base/progress.h"
#include "config/flags.h"
#include "measure/contest.h"

/* Zero is a sane default for every field. */
typedef struct {
    const char *dir; /* where the user is; NULL is the current folder */

    /* A side is a revision or a folder. With neither, the head is the working tree and the base is its merge
     * base with the default branch. */
    const char *revisions[SIDE_COUNT];
    const char *folders[SIDE_COUNT]; /* built already: only --build runs there */
    const char *labels[SIDE_COUNT];  /* for the report, in place of the revision or folder */
    bool folders_are_checkouts;      /* of this repository, so a command runs in their counterpart of `dir` */

    const char *config;       /* NULL is .benchgate.yml; a file that the base lacks is read from the disk */
    bool trusts_only_commits; /* `config` is a path from the root, and is never read from the disk */
    const char *policy_revision; /* where the policy comes from, if not from the base */
    const PlanFlags *flags;

    const char *suite, *filter; /* a suite's name, and a glob over benchmarks */
    GHashTable *benchmarks;     /* if set, only those whose series_path is a key */
    /* If set, it remembers each series_path's selector (both owned strings), so that a later run of a few
     * `benchmarks` need not warm up the whole suite. */
    GHashTable *selectors;
    const char *variant;
    unsigned shard, shards;
    bool ignores_paths; /* run suites whether or not their `paths` changed */

    bool head_only; /* rows get unpaired head samples, and are absent on the base */
    /* Rounds to take, budget allowing, even of settled rows; a failure then stops nothing. */
    unsigned min_rounds;
    Progress progress;

    /* Called once the report is judged, while the trees and runners (an array of RunnerPair) still exist. */
    void (*judged)(const GArray *contests, const Plan *policy, Report *report, void *data);
    void *data;
} GateRequest;

/* Always gives a report; whatever kept it from judging is its failure, with OUTCOME_ERROR. If `policy` is
 * given, it gets the plan that was applied, or NULL if the run ended before there was one. */
Report *gate_run(const GateRequest *request, Plan **policy);

/* gate_run with this text as the config, whatever the commits hold. */
Report *gate_run_with_config(GateRequest request, const char *config);
