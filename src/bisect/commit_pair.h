/* What is known of one row's change between two commits, from every batch of rounds run on them. */
#pragma once

#include "judge/paired.h"

typedef enum { GAP_UNCLEAR, GAP_FLAT, GAP_MOVED } GapShape;

typedef struct {
    Series series;
    double seconds;
    unsigned batches;

    double limit;         /* T */
    double centre;        /* a robust estimate of the shift */
    double movement;      /* evidence against no shift at all, on the scale of an e-value */
    double flatness;      /* an e-value against a shift of T either way */
    bool is_small;        /* the shift is under T, and not merely by luck */
    Verdict verdict;      /* by the gate's tests, at a rate that allows a look after every batch */
    Verdict last_verdict; /* the same, for when there will be no further batch */
} Gap;

Gap *gap_new(const Series *model);
void gap_free(Gap *gap);

/* Takes in a paired batch, and judges all rounds so far at the false-alarm rate `rate`. */
void gap_add(Gap *gap, const Series *batch, double seconds, Terms terms, double rate);

/* The line between the two shapes lies at T/2, so that a step of T is seen as surely as no step is. */
GapShape gap_shape(const Gap *gap, double movement_needed, double flatness_needed);

/* Fills in the figures of `row`, which has its verdict. */
void gap_describe(const Gap *gap, Terms terms, Comparison *row);
