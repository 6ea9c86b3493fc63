/* What a step tells the Actions runner. Outside a runner, outputs and summaries go nowhere. */
#pragma once

#include "base/common.h"

/* Stands for the action's repository until benchgate has a home. */
#define ACTION_PLACEHOLDER "OWNER/benchgate"

/* The runner drops a larger summary whole. */
enum { ACTIONS_SUMMARY_BYTES = 1000000 };

/* NULL is the empty value. */
bool actions_set_output(const char *name, const char *value, GError **error);

bool actions_add_summary(const char *markdown, GError **error);

typedef struct {
    const char *level; /* error, warning or notice */
    const char *title, *message;
    const char *file; /* from the repository's root, or NULL */
    unsigned line;
} Annotation;

/* The workflow command, as one line. Whatever the texts hold, it is the only command there. */
char *actions_annotation(const Annotation *annotation);
