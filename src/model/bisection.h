/* What a bisection found. It owns all that it points to; commits are whole ids. */
#pragma once

#include "model/report.h"

enum { BISECTION_VERSION = 1 };

typedef enum {
    STEP_CULPRIT, /* one commit made the row worse, and that was confirmed against the commit before it */
    STEP_BROKEN,  /* a range, whose other commits could not be measured */
    STEP_NOISY,   /* a range that the noise or the budget kept from narrowing */
    STEP_GRADUAL, /* a range that is past the threshold as a whole, though no part of it is */
    STEP_FIX,     /* a commit or range that made the row better */
} StepKind;
extern const char *const step_kind_words[];

/* One row's change between two commits. */
typedef struct {
    StepKind kind;
    char *before, *commit; /* the last commit seen without the change, and the first seen with it */
    unsigned commits;      /* after `before`, up to and with `commit` */
    char *subject;         /* of `commit` */
    bool is_merge;
    RowId id;
    double base, head, change, low, high; /* as in a Comparison */
    unsigned rounds;
} Step;

typedef struct {
    char *commit, *reason;
} Skip;

typedef struct {
    Revision revisions[SIDE_COUNT]; /* the good and the bad */
    /* Fail: the bad commit is worse. Pass: it is not. Inconclusive: the two could not be told apart. */
    Outcome outcome;
    Failure failure; /* with OUTCOME_ERROR; steps found until then are kept */
    double threshold;
    unsigned commits;            /* after the good one, up to and with the bad one */
    unsigned built, comparisons; /* by this run; what it resumed from is not counted */
    double seconds;
    GPtrArray *steps; /* Step, oldest first */
    GPtrArray *skips; /* Skip: commits that could not be measured */
    GPtrArray *notes; /* sentences, in which `backticks` mark code */
} Bisection;

Bisection *bisection_new(void);
void bisection_free(Bisection *bisection);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Bisection, bisection_free)

/* Appends an empty step. */
Step *bisection_add_step(Bisection *bisection);
void bisection_add_skip(Bisection *bisection, const char *commit, const char *reason);
