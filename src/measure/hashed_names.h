/* The names of built files, without the part that changes with their contents. */
#pragma once

#include "base/common.h"

/* "dist/index-BxT3a_9Q.js" becomes "dist/index-[hash].js". It goes by the name alone, so that a file has one
 * history. A word that is taken for a hash at worst joins two files in one row. */
char *path_without_hashes(const char *path);
