/* Which suites this run measures, and which of their benchmarks. */
#pragma once

#include "gate/sides.h"

typedef struct {
    const char *name;                /* the head's name for it */
    const Suite *suites[SIDE_COUNT]; /* how each side runs it */
    const Suite *policy;
    bool is_new;   /* the base has no such suite, and is tried with the head's commands */
    bool is_split; /* its benchmarks are divided among the shards */

    /* Filled in as the run goes. */
    Runner *runners[SIDE_COUNT], *tracers[SIDE_COUNT];
    GError *base_error;   /* set when the base is out */
    Results *own_listing; /* what the base gave with its own harness files, if the head's replaced them */
    bool base_is_broken;  /* with its own files too */
    GStrv outside_programs;
} Entry;

/* An array of Entry. Suites that are skipped, or that the head has dropped, go straight into the report. */
GArray *lineup_make(const Sides *sides, const GateRequest *request, Report *report, GError **error);

static inline Entry *lineup_at(const GArray *lineup, size_t index) {
    return &g_array_index(lineup, Entry, index);
}

/* Frees the side's runners. */
void entry_withdraw(Entry *entry, Side side);

/* Whether the request's filters take the benchmark, and whether this shard does. */
bool request_wants(const GateRequest *request, const Series *series);
bool shard_owns(const GateRequest *request, const Entry *entry, const Series *series);
