/* Everything that a run found: raw observations, and what the judge made of them. Unknown figures are NAN,
 * changes are fractions (head / base - 1), and a report owns all that it points to. */
#pragma once

#include "model/issue.h"
#include "model/machine.h"
#include "model/plan.h"
#include "model/run_error.h"
#include "model/series.h"

enum { REPORT_VERSION = 1 };

/* The head beside stored records. */
typedef struct {
    unsigned records;                /* of this machine class that hold the row; 0 if there is no baseline */
    double value, change, low, high; /* the interval is NAN when there are too few records to test */
    Verdict verdict;
    double drift, drift_low, drift_high; /* since the pinned revision */
    bool drifted;                        /* past the drift limit */
    GArray *history;                     /* double, oldest first, for a sparkline; or NULL */
} BaselineDelta;

/* The change when both sides are linked again at every offset, and its 95% interval. */
typedef struct {
    unsigned layouts; /* 0 if the row was measured only as built */
    double change, low, high;
} AcrossLayouts;

/* Reasons not to believe a row, other than its noise, as bits. They are stored in acceptances. */
typedef enum { DOUBT_MISSES = 1, DOUBT_READING = 2, DOUBT_PARAMETERS = 4, DOUBT_PAIRING = 8 } RowDoubt;

/* What a maintainer has accepted of one row. Each kind of finding is accepted apart. */
typedef struct {
    double change, difference; /* of a regression: as a fraction, and head less base; or NAN */
    double drift;              /* or NAN */
    double past_limit;         /* the head's value, in a row that crossed its limit; or NAN */
    double unsettled;          /* the change of an inconclusive row, INFINITY from a base of zero; or NAN */
    bool failure, absence;
    unsigned doubts; /* RowDoubt */
} Acceptance;

#define NO_ACCEPTANCE ((Acceptance){NAN, NAN, NAN, NAN, NAN})

/* A row beside its `max` or `min`; the one that matters more if it has both. */
typedef struct {
    LimitState state;
    double value;
    bool is_min;
} LimitCheck;

typedef struct {
    Series series;

    Verdict verdict;
    bool gated;    /* it can fail the gate */
    bool blocking; /* it does */
    bool doubtful; /* it is gated and unsettled, and could be past its threshold */
    Better better; /* after rules */
    double threshold;
    double base, head, change;
    double low, high;      /* the 95% interval of the change */
    double noise;          /* robust standard deviation of one round's change */
    double speeds[2];      /* with CAVEAT_TWO_SPEEDS */
    double settle_seconds; /* more measuring that would probably settle an inconclusive row */
    double slow_share;     /* of the head's processes, that could be far worse for all that the rounds show */
    unsigned rounds, caveats;
    AcrossLayouts across;
    LimitCheck limit;

    Acceptance accepted;
    BaselineDelta baseline;
} Comparison;

typedef struct {
    char *commit; /* NULL for a folder or file outside git */
    char *label;  /* what the user called it: a branch, a folder, "working tree" */
} Revision;

/* Why nothing could be judged, or why the base could not be measured. */
typedef struct {
    char *message;
    char *command, *output; /* the command at fault and the end of what it printed, or NULL */
} Failure;

/* A function or GPU kernel, with its share of the base's total time for equal work on each side. */
typedef struct {
    char *function;
    char *file; /* from the repository's root, or NULL */
    unsigned line;
    double base, head;
} Hotspot;

/* Where one benchmark's extra time went. */
typedef struct {
    char *suite, *name;
    GPtrArray *hotspots; /* Hotspot, most time gained first */
    GPtrArray *stacks;   /* Hotspot whose `function` is a folded stack, "main;parse;lex" */
} Profile;

/* A suite that the report must account for, with rows or with an issue. */
typedef struct {
    char *variant; /* as in a row */
    char *name;
    bool is_shared; /* other shards have some or all of its rows */
} ExpectedSuite;

/* The geometric mean of the changes in time of a suite's benchmarks, and its 95% interval. */
typedef struct {
    char *variant, *suite;
    unsigned benchmarks;
    double change, low, high;
} SuiteMean;

typedef struct {
    Outcome outcome; /* report_decide sets this and the next */
    bool blocking;   /* exit status 1: a failure, or inconclusive where the policy fails that */
    Revision revisions[SIDE_COUNT];
    char *variant;          /* or NULL */
    GStrv variants;         /* those that the policy lists, or NULL */
    unsigned shard, shards; /* from 1; both 0 when the report is whole */
    bool partial;           /* a filter left benchmarks out */

    Machine machine;
    unsigned rounds;
    double seconds;  /* of measuring */
    double ended_at; /* in CI, when that ended, in seconds since 1970; otherwise 0 */

    Against against;
    double threshold, false_alarm_rate;
    bool fail_inconclusive, fail_drift; /* as in the policy */
    char *policy_hash;

    GPtrArray *comparisons; /* Comparison, with a benchmark's metrics together and its headline first */
    GArray *suites;         /* ExpectedSuite */
    GArray *means;          /* SuiteMean */
    GArray *issues;         /* Issue */
    GPtrArray *profiles;    /* Profile */
    Failure failure;        /* with OUTCOME_ERROR, or when the base is broken */
    char *reproduce;        /* the command that repeats the run */
    char *accepted_by, *accepted_reason;
} Report;

Report *report_new(void);
void report_free(Report *report);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Report, report_free)

/* Appends an unjudged row whose series describes `row`. */
Comparison *report_add(Report *report, const char *suite, const Result *row);
Comparison *report_add_like(Report *report, const Series *model);

/* For each row of `report`, the same row of `other`, or NULL. Free the array with g_free. */
Comparison **report_match(const Report *report, const Report *other);

/* Forgets what the judge found, and keeps the series, the baseline and the acceptance. */
void comparison_reset(Comparison *comparison);

/* Whether the row only says again what its benchmark's time does. */
static inline bool row_is_restatement(const Comparison *row) {
    return row->series.role == ROLE_DERIVED && !row->gated;
}

static inline Comparison *report_at(const Report *report, size_t index) {
    return report->comparisons->pdata[index];
}

/* Whether row `index` is the first metric of its benchmark. */
static inline bool report_is_headline(const Report *report, size_t index) {
    return index == 0 ||
           !same_benchmark(&report_at(report, index - 1)->series.id, &report_at(report, index)->series.id);
}

/* The rows from `first` and before `end`. */
typedef struct {
    size_t first, end;
} Span;

/* The rows of the benchmark that row `index` belongs to. */
Span report_benchmark_of(const Report *report, size_t index);

void report_expect_suite(Report *report, const char *variant, const char *name, bool is_shared);

/* Adds the issue that nothing could be judged, and drops the rows. */
void report_add_error(Report *report, const GError *error);

/* `error` is a RUN_ERROR, and its reason is the detail. */
void report_add_broken_base(Report *report, const char *suite, const GError *error);

/* Whether something that should have been measured or checked was not. */
bool report_is_incomplete(const Report *report);

Revision revision_copy(const Revision *revision);
void revision_clear(Revision *revision);

void failure_set(Failure *failure, const char *message, const char *command, const char *output);
void failure_set_error(Failure *failure, const GError *error);
void failure_copy(Failure *to, const Failure *from);
void failure_to_json(const Failure *failure, cJSON *object);
void failure_clear(Failure *failure);

Profile *report_add_profile(Report *report, const char *suite, const char *name);

/* Appends to a profile's `hotspots` or `stacks`. */
Hotspot *hotspots_add(GPtrArray *hotspots, const char *function, double base, double head);

/* Reads "2/3". */
bool shard_parse(const char *text, unsigned *shard, unsigned *shards, GError **error);

/* 0, 1 or 2. */
int report_exit_status(const Report *report);
