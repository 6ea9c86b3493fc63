/* "/benchgate bisect": which of a pull request's commits made it slower. The answer is a reply. */
#include "ci/stages.h"

#include "base/text.h"
#include "bisect/bisect.h"
#include "ci/gate_comment.h"
#include "formats/bisection.h"
#include "git/remote.h"
#include "render/bisection.h"
#include "render/markup.h"

static char *bisect(const CiJob *job, const Target *target, GError **error) {
    BisectRequest request = {.starts_afresh = true};
    if (!measure_request(job, target, &request.run, error))
        return NULL;
    g_autofree char *start = commits_merge_base(target->base, target->sha, error);
    if (!start || !commits_fetch_range(start, target->sha, error))
        return NULL;
    request.run.revisions[SIDE_BASE] = start;
    request.run.revisions[SIDE_HEAD] = target->sha;
    g_autoptr(Bisection) bisection = bisect_run(&request);
    if (request.run.variant)
        notes_add(bisection->notes, "This is variant `%s`.", request.run.variant);
    job_scrub(job, &bisection->failure.output);
    g_autofree char *table = render_bisection_terminal(bisection, false);
    job_say(job, "%s", table);
    return bisection_to_json(bisection);
}

static char *compose(size_t max_bytes, const void *bisection) {
    return render_bisection_markdown(bisection, &(MarkdownOptions){max_bytes});
}

static bool answer(CiJob *job, const Target *target, const char *part, GError **error) {
    g_autoptr(Bisection) bisection = bisection_parse(part, error);
    if (!bisection)
        return false;
    if (bisection->outcome != OUTCOME_ERROR && !same(bisection->revisions[SIDE_HEAD].commit, target->sha))
        return fail(error, "the measuring job's result is for a different commit than %.7s", target->sha);
    g_autofree char *summary = compose(ACTIONS_SUMMARY_BYTES, bisection);
    job_summarize(job, summary);
    job_output(job, "verdict", outcome_words[bisection->outcome]);
    conversation_reply_fitted(job, target, compose, bisection);
    return true;
}

static bool search(CiJob *job, const Target *target, GError **error) {
    g_autoptr(GPtrArray) parts = parts_of_job(job, target, bisect, error);
    if (parts && parts->len == 0)
        return fail(error, "there is no result; see why the measuring job did not finish");
    for (size_t i = 0; parts && job_does(job, CI_PUBLISH) && i < parts->len; i++)
        if (!answer(job, target, parts->pdata[i], error))
            return false;
    return parts != NULL;
}

bool search_commits(CiJob *job, Target *target, GError **error) {
    g_autoptr(GError) problem = NULL;
    if (search(job, target, &problem))
        return true;
    g_autoptr(GString) text = g_string_new("The bisection failed: ");
    markup_text(text, problem->message);
    if (job_does(job, CI_PUBLISH))
        conversation_reply(job, target, text->str);
    g_propagate_error(error, g_steal_pointer(&problem));
    return false;
}
