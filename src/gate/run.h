/* A run of the gate, as steps that callers compose: open, build, warm up, and measure as often as needed. */
#pragma once

#include "gate/sides.h"
#include "git/mirror.h"
#include "measure/measure.h"

typedef enum {
    SUITE_MEASURED,
    SUITE_SKIPPED, /* not asked for, another shard's, or its `paths` did not change */
    SUITE_DROPPED, /* by the head's config */
    SUITE_NEEDS_GPU,
} SuiteState;

/* One suite in this run. */
typedef struct {
    const char *name;                /* the head's name for it */
    const Suite *suites[SIDE_COUNT]; /* how each side runs it */
    const Suite *policy;
    SuiteState state;
    bool is_new;    /* the base has no such suite, and is tried with the head's commands */
    bool is_split;  /* its benchmarks are divided among the shards */
    bool is_listed; /* this run has to account for all of it */

    /* Filled in by the steps. */
    Runner *runners[SIDE_COUNT], *tracers[SIDE_COUNT];
    Runner *sizers[SIDE_COUNT]; /* of a suite that has both `run` and `size` */
    GError *base_error;         /* why the base has no runner */
    Results *own_listing; /* what the base gave with its own harness files, if the head's replaced them */
    bool base_is_broken;  /* with its own files too */
} SuiteRun;

typedef enum { HARNESS_SAME, HARNESS_ADDED_TO, HARNESS_EDITED } HarnessChange;

typedef struct {
    RunOptions options;
    Sides sides;
    Machine machine;
    GArray *issues;        /* found so far; each report starts with these */
    GPtrArray *all_suites; /* SuiteRun */
    GPtrArray *suites;     /* those of them that are measured */
    GArray *base_files;    /* TreeEntry; this and the next are read when first needed */
    GStrv changed_files;

    Workspace *workspace;
    Build *builds[SIDE_COUNT]; /* the base's is NULL if it is not wanted or did not build */
    HarnessChange harness;     /* as run_build found it */
    GArray *pairs;             /* RunnerPair, for the rows of the last report */
} Run;

/* Resolves the commits, reads the policy and picks the suites. Clear the run even if this fails. */
bool run_open(Run *run, const RunOptions *options, GError **error);

/* For the gate: these name the settings that apply to nothing, in an open run and in its judged report. */
bool run_check_settings(Run *run, GError **error);
void run_check_rules(const Run *run, Report *report);

/* In these, a fault of the head's is a RUN_ERROR, and one of the base's becomes an issue of its suites. */
bool run_build(Run *run, bool head_only, GError **error);
bool run_warm_up(Run *run, GError **error);

/* A new report, judged and decided. Each call gives the same rows in the same order, with fresh samples. */
Report *run_measure(Run *run, const Sampling *sampling, GError **error);

/* Fails if a base that broke during the report's rounds works without the head. Afterwards only the head is
 * ready. */
bool run_confirm_broken_base(Run *run, const Report *report, GError **error);

/* The four steps above. */
Report *run_all(Run *run, const Sampling *sampling, GError **error);

/* Replaces the base's restored build by a fresh one, which is left cold. `why` is a clause for the log. */
bool run_rebuild_base(Run *run, const char *why, GError **error);

static inline bool run_base_is_restored(const Run *run) {
    return run->builds[SIDE_BASE] && run->builds[SIDE_BASE]->is_restored;
}

/* Builds and warms up the base, with no head. */
bool run_prepare_base_alone(Run *run, GError **error);

/* The report of a run that ended with `error`. */
Report *run_report_error(const Run *run, const GError *error);

/* Frees the runners, and closes the workspace if it is the run's own. */
void run_release(Run *run);
void run_clear(Run *run);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Run, run_clear)

/* Whether the warm head was seen to link anything. */
bool run_has_seen_links(const Run *run);

/* What run_build asks of the builder for a side, less the suites. */
BuildSpec run_build_spec(const Run *run, Side side);

/* The base's TreeEntry list, and the paths in which the sides differ. NULL if git cannot say. */
const GArray *run_base_files(Run *run);
GStrv run_changed_files(Run *run);

/* A submodule is one entry, which stands for any file below it. */
bool globs_take_entry(char *const *globs, const TreeEntry *entry);

/* Whether the list, or one glob of it, selects none of the base's files, which must have been listed. */
bool run_globs_are_dead(const Run *run, char *const *globs);
bool run_glob_is_dead(const Run *run, char *const *globs, size_t index);

/* False only if the suite has `paths`, and it is certain that none of `changed` is in them, in `harness`,
 * the config or a lockfile at the root. NULL stands for unknown changes. */
bool changes_reach_suite(Run *run, const Suite *policy, char *const *changed);

/* Whether the head changes `harness` files. It is taken to edit them if git cannot say. */
HarnessChange run_harness_change(Run *run);

/* Whether the run's filters take the benchmark, and whether it is this shard's if its suite is split. */
bool run_wants(const Run *run, const RowId *id);
bool run_shard_owns(const Run *run, const RowId *id);

/* The parts of those steps. */
bool run_pick_suites(Run *run, GError **error);
bool run_add_rows(Run *run, bool is_paired, Report *report, GError **error);
void run_add_relinkers(Run *run, const Sampling *sampling, GRand *random);
void run_drop_relinkers(Run *run);
Report *pair_suite(const Run *run, const SuiteRun *suite, const Results *base, const Results *head,
                   GError **error);
void suite_drop_runners(SuiteRun *suite, Side side);
