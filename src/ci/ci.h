/* benchgate in GitHub Actions: from the event to the comment and the commit status. docs/workflows.md
 * describes it. Each stage may be a job of its own, and works out from the event what the others did. */
#pragma once

#include "base/common.h"

typedef enum { CI_AUTHORIZE, CI_MEASURE, CI_PUBLISH, CI_ALL_STAGES } CiStage;
extern const char *const ci_stage_words[];

/* Texts are NULL where not given. */
typedef struct {
    CiStage stage;
    const char *config, *name, *variant, *shard, *report;
    const char *sha, *base; /* authorize's outputs, which hold a later stage to the same commits */

    Progress progress;
    void (*print)(const char *text); /* to the job's log, as it is: it may be a workflow command */
} CiOptions;

/* Returns the exit status. With `error` set, that is 2. */
int ci_run(const CiOptions *options, GError **error);
