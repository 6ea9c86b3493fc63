/* Measures pairs of commits for a bisection, and keeps a journal of the reports to resume from. One bisection
 * at a time may use a repository's. While it is open, Ctrl-C unwinds instead of ending benchgate. */
#pragma once

#include "bisect/builds.h"

typedef struct {
    Builds builds;
    GPtrArray *journal;   /* Report; one with OUTCOME_ERROR says that its head commit cannot be measured */
    unsigned comparisons; /* that this run has made */

    char *journal_folder, *policy_revision;
    GHashTable *selectors;
    int lock;
} Lab;

/* Reads the journal of an unfinished bisection, if it is recent and asked the same question. */
bool lab_open(Lab *lab, const GateRequest *request, const Sides *ends, bool starts_afresh, GError **error);

/* An unfinished bisection keeps its journal, and an interrupted one its builds too. */
void lab_close(Lab *lab, bool has_finished);

/* Runs the gate on two commits. With `benchmarks` it runs `rounds` rounds of those, and with NULL whatever
 * the policy needs to settle every row. A commit that cannot be built or run gives a report of OUTCOME_ERROR
 * with that commit as its head. NULL is for errors that no other commit would escape. */
Report *lab_compare(Lab *lab, const char *const commits[SIDE_COUNT], GHashTable *benchmarks, unsigned rounds,
                    GError **error);

/* Takes the report. */
bool lab_record(Lab *lab, Report *report, GError **error);
