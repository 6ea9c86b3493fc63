/* What a suite's values depend on, apart from the code and the machine. A record holds a digest of it. */
#pragma once

#include "gate/run.h"

/* Covers the suite's commands and `env`, the variables and installed programs that they name, the variables
 * that steer compilers and runtimes, the base's `harness` files and the shared data. Call it before anything
 * is built, since a build may write to those.
 *
 * Maps each measured suite's name to its digest, both owned, as the base runs it. Empty if git cannot list
 * the base's files. */
GHashTable *inputs_of_suites(Run *run);

/* The digest for a record that holds only one shard's benchmarks of the suite. */
char *inputs_of_shard(const char *digest, unsigned shard, unsigned shards);
