/* From a suite's run against itself to what it can detect, and the threshold and budget to use. */
#include "doctor/doctor.h"

#include "base/text.h"
#include "judge/judge.h"
#include "judge/layouts.h"
#include "judge/paired.h"
#include "stats/summary.h"

/* More rounds than this are not simulated, which errs on the side of promising less. */
enum { FORECAST_MOST_ROUNDS = 2000 };

/* What the gate would make of a row, foretold from rounds in which both sides ran the same code.
 *
 * Those rounds are drawn again at random, with the sides swapped by a coin and the head slowed, and fed to
 * the gate's own test. Each such run also scales the noise by as much as so few rounds could have
 * misjudged it. "Reliably" is nine runs in ten. The draws are seeded. */
typedef struct {
    const Series *series;
    RowRules rules;
    double row_rate;
    const Pool *pool;
} Forecast;

/* Fewer than a tenth may miss, since the count itself is noisy. */
enum { RUNS = 200, TOLERATED_MISSES = 14, BISECTIONS = 7 };

/* The range, on the log scale, in which to look for how far past the threshold a slowdown must be. */
static const double least_excess = 0.0005, most_excess = 3;

/* It needs three rounds, and values above zero. */
static bool forecast_is_possible(const Series *series) {
    size_t rounds = series_rounds(series);
    for (size_t i = 0; i < 2 * rounds; i++)
        if (series_sample(series, i % 2, i / 2).value <= 0)
            return false;
    return rounds >= FEWEST_ROUNDS;
}

/* The true noise over what `count` rounds showed: the root of count / chi-squared (Box-Muller). */
static double draw_noise_scale(GRand *random, size_t count) {
    double squares = 0;
    for (size_t i = 0; i < count; i++)
        squares += -2 * log(1 - g_rand_double(random)) * pow(cos(2 * G_PI * g_rand_double(random)), 2);
    return sqrt(count / squares);
}

static void draw_round(const Forecast *forecast, GRand *random, double noise_scale, double log_ratio,
                       Sample samples[SIDE_COUNT]) {
    const Series *seen = forecast->series;
    size_t round = g_rand_int_range(random, 0, series_count(seen, SIDE_HEAD));
    bool swaps = g_rand_boolean(random);
    Sample *base = &samples[SIDE_BASE], *head = &samples[SIDE_HEAD];
    *base = series_sample(seen, swaps ? SIDE_HEAD : SIDE_BASE, round);
    *head = series_sample(seen, swaps ? SIDE_BASE : SIDE_HEAD, round);
    head->value = base->value * exp(noise_scale * log(head->value / base->value) +
                                    worse_sign(forecast->rules.better) * log_ratio);
    /* Few digits make ties, which cost the rank test much of its power. */
    double step = 2 * head->rounding;
    if (step > 0 && !forecast->rules.exact)
        head->value = step * fmax(1, rint(head->value / step));
}

/* As the measuring loop does it: a warm-up, rounds while the row is open, and the last look. Any row that is
 * cleared counts as unchanged. */
static Verdict simulate_run(const Forecast *forecast, GRand *random, double log_ratio, unsigned rounds) {
    Series series;
    series_init(&series, &(RowId){"", "", "", ""}, BETTER_UNKNOWN, ROLE_MEASURE);
    double noise_scale = draw_noise_scale(random, series_count(forecast->series, SIDE_HEAD));
    Sample samples[SIDE_COUNT];
    draw_round(forecast, random, noise_scale, log_ratio, samples);
    for (Side side = 0; side < SIDE_COUNT; side++)
        series.warm_up[side] = samples[side].value;
    SequentialTest test;
    sequential_start(&test, &series, forecast->rules, forecast->row_rate);
    do {
        draw_round(forecast, random, noise_scale, log_ratio, samples);
        for (Side side = 0; side < SIDE_COUNT; side++)
            series_add(&series, side, samples[side]);
        sequential_update(&test);
    } while (test.rounds < MIN(rounds, FORECAST_MOST_ROUNDS) && sequential_is_open(&test));
    Verdict verdict = paired_verdict(&test, forecast->pool);
    if (verdict == VERDICT_IMPROVED || !paired_could_be_worse(&test))
        verdict = VERDICT_UNCHANGED;
    series_clear(&series);
    return verdict;
}

static bool reliably_gives(const Forecast *forecast, Verdict verdict, double log_ratio, unsigned rounds) {
    g_autoptr(GRand) random = g_rand_new_with_seed(0);
    unsigned misses = 0;
    for (unsigned run = 0; run < RUNS && misses <= TOLERATED_MISSES; run++) {
        /* The same noise for every log ratio tried, so that a larger one never looks harder to catch. */
        g_rand_set_seed(random, run);
        misses += simulate_run(forecast, random, log_ratio, rounds) != verdict;
    }
    return misses <= TOLERATED_MISSES;
}

static double limit_of(const Forecast *forecast) {
    return log_ratio_limit(&forecast->rules, series_sample(forecast->series, SIDE_BASE, 0).value);
}

/* The smallest slowdown, as a fraction, that reliably fails within `rounds`; INFINITY if none does. */
static double forecast_least_caught(const Forecast *forecast, unsigned rounds) {
    double limit = limit_of(forecast), missed = least_excess, caught = most_excess;
    if (!reliably_gives(forecast, VERDICT_REGRESSED, limit + caught, rounds))
        return INFINITY;
    for (int i = 0; i < BISECTIONS; i++) {
        double excess = sqrt(missed * caught);
        if (reliably_gives(forecast, VERDICT_REGRESSED, limit + excess, rounds))
            caught = excess;
        else
            missed = excess;
    }
    return expm1(limit + caught);
}

/* Whether, within `rounds`, unchanged code is reliably cleared and twice the threshold reliably fails. */
static bool forecast_resolves(const Forecast *forecast, unsigned rounds) {
    double twice = log1p(2 * expm1(limit_of(forecast))) + least_excess;
    return reliably_gives(forecast, VERDICT_UNCHANGED, 0, rounds) &&
           reliably_gives(forecast, VERDICT_REGRESSED, twice, rounds);
}

static GArray *forecasts_of(const Report *report, const Plan *plan, Pool *pool, GArray *sensitivities) {
    GArray *forecasts = g_array_new(false, false, sizeof(Forecast));
    double row_rate = judge_row_rate(report, plan);
    for (size_t i = 0; i < report->comparisons->len; i++) {
        const Comparison *row = report_at(report, i);
        if (!row->gated || row->series.role == ROLE_CHECK || role_is_size(row->series.role) ||
            !forecast_is_possible(&row->series))
            continue;
        Forecast forecast = {&row->series, judge_row_rules(report, i, plan), row_rate, pool};
        g_array_append_val(forecasts, forecast);
        Sensitivity sensitivity = {row};
        sensitivity.layout_spread = layouts_spread(&row->series, &sensitivity.is_layout_bound);
        g_array_append_val(sensitivities, sensitivity);
        SequentialTest test;
        sequential_start(&test, &row->series, forecast.rules, row_rate);
        sequential_update(&test);
        pool_add(pool, &row->series, &forecast.rules, paired_variance(&test));
    }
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
    Pool pool = {0};
    g_autoptr(GArray) forecasts = forecasts_of(report, plan, &pool, sensitivities);
    if (sensitivities->len == 0)
        return;
    double rounds_taken = 0;
    for (size_t i = 0; i < sensitivities->len; i++)
        rounds_taken += g_array_index(sensitivities, Sensitivity, i).row->rounds;
    diagnosis->round_seconds = report->seconds * sensitivities->len / rounds_taken;
    diagnosis->budget = plan_whole_budget(plan);
    double affordable = fmin(plan_whole_budget(plan) / diagnosis->round_seconds, G_MAXINT);
    diagnosis->rounds = fmax(FEWEST_ROUNDS, fmin(affordable, plan->max_rounds ? plan->max_rounds : INFINITY));

    double settling_rounds = FEWEST_ROUNDS;
    size_t hopeless = 0;
    for (size_t i = 0; i < sensitivities->len; i++) {
        progress_say(progress, false, "Simulating the gate: %zu of %u", i + 1, sensitivities->len);
        const Forecast *forecast = &g_array_index(forecasts, Forecast, i);
        Sensitivity *sensitivity = &g_array_index(sensitivities, Sensitivity, i);
        sensitivity->least_caught = forecast_least_caught(forecast, diagnosis->rounds);
        sensitivity->threshold = workable_threshold(*forecast, MAX(diagnosis->rounds, ROUNDS_TO_CLEAR));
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
    diagnosis->advised_budget = fmax(plan_whole_budget(plan), ROUNDS_TO_CLEAR * diagnosis->round_seconds);
    if (plan->max_rounds && plan->max_rounds < fmin(settling_rounds, affordable))
        notes_add(diagnosis->remarks, "`max-rounds: %u` stops the run before every benchmark can settle.",
                  plan->max_rounds);
    g_array_sort(sensitivities, least_sensitive_first);
}
