/* A config that `init` has in mind. */
#pragma once

#include "gate/run.h"

typedef struct Draft Draft;
struct Draft {
    const char *kind; /* static, for people: "Google Benchmark" */
    Plan *plan;
    GString *toolchain; /* shell lines that give a GitHub runner what the suites need */
    Draft *fallback;    /* another way to run the same benchmarks, or NULL */
    size_t defined;     /* how many benchmarks the sources have at least, where that is known */
};

Draft *draft_new(const char *kind);
void draft_free(Draft *draft);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Draft, draft_free)

/* `folder` is from the root, and "" for the root itself. */
Suite *draft_add_suite(Draft *draft, const char *name, const char *folder, const char *run);

/* Marks `glob`, taken from `folder`, as benchmark code. */
void draft_add_harness(Draft *draft, const char *folder, const char *glob);

/* Moves the suites, harness files, build and toolchain of `other` into `draft`. */
void draft_absorb(Draft *draft, Draft *other);
