/* Sees a side load code from the other side's tree or from the user's checkout. */
#pragma once

#include "build/tree.h"

typedef struct Watch Watch;

/* `other` may be NULL. What matches `share` is the user's to load. */
Watch *watch_start(const Tree *own, const Tree *other, char *const *share);

/* Frees the watch, and returns a foreign code file that anyone opened meanwhile, or NULL. */
char *watch_finish(Watch *watch);
