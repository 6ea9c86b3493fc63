#include "trend/drift.h"

#include "judge/log_ratio.h"
#include "stats/distribution.h"
#include "stats/trimmed.h"

static const Drift no_drift = {0, 0, 1}, unknown_drift = {NAN, NAN, 1};

Drift drift_of_link(Link link) {
    return link.rounds ? (Drift){link.shift, link.error, trimmed_degrees(link.rounds)} : unknown_drift;
}

/* The degrees of freedom are Welch and Satterthwaite's. */
Drift drift_extend(Drift drift, Drift more) {
    double error = hypot(drift.error, more.error);
    double doubt = pow(drift.error, 4) / drift.degrees + pow(more.error, 4) / more.degrees;
    return (Drift){drift.shift + more.shift, error, doubt > 0 ? pow(error, 4) / doubt : 1};
}

static Drift by_links(const Timeline *timeline, const Track *track, size_t index, unsigned pin,
                      const Drift *earlier) {
    const Mark *mark = track_mark(track, index);
    if (mark->commit == pin)
        return no_drift;
    for (Anchor anchor = 0; anchor < ANCHOR_COUNT; anchor++)
        if (mark->links[anchor].rounds && mark->anchors[anchor] == pin)
            return drift_of_link(mark->links[anchor]);
    unsigned from = track_mark_of(timeline, track, index, mark->anchors[ANCHOR_PREVIOUS]);
    if (from != NO_INDEX && mark->links[ANCHOR_PREVIOUS].rounds)
        return drift_extend(earlier[from], drift_of_link(mark->links[ANCHOR_PREVIOUS]));
    return unknown_drift;
}

Drift drift_of_track(const Timeline *timeline, const Track *track, unsigned pin) {
    size_t count = track->marks->len;
    if (pin == NO_INDEX || count == 0)
        return unknown_drift;
    g_autofree Drift *drifts = g_new0(Drift, count);
    for (size_t i = 0; i < count; i++)
        drifts[i] = by_links(timeline, track, i, pin, drifts);
    const Mark *last = track_mark(track, count - 1);
    size_t jobs = 0, known = NO_INDEX;
    for (size_t i = 0; i < count; i++) {
        const Mark *mark = track_mark(track, i);
        jobs += mark->machine == last->machine;
        if (!isnan(drifts[i].shift) && (mark->machine == last->machine || mark->commit == last->commit))
            known = i;
    }
    if (known == NO_INDEX || track_mark(track, known)->commit == last->commit)
        return known == NO_INDEX ? unknown_drift : drifts[known];
    g_autofree double *spreads = track_spreads(timeline, track);
    double spread =
        track->series.role == ROLE_COUNT ? fmax(spreads[last->machine], 0) : spreads[last->machine];
    /* A spread taken from a quartile is worth about half of its jobs. */
    return drift_extend(drifts[known], (Drift){shift_of_values(track_mark(track, known)->value, last->value),
                                               G_SQRT2 * spread, fmax(1, jobs / 2.0)});
}

void drift_describe(Drift drift, double *change, double *low, double *high) {
    double margin = drift.error > 0 ? student_quantile(0.025, drift.degrees) * drift.error : drift.error;
    *change = shift_to_change(drift.shift, BETTER_LOWER);
    *low = shift_to_change(drift.shift - margin, BETTER_LOWER);
    *high = shift_to_change(drift.shift + margin, BETTER_LOWER);
}

bool drift_is_past(Drift drift, const Terms *terms, double value, double limit, double rate) {
    /* A row that is allowed more in one change is allowed as much in many. */
    double worse = worse_sign(terms->better) * drift.shift, bound = log1p(fmax(limit, terms->threshold));
    if (!terms->gated || !(worse > bound) || isnan(drift.error) ||
        (value != 0 && fabs(value * expm1(-drift.shift)) < terms->floor))
        return false;
    return drift.error == 0 || student_tail((worse - bound / 2) / drift.error, drift.degrees) <= rate;
}

/* A mean of estimates, each weighted by the inverse of its variance. */
typedef struct {
    double mean, weight;
} Blend;

static void blend(Blend *sum, double estimate, double variance) {
    if (isnan(variance))
        return;
    double weight = 1 / fmax(variance, 1e-12);
    sum->weight += weight;
    sum->mean += (estimate - sum->mean) * weight / sum->weight;
}

/* Links alone would wander off as their errors add up, and values alone jump with the machine, so each level
 * blends its links with its value less what that machine class has read high or low so far. */
static Blend level_at(const Timeline *timeline, const Track *track, size_t index, const Blend *levels,
                      Blend offset, double spread) {
    const Mark *mark = track_mark(track, index);
    Blend level = {0};
    for (Anchor anchor = 0; anchor < ANCHOR_COUNT; anchor++) {
        const Link *link = &mark->links[anchor];
        unsigned from =
            link->rounds ? track_mark_of(timeline, track, index, mark->anchors[anchor]) : NO_INDEX;
        if (from != NO_INDEX && fabsf(link->shift) < SHIFT_INFINITE / 2)
            blend(&level, levels[from].mean + link->shift,
                  1 / levels[from].weight + link->error * link->error);
    }
    if (offset.weight > 0 && level.weight == 0)
        blend(&level, log(mark->value) - offset.mean, fmax(spread * spread, 0));
    else if (offset.weight > 0)
        blend(&level, log(mark->value) - offset.mean, spread * spread * (1 + 1 / offset.weight));
    /* Nothing ties a new machine to the old ones, so the line goes on from where it was. */
    if (level.weight == 0)
        blend(&level, index > 0 ? levels[index - 1].mean : log(mark->value), 0);
    return level;
}

double *track_levels(const Timeline *timeline, const Track *track) {
    size_t count = track->marks->len;
    double *values = g_new0(double, count);
    bool is_plain = track->series.role == ROLE_COUNT || count == 0;
    for (size_t i = 0; i < count; i++) {
        values[i] = track_mark(track, i)->value;
        is_plain |= values[i] <= 0;
    }
    if (is_plain)
        return values;
    g_autofree double *spreads = track_spreads(timeline, track);
    g_autofree Blend *levels = g_new0(Blend, count), *offsets = g_new0(Blend, timeline->machines->len);
    for (size_t i = 0; i < count; i++) {
        unsigned machine = track_mark(track, i)->machine;
        levels[i] = level_at(timeline, track, i, levels, offsets[machine], spreads[machine]);
        blend(&offsets[machine], log(values[i]) - levels[i].mean, 1);
    }
    double scale = offsets[track_mark(track, count - 1)->machine].mean;
    for (size_t i = 0; i < count; i++)
        values[i] = exp(levels[i].mean + scale);
    return values;
}
