/* Benchmarks that only a number or a place tells apart. Adding one shifts the names of those after it. */
#pragma once

#include "model/result.h"

/* Which benchmark of one side is which of the other. Its strings belong to the results. */
typedef struct {
    const Results *sides[SIDE_COUNT]; /* one may be NULL */
    GHashTable *partners[SIDE_COUNT]; /* from that side's name to the other's */
    GHashTable *former_stems;         /* from the head's stem to the base's, after a rename */
    /* The first rows of pairs that rest on order beside a duplicate with no partner, and of such duplicates.
     */
    GHashTable *doubted;
    bool is_one_program; /* both ran the same code, so a parameter that differs is no parameter */
} Matching;

/* With no pairs yet. */
Matching matching_new(const Results *base, const Results *head);
void matching_clear(Matching *matching);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Matching, matching_clear)

void matching_add(Matching *matching, const char *base_name, const char *head_name);

/* Whether either side has any. If not, names alone do. */
bool duplicates_exist(const Matching *matching);

/* Pairs the benchmarks of each stem: those with the same parameters, and then the rest in order, unless one
 * size of a sweep has plainly taken the place of another. */
void duplicates_match(Matching *matching);

/* Gives the benchmarks of `*results` the names that they have in `model`, an earlier process, which may have
 * run them in another order. It may replace `*results`. */
bool duplicates_align(const Results *model, Results **results, GError **error);

/* The same where the two may have different benchmarks. */
bool duplicates_number_like(const Results *model, Results **results, GError **error);
