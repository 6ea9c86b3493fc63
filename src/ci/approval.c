#include "ci/approval.h"

#include "ci/command.h"
#include "ci/gate_comment.h"
#include "git/remote.h"

static bool approves(const Job *job, const Target *target, const cJSON *comment) {
    g_auto(Order) order = order_parse(json_string(comment, "body"), target->policy->approval_phrase);
    return order.kind == ORDER_APPROVE && !order.problem && same(order.argument, target->sha) &&
           same(json_string(comment, "created_at"), json_string(comment, "updated_at")) &&
           github_user_can_write(job->github, comment_author(comment), NULL);
}

bool approval_exists(Job *job, Target *target) {
    target_read_policy(job, target);
    g_auto(Sticky) sticky = {0};
    if (!sticky_find(job, target, &sticky, NULL))
        return false;
    target->is_approved = same(sticky.ledger.approved, target->sha);
    for (const cJSON *comment = job->comments->child; comment && !target->is_approved;
         comment = comment->next)
        target->is_approved = approves(job, target, comment);
    return target->is_approved;
}

bool await_approval(Job *job, Target *target, const char *subject) {
    if (approval_exists(job, target))
        return true;
    g_autofree char *line = target_approval_line(target);
    return target_rest(target, TASK_WAIT, "%s needs a maintainer to comment: %s", subject, line);
}

bool await_workflow_approval(Job *job, Target *target) {
    if (!target->is_fork || !commits_touch(target->base, target->sha, ".github"))
        return true;
    return await_approval(job, target, "A fork's change to .github/");
}

bool refuse_fork(const Job *job, GError **error) {
    return fail(
        error,
        "a fork's code would run beside a token that can write, under %s; use a workflow with separate "
        "authorize, measure and publish jobs",
        job->event_name);
}
