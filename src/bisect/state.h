/* What the parts of a bisection share. */
#pragma once

#include "bisect/search.h"
#include "build/leftovers.h"
#include "gate/run.h"
#include "model/bisection.h"

typedef struct {
    const RunOptions *options;
    bool enters_merges;
    Sides ends; /* the good and the bad commit */
    Bisection *result;

    Workspace *workspace;
    int lock;
    char *journal_folder;
    GPtrArray *journal; /* Report; one with OUTCOME_ERROR says that its head commit cannot be measured */

    bool shares_harness;   /* the bad commit's `harness` files are laid over every commit */
    bool is_tied_to_sides; /* a build's files name the side, so no build may serve as the other */
    GHashTable *suites;    /* if set, only the suites that it names are built */
    GHashTable *selectors; /* as in RunOptions */
    GHashTable *undoings;  /* what git_find_undoings has said */
    double largest_build;  /* in bytes of disk */
} BisectState;

/* Opens the workspace, and reads the journal of an unfinished bisection if that is recent and asked the same
 * question. One bisection at a time may use a repository. */
bool journal_open(BisectState *state, bool starts_afresh, GError **error);

/* An unfinished bisection keeps its journal, and an interrupted one its builds too. */
void journal_close(BisectState *state, bool has_finished);

/* Takes the report. */
bool journal_add(BisectState *state, Report *report, GError **error);

/* Runs the gate on two commits. With `benchmarks`, as in RunOptions, it runs `rounds` rounds of those, and
 * with NULL whatever the policy needs to settle every row. A commit that cannot be built or run gives a
 * report of OUTCOME_ERROR with that commit as its head. NULL is for errors that no other commit would escape.
 */
Report *compare_commits(BisectState *state, const char *const commits[SIDE_COUNT], GHashTable *benchmarks,
                        unsigned rounds, GError **error);

/* Whether the two commits differ in how they are built, run or read, or in `harness` files that were not
 * replaced. */
bool commits_differ_in_method(const BisectState *state, const char *before, const char *commit);

/* Searches one line of commits for several rows at once. `rows` holds Comparison, of the journal's first
 * report, and `rate` is the false-alarm rate of each. Gives a finished Search for each row, or NULL. If an
 * end of the line cannot be measured, the error is ERROR_NO_RESULTS. */
GPtrArray *search_rows(BisectState *state, char *const *line, const GPtrArray *rows, double rate,
                       GError **error);

/* For a search that is over: has it look at the commits that may undo its steps. False if it already has. */
bool reverts_suspect(BisectState *state, char *const *line, Search *search);

/* Then takes out the steps that were undone, with a note for each. */
void reverts_settle(BisectState *state, char *const *line, Search *search);
