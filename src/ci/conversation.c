#include "ci/gate_comment.h"

#include "base/text.h"
#include "ci/command.h"
#include "ci/target.h"
#include "render/markup.h"

static const cJSON *comment_of(const CiJob *job) {
    return json_object(job->event, "comment");
}

void conversation_reply_fitted(CiJob *job, const Target *target, Composer compose, const void *data) {
    g_autofree char *context = g_uri_escape_string(job->context, "/", false);
    for (size_t max_bytes = COMMENT_BYTES;;) {
        g_autofree char *text = compose(max_bytes, data);
        /* The first line tells this reply from any other, should it have to be looked for. */
        g_autofree char *body =
            g_strdup_printf(OWN_COMMENT_PREFIX "-reply %s %" G_GINT64_FORMAT " %" G_GINT64_FORMAT " -->\n%s",
                            context, github_id(comment_of(job), "id"), job->run, text);
        g_autoptr(GError) problem = NULL;
        g_autoptr(cJSON) posted = github_post_comment(job->github, (Thread){target->pull}, body, &problem);
        if (posted)
            return;
        if (!comment_shrink(problem, strlen(body), &max_bytes)) {
            job_undelivered(job, "reply", problem);
            return;
        }
    }
}

static char *as_it_is(size_t max_bytes, const void *markdown) {
    return g_strndup(markdown, MIN(max_bytes, strlen(markdown)));
}

void conversation_reply(CiJob *job, const Target *target, const char *markdown) {
    conversation_reply_fitted(job, target, as_it_is, markdown);
}

/* Later stages read the same comment, and must not answer it again. */
static void answer(CiJob *job, const Target *target, const char *markdown) {
    if (job_does(job, CI_AUTHORIZE))
        conversation_reply(job, target, markdown);
}

/* Always true. `line`, if given, is a command to paste. */
static bool decline(CiJob *job, Target *target, const char *sentence, const char *line) {
    g_autoptr(GString) text = g_string_new("**");
    markup_text(text, job->context);
    g_string_append(text, "** did not act on that. ");
    markup_sentence(text, sentence);
    g_string_append(text, line ? " To run the present head, review it and comment:\n\n" : "\n");
    if (line)
        markup_block(text, line);
    answer(job, target, text->str);
    return target_rest(target, TASK_NONE, "The command was declined. %s", sentence);
}

static bool ask_for_approval(CiJob *job, Target *target, const char *sentence) {
    g_autofree char *line = target_approval_line(target);
    return decline(job, target, sentence, line);
}

static void acknowledge(CiJob *job, const Target *target, const char *reaction, const char *in_words) {
    if (job_does(job, CI_AUTHORIZE) &&
        !github_react(job->github, github_id(comment_of(job), "id"), reaction, NULL))
        answer(job, target, in_words);
}

static bool give_help(CiJob *job, Target *target) {
    g_autofree char *approval = g_strconcat(target->policy->approval_phrase, " SHA", NULL);
    g_autoptr(GString) text = g_string_new("| Comment | What it does |\n|:-|:-|\n| ");
    markup_code(text, approval, true);
    g_string_append(
        text, " | Runs the gate on exactly that commit. A fork needs the whole id. |\n"
              "| `/benchgate run [GLOB]` | Runs it again. With a glob, only those benchmarks, and the status "
              "stays. |\n"
              "| `/benchgate accept REASON` | Accepts the present regressions at their size, and turns the "
              "status green. |\n"
              "| `/benchgate bisect [GLOB]` | Finds the commits of this pull request that made it slower. |\n"
              "| `/benchgate help` | Shows this. |\n\n"
              "A command is a new comment with no other text, from someone with write permission.\n");
    answer(job, target, text->str);
    return target_rest(target, TASK_NONE, "The command asked for help.");
}

static void aim(Target *target, const CommentCommand *command) {
    target->task = command->kind == COMMAND_BISECT ? TASK_BISECT : TASK_GATE;
    target->filter =
        command->kind == COMMAND_RUN || command->kind == COMMAND_BISECT ? g_strdup(command->argument) : NULL;
    target->is_approved |= command->kind == COMMAND_APPROVE;
    target->is_settling = command->kind == COMMAND_ACCEPT;
}

/* The accepted failure ended its run early, and what that left open could hide another. Returns whether it
 * may be measured. */
static bool offer_to_settle(CiJob *job, Target *target, unsigned cut_short) {
    bool may_run = !target->is_fork || (job->options->stage != CI_ALL_STAGES && approval_exists(job, target));
    g_autoptr(GString) text = g_string_new("**");
    markup_text(text, job->context);
    g_string_append_printf(
        text, "**: accepted. The run had stopped at that failure, with %u benchmark%s unsettled. %s",
        cut_short, plural(cut_short),
        may_run ? "It is being made again in full, and the status waits for that.\n"
                : "The status waits until they are measured. Review the head and comment:\n\n");
    g_autofree char *line = target_approval_line(target);
    if (!may_run)
        markup_block(text, line);
    answer(job, target, text->str);
    return may_run;
}

static bool accept(CiJob *job, Target *target, const CommentCommand *command) {
    g_autoptr(GError) problem = NULL;
    bool grants = job_does(job, CI_AUTHORIZE);
    unsigned cut_short = grants ? 0 : acceptance_cut_short(job, target);
    if (grants && !acceptance_grant(job, target, comment_author(comment_of(job)), command->argument,
                                    &cut_short, &problem))
        return decline(job, target, problem->message, NULL);
    acknowledge(job, target, "+1", "Accepted.");
    if (cut_short && offer_to_settle(job, target, cut_short)) {
        aim(target, command);
        return true;
    }
    return grants
               ? target_rest(target, TASK_NONE, "The regressions of %.7s were accepted.", target->sha)
               : target_rest(
                     target, TASK_NONE,
                     "This job has nothing to do, because the authorize stage handles `/benchgate accept`.");
}

/* The head may move between a review and this job, so a fork's runs only if it was named in full. */
static bool start(CiJob *job, Target *target, const CommentCommand *command, GError **error) {
    const char *named = command->kind == COMMAND_APPROVE ? command->argument : NULL;
    if (named && !g_str_has_prefix(target->sha, named)) {
        g_autofree char *stale = g_strdup_printf("`%.12s` is not the head of this pull request.", named);
        return ask_for_approval(job, target, stale);
    }
    if (target->is_fork && command->kind == COMMAND_APPROVE && !same(named, target->sha))
        return ask_for_approval(job, target, "A fork's commit must be approved by its whole id.");
    if (target->is_fork && command->kind != COMMAND_APPROVE && !approval_exists(job, target))
        return ask_for_approval(job, target, "This fork's head has not been approved.");
    if (target->is_fork && job->options->stage == CI_ALL_STAGES) {
        decline(job, target,
                "This workflow has one job, so a fork's code would run with a token that can write to the "
                "repository. Forks need separate authorize, measure and publish jobs.",
                NULL);
        return refuse_fork(job, error);
    }
    aim(target, command);
    acknowledge(job, target, "rocket", "Started.");
    return true;
}

static bool obey(CiJob *job, Target *target, const CommentCommand *command, GError **error) {
    if (target->is_closed)
        return decline(job, target, "The pull request is closed.", NULL);
    if (command->problem)
        return command->kind == COMMAND_APPROVE ? ask_for_approval(job, target, command->problem)
                                                : decline(job, target, command->problem, NULL);
    if (command->kind == COMMAND_HELP)
        return give_help(job, target);
    return command->kind == COMMAND_ACCEPT ? accept(job, target, command)
                                           : start(job, target, command, error);
}

static bool may_command(CiJob *job, Target *target) {
    g_autoptr(GError) problem = NULL;
    if (github_user_can_write(job->github, comment_author(comment_of(job)), &problem))
        return true;
    if (problem)
        job_undelivered(job, "check the commenter's permission", problem);
    g_autofree char *sentence =
        problem ? g_strdup_printf("Your permission could not be checked, so try again: %s.", problem->message)
                : g_strdup("Only people with write permission on this repository may give it commands.");
    return !decline(job, target, sentence, NULL);
}

static bool may_start_a_run(const CommentCommand *command) {
    return !command->problem && (command->kind == COMMAND_APPROVE || command->kind == COMMAND_RUN ||
                                 command->kind == COMMAND_BISECT || command->kind == COMMAND_ACCEPT);
}

bool target_from_comment(CiJob *job, Target *target, GError **error) {
    const cJSON *issue = json_object(job->event, "issue");
    if (!json_object(issue, "pull_request") || !same(json_string(job->event, "action"), "created"))
        return target_rest(target, TASK_NONE, "Only a new comment on a pull request can be a command.");
    g_autoptr(Plan) plan = workflow_plan(job);
    g_auto(CommentCommand) command =
        command_parse(json_string(comment_of(job), "body"), plan->approval_phrase);
    if (command.kind == COMMAND_NONE)
        return target_rest(target, TASK_NONE, "The comment is not a command.");
    target->command = command_words[command.kind];
    target->pull = json_count(issue, "number");
    /* A stage that was given authorize's commit does not decide again. */
    bool is_authorized = job->options->sha && may_start_a_run(&command);
    if (!is_authorized && !may_command(job, target))
        return true;
    if (!target_fetch_pull(job, target, target->pull, error)) {
        decline(job, target, "The pull request could not be read; try again.", NULL);
        return false;
    }
    target_read_policy(job, target);
    replace_string(&target->policy->approval_phrase, g_strdup(plan->approval_phrase));
    if (is_authorized) {
        aim(target, &command);
        return true;
    }
    return obey(job, target, &command, error);
}
