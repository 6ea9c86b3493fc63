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

/* Writes the saved state and the composed text, more briefly if GitHub finds it too long. With `afresh` it is
 * a new comment, which notifies people. Any older comment of this gate's goes. */
bool gate_comment_write(CiJob *job, const Target *target, GateComment *gate_comment, bool afresh,
                        Composer compose, const void *data, GError **error);

/* After GitHub refused a body of `length` bytes: whether to try again, within the new `max_bytes`. */
bool comment_shrink(const GError *problem, size_t length, size_t *max_bytes);

/* Ends the comment of a failure. */
#define ACCEPTANCE_HINT                                                                                      \
    "If this is intended, someone with write permission can comment `/benchgate accept REASON`."

/* Judges one part afresh, with the saved acceptance and none that the part came with. */
void acceptance_judge(Report *part, const Plan *policy, const PullState *saved);

/* Puts in `saved` what an acceptance of this report would cover, worst first. */
void acceptance_offer(const Report *report, const Plan *policy, PullState *saved);

/* Accepts what the comment shows for the head, and turns the status green, or pending if rows were cut
 * short. `cut_short` gets their count. The error is a sentence for a reply. */
bool acceptance_grant(CiJob *job, const Target *target, const char *who, const char *reason,
                      unsigned *cut_short, GError **error);

/* The saved `cut_short` if the head's result has been accepted; otherwise 0. */
unsigned acceptance_cut_short(CiJob *job, const Target *target);

/* Comment commands: who may give them, and the reaction or reply that each gets. */
bool target_from_comment(CiJob *job, Target *target, GError **error);

/* Answers the event's comment with one of its own, or leaves the reason in the job's `undelivered`.
 * `markdown` is escaped already. */
void conversation_reply(CiJob *job, const Target *target, const char *markdown);

/* The same for a text that may have to be shortened. */
void conversation_reply_fitted(CiJob *job, const Target *target, Composer compose, const void *data);
