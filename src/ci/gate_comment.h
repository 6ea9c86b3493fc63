/* The gate's one comment on a pull request: a marker, the ledger, and then what people read. */
#pragma once

#include "ci/pull_state.h"
#include "ci/target.h"

enum { COMMENT_BYTES = 64000 };

typedef struct {
    gint64 id; /* 0 if there is none yet */
    char *url; /* or NULL */
    char *text;
    Ledger ledger;
} Sticky;

/* By its marker and its author, since anyone can paste the marker. The target's policy has been read. */
bool sticky_find(Job *job, const Target *target, Sticky *sticky, GError **error);

/* After sticky_find: whether it was posted or edited after that comment was. */
bool sticky_is_newer(const Job *job, const Sticky *sticky, gint64 comment_id);

void sticky_clear(Sticky *sticky);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sticky, sticky_clear)

/* Makes the text of a comment within `max_bytes`. */
typedef char *(*Composer)(size_t max_bytes, const void *data);

/* Writes the sticky's ledger and the composed text, more briefly if GitHub finds it too long. With `afresh`
 * it is a new comment, which notifies people. Any older comment of this gate's goes. */
bool sticky_write(Job *job, const Target *target, Sticky *sticky, bool afresh, Composer compose,
                  const void *data, GError **error);

/* After GitHub refused a body of `length` bytes: whether to try again, within the new `max_bytes`. */
bool comment_shrink(const GError *problem, size_t length, size_t *max_bytes);
