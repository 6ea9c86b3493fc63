#include "measure/effort.h"

#include "stats/distribution.h"

static const double least_main_share = 2.0 / 3, least_busy_share = 0.75;

/* The throughput leaves failed requests out, so with many it says little of how long the load ran. */
static const double most_failed = 0.05;

double count_requests(const Results *results) {
    double requests = 0;
    for (size_t i = 0; results && i < results->rows->len; i++)
        requests += results_at(results, i)->requests;
    return requests;
}

/* The one load generator's rows, if it kept the main thread busy; otherwise
 * NULL. */
static const GPtrArray *rows_at_full_load(const Results *results, Effort effort) {
    for (size_t i = 0; i < results->rows->len; i++) {
        const Result *failed = results_at(results, i);
        if (failed->requests <= 0 || failed->requests != effort.requests || failed->value > most_failed)
            continue;
        double busy = effort.main_seconds * results_headline(results, failed->name)->value / effort.requests;
        return busy >= least_busy_share ? results_of(results, failed->name) : NULL;
    }
    return NULL;
}

/* A figure that is printed in coarse steps does not follow the speed. */
static void scale_times(const GPtrArray *rows, double factor) {
    for (size_t i = 0; i < rows->len; i++) {
        Result *row = rows->pdata[i];
        if (i == 0)
            row->value /= factor;
        else if ((same(row->metric, "p50") || same(row->metric, "latency")) &&
                 row->rounding < row->value / 50)
            row->value *= factor;
    }
}

static bool leans(const Corrections *seen) {
    static const double rate = 0.005;
    if (seen->count < 2)
        return false;
    double mean = seen->sum / seen->count, variance = (seen->squares - seen->sum * mean) / (seen->count - 1);
    return student_tail(fabs(mean) / sqrt(fmax(variance, 1e-12) / seen->count), seen->count - 1) <= rate;
}

static void level_speed(Corrections *corrections, const Efforts efforts[SIDE_COUNT],
                        Results *const results[SIDE_COUNT]) {
    const GPtrArray *rows[SIDE_COUNT];
    double slowness[SIDE_COUNT];
    for (Side side = 0; side < SIDE_COUNT; side++) {
        Effort alone = efforts[side].alone, together = efforts[side].together;
        rows[side] = rows_at_full_load(results[side], alone);
        if (!rows[side] || together.requests <= 0)
            return;
        slowness[side] = alone.main_seconds / alone.requests / (together.main_seconds / together.requests);
    }
    for (Side side = 0; !leans(corrections) && side < SIDE_COUNT; side++)
        scale_times(rows[side], sqrt(slowness[!side] / slowness[side]));
    double correction = log(slowness[SIDE_HEAD] / slowness[SIDE_BASE]);
    *corrections = (Corrections){corrections->count + 1, corrections->sum + correction,
                                 corrections->squares + correction * correction};
}

static double main_share(const Efforts *runs) {
    return (runs->warming.main_seconds + runs->alone.main_seconds + runs->together.main_seconds) /
           (runs->warming.seconds + runs->alone.seconds + runs->together.seconds);
}

void efforts_reduce_noise(Corrections *corrections, Efforts efforts[SIDE_COUNT],
                          Results *const results[SIDE_COUNT]) {
    for (Side side = 0; side < SIDE_COUNT; side++)
        if (efforts[side].together.main_seconds <= 0 || main_share(&efforts[side]) < least_main_share)
            return;
    for (Side side = 0; side < SIDE_COUNT; side++)
        efforts[side].together.seconds = efforts[side].together.main_seconds / main_share(&efforts[side]);
    level_speed(corrections, efforts, results);
}
