/* Shows, from what each side was seen to use in its warm-up, that it ran its own code. */
#pragma once

#include "build/origin.h"
#include "model/issue.h"

/* For one suite. Fails if a side used the other's code, the checkout's or a copy that both share, and adds
 * doubt if that cannot be told. With no base in `seen`, only the head is checked. */
bool isolation_check(const SidesSeen *seen, GArray *issues, GError **error);

/* Whether each side's command writes and reads one file outside the trees, so that they must not run at once.
 */
bool isolation_needs_turns(const SidesSeen *seen);

/* Files outside the trees that the base made in its warm-up, perhaps from its code, and the head then only
 * read.
 */
GStrv isolation_possible_caches(const SidesSeen *seen);

/* Files outside the trees that both sides use, and that this side's `setup` or `build` wrote over the
 * other's, after it had read a changed source that reached the sides in no other way. */
GStrv isolation_overwritten(const SidesSeen *seen, Side side);

/* Other files outside the trees that both sides use, and that this side's `build` was the last to write. */
GStrv isolation_possible_products(const SidesSeen *seen, Side side);
