/* Puts relinked files in the places of those that were built, and takes them away again. */
#pragma once

#include "build/build.h"

typedef struct Swap Swap;

Swap *swap_new(const Build *build);

/* The file as built keeps a hidden name beside `path`. After a kill, the next run puts it back. `relinked`
 * takes its mode and date, so that no build tool sees a reason to make it again. */
bool swap_in(Swap *swap, const char *path, const char *relinked, GError **error);

/* Whether it has put files in place, and nothing has replaced one since. */
bool swap_holds(const Swap *swap);

/* Puts everything back, and frees `swap`, which may be NULL. */
bool swap_out(Swap *swap, GError **error);
