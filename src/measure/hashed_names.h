/* The names of built files, without the part that changes with their contents. */
#pragma once

#include "base/common.h"

/* "dist/index-BxT3a_9Q.js" becomes "dist/index-[hash].js". It goes by the name alone, so that a file has one
 * history. One hash in a hundred reads like a word, and stays. */
char *path_without_hashes(const char *path);

/* The same with such words taken for hashes too. */
char *path_without_possible_hashes(const char *path);
