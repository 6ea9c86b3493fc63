/* Flags that override the config. */
#pragma once

#include "model/plan.h"

/* As typed; NULL where not given. */
typedef struct {
    char *threshold, *budget, *timeout, *max_rounds, *mode, *against, *base_build;
    char *build, *format, *pattern, *prepare, *serve, *ready;
    GStrv sections, size;
    GStrv command; /* what followed `--`: one suite that replaces the config's */
} PlanFlags;

/* Whether the flags describe a suite, which then replaces the config's. `flags` may be NULL. */
static inline bool plan_flags_give_suite(const PlanFlags *flags) {
    return flags && (flags->command || flags->size);
}

/* Errors name the flag. */
bool plan_flags_apply(const PlanFlags *flags, Plan *plan, GError **error);

/* Appends " --key text", quoted for the shell; nothing if `text` is NULL. */
void append_flag(GString *command_line, const char *key, const char *text);

/* Appends the flags as they would be typed again, each after a space; the command comes last. */
void plan_flags_append(const PlanFlags *flags, GString *command_line);
