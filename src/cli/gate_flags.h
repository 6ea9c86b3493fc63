/* The flags that say what to measure and how, for every verb that measures. */
#pragma once

#include "cli/verb.h"
#include "gate/run.h"

typedef struct {
    char *revisions[SIDE_COUNT], *folders[SIDE_COUNT];
    char *config, *suite, *filter, *variant, *shard;
    PlanFlags plan;
} GateFlags;

void gate_flags_clear(GateFlags *flags);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(GateFlags, gate_flags_clear)

/* Tables for verb_parse, to free with g_free: which two sides; how to read and judge; how to measure. */
GOptionEntry *side_flags(GateFlags *flags);
GOptionEntry *reading_flags(GateFlags *flags);
GOptionEntry *measuring_flags(GateFlags *flags);

/* Takes the command from `arguments`, and refuses stray words. The request points into `flags`. */
bool gate_flags_request(const Verb *verb, GateFlags *flags, Arguments *arguments, RunOptions *request,
                        GError **error);
