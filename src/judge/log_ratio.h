/* Changes on the scale that tests use: the log of head over base, signed so that positive is worse. */
#pragma once

#include "judge/rules.h"
#include "model/report.h"

/* Stands for the infinite log ratio to or from zero, so that sums stay finite. */
#define LOG_RATIO_INFINITE 20.0

typedef struct {
    double value;
    double least, most; /* as far as rounding could have moved it */
} LogRatio;

LogRatio log_ratio_between(Sample base, Sample head, const RowRules *rules);

/* 1 where larger is worse or the direction is unknown, and -1 otherwise. */
static inline double worse_sign(Better better) {
    return better == BETTER_HIGHER ? -1 : 1;
}

/* The log ratio that must be passed: the threshold's, or the floor's at `base` if that is larger. */
double log_ratio_limit(const RowRules *rules, double base);

/* These convert between a log ratio and head / base - 1. */
double log_ratio_to_change(double log_ratio, Better better);
double log_ratio_of_change(double change, Better better);

/* Sets the row's interval from two log ratios, widened to hold its change. */
void log_ratio_set_interval(Comparison *row, double least, double most);

/* The geometric mean of a side, so that head / base is the estimated change; the plain mean if a sample is
 * not positive; the warm-up if there are none. */
double typical_value(const Series *series, Side side);
