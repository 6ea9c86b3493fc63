#include "measure/free_cores.h"

#include "stats/distribution.h"
#include "stats/summary.h"

void free_cores_add(FreeCores *cores, const Usage sides[SIDE_COUNT], double benchmarks) {
    if (cores->rounds == ROUNDS_TO_CLEAR)
        return;
    /* Sleeping shows on any machine, so less than one core counts as one. */
    double wanted[SIDE_COUNT], starved[SIDE_COUNT];
    for (Side side = 0; side < SIDE_COUNT; side++) {
        wanted[side] = log(fmax(1, sides[side].activity.busy_cores));
        starved[side] = wanted[side] - log(fmax(1, sides[side].cpu / sides[side].wall));
    }
    /* All of it could belong to one benchmark. */
    cores->lost[cores->rounds] = benchmarks * (wanted[SIDE_BASE] - wanted[SIDE_HEAD]);
    cores->hidden[cores->rounds++] = benchmarks * (starved[SIDE_BASE] - starved[SIDE_HEAD]);
}

bool free_cores_want_a_probe(const FreeCores *cores, double limit) {
    return cores->rounds < FEWEST_ROUNDS ||
           (cores->rounds < ROUNDS_TO_CLEAR && mean_of(cores->lost, cores->rounds) > limit);
}

static bool is_surely_past(const double *values, size_t count, double bound) {
    const double rate = 0.005;
    Trimmed trimmed = trimmed_mean_of(values, count);
    return student_tail((trimmed.mean - bound) / fmax(trimmed.error, 1e-9), trimmed_degrees(count)) <= rate;
}

bool free_cores_hide_a_loss(const FreeCores *cores, double limit) {
    return cores->rounds >= FEWEST_ROUNDS && is_surely_past(cores->lost, cores->rounds, limit) &&
           is_surely_past(cores->hidden, cores->rounds, limit / 2);
}
