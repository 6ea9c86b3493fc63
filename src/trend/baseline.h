/* A report's rows beside the recent records of their machine class. */
#pragma once

#include "model/report.h"
#include "trend/timeline.h"

enum {
    BASELINE_FEWEST = 5, /* records needed for a test */
    BASELINE_MOST = 30,
    BASELINE_WINDOW = 90, /* commits to read: enough for the most on each of three kinds of hosted runner */
};

typedef struct {
    const Timeline *timeline; /* of the base's ancestors; its plan is the policy */
    const Plan *renames;      /* the head's */
    const char *pin;          /* the pinned commit's id, or NULL */
} Stored;

/* Sets each row's `baseline` but leaves the outcome alone. `alone`, if given, has the same rows with head
 * samples that were taken as records' are; those of lockstep are not comparable. */
void baseline_fill(const Stored *stored, Report *report, const Report *alone);

/* Sets the drift and the sparkline again. `gap`, if given, is the base beside a recorded commit. */
void baseline_fill_trends(const Stored *stored, Report *report, const Report *gap);

/* Makes a head-only report one against the baselines: each job is one sample, the head's too. The newest
 * record must be of the base's code. Judges it, and returns NULL if every row is cleared, or else why the
 * base must be measured, to follow "because". */
char *baseline_judge(const Stored *stored, Report *report);

/* Whether a report that was judged so has failures, and all are too plain to be the machine's. */
bool baseline_fails_clearly(const Stored *stored, const Report *report);

/* A list of Baseline: every series on every machine class. */
GArray *baselines_of_timeline(const Timeline *timeline);

/* For each row of the report, its recorded series or NULL. Free the array with g_free. */
RecordedSeries **baseline_match(const Stored *stored, const Report *report);
