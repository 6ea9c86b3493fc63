/* Sets a repository up: finds its benchmarks, tries them once, and writes the config and the workflows. */
#pragma once

#include "base/common.h"
#include "config/flags.h"
#include "init/draft.h"

typedef struct {
    const PlanFlags *flags; /* with no command, the repository is searched */
    const char *setup, *results;
    GStrv share;
    const char *action; /* OWNER/NAME, perhaps with @REF; NULL is this binary's own */
    const char *layout; /* which workflows; NULL is the fork-safe pair */
    bool overwrites, skips_trial;
    Progress progress;
} InitRequest;

typedef struct {
    char *config;              /* the text that was written, or NULL if the repository's own was kept */
    GPtrArray *written, *kept; /* paths from the root */
    GPtrArray *notes;          /* sentences */
    size_t benchmarks;         /* that ran in the trial */
    double seconds;            /* of one run of them all */
    char *branch;              /* the default one */
    bool has_placeholder;      /* the workflows name no real action */
} InitOutcome;

void init_outcome_clear(InitOutcome *outcome);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(InitOutcome, init_outcome_clear)

/* Nothing is written unless the trial succeeds or is skipped. */
bool init_run(const InitRequest *request, InitOutcome *outcome, GError **error);

/* Runs a config once, and adds what ran to the outcome. False if it fails or gives no benchmark. */
bool init_try_config(const InitRequest *request, const char *config, InitOutcome *outcome, GError **error);

/* The same for a draft, or failing that its fallback, which then takes its place. A command that prints no
 * results gets `format: time`. */
bool init_try_draft(const InitRequest *request, Draft **draft, InitOutcome *outcome, GError **error);
