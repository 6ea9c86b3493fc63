/* What one process measured. */
#pragma once

#include "model/issue.h"

/* One metric of one benchmark. Zero is a sane default for every field after `metric`. */
typedef struct {
    const char *name;
    const char *metric; /* "time" for the headline time of any harness */
    const char *unit;   /* "s", "B", a rate per second, or the harness's own word; "" for none */
    Better better;
    Status status;
    Role role;
    bool counts_failures; /* of requests or the like, so that any value but 0 is bad news */
    bool is_gap; /* it is skipped only because this process kept no sample, which is no fault of the code */
    bool is_unit_assumed; /* it is a time that states no unit, and was taken for seconds */
    double value;         /* finite when the status is ok */
    double rounding;      /* half the last printed digit, for a value read from console text */
    double cpu_time;      /* if positive, what `value` would be by the CPU clock; this permits lockstep */
    double requests;      /* with ROLE_FAILED_SHARE: how many were made, the failed ones included */
    const char *selector; /* what the harness's filter calls the benchmark, when that is not `name` */
    const char *message;  /* why it failed or was skipped */
    const char *stem;     /* this and the next two as in RowId */
    guint64 parameters;
    const char *parameter_list;
    const char *conditions; /* as parameters, but no part of its identity: its hardware, or its source */
    const char *guess; /* static: what the reader could not tell, so that the row is watched and not gated */
} Result;

/* Ends the metric of the row that gives the mean of values that may be steps rather than repeats. */
#define MEAN_SUFFIX " (mean)"

static inline const char *result_selector(const Result *result) {
    return result->selector ? result->selector : result->name;
}

/* It borrows the strings. */
static inline RowId result_id(const char *suite, const Result *result) {
    return (RowId){suite, result->name, result->metric,     result->unit ? result->unit : "",
                   NULL,  result->stem, result->parameters, result->parameter_list};
}

static inline const char *result_stem(const Result *result) {
    return result->stem ? result->stem : result->name;
}

/* Rows in the order read, one for each name and metric. A benchmark's headline metric comes first. */
typedef struct {
    const char *format; /* static */
    GPtrArray *rows;    /* Result */
    GHashTable *index, *benchmarks;
    GStringChunk *strings;
    GArray *issues; /* Issue: what the reader left out. `where` has at most a benchmark's name. */
} Results;

Results *results_new(const char *format);
void results_free(Results *results);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Results, results_free)

/* Copies `row` and its strings. Refuses a repeated name and metric, and input past the limits. */
bool results_add(Results *results, const Result *row, GError **error);

Result *results_find(const Results *results, const char *name, const char *metric);

/* Whether `row` has a value, and `earlier` has none for it. */
bool result_is_new_value(const Result *row, const Results *earlier);

/* The rows of one benchmark, or NULL. */
const GPtrArray *results_of(const Results *results, const char *name);

/* The first row of a benchmark that is there. */
static inline const Result *results_headline(const Results *results, const char *name) {
    return results_of(results, name)->pdata[0];
}

static inline Result *results_at(const Results *results, size_t index) {
    return results->rows->pdata[index];
}
