/* One side's sampled call stacks, from any profiler. */
#pragma once

#include "base/common.h"

typedef struct {
    char *function;
    char *file; /* from the tree's root, or NULL */
    unsigned line;
    bool is_own; /* the project's code, and not a library's */
} Frame;

typedef struct {
    GPtrArray *frames; /* Frame, outermost first; never empty */
    double weight;
} Stack;

typedef struct {
    char *tree, *dir; /* the side's root, and the folder in it where the benchmark ran */
    GArray *stacks;   /* Stack */
    double total;
    GPtrArray *frames; /* owns every Frame */
} Stacks;

Stacks *stacks_new(const char *tree, const char *dir);
void stacks_free(Stacks *stacks);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Stacks, stacks_free)

/* `file` is as the profiler gave it, or NULL. The frame is the project's own if that file is in the tree. */
Frame *stacks_frame(Stacks *stacks, const char *function, const char *file, unsigned line);

/* Takes `frames`, which may be empty. */
void stacks_add(Stacks *stacks, GPtrArray *frames, double weight);

/* Adds each line of the form "main;parse (src/parse.py:12);lex 31", and passes over any other. */
void stacks_add_folded(Stacks *stacks, const char *text);

/* The weight of the stacks that have a frame for which `test` holds. */
typedef bool (*FrameTest)(const Frame *frame, const void *data);
double stacks_weight_where(const Stacks *stacks, FrameTest test, const void *data);

bool frame_is_own(const Frame *frame, const void *unused);

/* Whether the profiler recorded a named caller of any frame for which `test` holds. */
bool stacks_show_callers(const Stacks *stacks, FrameTest test, const void *data);

/* Drops the stacks outside the frames for which `test` holds. A stack of the project's own code that has none
 * of their callers either was cut short, or is another thread's. It is kept if `keeps_unplaced`. */
void stacks_keep_inside(Stacks *stacks, FrameTest test, const void *data, bool keeps_unplaced);
