#include "measure/effort.h"

#include "stats/distribution.h"

/* A runtime's collector and compiler add a little to the one thread that serves. */
static const double least_cores = 0.8, most_cores = 1.25;

/* The throughput leaves failed requests out, so with many it says little of how long the load ran. */
static const double most_failed = 0.05;

double count_requests(const Results *results) {
    double requests = 0;
    for (size_t i = 0; results && i < results->rows->len; i++)
        requests += results_at(results, i)->requests;
    return requests;
}

/* The one load generator's rows, if it kept the server busy on one core; otherwise
 * NULL. */
static const GPtrArray *rows_at_full_load(const Results *results, Effort effort) {
    for (size_t i = 0; i < results->rows->len; i++) {
        const Result *failed = results_at(results, i);
        if (failed->requests <= 0 || failed->requests != effort.requests || failed->value > most_failed)
            continue;
        double cores = effort.seconds * results_headline(results, failed->name)->value / effort.requests;
        return cores >= least_cores && cores <= most_cores ? results_of(results, failed->name) : NULL;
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

void efforts_level_speed(Corrections *corrections, const Effort alone[SIDE_COUNT],
                         const Effort together[SIDE_COUNT], Results *const results[SIDE_COUNT]) {
    const GPtrArray *rows[SIDE_COUNT];
    double slowness[SIDE_COUNT];
    for (Side side = 0; side < SIDE_COUNT; side++) {
        rows[side] = rows_at_full_load(results[side], alone[side]);
        if (!rows[side] || together[side].seconds <= 0 || together[side].requests <= 0)
            return;
        slowness[side] =
            alone[side].seconds / alone[side].requests / (together[side].seconds / together[side].requests);
    }
    for (Side side = 0; !leans(corrections) && side < SIDE_COUNT; side++)
        scale_times(rows[side], sqrt(slowness[!side] / slowness[side]));
    double correction = log(slowness[SIDE_HEAD] / slowness[SIDE_BASE]);
    *corrections = (Corrections){corrections->count + 1, corrections->sum + correction,
                                 corrections->squares + correction * correction};
}
