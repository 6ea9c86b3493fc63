#include "bisect/commit_pair.h"

#include "stats/distribution.h"
#include "stats/summary.h"

/* The gate's last look is made for one use. Here it follows every batch, so each use gets a part of the rate.
 * Batches grow by half, so there are seldom more than ten. */
static const double interim_share = 0.05, final_share = 0.5;

/* A shift a hair under T could never be told from T itself. */
static const double small_margin = 1.15, small_evidence = 100;

Gap *gap_new(const Series *model) {
    Gap *gap = g_new0(Gap, 1);
    series_init(&gap->series, model->suite,
                &(Result){model->name, model->metric, model->unit, model->better, .role = model->role});
    gap->series.paired = true;
    for (Side side = 0; side < SIDE_COUNT; side++) {
        gap->series.status[side] = STATUS_OK;
        gap->series.warm_up[side] = model->warm_up[side];
    }
    return gap;
}

void gap_free(Gap *gap) {
    series_clear(&gap->series);
    g_free(gap);
}

static Trial trial_of(const Gap *gap, Terms terms, double rate) {
    Trial trial;
    trial_start(&trial, &gap->series, terms, rate);
    trial_update(&trial);
    return trial;
}

static Verdict verdict_at(Trial trial, double share) {
    Verdict early = trial_verdict(&trial);
    trial.row_rate *= share;
    return early == VERDICT_INCONCLUSIVE ? paired_verdict(&trial, &(Pool){0}) : early;
}

/* An e-value needs half a dozen rounds however plain the change is, which a slow benchmark cannot spare. A
 * false movement costs a build and never a verdict, so Student's test may stand in. */
static double student_evidence(const double *shifts, size_t count) {
    if (count < FEWEST_ROUNDS)
        return 0;
    double error = fmax(sqrt(variance_of(shifts, count) / count), 1e-12);
    return 0.1 / fmax(student_tail(fabs(mean_of(shifts, count)) / error, count - 1.0), 1e-12);
}

static void weigh(Gap *gap, const Trial *trial) {
    size_t count = trial->rounds, trimmed = count / 4;
    g_autofree double *shifts = trial_shifts(trial);
    double limit = gap->limit = trial->limit;
    bool is_fixed = trial->terms.exact && !trial->varies && count >= 2;
    double up = evalue_beyond(shifts, count, 1, 0), down = evalue_beyond(shifts, count, -1, 0);
    gap->movement = is_fixed ? INFINITY : fmax((up + down) / 2, student_evidence(shifts, count));
    gap->flatness =
        is_fixed ? INFINITY
                 : fmin(evalue_beyond(shifts, count, 1, -limit), evalue_beyond(shifts, count, -1, -limit));
    gap->is_small = trial_estimate(trial) <= limit + 1e-12 &&
                    (is_fixed || evalue_beyond(shifts, count, -1, -small_margin * limit) >= small_evidence);
    sort_numbers(shifts, count);
    gap->centre = mean_of(shifts + trimmed, count - 2 * trimmed);
}

void gap_add(Gap *gap, const Series *batch, double seconds, Terms terms, double rate) {
    gap->seconds += seconds;
    gap->batches++;
    for (Side side = 0; side < SIDE_COUNT; side++)
        g_array_append_vals(gap->series.samples[side], batch->samples[side]->data, series_count(batch, side));
    Trial trial = trial_of(gap, terms, rate);
    if (trial.rounds == 0)
        return;
    weigh(gap, &trial);
    gap->verdict = verdict_at(trial, interim_share);
    gap->last_verdict = verdict_at(trial, final_share);
}

GapShape gap_shape(const Gap *gap, double movement_needed, double flatness_needed) {
    if (fabs(gap->centre) > gap->limit / 2)
        return gap->movement >= movement_needed ? GAP_MOVED : GAP_UNCLEAR;
    return gap->flatness >= flatness_needed ? GAP_FLAT : GAP_UNCLEAR;
}

void gap_describe(const Gap *gap, Terms terms, Comparison *row) {
    Trial trial = trial_of(gap, terms, 1);
    row->better = terms.better;
    row->rounds = trial.rounds;
    row->base = typical_value(&gap->series, SIDE_BASE);
    row->head = typical_value(&gap->series, SIDE_HEAD);
    row->change = row->base != 0 ? row->head / row->base - 1 : NAN;
    paired_describe(&trial, &(Pool){0}, row);
}
