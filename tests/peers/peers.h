/* benchgate beside hyperfine and Google Benchmark's compare.py rule, on the same workloads in one run. */
#pragma once

#include "base/json.h"

enum { MOST_SIZES = 4 };

typedef struct {
    const char *name;
    const char *command; /* run in a side's folder */
    const char *threshold;
    const char *sources;      /* shell text that fills the current folder as side.sh asks */
    const char *hot;          /* a regex for the functions that every edit must move */
    const char *work;         /* shell text that gives the current folder $PERCENT of the base's work */
    bool is_suite;            /* it prints Google Benchmark's JSON, and only SLOWED_CASE gets more work */
    double sizes[MOST_SIZES]; /* slowdowns in percent; the first is 0 */
    size_t size_count;
} Workload;

#define SLOWED_CASE "BM_UFlat/0"

extern const Workload workloads[];

/* One verdict: whether it raised the alarm (with a slowdown, about the right row), and how long that took. */
typedef struct {
    bool alarm;
    double seconds;
} Attempt;

/* Each compares `base` and `head`, which side.sh made in the current folder. The peers run the built copies.
 * benchgate builds the same programs from their tags, and its time counts from the end of those builds. */
Attempt try_benchgate(const char *binary, const Workload *workload, const char *head, bool is_slowed);
Attempt try_compare_py(const Workload *workload, const char *head, bool is_slowed);

/* Takes about `seconds`. `t` gets Welch's statistic, for choosing a critical value afterwards. */
Attempt try_hyperfine(const Workload *workload, const char *head, double seconds, double *t);

/* Runs shell text, and ends the program unless it succeeds. Returns its output. */
char *must_run(const char *shell, const char *dir, double *seconds);

typedef struct {
    const Workload *workload;
    const char *tool;
    double rates[MOST_SIZES];
} Curve;

/* SVG of alarm rate against slowdown, with a panel for each workload. A workload's curves are adjacent. */
char *plot_curves(const GArray *curves);
