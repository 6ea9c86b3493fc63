/* Whether a fork's commit may run, or be believed. */
#include "ci/target.h"

#include "ci/command.h"
#include "ci/gate_comment.h"
#include "git/remote.h"

static bool approves(const CiJob *job, const Target *target, const cJSON *comment) {
    g_auto(CommentCommand) command =
        command_parse(json_string(comment, "body"), target->policy->approval_phrase);
    return command.kind == COMMAND_APPROVE && !command.problem && same(command.argument, target->sha) &&
           same(json_string(comment, "created_at"), json_string(comment, "updated_at")) &&
           github_user_can_write(job->github, comment_author(comment), NULL);
}

bool approval_exists(CiJob *job, Target *target) {
    target_read_policy(job, target);
    g_auto(GateComment) gate_comment = {0};
    if (!gate_comment_find(job, target, &gate_comment, NULL))
        return false;
    target->is_approved = same(gate_comment.saved.approved, target->sha);
    for (const cJSON *comment = job->comments->child; comment && !target->is_approved;
         comment = comment->next)
        target->is_approved = approves(job, target, comment);
    return target->is_approved;
}

bool await_approval(CiJob *job, Target *target, const char *subject) {
    if (approval_exists(job, target))
        return true;
    g_autofree char *line = target_approval_line(target);
    return target_rest(target, TASK_WAIT, "%s needs a maintainer to comment: %s", subject, line);
}

bool await_workflow_approval(CiJob *job, Target *target) {
    if (!target->is_fork || !commits_touch(target->base, target->sha, ".github"))
        return true;
    return await_approval(job, target, "A fork's change to .github/");
}

bool refuse_fork(const CiJob *job, GError **error) {
    return fail(error,
                "on the event %s, a fork's code would run in a job whose token can write to the repository; "
                "use a workflow with separate authorize, measure and publish jobs",
                job->event_name);
}
