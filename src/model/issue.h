/* What a run did not measure, could not check, or has to remark on. judge/outcome.h weighs these. */
#pragma once

#include "model/row_id.h"
#include "model/words.h"

/* What an issue does to the outcome, from least to most. */
typedef enum {
    EFFECT_NONE,
    EFFECT_EXCUSED_DOUBT, /* inconclusive, but it never blocks: the fix for a broken base must be able to land
                           */
    EFFECT_DOUBT,
    EFFECT_FAIL,
    EFFECT_ERROR,
} Effect;
extern const char *const effect_words[];

/* The table in issue.c says what each one means. */
typedef enum {
    ISSUE_ERROR,
    ISSUE_SUITE_MISSING,
    ISSUE_FILTER_UNMATCHED,
    ISSUE_DRIFTED,
    ISSUE_SUITE_SLOWER,

    ISSUE_INCOMPLETE,
    ISSUE_NOTHING_GATED,
    ISSUE_EARLIER_DOUBT,
    ISSUE_NO_GPU,
    ISSUE_HARNESS_DIFFERS,
    ISSUE_HARNESS_LOST_ROW,
    ISSUE_ISOLATION_UNCHECKED,
    ISSUE_ROW_MISSED,
    ISSUE_LATE_ROW,
    ISSUE_FAILED_IN_LOCKSTEP,
    ISSUE_RECHECK_UNSETTLED,
    ISSUE_NO_FREE_CORES,
    ISSUE_DRIFT_UNREAD,
    ISSUE_SETTING_UNMATCHED,
    ISSUE_CHECKOUT_INCOMPLETE,
    ISSUE_RESULTS_UNREAD,
    ISSUE_READING_IN_DOUBT,
    ISSUE_PARAMETERS_DIFFER,
    ISSUE_FAILURE_UNEXPLAINED,
    ISSUE_FIXED_TIME,
    ISSUE_NOTHING_TO_DO,
    ISSUE_REQUESTS_FAIL,
    ISSUE_BASE_BROKEN,
    ISSUE_BASE_PARTLY_BROKEN,
    ISSUE_ROW_UNRELIABLE,
    ISSUE_GATED_BY_HEAD,
    ISSUE_FEW_ROUNDS,

    ISSUE_NOTE,
    ISSUE_DOUBT_ACCEPTED,
    ISSUE_SETTING_IDLE,
    ISSUE_UNMATCHED_HERE,
    ISSUE_IDLE_HERE,

    ISSUE_FILTER_EMPTY,
    ISSUE_SUITE_SKIPPED,
    ISSUE_SUITE_RENAMED,
    ISSUE_SUITE_TOO_NEW,
    ISSUE_SUITE_ADDED,
    ISSUE_PATHS_UNMATCHED,
    ISSUE_SAME_COMMIT,
    ISSUE_SAME_PROGRAM,
    ISSUE_NO_TEST_MERGE,
    ISSUE_CONFIG_MISSING,
    ISSUE_CONFIG_INVALID,
    ISSUE_POLICY_EDITED,
    ISSUE_COMMANDS_EDITED,
    ISSUE_HARNESS_SHARED,
    ISSUE_HARNESS_NOT_SHARED,
    ISSUE_LFS_POINTERS,
    ISSUE_GPU_SHARED,
    ISSUE_GPU_THROTTLED,
    ISSUE_GPU_UNGATED,
    ISSUE_UNREAD_LINES,
    ISSUE_UNREAD_FOLDERS,
    ISSUE_UNIT_ASSUMED,
    ISSUE_FIELD_UNGATED,
    ISSUE_FLAGS_REFUSED,
    ISSUE_SELECTION_FAILED,
    ISSUE_LOCKSTEP_UNSUITED,
    ISSUE_LOCKSTEP_ENDED,
    ISSUE_SERVERS_APART,
    ISSUE_SERVER_UNSEEN,
    ISSUE_SYMBOLS,
    ISSUE_ROUND_DISCARDED,
    ISSUE_BASE_MISSED_ROW,
    ISSUE_ROUND_LIMIT,
    ISSUE_LAYOUT_UNCHECKED,
    ISSUE_BASE_MEASURED,
    ISSUE_BASELINES,
    ISSUE_PROFILE,
    ISSUE_KIND_COUNT,
} IssueKind;

typedef struct {
    const char *word; /* in JSON; never renamed */
    const char
        *sentence; /* with {suite}, {row}, {side}, {count} and {detail}; NULL if it is shown elsewhere */
    Effect effect;
    bool explains_no_rows; /* a suite with this issue need have none, nor gate any */
    bool is_derived;       /* report_decide finds it anew from the rest of the report */
    bool is_of_rows;       /* it stands for a RowDoubt, which is accepted row by row */
} IssueType;
extern const IssueType issue_types[ISSUE_KIND_COUNT];

/* Zero is a sane default for every field after `kind`. */
typedef struct {
    IssueKind kind;
    RowId where; /* a suite, or the first of `count` rows in one; empty for the whole run */
    const char *detail;
    Side side;
    unsigned count; /* of rows, rounds or lines */
} Issue;

/* An empty list of Issue, which owns their strings. */
GArray *issues_new(void);

/* Copies `issue`. One of the same kind, suite, side and detail takes it in, and their counts add up. */
void issues_add(GArray *issues, const Issue *issue);
void issues_add_all(GArray *issues, const GArray *more);
void issues_remove(GArray *issues, IssueKind kind);

/* Adds an issue of the whole run, with this detail. */
void issues_printf(GArray *issues, IssueKind kind, const char *format, ...) G_GNUC_PRINTF(3, 4);

static inline Issue *issue_at(const GArray *issues, size_t index) {
    return &g_array_index(issues, Issue, index);
}

/* The first issue of that kind, or NULL. With a `row`, it must be about that row's suite or the whole run. */
const Issue *issues_find(const GArray *issues, IssueKind kind, const RowId *row);

/* As its kind says, except that doubt is excused if it is about what the base gave, so that its fix can land,
 * or once `issues` says that a maintainer has accepted it. */
Effect issue_effect(const GArray *issues, const Issue *issue);

/* The sentence, in which `backticks` mark code; or NULL. */
char *issue_sentence(const Issue *issue);

/* Every different sentence, in order. */
GPtrArray *issues_sentences(const GArray *issues);
