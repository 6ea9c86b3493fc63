/* Whether a fork's commit may run, or be believed. */
#pragma once

#include "ci/target.h"

/* Whether someone with write permission has approved `sha` itself, by its whole id. Doubt is a no. */
bool approval_exists(CiJob *job, Target *target);

/* Turns the task into a wait unless there is an approval. `subject` is what needs one. Always true. */
bool await_approval(CiJob *job, Target *target, const char *subject);

/* The same for a fork that changes .github/, and so could have written its own report. */
bool await_workflow_approval(CiJob *job, Target *target);

/* Always false: a job that does every stage would hand a fork's code its write token. */
bool refuse_fork(const CiJob *job, GError **error);
