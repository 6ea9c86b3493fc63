/* Rows that ran in one process share its luck, so they are folded into one observation for each such batch.
 * The trimmed mean keeps the symmetry that the coin gives, and no one row can move it far. */
#include "judge/suites.h"

#include "judge/layouts.h"
#include "judge/paired.h"
#include "stats/summary.h"

/* Each row's log ratios are scaled as if this were its threshold. */
static const double common_threshold = 0.05;

typedef struct {
    unsigned batch;
    double log_ratio;
} Observation;

bool suite_test_takes(const Series *series, const RowRules *rules) {
    return series->paired && rules->gated && !rules->exact && rules->threshold > 0 &&
           series->role == ROLE_MEASURE;
}

static double scale_of(const SequentialTest *test) {
    return log1p(common_threshold) / test->limit;
}

static int compare_batches(gconstpointer a, gconstpointer b) {
    unsigned first = ((const Observation *)a)->batch, second = ((const Observation *)b)->batch;
    return (first > second) - (first < second);
}

static double typical_of(const GArray *numbers) {
    return trimmed_mean_of((const double *)(void *)numbers->data, numbers->len).mean;
}

static void add_batches(Series *whole, GArray *observations) {
    g_array_sort(observations, compare_batches);
    g_autoptr(GArray) batch = g_array_new(false, false, sizeof(double));
    const Observation *first = (const Observation *)(void *)observations->data,
                      *end = first + observations->len;
    for (const Observation *next = first; next < end; next++) {
        g_array_append_val(batch, next->log_ratio);
        if (next + 1 < end && next[1].batch == next->batch)
            continue;
        series_add(whole, SIDE_BASE, (Sample){1});
        series_add(whole, SIDE_HEAD, (Sample){exp(typical_of(batch))});
        g_array_set_size(batch, 0);
    }
}

/* The same fold for the rounds of one layout. With no relinked rows there is nothing to disagree. */
static bool layouts_agree(const GPtrArray *tests, double rate) {
    g_autoptr(GArray) observations = g_array_new(false, false, sizeof(Observation));
    for (size_t i = 0; i < tests->len; i++) {
        const SequentialTest *test = tests->pdata[i];
        const Series *relinked = test->series->relinked;
        for (size_t j = 0; j < series_layouts(test->series) && j < relinked->batches->len; j++) {
            LogRatio log_ratio = log_ratio_between(series_sample(relinked, SIDE_BASE, j),
                                                   series_sample(relinked, SIDE_HEAD, j), &test->rules);
            Observation observation = {g_array_index(relinked->batches, unsigned, j),
                                       CLAMP(scale_of(test) * log_ratio.least, -1, 1)};
            g_array_append_val(observations, observation);
        }
    }
    if (observations->len == 0)
        return true;
    Series whole;
    series_init(&whole, &(RowId){0}, BETTER_LOWER, ROLE_MEASURE);
    series_start_layouts(&whole);
    add_batches(whole.relinked, observations);
    bool is_whole = series_layouts(&whole) % LAYOUT_OFFSETS == 0;
    LayoutTest across =
        is_whole ? layout_test(&whole, &(RowRules){.threshold = common_threshold}) : (LayoutTest){0};
    series_clear(&whole);
    return layouts_show_regression(&across, rate);
}

bool suite_is_slower(const GPtrArray *tests, double rate) {
    g_autoptr(GArray) observations = g_array_new(false, false, sizeof(Observation));
    g_autoptr(GArray) estimates = g_array_new(false, false, sizeof(double));
    g_autoptr(GArray) warm_ups = g_array_new(false, false, sizeof(double));
    double limit = log1p(common_threshold);
    for (size_t i = 0; i < tests->len; i++) {
        const SequentialTest *test = tests->pdata[i];
        if (test->rounds == 0 || test->series->batches->len != test->rounds)
            continue;
        double scale = scale_of(test), estimate = scale * sequential_estimate(test);
        double warm_up = scale * sequential_warm_up(test);
        g_array_append_val(estimates, estimate);
        if (!isnan(warm_up))
            g_array_append_val(warm_ups, warm_up);
        for (size_t round = 0; round < test->rounds; round++) {
            double scaled = scale * sequential_log_ratio(test, round).least;
            Observation observation = {g_array_index(test->series->batches, unsigned, round),
                                       CLAMP(scaled, -1, 1)};
            g_array_append_val(observations, observation);
        }
    }
    if (estimates->len < 2 || typical_of(estimates) <= limit)
        return false;
    Series whole;
    series_init(&whole, &(RowId){0}, BETTER_LOWER, ROLE_MEASURE);
    whole.warm_up[SIDE_BASE] = 1;
    whole.warm_up[SIDE_HEAD] = exp(typical_of(warm_ups));
    add_batches(&whole, observations);
    SequentialTest test;
    sequential_start(&test, &whole, (RowRules){.threshold = common_threshold, .gated = true}, rate);
    sequential_update(&test);
    Verdict verdict = paired_verdict(&test, &(Pool){0});
    series_clear(&whole);
    return verdict == VERDICT_REGRESSED && layouts_agree(tests, rate);
}

double suite_slowdown(const Report *report, const RowId *suite) {
    g_autoptr(GArray) log_ratios = g_array_new(false, false, sizeof(double));
    for (size_t i = 0; i < report->comparisons->len; i++) {
        const Comparison *row = report_at(report, i);
        const RowId *id = &row->series.id;
        if (!row->gated || row->series.role != ROLE_MEASURE || isnan(row->change) ||
            !same(id->suite, suite->suite) || !same(id->variant, suite->variant))
            continue;
        double log_ratio = log_ratio_of_change(row->change, row->better);
        g_array_append_val(log_ratios, log_ratio);
    }
    return expm1(typical_of(log_ratios));
}
