#include "doctor/advice.h"

#include "doctor/forecast.h"
#include "judge/judge.h"
#include "model/notes.h"
#include "stats/summary.h"

/* With much fewer rounds than this, no threshold lets a row be cleared. */
enum { FEWEST_USEFUL_ROUNDS = 12 };

static GArray *forecasts_of(const Report *report, const Plan *plan, GArray *sensitivities) {
    GArray *forecasts = g_array_new(false, false, sizeof(Forecast));
    double row_rate = judge_row_rate(report, plan);
    Pool pool = {0};
    for (size_t i = 0; i < report->comparisons->len; i++) {
        const Comparison *row = report_at(report, i);
        if (!row->gated || row->series.role == ROLE_CHECK || !forecast_is_possible(&row->series))
            continue;
        Forecast forecast = {&row->series, judge_row_rules(report, i, plan), row_rate};
        g_array_append_val(forecasts, forecast);
        g_array_append_val(sensitivities, ((Sensitivity){row}));
        SequentialTest test;
        sequential_start(&test, &row->series, forecast.rules, row_rate);
        sequential_update(&test);
        pool_add(&pool, &row->series, paired_variance(&test));
    }
    for (size_t i = 0; i < forecasts->len; i++)
        g_array_index(forecasts, Forecast, i).pool = pool;
    return forecasts;
}

static double workable_threshold(Forecast forecast, unsigned rounds) {
    static const double steps[] = {0.01, 0.02, 0.03, 0.05, 0.1, 0.15, 0.2, 0.3, 0.5, 1};
    for (size_t next = 0; !forecast_resolves(&forecast, rounds); forecast.rules.threshold = steps[next]) {
        while (next < G_N_ELEMENTS(steps) && steps[next] <= forecast.rules.threshold)
            next++;
        if (next == G_N_ELEMENTS(steps))
            return INFINITY;
    }
    return forecast.rules.threshold;
}

/* At least `rounds`; INFINITY if no number will do. */
static double rounds_to_resolve(const Forecast *forecast, double rounds) {
    while (isfinite(rounds) && !forecast_resolves(forecast, rounds))
        rounds = rounds < FORECAST_MOST_ROUNDS ? ceil(1.4 * rounds) : INFINITY;
    return rounds;
}

/* One that suits three in four of the rows that no rule covers; the rest are better served by rules. */
static double common_threshold(const GArray *sensitivities, double present) {
    g_autofree double *wanted = g_new(double, sensitivities->len);
    size_t count = 0;
    for (size_t i = 0; i < sensitivities->len; i++) {
        const Sensitivity *sensitivity = &g_array_index(sensitivities, Sensitivity, i);
        if (sensitivity->row->threshold == present && isfinite(sensitivity->threshold))
            wanted[count++] = sensitivity->threshold;
    }
    sort_numbers(wanted, count);
    return count ? wanted[(3 * count - 1) / 4] : present;
}

static int least_sensitive_first(gconstpointer a, gconstpointer b) {
    double first = ((const Sensitivity *)a)->least_caught, second = ((const Sensitivity *)b)->least_caught;
    return (first < second) - (first > second);
}

void advise(Diagnosis *diagnosis, const Plan *plan, Progress progress) {
    const Report *report = diagnosis->report;
    GArray *sensitivities = diagnosis->sensitivities;
    g_autoptr(GArray) forecasts = forecasts_of(report, plan, sensitivities);
    if (sensitivities->len == 0)
        return;
    double rounds_taken = 0;
    for (size_t i = 0; i < sensitivities->len; i++)
        rounds_taken += g_array_index(sensitivities, Sensitivity, i).row->rounds;
    diagnosis->round_seconds = report->seconds * sensitivities->len / rounds_taken;
    diagnosis->budget = plan->budget;
    double affordable = fmin(plan->budget / diagnosis->round_seconds, G_MAXINT);
    diagnosis->rounds = fmax(FEWEST_ROUNDS, fmin(affordable, plan->max_rounds ? plan->max_rounds : INFINITY));

    double settling_rounds = FEWEST_ROUNDS;
    size_t hopeless = 0;
    for (size_t i = 0; i < sensitivities->len; i++) {
        progress_say(progress, false, "Simulating the gate: %zu of %u", i + 1, sensitivities->len);
        const Forecast *forecast = &g_array_index(forecasts, Forecast, i);
        Sensitivity *sensitivity = &g_array_index(sensitivities, Sensitivity, i);
        sensitivity->least_caught = forecast_least_caught(forecast, diagnosis->rounds);
        sensitivity->threshold = workable_threshold(*forecast, MAX(diagnosis->rounds, FEWEST_USEFUL_ROUNDS));
        settling_rounds = rounds_to_resolve(forecast, settling_rounds);
        hopeless += isinf(sensitivity->threshold) != 0;
    }
    diagnosis->settling_budget = settling_rounds * diagnosis->round_seconds;
    diagnosis->advised_threshold =
        2 * hopeless > sensitivities->len ? NAN : common_threshold(sensitivities, plan->threshold);
    if (isnan(diagnosis->advised_threshold))
        notes_add(diagnosis->problems,
                  "Most benchmarks are too noisy here for any threshold up to 100%%. Use a quieter "
                  "machine, longer benchmarks or a larger budget.");
    diagnosis->advised_budget = fmax(plan->budget, FEWEST_USEFUL_ROUNDS * diagnosis->round_seconds);
    if (plan->max_rounds && plan->max_rounds < fmin(settling_rounds, affordable))
        notes_add(diagnosis->remarks, "`max-rounds: %u` stops the run before every benchmark can settle.",
                  plan->max_rounds);
    g_array_sort(sensitivities, least_sensitive_first);
}
