/* Pull requests from one branch into several. They share a head, and so one status. */
#pragma once

#include "ci/target.h"

/* Fills the job's `siblings`, once, with the open pull requests from the target's `source`, if it has one. */
bool siblings_read(CiJob *job, const Target *target, GError **error);

/* The same list, or NULL. If it cannot be read, that is a warning and it is empty. */
const cJSON *siblings_list(CiJob *job, const Target *target);

/* Whether an item of that list is open, with the target's commit as its head. Fills `pull`. */
bool sibling_shares_head(const cJSON *item, const Target *target, Pull *pull);

/* Sets the status of the target's commit. A success gives way to another pull request's failure there. */
bool siblings_set_status(CiJob *job, const Target *target, State state, const char *description,
                         const char *url);
