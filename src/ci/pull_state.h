/* What the gate remembers about a pull request. It is kept, hidden, in the gate's own comment. */
#pragma once

#include "github/api.h"
#include "model/report.h"

typedef struct {
    char *sha;              /* that the comment is about; NULL in an empty state */
    gint64 run, written_in; /* the workflow runs that measured it, and that published it */
    double ended_at;        /* as in the report */
    bool is_of_merge;       /* the pull request is gated on GitHub's test merges, not its bare heads */
    State state;
    char *description; /* of the status */
    char *approved;    /* the last commit that ran on a maintainer's word, or NULL */

    /* Lists of rows with their sizes, as rows_append makes them; or NULL. */
    char *failing, *accepted;
    unsigned failing_count; /* of benchmarks, whether or not the list had room for them */
    unsigned cut_short;     /* benchmarks still open when a failure ended the run */
    char *accepted_by, *accepted_reason;
} PullState;

void pull_state_clear(PullState *saved);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PullState, pull_state_clear)

/* Before any result, a run of the test merge may be under way, unless runs wait for approval. */
static inline bool pull_state_wants_merge(const PullState *saved, bool is_approved) {
    return saved->sha ? saved->is_of_merge : !is_approved;
}

/* One line of base64. The lists lose their last rows as needed to stay near `max_bytes`. */
char *pull_state_encode(const PullState *saved, size_t max_bytes);

/* What cannot be read gives an empty state. */
PullState pull_state_decode(const char *text);

/* Of one finding; NAN where it has none. */
typedef struct {
    double change, difference;
} Size;

/* A finding goes by a hash of its row and its kind, to fit many in a comment. `id` has its variant. */
void rows_append(GString *list, const RowId *id, const char *kind, Size size);

/* Whether the list has that finding. `size`, if given, gets that of its first entry. */
bool rows_find(const char *list, const RowId *id, const char *kind, Size *size);
