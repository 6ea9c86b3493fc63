/* Runs a config once on the working tree, before `init` writes it. */
#pragma once

#include "init/draft.h"
#include "init/init.h"

/* Adds what ran to the outcome. False if the config fails or gives no benchmark. */
bool init_try_config(const InitRequest *request, const char *config, InitOutcome *outcome, GError **error);

/* The same for a draft, or failing that its fallback, which then takes its place. A command that prints no
 * results gets `format: time`. */
bool init_try_draft(const InitRequest *request, Draft **draft, InitOutcome *outcome, GError **error);
