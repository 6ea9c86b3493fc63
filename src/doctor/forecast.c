#include "doctor/forecast.h"

/* Fewer than a tenth may miss, since the count itself is noisy. */
enum { RUNS = 200, TOLERATED_MISSES = 14, BISECTIONS = 7 };

/* The range, on the log scale, in which to look for how far past the threshold a slowdown must be. */
static const double least_excess = 0.0005, most_excess = 3;

bool forecast_is_possible(const Series *series) {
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
static Verdict rehearse(const Forecast *forecast, GRand *random, double log_ratio, unsigned rounds) {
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
    Verdict verdict = paired_verdict(&test, &forecast->pool);
    if (verdict == VERDICT_IMPROVED || sequential_rules_out_regression(&test))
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
        misses += rehearse(forecast, random, log_ratio, rounds) != verdict;
    }
    return misses <= TOLERATED_MISSES;
}

static double limit_of(const Forecast *forecast) {
    return log_ratio_limit(&forecast->rules, series_sample(forecast->series, SIDE_BASE, 0).value);
}

double forecast_least_caught(const Forecast *forecast, unsigned rounds) {
    double limit = limit_of(forecast), missed = least_excess, caught = most_excess;
    if (!reliably_gives(forecast, VERDICT_REGRESSED, limit + caught, rounds))
        return INFINITY;
    for (int i = 0; i < BISECTIONS; i++) {
        double excess = sqrt(missed * caught);
        *(reliably_gives(forecast, VERDICT_REGRESSED, limit + excess, rounds) ? &caught : &missed) = excess;
    }
    return expm1(limit + caught);
}

bool forecast_resolves(const Forecast *forecast, unsigned rounds) {
    double twice = log1p(2 * expm1(limit_of(forecast))) + least_excess;
    return reliably_gives(forecast, VERDICT_UNCHANGED, 0, rounds) &&
           reliably_gives(forecast, VERDICT_REGRESSED, twice, rounds);
}
