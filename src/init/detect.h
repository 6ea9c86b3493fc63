/* Finds a repository's benchmarks. A kind of project is a Detector, listed in detect.c. */
#pragma once

#include "init/draft.h"

/* A folder that may be the top of a project. */
typedef struct {
    const char *repo;
    const char *folder; /* from the root; "" for the root itself */
    const char *path;   /* absolute */
    Progress progress;
} Site;

/* Adds to `drafts` if the site is its kind of project and has benchmarks. False if it has, and no draft
 * could be made. */
typedef bool Detector(const Site *site, GPtrArray *drafts, GError **error);
Detector detect_cmake, detect_cargo, detect_go, detect_python, detect_npm;

bool site_has(const Site *site, const char *name);

/* A file's text, or NULL. */
char *site_read(const Site *site, const char *name);

/* The project's own files, from the site, that match one of the space-separated `globs` and have a line
 * matching the POSIX extended `regex`. Never NULL. */
GStrv site_search(const Site *site, const char *globs, const char *regex);

/* Drafts for the first of these that has benchmarks: the root, the folder `here`, a folder in the root.
 * What kept a project from being drafted is added to `problems`. */
GPtrArray *detect_repository(const char *repo, const char *here, Progress progress, GPtrArray *problems);
