/* What a report says of drift, and what it leaves out. */
#include "baseline/context.h"

#include "base/quantity.h"
#include "baseline/record.h"
#include "git/git.h"

static bool has_drifted(const Report *report) {
    for (size_t i = 0; i < report->comparisons->len; i++)
        if (report_at(report, i)->baseline.drifted)
            return true;
    return false;
}

static bool has_drift_figure(const Report *report) {
    for (size_t i = 0; i < report->comparisons->len; i++)
        if (!isnan(report_at(report, i)->baseline.drift))
            return true;
    return false;
}

/* The newest commit with a whole record, or failing that with any. */
static const char *newest_recorded(const Timeline *timeline) {
    const unsigned *positions = &g_array_index(timeline->positions, unsigned, 0);
    size_t count = timeline->positions->len;
    while (count > 0 && !timeline_commit(timeline, positions[count - 1])->is_whole)
        count--;
    return timeline_commit(timeline, positions[(count ? count : timeline->positions->len) - 1])->id;
}

/* That commit, if the base differs from it; otherwise NULL. */
static const char *start_of_gap(const BaselineContext *context) {
    const char *newest = newest_recorded(context->timeline);
    g_auto(GStrv) changed = context_changed_since(context, newest);
    return !changed || *changed ? newest : NULL;
}

static bool measure_gap(const BaselineContext *context, const char *start, Report *report) {
    const Sides *sides = &context->run->sides;
    if (!sides->commits[SIDE_BASE] || !git_ensure_commit(sides->repo, start, NULL))
        return false;
    RunOptions between = context->run->options;
    between.revisions[SIDE_BASE] = start;
    between.revisions[SIDE_HEAD] = sides->commits[SIDE_BASE];
    between.folders[SIDE_HEAD] = NULL;
    between.ignores_paths = true;
    if (!between.policy_commit)
        between.policy_commit = sides->commits[SIDE_BASE];
    progress_say(between.progress, true, "Measuring what was merged after the newest record, %.7s", start);
    g_auto(Run) run = {0};
    if (!run_open(&run, &between, NULL))
        return false;
    g_autoptr(Report) gap = run_all(&run, &(Sampling){.min_rounds = PAIRED_ROUNDS}, NULL);
    if (!gap || issues_find(gap->issues, ISSUE_BASE_BROKEN, NULL))
        return false;
    Stored stored = context_stored(context);
    baseline_fill_trends(&stored, report, gap);

    return true;
}

void drift_settle(const BaselineContext *context, Report *report) {
    const Plan *policy = context->run->sides.policy;
    bool has_figure = has_drift_figure(report);
    /* Against baselines, the head's own change starts from the record. */
    const char *gap = has_figure && report->against == AGAINST_BASE ? start_of_gap(context) : NULL;
    if (gap && !(policy->fail_drift && has_drifted(report) && measure_gap(context, gap, report)))
        issues_printf(report->issues, ISSUE_BASELINES,
                      "Drift leaves out what was merged after `%.7s`, the newest record.", gap);
    g_autofree char *limit = percent_format(policy->drift_limit);
    if (has_drifted(report))
        issues_printf(report->issues, ISSUE_BASELINES,
                      "Drift is the change since `%s`, this one included, and its limit is %s. To allow "
                      "it, move `pin` in the config.",
                      policy->pin, limit);
    else if (context->pin && !has_figure && report->comparisons->len > 0)
        issues_printf(report->issues, ISSUE_BASELINES,
                      "There is no drift figure yet: no record leads back to `%s`.", policy->pin);
    /* Drift that was to be gated and could not be read is not a pass. */
    if (context->is_lacking && policy->fail_drift && policy->pin)
        issues_add(report->issues, &(Issue){ISSUE_DRIFT_UNREAD});
}
