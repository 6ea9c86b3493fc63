/* Records turned inside out: for each series, what every job said of it, in the order of history. */
#pragma once

#include "judge/rules.h"
#include "model/history.h"
#include "model/record.h"
#include "trend/lineage.h"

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
    unsigned references[REFERENCE_COUNT];
    PairedChange changes[REFERENCE_COUNT];
} RecordedValue;

typedef struct {
    Series series; /* only what describes it: its latest names, variant, direction and role */
    double rounding;
    GArray *points;       /* RecordedValue, oldest first */
    unsigned last_record; /* the number of the last record that held it */
} RecordedSeries;

typedef struct {
    const Plan *plan;    /* for its rules and limits */
    GArray *commits;     /* TimelineCommit */
    GArray *positions;   /* unsigned: the commit at each position */
    GPtrArray *machines; /* machine classes */
    GPtrArray *series;   /* RecordedSeries */
    unsigned records;
    Lineage *lineage; /* owned; NULL where git was not asked */
    GHashTable *commit_index;
    RowIndex *by_name, *by_former_name; /* of the series */
} Timeline;

Timeline *timeline_new(const Plan *plan);
void timeline_free(Timeline *timeline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Timeline, timeline_free)

/* Records come oldest first. A row that the record or a rule says was renamed continues its former series. */
void timeline_add(Timeline *timeline, const Record *record);

/* For each row, the series that has or had its identity, or else the one that it was renamed from according
 * to its `was` or the rules of `renames`, or else NULL. Free the array with g_free. */
RecordedSeries **timeline_match(const Timeline *timeline, const char *variant, const RecordRow *rows,
                                size_t count, const Plan *renames);

/* These give NO_INDEX for what the timeline lacks. `id` may be NULL. */
unsigned timeline_commit_index(const Timeline *timeline, const char *id);
unsigned timeline_machine_index(const Timeline *timeline, const char *machine_class);

/* Whether the commit at `position` is known to be the child of the one at the position before. */
bool timeline_follows_directly(const Timeline *timeline, size_t position);

static inline TimelineCommit *timeline_commit(const Timeline *timeline, size_t index) {
    return &g_array_index(timeline->commits, TimelineCommit, index);
}

static inline RecordedValue *recorded_point(const RecordedSeries *recorded, size_t index) {
    return &g_array_index(recorded->points, RecordedValue, index);
}

/* The last point of `commit` that comes before point `index`, or NO_INDEX. */
unsigned recorded_point_of(const Timeline *timeline, const RecordedSeries *recorded, size_t index,
                           unsigned commit);

/* The change from `commit` to point `index` along the chain of paired changes; it has no rounds if the chain
 * breaks. */
PairedChange recorded_chain(const Timeline *timeline, const RecordedSeries *recorded, size_t index,
                            unsigned commit);

/* Whether it is a finding of its own, rather than a flag or another row restated. */
bool recorded_is_own(const RecordedSeries *recorded);

/* The standard deviation of the log from one job to the next on each machine class; NAN where
 * there are too few jobs to tell. Free with g_free. */
double *recorded_spreads(const Timeline *timeline, const RecordedSeries *recorded);

/* The log of `after` over `before`, which is large but finite at zero. */
double log_ratio_of_values(double before, double after);

/* The paired change of a measured row, across layouts if it has any; it has no rounds if the row has under
 * two. */
PairedChange paired_change_of(const Series *series);

/* How many rounds in all would bring that paired change's standard error to a quarter of
 * `threshold`, within reason. */
unsigned paired_rounds_needed(const Series *series, double threshold);
