/* One side's files, and the running of its setup, build and cleanup. */
#pragma once

#include "base/progress.h"
#include "model/report.h"
#include "sys/process.h"

typedef struct {
    Side side;
    char *path;           /* absolute, with no links in it */
    char *scratch;        /* a folder of this side's, outside the tree */
    const char *checkout; /* the user's, or NULL outside git */
    const Plan *plan;     /* this side's own */
    const char *variant;
    time_t made;         /* a little early, since file times lag the clock */
    GPtrArray *prepared; /* Suite whose cleanup is due; NULL among them is the plan's own */
} Tree;

void tree_init(Tree *tree, Side side, const char *path, const char *scratch, const Plan *plan);

/* Runs the cleanup commands that are due. */
void tree_clear(Tree *tree);

/* Where the commands of `suite` run, and their whole environment. A NULL suite is the plan's own commands. */
char *tree_folder(const Tree *tree, const Suite *suite);
GStrv tree_environment(const Tree *tree, const Suite *suite);

bool tree_is_python_project(const Tree *tree, const Suite *suite);

/* Run the setup or the build of `suite`, or with NULL the plan's. */
bool tree_setup(Tree *tree, const Suite *suite, Progress progress, GError **error);
bool tree_build(Tree *tree, const Suite *suite, Progress progress, GError **error);
