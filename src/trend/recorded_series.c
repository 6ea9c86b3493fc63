/* Arithmetic along one series. */
#include "trend/timeline.h"

#include "judge/layouts.h"
#include "stats/jumps.h"
#include "stats/summary.h"

enum { FEWEST_JOBS_FOR_SPREAD = 5, MOST_PAIRED_ROUNDS = 300 };

static const RowRules plain_rules = {.better = BETTER_LOWER};

double log_ratio_of_values(double before, double after) {
    return log_ratio_between((Sample){before}, (Sample){after}, &plain_rules).value;
}

static PairedChange estimate_change(const Series *series, bool ignores_rounding) {
    size_t rounds = series_rounds(series);
    if (!series->paired || rounds < 2 || series->status[SIDE_BASE] != STATUS_OK ||
        series->status[SIDE_HEAD] != STATUS_OK)
        return (PairedChange){0};
    RowRules rules = {.better = BETTER_LOWER, .exact = ignores_rounding};
    LayoutTest across = layout_test(series, &rules);
    if (across.layouts > 0)
        return (PairedChange){across.change.mean, hypot(across.change.error, across.rounding / sqrt(6)),
                              across.layouts};
    g_autofree double *log_ratios = g_new(double, rounds);
    double rounding = 0;
    for (size_t i = 0; i < rounds; i++) {
        LogRatio log_ratio = log_ratio_between(series_sample(series, SIDE_BASE, i),
                                               series_sample(series, SIDE_HEAD, i), &rules);
        log_ratios[i] = log_ratio.value;
        rounding += (log_ratio.most - log_ratio.least) / 2 / rounds;
    }
    /* Rounding does not average out. The difference of two rounding errors has a triangular distribution. */
    Trimmed change = trimmed_mean_of(log_ratios, rounds);
    return (PairedChange){change.mean, hypot(change.error, rounding / sqrt(6)), rounds};
}

PairedChange paired_change_of(const Series *series) {
    return estimate_change(series, role_is_exact(series->role));
}

/* Stein's two stages: how long to go on depends only on the noise, never on the change, so
 * it biases nothing. */
unsigned paired_rounds_needed(const Series *series, double threshold) {
    PairedChange paired = estimate_change(series, true);
    double wanted = log1p(fmax(threshold, 0.01)) / 4;
    return CLAMP(ceil(paired.rounds * pow(paired.error / wanted, 2)), paired.rounds,
                 MAX(paired.rounds, MOST_PAIRED_ROUNDS));
}

bool recorded_is_own(const RecordedSeries *recorded) {
    Role role = recorded->series.role;
    return role != ROLE_DERIVED && role != ROLE_CHECK && role != ROLE_DETAIL;
}

unsigned recorded_point_of(const Timeline *timeline, const RecordedSeries *recorded, size_t index,
                           unsigned commit) {
    unsigned wanted = commit == NO_INDEX ? NO_INDEX : timeline_commit(timeline, commit)->position;
    if (wanted == NO_INDEX || index == 0)
        return NO_INDEX;
    if (recorded_point(recorded, index - 1)->commit == commit)
        return index - 1;
    size_t low = 0, high = index;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        if (timeline_commit(timeline, recorded_point(recorded, middle)->commit)->position > wanted)
            high = middle;
        else
            low = middle;
    }
    return recorded_point(recorded, low)->commit == commit ? low : NO_INDEX;
}

PairedChange recorded_chain(const Timeline *timeline, const RecordedSeries *recorded, size_t index,
                            unsigned commit) {
    unsigned start = timeline_commit(timeline, commit)->position, rounds = G_MAXUINT;
    double log_ratio = 0, variance = 0;
    for (size_t at = index; at != NO_INDEX;) {
        const RecordedValue *point = recorded_point(recorded, at);
        const PairedChange *paired = &point->changes[REFERENCE_PREVIOUS];
        if (!paired->rounds ||
            (start != NO_INDEX && timeline_commit(timeline, point->commit)->position <= start))
            break;
        log_ratio += paired->log_ratio;
        variance += paired->error * paired->error;
        rounds = MIN(rounds, paired->rounds);
        if (point->references[REFERENCE_PREVIOUS] == commit)
            return (PairedChange){log_ratio, sqrt(variance), rounds};
        at = recorded_point_of(timeline, recorded, at, point->references[REFERENCE_PREVIOUS]);
    }
    return (PairedChange){0};
}

double *recorded_spreads(const Timeline *timeline, const RecordedSeries *recorded) {
    double *spreads = g_new(double, timeline->machines->len);
    g_autofree double *logs = g_new(double, recorded->points->len);
    for (unsigned machine = 0; machine < timeline->machines->len; machine++) {
        size_t count = 0;
        for (size_t i = 0; i < recorded->points->len; i++)
            if (recorded_point(recorded, i)->machine == machine && recorded_point(recorded, i)->value > 0)
                logs[count++] = log(recorded_point(recorded, i)->value);
        spreads[machine] = count >= FEWEST_JOBS_FOR_SPREAD ? neighbour_deviation_of(logs, count) : NAN;
    }
    return spreads;
}
