/* Finds the steps in one row along a line of commits, numbered from 0. It is fed batches of rounds and asked
 * what to measure next. It does no I/O, and its answers depend only on what it has been fed, so it can be
 * simulated, and resumed by feeding it again. */
#pragma once

#include "judge/paired.h"
#include "model/bisection.h"

/* What is known of one row's change between two commits, from every batch of rounds run on them. */
typedef struct {
    Series series;
    double seconds;
    unsigned batches;

    double limit;         /* T, the threshold as a log ratio */
    double centre;        /* a robust estimate of the log ratio */
    double movement;      /* evidence against a log ratio of zero, on the scale of an e-value */
    double flatness;      /* an e-value against a log ratio of T either way */
    bool is_small;        /* the change is under T, and not merely by luck */
    Verdict verdict;      /* by the gate's tests, at a rate that allows a look after every batch */
    Verdict last_verdict; /* the same, for when there will be no further batch */
} CommitPair;

/* Fills in the figures of `row`, which has its verdict. */
void pair_describe(const CommitPair *pair, RowRules rules, Comparison *row);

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
    bool *is_skipped, *is_suspect;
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

/* The commit is to be compared with its parent even inside a stretch whose ends are alike. False if it was
 * already. */
bool search_suspect(Search *search, size_t commit);

/* NULL if the two have not been compared. */
CommitPair *search_pair(const Search *search, size_t low, size_t high);
