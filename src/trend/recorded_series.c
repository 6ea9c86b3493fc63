/* Arithmetic along one track. */
#include "trend/timeline.h"

#include "judge/log_ratio.h"
#include "stats/jumps.h"
#include "stats/trimmed.h"

enum { FEWEST_JOBS_FOR_SPREAD = 5, MOST_LINK_ROUNDS = 300 };

static const Terms plain_terms = {.better = BETTER_LOWER};

double shift_of_values(double before, double after) {
    return shift_between((Sample){before}, (Sample){after}, &plain_terms).value;
}

static Link estimate_link(const Series *series, bool ignores_rounding) {
    size_t rounds = series_rounds(series);
    if (!series->paired || rounds < 2 || series->status[SIDE_BASE] != STATUS_OK ||
        series->status[SIDE_HEAD] != STATUS_OK)
        return (Link){0};
    Terms terms = {.better = BETTER_LOWER, .exact = ignores_rounding};
    g_autofree double *shifts = g_new(double, rounds);
    double blur = 0;
    for (size_t i = 0; i < rounds; i++) {
        Shift shift =
            shift_between(series_sample(series, SIDE_BASE, i), series_sample(series, SIDE_HEAD, i), &terms);
        shifts[i] = shift.value;
        blur += (shift.most - shift.least) / 2 / rounds;
    }
    /* Rounding does not average out; the difference of two roundings is triangular over the blur. */
    Trimmed change = trimmed_mean_of(shifts, rounds);
    return (Link){change.mean, hypot(change.error, blur / sqrt(6)), rounds};
}

Link link_of_series(const Series *series) {
    return estimate_link(series, series->role == ROLE_COUNT);
}

/* Stein's two stages: how long to go on depends only on the noise, never on the change, so
 * it biases nothing. */
unsigned link_rounds_needed(const Series *series, double threshold) {
    Link link = estimate_link(series, true);
    double wanted = log1p(fmax(threshold, 0.01)) / 4;
    return CLAMP(ceil(link.rounds * pow(link.error / wanted, 2)), link.rounds,
                 MAX(link.rounds, MOST_LINK_ROUNDS));
}

bool track_is_own(const Track *track) {
    Role role = track->series.role;
    return role != ROLE_DERIVED && role != ROLE_CHECK && role != ROLE_DETAIL;
}

unsigned track_mark_of(const Timeline *timeline, const Track *track, size_t index, unsigned commit) {
    unsigned wanted = commit == NO_INDEX ? NO_INDEX : timeline_commit(timeline, commit)->position;
    if (wanted == NO_INDEX || index == 0)
        return NO_INDEX;
    if (track_mark(track, index - 1)->commit == commit)
        return index - 1;
    size_t low = 0, high = index;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        bool is_later = timeline_commit(timeline, track_mark(track, middle)->commit)->position > wanted;
        *(is_later ? &high : &low) = middle;
    }
    return track_mark(track, low)->commit == commit ? low : NO_INDEX;
}

Link track_chain(const Timeline *timeline, const Track *track, size_t index, unsigned commit) {
    unsigned start = timeline_commit(timeline, commit)->position, rounds = G_MAXUINT;
    double shift = 0, variance = 0;
    for (size_t at = index; at != NO_INDEX;) {
        const Mark *mark = track_mark(track, at);
        const Link *link = &mark->links[ANCHOR_PREVIOUS];
        if (!link->rounds ||
            (start != NO_INDEX && timeline_commit(timeline, mark->commit)->position <= start))
            break;
        shift += link->shift;
        variance += link->error * link->error;
        rounds = MIN(rounds, link->rounds);
        if (mark->anchors[ANCHOR_PREVIOUS] == commit)
            return (Link){shift, sqrt(variance), rounds};
        at = track_mark_of(timeline, track, at, mark->anchors[ANCHOR_PREVIOUS]);
    }
    return (Link){0};
}

double *track_spreads(const Timeline *timeline, const Track *track) {
    double *spreads = g_new(double, timeline->machines->len);
    g_autofree double *logs = g_new(double, track->marks->len);
    for (unsigned machine = 0; machine < timeline->machines->len; machine++) {
        size_t count = 0;
        for (size_t i = 0; i < track->marks->len; i++)
            if (track_mark(track, i)->machine == machine && track_mark(track, i)->value > 0)
                logs[count++] = log(track_mark(track, i)->value);
        spreads[machine] = count >= FEWEST_JOBS_FOR_SPREAD ? neighbour_deviation_of(logs, count) : NAN;
    }
    return spreads;
}
