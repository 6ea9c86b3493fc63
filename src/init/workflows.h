/* The workflows of docs/workflows, fitted to a repository. */
#pragma once

#include "github/actions.h"

#define GATE_PATH ".github/workflows/benchgate.yml"
#define MEASURE_PATH ".github/workflows/benchgate-measure.yml"

typedef struct {
    const char *path; /* from the root */
    const char *template;
} Workflow;

/* One way to set the gate up. */
typedef struct {
    const char *name;
    Workflow files[3];  /* ends with a NULL path */
    const char *caveat; /* a sentence */
} Layout;

/* NULL names the default. */
const Layout *layout_find(const char *name, GError **error);

/* "OWNER/NAME@REF", from what the user gave or, for NULL or a missing ref, from this binary's release. */
char *action_reference(const char *given, GError **error);

/* `toolchain` is shell lines for the jobs that build, or "". */
char *workflow_text(const Workflow *workflow, const char *action, const char *branch, const char *toolchain);
