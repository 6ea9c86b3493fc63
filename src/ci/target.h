/* What an event asks for, and of which commits. */
#pragma once

#include "ci/job.h"
#include "model/plan.h"

typedef enum {
    TASK_NONE,
    TASK_WAIT, /* the status is pending, and nothing runs here */
    TASK_GATE,
    TASK_BISECT,
    TASK_REFRESH,
} Task;

typedef struct {
    Task task;
    char *reason;        /* for TASK_NONE and TASK_WAIT, a sentence */
    const char *command; /* for the output, or NULL */
    char *filter;        /* a glob, or NULL */

    char *sha;    /* what is judged, and gets the status */
    char *base;   /* the target branch's tip, which sets the policy */
    char *merge;  /* GitHub's merge of the two, to be measured in place of `sha`; or NULL */
    char *branch; /* the target's name, or NULL */

    unsigned pull;   /* or 0 */
    char *source;    /* the label of its own branch, or NULL */
    char *pull_head; /* its head, if this job has asked the API */
    bool is_queued;  /* a merge group: the pull request's acceptance counts, but it gets no comment */
    bool is_closed;  /* as target_fetch_pull found it */
    bool is_fork;
    bool is_approved; /* someone with write permission has named this very commit */
    bool is_settling; /* an accepted run left rows open; the status stays green while they are measured */

    Plan *policy;         /* never NULL once target_read_policy has run */
    GError *policy_error; /* why it holds only the defaults */
} Target;

/* On failure, `sha` is set if it is known and an error status is due. Comment commands are answered here, by
 * the job that authorizes. */
bool target_from_event(CiJob *job, Target *target, GError **error);

void target_clear(Target *target);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Target, target_clear)

/* Always true, for returning: sets the task, which is TASK_NONE or TASK_WAIT, and the reason. */
bool target_rest(Target *target, Task task, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Aims at a pull request's head, or at the commits that the stage is held to. */
bool target_take_pull(const CiJob *job, Target *target, const Pull *pull, GError **error);

/* The same, for a pull request that is looked up. */
bool target_fetch_pull(const CiJob *job, Target *target, unsigned number, GError **error);

/* Whether the commit is on the target branch, which may have moved past `base` by now. */
bool target_branch_has(const Target *target, const char *commit);

/* Reads the base's config, or the head's where the base has no valid one. It runs nothing. */
void target_read_policy(const CiJob *job, Target *target);

/* The config of the commit that the workflow itself came from, or the defaults. */
Plan *workflow_plan(const CiJob *job);

/* Whether the result may set the status and replace the gate's comment. */
static inline bool target_decides(const Target *target) {
    return target->sha && !target->filter && (target->task == TASK_GATE || target->task == TASK_WAIT);
}

/* "/ok to test SHA". */
char *target_approval_line(const Target *target);

/* Whether someone with write permission has approved `sha` itself, by its whole id. Doubt is a no. */
bool approval_exists(CiJob *job, Target *target);

/* Turns the task into a wait unless there is an approval. `subject` is what needs one. Always true. */
bool await_approval(CiJob *job, Target *target, const char *subject);

/* The same for a fork that changes .github/, and so could have written its own report. */
bool await_workflow_approval(CiJob *job, Target *target);

/* Always false: a job that does every stage would hand a fork's code its write token. */
bool refuse_fork(const CiJob *job, GError **error);

/* Fills the job's `siblings`, once, with the open pull requests from the target's `source`, if it has one. */
bool siblings_read(CiJob *job, const Target *target, GError **error);

/* Whether an item of that list is open, with the target's commit as its head. Fills `pull`. */
bool sibling_shares_head(const cJSON *item, const Target *target, Pull *pull);
