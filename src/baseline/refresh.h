/* Refreshing the baselines on a merge, in two halves that may be different jobs. */
#pragma once

#include "gate/run.h"

/* Measures the head, a commit, alone; beside the last recorded commit before it; and now and then
 * beside the pin. The policy is the head's own. It only reads the store.
 *
 * Returns this job's record as JSON text, which is its part. `notes` (owned sentences, in which `backticks`
 * point code) gets what a log should say.  */
char *refresh_measure(const RunOptions *options, GPtrArray *notes, GError **error);

typedef struct {
    const char *dir;            /* in a checkout, which may be shallow; NULL is the current folder */
    const char *store;          /* NULL is the data branch */
    const char *commit;         /* the whole id that every part must be of */
    const Plan *policy;         /* that commit's, for its rules, limits and pin */
    const char *repository_url; /* for links; NULL takes it from origin */
    Progress progress;
} RefreshTarget;

/* New steps that share a range of commits. */
typedef struct {
    char *before, *after; /* whole ids: the last commit without them, and the first with */
    bool worse;           /* at least one of them is a regression */
    char *markdown;       /* a whole comment, with no marker */
} Announcement;

typedef struct {
    unsigned records;         /* added; publishing the same parts again adds none and announces nothing */
    GPtrArray *announcements; /* Announcement */
    char *summary;            /* Markdown for the job's summary: what was stored, steps, drift and notes */
} Refreshed;

void refreshed_clear(Refreshed *refreshed);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Refreshed, refreshed_clear)

/* Takes the texts of all the parts as data, and pushes them and a fresh index.html in one commit, with the
 * token of git_use_token. It runs none of the project's code. A part that is damaged or of another commit is
 * an error, and nothing is pushed; a missing shard is only said in the summary. */
bool refresh_publish(const RefreshTarget *target, const GPtrArray *parts, Refreshed *refreshed,
                     GError **error);
