/* In turns, lost parallelism shows only if the machine has cores to spare. This tells when it had not. No I/O
 * happens here. */
#pragma once

#include "judge/sequential.h"
#include "sys/usage.h"

typedef struct {
    size_t rounds;
    /* Log ratios of base over head: of the cores that had work, and of those less the ones that ran it. */
    double lost[ROUNDS_TO_CLEAR], hidden[ROUNDS_TO_CLEAR];
} FreeCores;

/* Takes in a probed round whose processes lasted as long as that many benchmarks. */
void free_cores_add(FreeCores *cores, const Usage sides[SIDE_COUNT], double benchmarks);

/* `limit` is the smallest T of the rows. */
bool free_cores_want_a_probe(const FreeCores *cores, double limit);
bool free_cores_hide_a_loss(const FreeCores *cores, double limit);
