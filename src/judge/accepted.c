#include "judge/accepted.h"

/* A later run may be on a runner this much slower, where the same work adds more seconds. */
static const double runner_slack = 1.5;

/* The value that acceptance allows: no more than the accepted amount worse than the base, nor the accepted
 * share. A count has only the amount, and a rate, which does not add up, only the share where it has one. */
static double allowed_value(const Comparison *row, const RowRules *rules) {
    const Acceptance *accepted = &row->accepted;
    double sign = worse_sign(rules->better);
    bool is_speed = series_is_speed(&row->series) && !rules->exact;
    double by_share = row->base > 0 ? row->base * (1 + accepted->change) : NAN;
    double by_amount = row->base + accepted->difference * (is_speed ? runner_slack : 1);
    if (rules->exact && !isnan(by_amount))
        by_share = NAN;
    if (is_speed && sign < 0 && !isnan(by_share))
        by_amount = NAN;
    double allowed = sign * fmin(sign * by_share, sign * by_amount);
    return isnan(allowed) ? NAN : sign * fmax(sign * allowed, sign * row->base);
}

static void move_base(Series *series, double factor, double offset) {
    series->warm_up[SIDE_BASE] = factor * series->warm_up[SIDE_BASE] + offset;
    for (size_t i = 0; i < series_count(series, SIDE_BASE); i++) {
        Sample *sample = &g_array_index(series->samples[SIDE_BASE], Sample, i);
        *sample = (Sample){factor * sample->value + offset, factor * sample->rounding};
    }
    if (series->relinked)
        move_base(series->relinked, factor, offset);
}

bool series_after_acceptance(const Comparison *row, const RowRules *rules, Series *moved) {
    double allowed = allowed_value(row, rules);
    if (!isfinite(allowed) || !isfinite(row->base))
        return false;
    bool scales = row->base > 0 && allowed > 0 && !rules->exact;
    double factor = scales ? allowed / row->base : 1, offset = scales ? 0 : allowed - row->base;
    series_copy(moved, &row->series);
    move_base(moved, factor, offset);
    return true;
}

bool is_accepted_as_broken(const Comparison *row) {
    return row->verdict == VERDICT_FAILED ? row->accepted.failure : row->accepted.absence;
}

/* The stored sizes have four digits. */
static bool is_within_threshold(const Comparison *row, double change, double accepted) {
    return !isnan(accepted) &&
           log_ratio_of_change(change, row->better) - log_ratio_of_change(accepted, row->better) <=
               log1p(row->threshold) + 1e-4;
}

double unsettled_size(const Comparison *row) {
    double change = row->across.layouts > 0 ? row->across.change : row->head / row->base - 1;
    return isnan(change) ? 0 : change;
}

bool is_accepted_as_unsettled(const Comparison *row) {
    return is_within_threshold(row, unsettled_size(row), row->accepted.unsettled);
}

bool is_drift_accepted(const Comparison *row) {
    const BaselineDelta *baseline = &row->baseline;
    double least = row->better == BETTER_HIGHER ? baseline->drift_high : baseline->drift_low;
    return is_within_threshold(row, isnan(least) ? baseline->drift : least, row->accepted.drift);
}
