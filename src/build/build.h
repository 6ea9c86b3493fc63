/* Checks commits out and builds them. The gate, records, bisect and init all get their trees here. */
#pragma once

#include <time.h>

#include "base/common.h"
#include "build/cache.h"
#include "build/sources.h"
#include "build/stubs.h"
#include "model/plan.h"

/* A repository's folder in the user's cache, which one run at a time may use. Its path is the same from run
 * to run, so that compiler caches hit. While it is open, Ctrl-C unwinds instead of ending benchgate. */
typedef struct {
    char *repo;    /* the user's checkout, or NULL outside git */
    char *root;    /* its folder `work` is emptied before and after each run, and the rest is kept */
    GQueue builds; /* Build, the most recently used first */
    int lock;
} Workspace;

/* Waits for any other run, and clears away what a killed one left. */
Workspace *workspace_open(const char *repo, Progress progress, GError **error);

/* Runs the cleanup commands of its builds. */
void workspace_close(Workspace *workspace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Workspace, workspace_close)

/* The `root` that workspace_open would give, without taking it. */
char *workspace_root(const char *repo, GError **error);

typedef struct Kept Kept;

typedef struct {
    char *slot;           /* its place in the workspace */
    char *path;           /* of its tree: absolute, with no links in it */
    char *scratch;        /* a folder of its own, outside the tree */
    const char *checkout; /* the user's, or NULL outside git */
    bool is_given;        /* its tree is a folder of the user's */

    /* From the last BuildSpec that asked for it. */
    Side side;
    const Plan *plan;
    const char *variant;

    char *stamp;               /* all that went into it; NULL if it must not be used again */
    GHashTable *errors;        /* from the name of a suite to why its setup or build failed */
    GArray *cleanups;          /* commands that are due when it goes */
    Sources *sources;          /* NULL unless `changed` was given and its commands ran */
    Sources *checkout_sources; /* the user's copies of those files, while its commands ran */
    bool has_other_harness;    /* some of its `harness` files were replaced, added or removed */
    Stubs *stubs;

    Kept *kept;             /* NULL unless it had a `cache`, and has `build` commands */
    bool is_restored;       /* from that cache, in place of running them */
    GHashTable *only_dated; /* the paths of the sources whose dates the restoring set back */

    /* By file_clock: when its setup began, when its build did, and when that was over. */
    struct timespec started, building, ended;
} Build;

/* Zero is a sane default for every field, given a commit or a folder. */
typedef struct {
    const char *commit;
    char *const *changes; /* of the working tree, to lay over the commit */
    const char *folder;   /* a tree that is there already, in place of a commit */
    const Build *harness; /* a checkout whose `harness` files take the place of its own */
    const Plan *policy;   /* says which files those are, and what is shared */

    Side side;
    const Plan *plan;        /* its own; with none it is only checked out */
    const GPtrArray *suites; /* Suite, whose commands follow the plan's */
    const char *variant;
    char *const *changed; /* the files in which the sides differ, if that is known */
    bool skips_setup, skips_build;
    bool survives_suites; /* a suite's failure goes into `errors`, and the others are still built */
    bool stays;           /* its tree stays as it is, for a later run of the same bisection */
    BuildCache *cache;    /* where what its `build` commands make is kept, or NULL */
    Progress progress;
} BuildSpec;

/* The build in `slot`, a path from the workspace's root. It is made now unless the slot holds one that covers
 * `spec`. The workspace owns it until the slot is used again. A failed command is a RUN_ERROR. Sides that are
 * compared need slots of one length, so that neither's stack starts lower. */
Build *build_get(Workspace *workspace, const char *slot, const BuildSpec *spec, GError **error);

/* The same if there is no work to do, and otherwise NULL. */
Build *build_find(Workspace *workspace, const char *slot, const BuildSpec *spec);

/* Runs the `build` commands once more, or with `from_setup` both kinds. That one of them fails this time is
 * no error. */
bool build_again(const Build *build, const Suite *suite, bool from_setup, GError **error);

/* Whatever this run has built there, or NULL. */
Build *build_in_slot(const Workspace *workspace, const char *slot);

/* Runs the cleanup commands of the slot's build, and removes its files. */
bool build_remove(Workspace *workspace, const char *slot, GError **error);

/* Runs the cleanup commands, and leaves the files. Only the workspace calls it. */
void build_free(Build *build);

/* Whether a file in its tree was written after the checkout. */
bool build_wrote(const Build *build, const char *path);

/* Whether a tree that this plan built can serve as either side, and in a later run. */
bool build_is_portable(const Plan *plan);

/* A suite's `env` keeps this as it is, until its server has been given a port. */
#define PORT_PLACEHOLDER "${PORT}"

/* Where the commands of `suite` run, and their whole environment. A NULL suite is the plan's own commands. */
char *build_folder(const Build *build, const Suite *suite);
GStrv build_environment(const Build *build, const Suite *suite);

/* The program that the suite's server or else its command starts, or NULL if that is not plain. */
char *suite_program(const Build *build, const Suite *suite);

/* The links of a side's commands are recorded, so that they can be repeated. A link is made by `setup` or
 * `build`, or by a suite's own command in its warm-up. */
typedef enum { LINKED_IN_BUILD, LINKED_IN_RUN, LINK_TIME_COUNT } LinkTime;

/* Puts the hook and the stand-in in the build's scratch folder. Without them no link is seen, and nothing
 * else changes. */
void link_watch_install(const Build *build);

/* These add to a command's environment, if the watch is installed. The first records its links, and the
 * second gives Go's linker the packages of link_watch_go_packages. */
GStrv link_watch_environment(const Build *build, LinkTime time, GStrv env);
GStrv link_watch_go_environment(const Build *build, GStrv env);

/* The folder of those records, and that file. */
char *link_watch_records(const Build *build, LinkTime time);
char *link_watch_go_packages(const Build *build);
