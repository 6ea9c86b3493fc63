#include "harness/summaries.h"

#include "harness/keys.h"

/* More names than this that look like a summary's are those of benchmarks. */
enum { MOST_SUMMARIES = 200, LONGEST_NAME = 20 };

/* The length of the name up to its last part. */
static size_t parent_length(const char *name) {
    const char *slash = strrchr(name, '/');
    return slash ? slash + 1 - name : 0;
}

typedef enum { SUMMARY_NONE, SUMMARY_SUM, SUMMARY_MEAN, SUMMARY_GEOMETRIC_MEAN, SUMMARY_COUNT } Summary;

static Summary summary_named(const char *name) {
    static const char *const names[] = {"", " total totals grand_total sum overall all ",
                                        " average avg mean ", " geomean geo_mean geometric_mean "};
    const char *last = name + parent_length(name);
    if (strnlen(last, LONGEST_NAME) == LONGEST_NAME || !strchr("tsoamgTSOAMG", *last))
        return SUMMARY_NONE;
    g_autofree char *words = key_normalised(last);
    for (Summary summary = SUMMARY_SUM; summary < SUMMARY_COUNT; summary++)
        if (word_is_among(words, names[summary]))
            return summary;
    return SUMMARY_NONE;
}

static bool is_sibling(const Result *row, const Result *summary) {
    size_t length = parent_length(summary->name);
    return row->status == STATUS_OK && same(row->metric, summary->metric) && same(row->unit, summary->unit) &&
           strncmp(row->name, summary->name, length) == 0 && summary_named(row->name) == SUMMARY_NONE;
}

static bool follows_from_others(const Results *results, const Result *summary) {
    /* The parts may have been rounded. */
    static const double tolerance = 0.005;
    double count = 0, sum = 0, logs = 0;
    for (size_t i = 0; i < results->rows->len; i++) {
        const Result *row = results_at(results, i);
        if (!is_sibling(row, summary))
            continue;
        count++;
        sum += row->value;
        logs += log(row->value);
    }
    if (count < 2)
        return false;
    double figures[] = {NAN, sum, sum / count, exp(logs / count)};
    return fabs(figures[summary_named(summary->name)] - summary->value) <
           tolerance * summary->value + summary->rounding;
}

void find_summaries(Results *results) {
    for (size_t i = 0, tried = 0; i < results->rows->len && tried < MOST_SUMMARIES; i++) {
        Result *row = results_at(results, i);
        if (row->role != ROLE_MEASURE || row->status != STATUS_OK || summary_named(row->name) == SUMMARY_NONE)
            continue;
        tried++;
        if (follows_from_others(results, row)) {
            row->role = ROLE_DETAIL;
            row->guess = NULL;
        }
    }
}
