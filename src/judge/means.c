#include "judge/means.h"

#include "judge/log_ratio.h"
#include "stats/distribution.h"
#include "stats/summary.h"

/* Sums over one suite's benchmarks. */
typedef struct {
    RowId suite;
    unsigned count;
    double sum;

    /* Rows that ran in one process share its luck, so their errors are added up for each such batch before
     * they are squared (Liang and Zeger, 1986). A row with no batches adds its whole margin. */
    GHashTable *errors;
    size_t fewest_rounds;
    double margin;
} Sums;

static void sums_free(gpointer data) {
    g_hash_table_unref(((Sums *)data)->errors);
    g_free(data);
}

static bool takes_part(const Report *report, size_t index) {
    const Comparison *row = report_at(report, index);
    return report_is_headline(report, index) && row->gated && row->series.role == ROLE_MEASURE &&
           series_is_speed(&row->series) && series_is_live(&row->series) && row->base > 0 && row->head > 0;
}

static void add_errors(Sums *sums, const Comparison *row) {
    const Series *series = &row->series;
    size_t rounds = series_rounds(series);
    g_autofree double *log_ratios = g_new(double, rounds);
    for (size_t i = 0; i < rounds; i++)
        log_ratios[i] =
            log_ratio_between(series_sample(series, SIDE_BASE, i), series_sample(series, SIDE_HEAD, i),
                              &(RowRules){.better = row->better})
                .value;
    double mean = mean_of(log_ratios, rounds);
    for (size_t i = 0; i < rounds; i++) {
        void *batch = GUINT_TO_POINTER(g_array_index(series->batches, unsigned, i));
        if (!g_hash_table_contains(sums->errors, batch))
            g_hash_table_insert(sums->errors, batch, g_new0(double, 1));
        *(double *)g_hash_table_lookup(sums->errors, batch) +=
            (log_ratios[i] - mean) / sqrt(rounds * (rounds - 1.0));
    }
    sums->fewest_rounds = MIN(sums->fewest_rounds, rounds);
}

/* Where the code was linked again, the change across those layouts is the better figure. */
static void add_row(Sums *sums, const Comparison *row) {
    const Series *series = &row->series;
    AcrossLayouts figures =
        row->across.layouts > 0 ? row->across : (AcrossLayouts){0, row->change, row->low, row->high};
    sums->count++;
    sums->sum += log_ratio_of_change(figures.change, row->better);
    if (!figures.layouts && series->paired && series_rounds(series) > 1 &&
        series->batches->len == series_rounds(series))
        add_errors(sums, row);
    else
        sums->margin += (log1p(figures.high) - log1p(figures.low)) / 2;
}

static SuiteMean mean_of_sums(const Sums *sums) {
    g_autoptr(GList) errors = g_hash_table_get_values(sums->errors);
    double variance = 0;
    for (const GList *error = errors; error; error = error->next)
        variance += pow(*(double *)error->data, 2);
    double margin =
        sums->margin + (errors ? student_quantile(0.025, sums->fewest_rounds - 1) * sqrt(variance) : 0);
    return (SuiteMean){g_strdup(sums->suite.variant),
                       g_strdup(sums->suite.name),
                       sums->count,
                       expm1(sums->sum / sums->count),
                       expm1((sums->sum - margin) / sums->count),
                       expm1((sums->sum + margin) / sums->count)};
}

void means_fill(Report *report) {
    g_autoptr(GPtrArray) suites = g_ptr_array_new_with_free_func(sums_free);
    g_autoptr(GHashTable) index = g_hash_table_new(row_id_hash, row_id_equal);
    for (size_t i = 0; i < report->comparisons->len; i++) {
        if (!takes_part(report, i))
            continue;
        const Comparison *row = report_at(report, i);
        RowId suite = {.name = row->series.id.suite, .variant = row->series.id.variant};
        Sums *sums = g_hash_table_lookup(index, &suite);
        if (!sums) {
            sums = g_new(Sums, 1);
            *sums = (Sums){suite, .errors = g_hash_table_new_full(NULL, NULL, NULL, g_free), G_MAXSIZE};
            g_hash_table_insert(index, &sums->suite, sums);
            g_ptr_array_add(suites, sums);
        }
        add_row(sums, row);
    }
    g_array_set_size(report->means, 0);
    for (size_t i = 0; i < suites->len; i++) {
        if (((const Sums *)suites->pdata[i])->count < 2)
            continue;
        SuiteMean mean = mean_of_sums(suites->pdata[i]);
        g_array_append_val(report->means, mean);
    }
}
