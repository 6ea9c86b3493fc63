/* Records turned inside out: for each series, what every job said of it, in the order of history. */
#pragma once

#include "judge/rules.h"
#include "model/history.h"
#include "model/record.h"

#define NO_INDEX G_MAXUINT

typedef struct {
    char *id, *subject;
    gint64 time;
    unsigned position; /* among the commits that have records; NO_INDEX for one that is only linked to */
    unsigned previous; /* the commit that it was last linked to, or NO_INDEX */
    bool is_whole;     /* it has a record that is not partial */
    bool after_gap;    /* as in Record */
} TimelineCommit;

/* One job's figures. Commits and machines are indexes into the timeline's lists. */
typedef struct {
    double value; /* the median of its processes */
    unsigned commit, machine;
    unsigned anchors[ANCHOR_COUNT];
    Link links[ANCHOR_COUNT];
} Mark;

typedef struct {
    Series series; /* only what describes it: its latest names, variant, direction and role */
    double rounding;
    GArray *marks;        /* Mark, oldest first */
    unsigned last_record; /* the number of the last record that held it */
} Track;

typedef struct {
    const Plan *plan;    /* for its rules and limits */
    GArray *commits;     /* TimelineCommit */
    GArray *recorded;    /* unsigned: the commit at each position */
    GPtrArray *machines; /* machine classes */
    GPtrArray *tracks;   /* Track */
    unsigned records;
    GHashTable *commit_index, *track_index, *former_index;
} Timeline;

Timeline *timeline_new(const Plan *plan);
void timeline_free(Timeline *timeline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Timeline, timeline_free)

/* Records come oldest first. A row that the record or a rule says was renamed continues its former track. */
void timeline_add(Timeline *timeline, const Record *record);

/* The track that a row has now or had under this name, or else the one that it was renamed from according to
 * `row->was` or the rules of `renames`; or NULL. */
Track *timeline_find(const Timeline *timeline, const char *variant, const RecordRow *row,
                     const Plan *renames);

/* These give NO_INDEX for what the timeline lacks. `id` may be NULL. */
unsigned timeline_commit_index(const Timeline *timeline, const char *id);
unsigned timeline_machine_index(const Timeline *timeline, const char *machine_class);

static inline TimelineCommit *timeline_commit(const Timeline *timeline, size_t index) {
    return &g_array_index(timeline->commits, TimelineCommit, index);
}

static inline Mark *track_mark(const Track *track, size_t index) {
    return &g_array_index(track->marks, Mark, index);
}

/* The last mark of `commit` that comes before mark `index`, or NO_INDEX. */
unsigned track_mark_of(const Timeline *timeline, const Track *track, size_t index, unsigned commit);

/* The change from `commit` to mark `index` along the chain of links; it has no rounds if the chain breaks. */
Link track_chain(const Timeline *timeline, const Track *track, size_t index, unsigned commit);

/* Whether it is a finding of its own, rather than a flag or another row restated. */
bool track_is_own(const Track *track);

/* The standard deviation of the log from one job to the next on each machine class; NAN where
 * there are too few jobs to tell. Free with g_free. */
double *track_spreads(const Timeline *timeline, const Track *track);

/* The log of `after` over `before`, which is large but finite at zero. */
double shift_of_values(double before, double after);

/* The paired change of a measured row; it has no rounds if the row has under two. */
Link link_of_series(const Series *series);

/* How many rounds in all would bring that link's standard error to a quarter of
 * `threshold`, within reason. */
unsigned link_rounds_needed(const Series *series, double threshold);
