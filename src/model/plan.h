/* What to measure and how to judge it: a config file, with flags applied. A NULL string or list is unset. */
#pragma once

#include "model/words.h"

typedef enum { SWITCH_UNSET, SWITCH_OFF, SWITCH_ON } Switch;

/* A `max` or a `min`. */
typedef struct {
    double value;
    const char *unit; /* static, as in a row; "" for a bare number, "%" for a share, and NULL when unset */
} Limit;

typedef struct {
    char *match;             /* a glob over "suite/name" or the bare name */
    char *metric;            /* a glob; unset is every metric */
    char *was;               /* the former name; `*` stands for what it matched in `match` */
    double threshold, floor; /* NAN when unset */
    const char *floor_unit;  /* static; a floor applies only to metrics in its unit, or with "" to any */
    Limit max, min;
    Better better;
    Switch ignore, exact;
} Rule;

typedef struct {
    char *name; /* "" for the command given after `--` */

    /* Each side supplies these for itself. */
    char *setup, *build, *cleanup;
    char *run;           /* "" in a suite that has only sizes */
    char *prepare;       /* runs before each process, untimed */
    char *serve, *ready; /* a server for `run`, and a path or a command that tells when it is up */
    GStrv argv;          /* for a command given after `--`: `run` as words, to start with no shell */
    GStrv env;           /* NAME=value */
    char *cwd, *results, *format, *pattern;
    GStrv sections;

    /* These are policy. */
    char *only;     /* flags that select benchmarks, with {regex} */
    char *profile;  /* a command that writes folded stacks */
    double timeout; /* seconds; 0 is the plan's */
    double budget;  /* seconds of measuring that are its own; with 0 it shares the plan's */
    GStrv size;     /* globs, from `cwd` */
    Mode mode;
    GStrv paths; /* the suite is skipped unless one of these changed */
    bool needs_gpu, trace_gpu;
} Suite;

typedef struct {
    char *source; /* the file's name, or NULL without one */

    double threshold, false_alarm_rate; /* fractions */
    double gross_change;                /* what fails when there are too few processes for a test */
    double budget;                      /* seconds of measuring */
    double timeout;                     /* for one process; 0 is the larger of 10 minutes and the budget */
    unsigned max_rounds;                /* 0 is no limit */
    bool fail_inconclusive, fail_missing, skip_without_gpu;
    bool layout;        /* a change that is only the luck of code layout is none */
    bool builds_afresh; /* the base's build is not kept between runs */
    Mode mode;
    GStrv harness, share;
    GStrv variants; /* they and the shards divide the false-alarm rate */
    unsigned shards;

    Against against;
    GStrv branches; /* tracked, besides the default branch */
    char *pin;      /* the revision that drift is measured from */
    double drift_limit;
    bool fail_drift;

    char *approval_phrase;   /* "/ok to test" */
    char *bot;               /* the login that the gate's comments come from */
    bool comments_on_change; /* a plain pass starts no comment */
    bool explain;            /* profile the worst regression */

    /* Each side supplies these for itself. */
    char *setup, *build, *cleanup;
    GStrv env;

    GPtrArray *suites; /* Suite */
    GPtrArray *rules;  /* Rule; later ones win */
} Plan;

/* With the defaults, and no suites. */
Plan *plan_new(void);
void plan_free(Plan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Plan, plan_free)

/* Append an empty entry, which the plan owns. */
Suite *plan_add_suite(Plan *plan);
Rule *plan_add_rule(Plan *plan);

Suite *plan_find_suite(const Plan *plan, const char *name);

/* Whether the rule sets anything but a former name. */
bool rule_is_policy(const Rule *rule);

/* The seconds of measuring that the plan and its suites allow together. */
double plan_whole_budget(const Plan *plan);

/* Seconds that one process of `suite` may take. */
double plan_timeout(const Plan *plan, const Suite *suite);
