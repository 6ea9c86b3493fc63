/* Compares two sides' stacks. */
#pragma once

#include "model/report.h"
#include "profile/stacks.h"

/* If both sides ran a function that is plainly the benchmark called `name`, drops the stacks outside it: the
 * harness's start, and other benchmarks. If it `ran_alone`, the project's code counts as inside it unless a
 * stack shows otherwise. Returns whether it did. */
bool rank_focus(Stacks *const sides[SIDE_COUNT], const char *name, bool ran_alone);

/* Fills `profile`. The base's stacks are scaled to a total of 1 and the head's to `ratio`, which is how much
 * longer the head takes for equal work. */
void rank_functions(Stacks *const sides[SIDE_COUNT], double ratio, Profile *profile);

typedef struct {
    unsigned line; /* from 1 */
    double weight;
} SampledLine;

typedef struct {
    /* Of the lines that the base lacks, the one with the most samples, or else the first that holds code. In
     * a function that was not edited, or not found, the line with the most samples. */
    unsigned line;
    bool is_edited; /* the base's text does not hold the function as the head has it */
} SourcePlace;

/* Finds a function in source text of any language that puts its bodies in braces or indents them.
 * `function` is as a profiler names it. `sampled` has its lines in `head`, at least one, in rising order. */
SourcePlace source_locate(const char *base, const char *head, const char *function,
                          const SampledLine *sampled, size_t count);

/* The row of the suite's whole GPU time, or NULL. */
const Comparison *gpu_time_row(const Report *report, const char *suite);

/* Fills `profile` from the rows of the suite's kernels. Unless `ratio` is NAN, the head's are scaled to that
 * many times the base's total, since a harness that calibrates itself gave the sides unequal work. */
void rank_kernels(const Report *report, const char *suite, double ratio, Profile *profile);
