/* What a plan's rules say about one row. */
#pragma once

#include "model/plan.h"
#include "model/series.h"

typedef struct {
    double threshold; /* a fraction */
    double floor;     /* differences under this, in the row's unit, are none */
    Better better;
    bool exact, ignored;
    bool gated;             /* it has a direction, is a measurement of its own, and is not ignored */
    const Limit *max, *min; /* the plan's, or NULL */
} RowRules;

static inline bool rules_have_limit(const RowRules *rules) {
    return rules->max || rules->min;
}

/* Whether an amount in that unit, or with "" in none, can be of the row. Any count a second is as good as
 * another. */
bool amount_fits(const char *unit, const Series *series);

/* Whether the limit is set, and is in the row's unit. */
bool limit_fits(const Limit *limit, const Series *series);

/* A renamed row keeps the rules of its former name, so that a rename cannot loosen them. */
RowRules rules_for_row(const Plan *plan, const Series *series);

/* Whether the rule's `match` and `metric` select the row. A `match` with an equals sign is also tried on the
 * name with its parameters, as in "sort size=1000", which no added size can shift. */
bool rule_applies(const Rule *rule, const Series *series);

/* Whether a rule gates or ignores a metric of this very name in the row's benchmark, so that it is a result.
 */
bool rules_name_metric(const Plan *plan, const Series *series, const char *metric);

/* Whether `glob` matches "suite/name", the name alone, or the suite alone. */
bool benchmark_matches(const char *glob, const char *suite, const char *name);

/* What the `was` rules say that a benchmark used to be called, as its path or bare name; or NULL. */
char *rules_former_name(const Plan *plan, const char *suite, const char *name);

/* The same for a whole suite, from a rule that renames every name in it; or NULL. */
char *rules_former_suite(const Plan *plan, const char *suite);

/* Clauses that give a reader's `guess` and then the rule that would gate the row. `likely` may be unknown. */
char *rule_advice(const RowId *id, Better likely, const char *guess);
