/* The running test of one paired row. It is fed rounds as they arrive and asked whether to go on; feeding it
 * a stored series gives the same answers. */
#pragma once

#include "judge/log_ratio.h"
#include "stats/evalue.h"

enum { FEWEST_ROUNDS = 3 };

typedef struct {
    const Series *series;
    Terms terms;
    double row_rate;  /* this row's share of the false-alarm rate */
    double allowance; /* a shift that has been accepted, taken off every round */

    double limit; /* T */
    size_t rounds;
    Evalue worse;  /* against "the shift is at most T/2" */
    Evalue better; /* against "the shift is at least -T/2" */
    Evalue within; /* against "the shift is at least T" */
    double sum, rounding_sum;
    size_t infinite_rounds;
    bool varies; /* within a side */
} Trial;

void trial_start(Trial *trial, const Series *series, Terms terms, double row_rate);

/* Takes in the rounds that the series has gained. */
void trial_update(Trial *trial);

Shift trial_shift(const Trial *trial, size_t round);

/* Every round's value. Free with g_free. */
double *trial_shifts(const Trial *trial);

/* The mean shift; the median if some rounds are infinite. */
double trial_estimate(const Trial *trial);

/* What the rounds so far prove; inconclusive if nothing yet. */
Verdict trial_verdict(const Trial *trial);

/* Whether more rounds could still change what the gate does. */
bool trial_is_open(const Trial *trial);

/* Whether the values are printed so coarsely that no number of rounds would settle the row. */
bool trial_is_too_rounded(const Trial *trial);

/* Whether the row is a count that has never varied within a side. */
bool trial_is_fixed(const Trial *trial);

bool trial_rules_out_regression(const Trial *trial);

/* From 0 to 1: how far the evidence has come towards a regression. 0 unless the estimate is beyond T. */
double trial_suspicion(const Trial *trial);
