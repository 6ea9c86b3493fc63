/* Whole bisections with made-up or recorded timings, through the real search and the real judge. */
#pragma once

#include "bisect/search.h"

/* Zero is a sane default for every field after `last`. */
typedef struct {
    const double *levels; /* each commit's true time; NAN if it does not build */
    size_t last;
    double deviation;    /* of one process's log time */
    const GArray *trace; /* in place of that, recorded times that processes take in turn */
    unsigned max_rounds;
    bool is_exact;
} MadeUpHistory;

typedef struct {
    unsigned built, rounds;
} Expense;

/* The finished search. */
Search *simulate_search(const MadeUpHistory *history, GRand *random, Expense *expense);

/* Its steps, as in "culprit 5, fix 9, broken 11..13". */
char *describe_steps(const Search *search);
