/* Checks that each side runs its own code. */
#pragma once

#include "build/build.h"
#include "model/issue.h"

/* After both sides have run a suite, each its own of `suites`. Fails if they ran one copy of the project, and
 * adds an issue if their programs are identical. */
bool isolation_check(const Build *base, const Build *head, const Suite *const suites[SIDE_COUNT],
                     GArray *issues, GError **error);

/* Makes Python keep this side's bytecode apart, which also lists every module that it loads. */
GStrv with_module_list(GStrv env, const Build *build);
void forget_module_list(const Build *build);

/* Sees a side load code from the other side's tree or from the user's checkout. */
typedef struct Watch Watch;

/* `other` may be NULL. What matches `share` is the user's to load. */
Watch *watch_start(const Build *own, const Build *other, char *const *share);

/* Frees the watch, and returns a foreign code file that anyone opened meanwhile, or NULL. If it may have
 * missed one, `blind_spot` gets a static clause that says why, and otherwise NULL. */
char *watch_finish(Watch *watch, const char **blind_spot);
