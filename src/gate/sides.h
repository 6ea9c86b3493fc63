/* What a run is asked to compare, and which plan governs. Nothing is checked out or run here. */
#pragma once

#include "build/build.h"
#include "config/flags.h"
#include "model/report.h"

/* Zero is a sane default for every field. */
typedef struct {
    /* A side is a revision or a folder. With neither, the head is the working tree and the base is its merge
     * base with the default branch. */
    const char *revisions[SIDE_COUNT];
    const char *folders[SIDE_COUNT]; /* built already: only --build runs there */
    const char *labels[SIDE_COUNT];  /* for the report, in place of the revision or folder */
    bool has_no_base;                /* only the head will be run, and it sets the policy */

    const char *config;       /* NULL is .benchgate.yml; a file that neither side has is read from the disk */
    bool trusts_only_commits; /* `config` is a path from the root, and is never read from the disk */
    const char *config_text;  /* stands in for every side's config */
    const char *config_commits[SIDE_COUNT]; /* where a side's config comes from, if not from the side */
    const char *policy_commit;              /* where the policy comes from, if not from the base */
    const PlanFlags *flags;

    const char *suite, *filter; /* a suite's name, and a glob over benchmarks */
    GHashTable *benchmarks;     /* if set, only those whose row_id_stem_path is a key */
    /* If set, it remembers the selector of each such path (both owned strings), so that a later run of a few
     * `benchmarks` need not warm up the whole suite. */
    GHashTable *selectors;
    const char *variant;
    unsigned shard, shards;
    bool ignores_paths; /* run suites whether or not their `paths` changed */

    Workspace *workspace; /* for runs that share their builds; NULL opens one for this run alone */
    BuildCache *cache; /* for the base's build, or NULL. Only gate_run and keep_as_base may be given one. */
    Progress progress;
} RunOptions;

typedef struct {
    char *repo; /* the checkout's root; NULL outside git, which needs two folders */
    Revision revisions[SIDE_COUNT];
    char *commits[SIDE_COUNT]; /* NULL for a folder */
    char *folders[SIDE_COUNT]; /* absolute; NULL for a commit */
    GStrv changes;             /* as git_uncommitted_changes gives them, if the head is the working tree */

    char *config_path;       /* from the root, or NULL if the config is outside the trees */
    char *config_text;       /* of such a config, or NULL */
    Plan *plans[SIDE_COUNT]; /* how each side is built, run and read */
    Plan *policy;
    char *policy_hash;
    bool base_borrows;   /* the base has no valid config of its own */
    char *invalid_text;  /* if so, the text of one that is not valid; NULL if it has none at all */
    bool policy_borrows; /* the policy is the head's, for want of a valid one */
} Sides;

/* `issues` gets what the head's config changes. After a failure, `sides` holds what was found until then. */
bool sides_resolve(Sides *sides, const RunOptions *options, GArray *issues, GError **error);
void sides_clear(Sides *sides);

/* The second half of that: reads the three plans. */
bool sides_read_plans(Sides *sides, const RunOptions *options, GArray *issues, GError **error);

/* The command line that repeats the run. */
char *sides_command(const Sides *sides, const RunOptions *options);
