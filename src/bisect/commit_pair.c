#include "bisect/commit_pair.h"

#include "stats/distribution.h"
#include "stats/summary.h"

/* The gate's last look is made for one use. Here it follows every batch, so each use gets a part of the rate.
 * Batches grow by half, so there are seldom more than ten. */
static const double interim_share = 0.05, final_share = 0.5;

/* A log ratio a hair under T could never be told from T itself. */
static const double small_margin = 1.15, small_evidence = 100;

CommitPair *pair_new(const Series *model) {
    CommitPair *pair = g_new0(CommitPair, 1);
    series_init(&pair->series, &model->id, model->better, model->role);
    pair->series.paired = true;
    for (Side side = 0; side < SIDE_COUNT; side++) {
        pair->series.status[side] = STATUS_OK;
        pair->series.warm_up[side] = model->warm_up[side];
    }
    return pair;
}

void pair_free(CommitPair *pair) {
    series_clear(&pair->series);
    g_free(pair);
}

static SequentialTest test_of(const CommitPair *pair, RowRules rules, double rate) {
    SequentialTest test;
    sequential_start(&test, &pair->series, rules, rate);
    sequential_update(&test);
    return test;
}

static Verdict verdict_at(SequentialTest test, double share) {
    Verdict early = sequential_verdict(&test);
    test.row_rate *= share;
    return early == VERDICT_INCONCLUSIVE ? paired_verdict(&test, &(Pool){0}) : early;
}

/* An e-value needs half a dozen rounds however plain the change is, which a slow benchmark cannot spare. A
 * false movement costs a build and never a verdict, so Student's test may stand in. */
static double student_evidence(const double *log_ratios, size_t count) {
    if (count < FEWEST_ROUNDS)
        return 0;
    double error = fmax(sqrt(variance_of(log_ratios, count) / count), 1e-12);
    return 0.1 / fmax(student_tail(fabs(mean_of(log_ratios, count)) / error, count - 1.0), 1e-12);
}

static void weigh(CommitPair *pair, const SequentialTest *test) {
    size_t count = test->rounds, trimmed = count / 4;
    g_autofree double *log_ratios = sequential_log_ratios(test);
    double limit = pair->limit = test->limit;
    bool is_fixed = test->rules.exact && !test->varies && count >= 2;
    double up = evalue_beyond(log_ratios, count, 1, 0), down = evalue_beyond(log_ratios, count, -1, 0);
    pair->movement = is_fixed ? INFINITY : fmax((up + down) / 2, student_evidence(log_ratios, count));
    pair->flatness = is_fixed ? INFINITY
                              : fmin(evalue_beyond(log_ratios, count, 1, -limit),
                                     evalue_beyond(log_ratios, count, -1, -limit));
    pair->is_small =
        sequential_estimate(test) <= limit + 1e-12 &&
        (is_fixed || evalue_beyond(log_ratios, count, -1, -small_margin * limit) >= small_evidence);
    sort_numbers(log_ratios, count);
    pair->centre = mean_of(log_ratios + trimmed, count - 2 * trimmed);
}

void pair_add(CommitPair *pair, const Series *batch, double seconds, RowRules rules, double rate) {
    pair->seconds += seconds;
    pair->batches++;
    for (Side side = 0; side < SIDE_COUNT; side++)
        g_array_append_vals(pair->series.samples[side], batch->samples[side]->data,
                            series_count(batch, side));
    SequentialTest test = test_of(pair, rules, rate);
    if (test.rounds == 0)
        return;
    weigh(pair, &test);
    pair->verdict = verdict_at(test, interim_share);
    pair->last_verdict = verdict_at(test, final_share);
}

PairShape pair_shape(const CommitPair *pair, double movement_needed, double flatness_needed) {
    if (fabs(pair->centre) > pair->limit / 2)
        return pair->movement >= movement_needed ? PAIR_MOVED : PAIR_UNCLEAR;
    return pair->flatness >= flatness_needed ? PAIR_FLAT : PAIR_UNCLEAR;
}

void pair_describe(const CommitPair *pair, RowRules rules, Comparison *row) {
    SequentialTest test = test_of(pair, rules, 1);
    row->better = rules.better;
    row->rounds = test.rounds;
    row->base = typical_value(&pair->series, SIDE_BASE);
    row->head = typical_value(&pair->series, SIDE_HEAD);
    row->change = row->base != 0 ? row->head / row->base - 1 : NAN;
    paired_describe(&test, &(Pool){0}, row);
}
