/* The built trees of a bisection. Each commit is built by its own config, or by the bad commit's if its own
 * is missing, is not valid or lacks a suite. The bad commit's `harness` files are laid over every one. */
#pragma once

#include "build/tree.h"
#include "gate/sides.h"

typedef struct {
    const GateRequest *request;
    const Sides *ends;  /* the good and the bad commit */
    char *folder;       /* the caller holds its lock */
    GHashTable *suites; /* if set, only the suites that it names are built */
    bool lays_harness;

    GQueue kept; /* the most recently used first */
    unsigned built;
    double largest; /* bytes of disk that a build has taken */
    GStrv outside_programs;
} Builds;

/* The tree of `commit`, built now unless it is kept from this or an interrupted run. It stays at least until
 * the second call after this. A commit that does not build is ERROR_SIDE, with `failure` set. */
const char *builds_get(Builds *builds, const char *commit, Side side, GError **error);

/* Runs the cleanup commands. Unless it `keeps` them, removes the trees and git's records of them. */
void builds_close(Builds *builds, bool keeps);

/* Whether the two commits differ in how they are built, run or read, or in `harness` files that were not
 * replaced. */
bool builds_differ_in_method(const Builds *builds, const char *before, const char *commit);
