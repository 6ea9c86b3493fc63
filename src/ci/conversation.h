/* Comment commands: who may give them, and the reaction or reply that each gets. */
#pragma once

#include "ci/gate_comment.h"

bool target_from_comment(CiJob *job, Target *target, GError **error);

/* Answers the event's comment with one of its own, or leaves the reason in the job's `undelivered`.
 * `markdown` is escaped already. */
void conversation_reply(CiJob *job, const Target *target, const char *markdown);

/* The same for a text that may have to be shortened. */
void conversation_reply_fitted(CiJob *job, const Target *target, Composer compose, const void *data);
