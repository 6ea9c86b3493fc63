/* Finds the steps in one row along a line of commits, numbered from 0. It is fed batches of rounds and asked
 * what to measure next. It does no I/O, and its answers depend only on what it has been fed, so it can be
 * simulated, and resumed by feeding it again. */
#pragma once

#include "bisect/commit_pair.h"
#include "model/bisection.h"

typedef struct {
    RowRules rules;
    double rate;         /* of false alarms, for one confirmation */
    size_t rows;         /* searched together, any of which could cause a needless build */
    double budget;       /* seconds for one pair of commits; a pair that the result hangs on gets more */
    unsigned max_rounds; /* likewise; 0 is no limit */
} SearchOptions;

/* Rounds to run on two commits. */
typedef struct {
    size_t low, high;
    unsigned rounds;
} Probe;

typedef struct {
    size_t low, high;
    StepKind kind;
    const CommitPair *pair; /* the search's own */
} CommitRange;

typedef struct {
    SearchOptions options;
    size_t last; /* the bad commit */
    bool *is_skipped;
    GHashTable *pairs;
    double round_seconds; /* as last seen */

    /* Of CommitRange, oldest first. Complete once search_next has returned false. */
    GArray *steps;
    GArray *doubts; /* where a step could not be ruled out */
} Search;

Search *search_new(size_t last, SearchOptions options);
void search_free(Search *search);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Search, search_free)

/* False when the search is over. Otherwise answer with search_add or search_skip, and ask again. */
bool search_next(Search *search, Probe *probe);

void search_add(Search *search, size_t low, size_t high, const Series *batch, double seconds);

/* The commit, which is neither end of the line, cannot be measured. */
void search_skip(Search *search, size_t commit);
