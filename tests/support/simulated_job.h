/* Records of made-up timings, linked as a real job links them. */
#pragma once

#include "trend/timeline.h"

/* Zero is a sane default for every field after `random`. */
typedef struct {
    size_t series;
    double (*draw)(size_t series, void *data); /* the next process's time, for code that costs 1 */
    void *data;
    GRand *random;
    unsigned
        change_rounds; /* PAIRED_ROUNDS goes on as far as the noise needs; 0 measures each commit alone */
    const char *cpu;
} SimulatedRunner;

/* The id of commit `number`. */
char *simulated_commit(unsigned number);

/* Series "b0", "b1" and so on, of the suite "micro". `costs` has what each costs at this commit, and `before`
 * what it cost at the one before, or is NULL for no paired change. */
Record *simulate_job(const SimulatedRunner *runner, unsigned commit, const double *costs,
                     const double *before);

/* One series' paired change between two costs. */
PairedChange simulate_change(const SimulatedRunner *runner, size_t series, double before, double after);

double draw_normal(GRand *random);
