/* What the `build` commands turned out to depend on, from a trace of them. That finds the compiler, its
 * headers and libraries and whatever `setup` installed, with no knowledge of any toolchain. */
#pragma once

#include "build/build.h"
#include "build/states.h"
#include "sys/trace.h"

typedef struct Inputs Inputs;

/* For a tree that is about to be built. `before` is its products_list, and must last. */
Inputs *inputs_begin(const Build *build, const GArray *before, States *states);
void inputs_free(Inputs *inputs);

/* For each command, as it ends. */
void inputs_add(Inputs *inputs, const Trace *trace);

/* Adds them to `items`. The error is a clause that says why they cannot all be known. */
bool inputs_end(const Inputs *inputs, GArray *items, GError **error);

/* The first input among `items` that is no longer as it was, or NULL. */
const char *inputs_first_changed(const Build *build, const GArray *items, States *states);
