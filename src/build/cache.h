/* The folder of kept builds, which holds each in a folder of its own. */
#pragma once

#include "base/common.h"

typedef struct {
    const char *folder; /* NULL is the one in the user's cache */
    bool reads, writes;
    bool has_written; /* set once a build has been added */
} BuildCache;

/* Where the build with that key lies, or would. `root` is its workspace's. */
char *cache_place(const BuildCache *cache, const char *root, const char *key);

/* Whether a build of that many bytes may be put in `place`. */
bool cache_has_room(const char *place, double bytes);

/* Counts the build in `place` as just used, and removes others until the cache is within its bounds. */
void cache_tidy(const char *place);
