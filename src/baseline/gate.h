/* The whole gate: a run, with stored baselines beside it and a profile of what got slower. */
#pragma once

#include "profile/explain.h"

/* Zero is a sane default for every field. */
typedef struct {
    const char *store; /* a folder or "branch:NAME"; NULL is the base's baselines/ and the data branch */
    bool asks_origin;  /* look for the data branch even if the clone has no sign of one, as CI must */
    bool explains;
    unsigned min_rounds; /* as in Sampling */
} GateOptions;

/* Always gives a report. It fills in each row's `baseline` and honours `against: baseline`. Records are
 * fetched before anything is built, with the token of git_use_token if there is one, and none is written. A
 * store that cannot be read is an error if it was named, and otherwise an issue. */
Report *gate_run(const RunOptions *options, const GateOptions *gate);
