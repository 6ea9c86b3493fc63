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

/* A folder that may be the top of a project. */
typedef struct {
    const char *repo;
    const char *folder; /* from the root; "" for the root itself */
    const char *path;   /* absolute */
    Progress progress;
} Project;

/* NULL if the project is of another kind or has no benchmarks; with an error, if it has some and no draft
 * could be made. */
typedef Draft *Detector(const Project *project, GError **error);
Detector detect_cmake, detect_cargo, detect_go, detect_python, detect_npm, detect_bundle, detect_deno;

bool project_has(const Project *project, const char *name);

/* A file's text, or NULL. */
char *project_read(const Project *project, const char *name);

/* The project's own files, from its folder, that match one of the space-separated `globs` and have a line
 * matching the POSIX extended `regex`. Never NULL. */
GStrv project_search(const Project *project, const char *globs, const char *regex);

/* Drafts for the first of these that has benchmarks: the root, the folder `here`, a folder in the root.
 * What kept a project from being drafted is added to `problems`. */
GPtrArray *detect_repository(const char *repo, const char *here, Progress progress, GPtrArray *problems);
