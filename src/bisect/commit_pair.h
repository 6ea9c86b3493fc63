/* What is known of one row's change between two commits, from every batch of rounds run on them. */
#pragma once

#include "judge/paired.h"

typedef enum { PAIR_UNCLEAR, PAIR_FLAT, PAIR_MOVED } PairShape;

typedef struct {
    Series series;
    double seconds;
    unsigned batches;

    double limit;         /* T */
    double centre;        /* a robust estimate of the log ratio */
    double movement;      /* evidence against no log ratio at all, on the scale of an e-value */
    double flatness;      /* an e-value against a log ratio of T either way */
    bool is_small;        /* the log ratio is under T, and not merely by luck */
    Verdict verdict;      /* by the gate's tests, at a rate that allows a look after every batch */
    Verdict last_verdict; /* the same, for when there will be no further batch */
} CommitPair;

CommitPair *pair_new(const Series *model);
void pair_free(CommitPair *pair);

/* Takes in a paired batch, and judges all rounds so far at the false-alarm rate `rate`. */
void pair_add(CommitPair *pair, const Series *batch, double seconds, RowRules rules, double rate);

/* The line between the two shapes lies at T/2, so that a step of T is seen as surely as no step is. */
PairShape pair_shape(const CommitPair *pair, double movement_needed, double flatness_needed);

/* Fills in the figures of `row`, which has its verdict. */
void pair_describe(const CommitPair *pair, RowRules rules, Comparison *row);
