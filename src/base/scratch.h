/* Temporary folders that do not outlast a kill for long. */
#pragma once

#include "base/common.h"

/* A new folder in TMPDIR. `lock` shows that its owner is alive, and is for scratch_remove. */
char *scratch_make(int *lock, GError **error);
void scratch_remove(const char *path, int lock);

/* Removes those of this user's whose owner has died. */
void scratch_sweep(void);
