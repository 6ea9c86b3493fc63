/* benchgate beside hyperfine and the rules of compare.py, benchstat and pytest-benchmark, on the same
 * workloads in one run. */
#pragma once

#include "base/json.h"

enum { MOST_SIZES = 4, MOST_RULES = 3, PEER_BENCHMARKS = 8 };

/* A peer's recording is a whole number of steps, in each of which every benchmark runs for this long. */
#define STEP_SECONDS 0.5

#define PYTEST "/usr/bin/python3 -m pytest"

typedef struct {
    const double *values;
    size_t count;
} Times;

typedef struct {
    const char *name;
    double (*change)(Times base, Times head); /* head / base - 1, as the peer would report it */
} PeerRule;

/* The samples of one process. */
typedef struct {
    GHashTable *times; /* each benchmark's name to a GArray of its times, in order */
    double seconds;
} Recording;

typedef struct {
    /* Runs the side in `dir`. `only` is a benchmark's name, or NULL for all. */
    void (*record)(Recording *recording, const char *dir, const char *only, unsigned steps);
    PeerRule rules[MOST_RULES + 1];
} PeerHarness;

extern const PeerHarness peer_go, peer_pytest;

typedef struct {
    const char *name;
    const char *command; /* run in a side's folder */
    const char *threshold, *budget;
    const char *sources;     /* shell text that fills the current folder as side.sh asks */
    const char *hot;         /* a regex for the functions that every edit must move */
    const char *work;        /* shell text that gives the current folder $PERCENT of the base's work */
    const char *slowed_case; /* in a suite, the one benchmark that gets more work */
    const char *build; /* set for a language's own harness: shell text that readies a side for `command` */
    /* Of such a harness, or NULL. Any other suite has compare.py, and a program has hyperfine. */
    const PeerHarness *peer;
    double sizes[MOST_SIZES]; /* slowdowns in percent; the first is 0 */
    size_t size_count;
} Workload;

extern const Workload workloads[];

/* As a fraction. */
double workload_threshold(const Workload *workload);

/* One verdict: whether it raised the alarm (with a slowdown, about the right row), and how long that took. */
typedef struct {
    bool alarm;
    bool is_undecided; /* without an alarm: benchgate could not tell, or blamed another row */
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
cJSON *json_from(const char *shell, const char *dir, double *seconds);

/* Two-sided, by the normal approximation with a continuity correction. */
double mann_whitney_p(Times base, Times head);

typedef struct {
    Recording base, harmless, slowed;
    unsigned steps;
} PeerTrial;

/* How many steps take the peer at least about `seconds`, for its two sides together. */
unsigned peer_steps_for(const Workload *workload, double seconds);

PeerTrial peer_trial_record(const Workload *workload, const char *harmless, const char *slowed,
                            unsigned steps);
void peer_trial_clear(PeerTrial *trial);

/* benchgate's two rates, and its median time over the slowdown. */
typedef struct {
    double detection, false_alarms, seconds;
} Standing;

/* Markdown: what each rule finds in windows of the trials, which have one length, and how long it needs to do
 * as well as `ours`. */
char *peer_trials_describe(const Workload *workload, const GArray *trials, Standing ours);

typedef struct {
    const Workload *workload;
    const char *tool;
    double rates[MOST_SIZES];
} Curve;

/* SVG of alarm rate against slowdown, with a panel for each workload. A workload's curves are adjacent. */
char *plot_curves(const GArray *curves);
