/* What `doctor` found. Unknown figures are NAN. */
#pragma once

#include "model/report.h"

/* What this machine can see of one gated row. */
typedef struct {
    const Comparison *row;
    double least_caught;  /* the smallest slowdown that the budget reliably detects; INFINITY if none */
    double threshold;     /* one that the budget can resolve, no lower than the row's own; INFINITY if none */
    double layout_spread; /* from its best offset to its worst */
    bool is_layout_bound; /* that is lost in the noise, and this is the most that it could be */
} Sensitivity;

typedef struct {
    Report *report;        /* of the suite against itself; NULL if it was not run */
    GArray *sensitivities; /* Sensitivity, the least sensitive first */

    double round_seconds;
    double budget;
    unsigned rounds;        /* that the budget and max-rounds leave for every benchmark */
    double settling_budget; /* what resolves every row at its present threshold; INFINITY if none does */
    double advised_threshold, advised_budget;

    /* Sentences. A problem keeps the gate from working or from meaning anything. */
    GPtrArray *problems, *remarks;
} Diagnosis;

void diagnosis_init(Diagnosis *diagnosis);
void diagnosis_clear(Diagnosis *diagnosis);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Diagnosis, diagnosis_clear)
