/* The gate's one comment on a pull request: a marker, the pull request's state, and then what people read. */
#pragma once

#include "ci/pull_state.h"
#include "ci/target.h"

enum { COMMENT_BYTES = 64000 };

typedef struct {
    gint64 id; /* 0 if there is none yet */
    char *url; /* or NULL */
    char *text;
    PullState saved;
} GateComment;

/* By its marker and its author, since anyone can paste the marker. The target's policy has been read. */
bool gate_comment_find(CiJob *job, const Target *target, GateComment *gate_comment, GError **error);

/* After gate_comment_find: whether it was posted or edited after that comment was. */
bool gate_comment_is_newer(const CiJob *job, const GateComment *gate_comment, gint64 comment_id);

void gate_comment_clear(GateComment *gate_comment);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(GateComment, gate_comment_clear)

/* Makes the text of a comment within `max_bytes`. */
typedef char *(*Composer)(size_t max_bytes, const void *data);

/* Writes the sticky's pull request's state and the composed text, more briefly if GitHub finds it too long.
 * With `afresh` it is a new comment, which notifies people. Any older comment of this gate's goes. */
bool gate_comment_write(CiJob *job, const Target *target, GateComment *gate_comment, bool afresh,
                        Composer compose, const void *data, GError **error);

/* After GitHub refused a body of `length` bytes: whether to try again, within the new `max_bytes`. */
bool comment_shrink(const GError *problem, size_t length, size_t *max_bytes);
