/* Whose result a commit status is. GitHub shows the last status written, whichever run wrote it, but it lists
 * the earlier ones too. Each of benchgate's carries a stamp in its link, so that a job can tell which should
 * stand. */
#pragma once

#include "ci/job.h"
#include "ci/pull_state.h"

typedef enum {
    STAMP_START,     /* the run is measuring, or waits for approval */
    STAMP_NO_REPORT, /* it ended with nothing measured */
    STAMP_MEASURED,
} StampKind;

/* The texts are borrowed. */
typedef struct {
    StampKind kind;
    State state;   /* the run's own, which the status may have had to fall short of */
    unsigned pull; /* 0 if there is none, or it is not known yet */
    gint64 run;
    unsigned attempt;
    bool is_repeated;  /* started again by hand, so it keeps its old number and may keep its old base */
    gint64 time;       /* when the measuring ended, or else the writing, in milliseconds */
    unsigned branch;   /* a hash of the target's name, or 0 */
    char base[64 + 1]; /* the commit that was compared with, or "" */

    State shown; /* the state of the status that it was read from */
    const char *description, *url;
} Stamp;

/* What the gate's comment says of `sha`. False if it holds no result of that commit. */
bool stamp_of_comment(const PullState *saved, const char *sha, unsigned pull, const char *url, Stamp *stamp);

/* `url` with this stamp in place of any other. */
char *stamp_link(const Stamp *stamp, const char *url);

/* A later run outranks an earlier one. One that is started again gets ahead only by measuring again, after
 * the later one has ended, and against a base that is no older. */
bool stamp_outranks(const Stamp *standing, const Stamp *coming);

/* The gate's statuses on one commit. */
typedef struct {
    cJSON *statuses;
    GArray *stamps; /* Stamp, oldest first */
    bool has_any;   /* stamped or not */
    State shown;    /* by the newest */
} Ledger;

/* It is empty if they cannot be read. Clear it either way. */
bool ledger_read(const CiJob *job, const char *commit, Ledger *ledger, GError **error);
void ledger_clear(Ledger *ledger);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Ledger, ledger_clear)

static inline const Stamp *ledger_newest(const Ledger *ledger) {
    return ledger->stamps->len ? &g_array_index(ledger->stamps, Stamp, ledger->stamps->len - 1) : NULL;
}

/* The stamp that stands for a pull request, of those in the ledger, the one from its comment and one that is
 * about to be written. Either of those may be NULL, and so may the answer. */
const Stamp *ledger_standing(const Ledger *ledger, unsigned pull, const Stamp *commented,
                             const Stamp *coming);
