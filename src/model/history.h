/* Every series over the recorded commits, and where each one stepped. Unknown figures are NAN, changes are
 * fractions (after / before - 1), and a history owns all that it points to. Its text is anyone's. */
#pragma once

#include "model/row_id.h"
#include "model/words.h"

typedef struct {
    char *id;
    char *subject;  /* "" if unknown */
    gint64 time;    /* of the commit, in seconds since 1970 */
    bool after_gap; /* commits with no record may lie between it and the one before it here */
} HistoryCommit;

typedef struct {
    unsigned commit, machine; /* indexes into the history's lists */
    double value;             /* the level to plot: changes of machine are taken out of it */
    double measured;          /* what the job saw on its own machine */
} HistoryPoint;

/* The change came after commit `before`, and no later than commit `after`. */
typedef struct {
    unsigned before, after;   /* indexes into the history's commits */
    double change, low, high; /* with its 95% interval; infinite from zero */
    bool worse;               /* false for an improvement, and where no direction is known */
    bool paired;              /* both commits were measured in one job */
} HistoryStep;

typedef struct {
    RowId id;
    Better better;
    GArray *points;                      /* HistoryPoint, oldest first, at most one for a commit */
    GArray *steps;                       /* HistoryStep, oldest first */
    double drift, drift_low, drift_high; /* of the last point, since the history's `drift_from` */
    bool drifted;                        /* past the drift limit */
    char *
        drift_start; /* the later commit that it is measured from, if its records reach no further; or NULL */
    bool has_crept;  /* its drift would be past the limit, if it were measured from its first record */
} HistorySeries;

typedef struct {
    /* "https://github.com/owner/name", which has /commit/ID and /compare/A...B; or NULL. */
    char *repository_url;
    char *pin;         /* the pinned revision as the config names it, or NULL */
    char *release;     /* with no pin, the tag that drift starts at or near; or NULL */
    char *drift_start; /* the commit that drift is measured from, or NULL */
    char *drift_name;  /* the pin or the release, if that is the very commit; or NULL */
    char *drift_from;  /* the start in words, to follow "since" in a sentence; or NULL */
    double drift_limit;
    GArray *commits;     /* HistoryCommit, oldest first */
    GPtrArray *machines; /* machine classes, as text */
    GPtrArray *series;   /* HistorySeries */
    GPtrArray *notes;    /* sentences, in which `backticks` mark code */
} History;

History *history_new(void);
void history_free(History *history);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(History, history_free)

/* These append, and give the index. A machine class that is there already keeps its own. */
unsigned history_add_commit(History *history, const char *id, const char *subject, gint64 time);
unsigned history_add_machine(History *history, const char *machine_class);

/* Appends a series with no points, steps or drift. */
HistorySeries *history_add_series(History *history, const RowId *id, Better better);

static inline HistoryCommit *history_commit(const History *history, size_t index) {
    return &g_array_index(history->commits, HistoryCommit, index);
}

static inline HistorySeries *history_series(const History *history, size_t index) {
    return history->series->pdata[index];
}

static inline HistoryPoint *history_point(const HistorySeries *series, size_t index) {
    return &g_array_index(series->points, HistoryPoint, index);
}

static inline HistoryStep *history_step(const HistorySeries *series, size_t index) {
    return &g_array_index(series->steps, HistoryStep, index);
}
