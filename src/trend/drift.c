#include "trend/drift.h"

#include "judge/log_ratio.h"
#include "stats/distribution.h"
#include "stats/summary.h"

static const Drift no_drift = {0, 0, 1}, unknown_drift = {NAN, NAN, 1};

Drift drift_of_change(PairedChange paired) {
    return paired.rounds ? (Drift){paired.log_ratio, paired.error, trimmed_degrees(paired.rounds)}
                         : unknown_drift;
}

/* The degrees of freedom are Welch and Satterthwaite's. */
Drift drift_extend(Drift drift, Drift more) {
    double error = hypot(drift.error, more.error);
    double denominator = pow(drift.error, 4) / drift.degrees + pow(more.error, 4) / more.degrees;
    return (Drift){drift.log_ratio + more.log_ratio, error,
                   denominator > 0 ? pow(error, 4) / denominator : 1};
}

static Drift by_changes(const Timeline *timeline, const RecordedSeries *recorded, size_t index, unsigned pin,
                        const Drift *earlier) {
    const RecordedValue *point = recorded_point(recorded, index);
    if (point->commit == pin)
        return no_drift;
    for (ReferenceCommit reference = 0; reference < REFERENCE_COUNT; reference++)
        if (point->changes[reference].rounds && point->references[reference] == pin)
            return drift_of_change(point->changes[reference]);
    unsigned from = recorded_point_of(timeline, recorded, index, point->references[REFERENCE_PREVIOUS]);
    if (from != NO_INDEX && point->changes[REFERENCE_PREVIOUS].rounds)
        return drift_extend(earlier[from], drift_of_change(point->changes[REFERENCE_PREVIOUS]));
    return unknown_drift;
}

Drift drift_of_recorded(const Timeline *timeline, const RecordedSeries *recorded, unsigned pin) {
    size_t count = recorded->points->len;
    if (pin == NO_INDEX || count == 0)
        return unknown_drift;
    g_autofree Drift *drifts = g_new0(Drift, count);
    for (size_t i = 0; i < count; i++)
        drifts[i] = by_changes(timeline, recorded, i, pin, drifts);
    const RecordedValue *last = recorded_point(recorded, count - 1);
    size_t jobs = 0, known = NO_INDEX;
    for (size_t i = 0; i < count; i++) {
        const RecordedValue *point = recorded_point(recorded, i);
        jobs += point->machine == last->machine;
        if (!isnan(drifts[i].log_ratio) && (point->machine == last->machine || point->commit == last->commit))
            known = i;
    }
    if (known == NO_INDEX)
        return unknown_drift;
    if (recorded_point(recorded, known)->commit == last->commit)
        return drifts[known];
    g_autofree double *spreads = recorded_spreads(timeline, recorded);
    double spread =
        role_is_exact(recorded->series.role) ? fmax(spreads[last->machine], 0) : spreads[last->machine];
    /* A spread taken from a quartile is worth about half of its jobs. */
    return drift_extend(drifts[known],
                        (Drift){log_ratio_of_values(recorded_point(recorded, known)->value, last->value),
                                G_SQRT2 * spread, fmax(1, jobs / 2.0)});
}

void drift_describe(Drift drift, double *change, double *low, double *high) {
    double margin = drift.error > 0 ? student_quantile(0.025, drift.degrees) * drift.error : drift.error;
    *change = log_ratio_to_change(drift.log_ratio, BETTER_LOWER);
    *low = log_ratio_to_change(drift.log_ratio - margin, BETTER_LOWER);
    *high = log_ratio_to_change(drift.log_ratio + margin, BETTER_LOWER);
}

bool drift_is_past(Drift drift, const RowRules *rules, double value, double limit, double rate) {
    /* A row that is allowed more in one change is allowed as much in many. */
    double worse = worse_sign(rules->better) * drift.log_ratio, bound = log1p(fmax(limit, rules->threshold));
    if (!rules->gated || !(worse > bound) || isnan(drift.error) ||
        (value != 0 && fabs(value * expm1(-drift.log_ratio)) < rules->floor))
        return false;
    return drift.error == 0 || student_tail((worse - bound / 2) / drift.error, drift.degrees) <= rate;
}

/* Each estimate is weighted by the inverse of its variance. */
typedef struct {
    double mean, weight;
} WeightedMean;

static void add_estimate(WeightedMean *sum, double estimate, double variance) {
    if (isnan(variance))
        return;
    double weight = 1 / fmax(variance, 1e-12);
    sum->weight += weight;
    sum->mean += (estimate - sum->mean) * weight / sum->weight;
}

/* Paired changes alone would wander off as their errors add up, and values alone jump with the machine. So a
 * level is a weighted mean of both. `offset` is how high or low this machine class has read so far. */
static WeightedMean level_at(const Timeline *timeline, const RecordedSeries *recorded, size_t index,
                             const WeightedMean *levels, WeightedMean offset, double spread) {
    const RecordedValue *point = recorded_point(recorded, index);
    WeightedMean level = {0};
    for (ReferenceCommit reference = 0; reference < REFERENCE_COUNT; reference++) {
        const PairedChange *paired = &point->changes[reference];
        unsigned from = paired->rounds
                            ? recorded_point_of(timeline, recorded, index, point->references[reference])
                            : NO_INDEX;
        if (from != NO_INDEX && fabsf(paired->log_ratio) < LOG_RATIO_INFINITE / 2)
            add_estimate(&level, levels[from].mean + paired->log_ratio,
                         1 / levels[from].weight + paired->error * paired->error);
    }
    if (offset.weight > 0 && level.weight == 0)
        add_estimate(&level, log(point->value) - offset.mean, fmax(spread * spread, 0));
    else if (offset.weight > 0)
        add_estimate(&level, log(point->value) - offset.mean, spread * spread * (1 + 1 / offset.weight));
    /* Nothing ties a new machine to the old ones, so the line goes on from where it was. */
    if (level.weight == 0)
        add_estimate(&level, index > 0 ? levels[index - 1].mean : log(point->value), 0);
    return level;
}

double *recorded_levels(const Timeline *timeline, const RecordedSeries *recorded) {
    size_t count = recorded->points->len;
    double *values = g_new0(double, count);
    bool is_plain = role_is_exact(recorded->series.role) || count == 0;
    for (size_t i = 0; i < count; i++) {
        values[i] = recorded_point(recorded, i)->value;
        is_plain |= values[i] <= 0;
    }
    if (is_plain)
        return values;
    g_autofree double *spreads = recorded_spreads(timeline, recorded);
    g_autofree WeightedMean *levels = g_new0(WeightedMean, count),
                            *offsets = g_new0(WeightedMean, timeline->machines->len);
    for (size_t i = 0; i < count; i++) {
        unsigned machine = recorded_point(recorded, i)->machine;
        levels[i] = level_at(timeline, recorded, i, levels, offsets[machine], spreads[machine]);
        add_estimate(&offsets[machine], log(values[i]) - levels[i].mean, 1);
    }
    double scale = offsets[recorded_point(recorded, count - 1)->machine].mean;
    for (size_t i = 0; i < count; i++)
        values[i] = exp(levels[i].mean + scale);
    return values;
}
