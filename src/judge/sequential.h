/* The running test of one paired row. It is fed rounds as they arrive and asked whether to go on; feeding it
 * a stored series gives the same answers. */
#pragma once

#include "judge/log_ratio.h"
#include "stats/evalue.h"
#include "stats/share.h"

/* A noisy row needs the first for any verdict, and the second to be called unchanged. */
enum { FEWEST_ROUNDS = 3, ROUNDS_TO_CLEAR = 14 };

typedef struct {
    const Series *series;
    RowRules rules;
    double row_rate; /* this row's share of the false-alarm rate */

    double limit; /* T, the threshold as a log ratio */
    size_t rounds;
    Evalue worse;  /* against "the log ratio is at most T/2" */
    Evalue better; /* against "the log ratio is at least -T/2" */
    Evalue within; /* against "the log ratio is at least T" */
    double sum, rounding_sum;
    size_t infinite_rounds; /* these add nothing to `rounding_sum` */
    size_t idle_rounds;     /* in which the head was so much better that it may have done nothing */
    size_t coarse_rounds;   /* in which rounding is a large part of T */
    Extremes extremes;
    double least_sum, least_squares; /* of each round at the least that its rounding allows */
    size_t worse_rounds;             /* those past T/2 */
    bool varies;                     /* within a side */
    bool has_passed_student;         /* at some look */

    /* The measuring loop's notes: layouts did not bear a regression out, or they settled one by themselves.
     */
    bool is_unconfirmed, is_confirmed;
} SequentialTest;

void sequential_start(SequentialTest *test, const Series *series, RowRules rules, double row_rate);

/* Takes in the rounds that the series has gained. */
void sequential_update(SequentialTest *test);

LogRatio sequential_log_ratio(const SequentialTest *test, size_t round);

/* NAN if a side has no value from its warm-up. */
double sequential_warm_up(const SequentialTest *test);

/* Every round's value. Free with g_free. */
double *sequential_log_ratios(const SequentialTest *test);

/* The mean log ratio; the median if some rounds are infinite, or if idle ones pull the mean below it. */
double sequential_estimate(const SequentialTest *test);

/* What the rounds so far prove; inconclusive if nothing yet. */
Verdict sequential_verdict(const SequentialTest *test);

/* Whether its rounds are long ones, in lockstep or of a service, so that Student's test takes part of its
 * rate. */
bool sequential_has_long_rounds(const SequentialTest *test);

/* Whether they are such rounds, too few for the e-value, and every one of them is worse.
 * Those are precise enough for Student's test, or for layouts alone, to settle the row. */
bool sequential_leans_worse(const SequentialTest *test);

/* Whether more rounds could still change what the gate does. */
bool sequential_is_open(const SequentialTest *test);

/* Whether the values are printed so coarsely that no number of rounds would settle the row. */
bool sequential_is_too_rounded(const SequentialTest *test);

/* Whether the row is a count that has never varied within a side. */
bool sequential_is_fixed(const SequentialTest *test);

/* This is about the usual process. The next is about those that are far slower than the rest. */
bool sequential_rules_out_regression(const SequentialTest *test);

/* Whether it is ruled out that one of the head's processes in five is far worse. */
bool sequential_rules_out_slow_processes(const SequentialTest *test);

/* The two steps of that, for a row whose threshold is `limit`. */
void extremes_add(Extremes *extremes, LogRatio log_ratio, double limit);
bool extremes_rule_out_slow_processes(Extremes seen);

/* From 0 to 1: how far the evidence has come towards a regression. 0 unless the estimate is beyond T. */
double sequential_suspicion(const SequentialTest *test);
