/* What a report says of drift, and what it leaves out. */
#include "baseline/context.h"

#include "base/glob.h"
#include "base/quantity.h"
#include "baseline/record.h"
#include "git/git.h"
#include "judge/log_ratio.h"
#include "trend/drift_start.h"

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

/* That commit, if the base differs from it in what a suite depends on; otherwise NULL. */
static const char *start_of_gap(const BaselineContext *context) {
    const char *newest = newest_recorded(context->timeline);
    g_auto(GStrv) changed = context_changed_since(context, newest);
    for (size_t i = 0; (!changed || *changed) && i < context->run->suites->len; i++)
        if (changes_reach_suite(context->run, ((SuiteRun *)context->run->suites->pdata[i])->policy, changed))
            return newest;
    return NULL;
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
    between.cache = NULL;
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

/* Whether the records give any series a drift. This run's own may all be newer than the pin. */
static bool records_reach_pin(const BaselineContext *context) {
    const Timeline *timeline = context->timeline;
    unsigned pin = timeline_commit_index(timeline, context->pin);
    for (size_t i = 0; i < timeline->series->len; i++)
        if (!isnan(drift_of_recorded(timeline, timeline->series->pdata[i], pin).log_ratio))
            return true;
    return false;
}

static bool was_at_pin(const RecordedSeries *recorded, unsigned pin) {
    for (size_t i = 0; i < recorded->points->len; i++) {
        const RecordedValue *point = recorded_point(recorded, i);
        if (point->commit == pin ||
            (point->references[REFERENCE_PIN] == pin && point->changes[REFERENCE_PIN].rounds))
            return true;
    }
    return false;
}

/* A measured row that the pin has, but whose drift the records cannot give or cannot test; or NULL. */
static const Comparison *row_with_lost_drift(const BaselineContext *context, const Report *report) {
    Stored stored = context_stored(context);
    unsigned pin = timeline_commit_index(context->timeline, context->pin);
    g_autofree RecordedSeries **matches = baseline_match(&stored, report);
    for (size_t i = 0; i < report->comparisons->len; i++) {
        const Comparison *row = report_at(report, i);
        if (!row->gated || !series_is_live(&row->series) || !matches[i] || !recorded_is_own(matches[i]) ||
            !was_at_pin(matches[i], pin))
            continue;
        Drift drift = drift_of_recorded(context->timeline, matches[i], pin);
        double worse = log_ratio_of_change(row->baseline.drift, row->better);
        if (isnan(drift.log_ratio) ||
            (isnan(drift.error) && worse > log1p(fmax(stored.timeline->plan->drift_limit, row->threshold))))
            return row;
    }
    return NULL;
}

static bool has_records_of(const Timeline *timeline, const char *suite) {
    for (size_t i = 0; i < timeline->series->len; i++)
        if (same(((const RecordedSeries *)timeline->series->pdata[i])->series.id.suite, suite))
            return true;
    return false;
}

/* A suite that the base has, and that the records pass over although they are up to date; or NULL. */
static const char *unrecorded_suite(const BaselineContext *context) {
    for (size_t i = 0; i < context->run->suites->len; i++) {
        const SuiteRun *suite = context->run->suites->pdata[i];
        if (!suite->is_new && !suite->base_error &&
            !has_records_of(context->timeline, suite->suites[SIDE_BASE]->name))
            return start_of_gap(context) ? NULL : suite->name;
    }
    return NULL;
}

/* A branch, or a name such as HEAD, moves with every merge. */
static bool pin_follows_base(const BaselineContext *context) {
    const char *pin = context->run->sides.policy->pin, *repo = context->run->sides.repo;
    if (!same(context->pin, context_base(context)) || g_str_has_prefix(context->pin, pin))
        return false;
    g_autofree char *name =
        g_str_has_prefix(pin, "refs/tags/") ? g_strdup(pin) : g_strconcat("refs/tags/", pin, NULL);
    g_autofree char *tag = git_resolve(repo, name, NULL), *local = git_resolve(repo, pin, NULL);
    return local && !tag;
}

/* Why drift cannot be known, or NULL. */
static char *lack_of_drift(const BaselineContext *context, const Report *report) {
    const char *pin = context->run->sides.policy->pin;
    if (!pin)
        return g_strdup("there is no `pin`");
    if (!context->pin)
        return g_strdup_printf("the pin `%s` was not found", pin);
    if (pin_follows_base(context))
        return g_strdup_printf("the pin `%s` is no tag, and moves with the base", pin);
    if (!records_reach_pin(context)) {
        /* Nothing can have drifted before the first merge. */
        g_auto(GStrv) changed = context_changed_since(context, context->pin);
        return changed && !*changed ? NULL : g_strdup_printf("no record leads back to `%s`", pin);
    }
    const char *suite = unrecorded_suite(context);
    if (suite)
        return g_strdup_printf("suite `%s` has no records", suite);
    const Comparison *row = row_with_lost_drift(context, report);
    g_autofree char *path = row ? row_id_path(&row->series.id) : NULL;
    return path ? g_strdup_printf("the records of `%s` do not link it to `%s`", path, pin) : NULL;
}

/* Records may be lacking because of the base, the config or the workflow, or the head may bring them. */
static bool may_bring_records(Run *run, const Report *report) {
    char *const places[] = {".github", run->sides.config_path, NULL}, *const store[] = {BASELINES_FOLDER,
                                                                                        NULL};
    /* The working tree's own records have been read already. */
    bool adds_records = !run->sides.changes && globs_match_any(store, run_changed_files(run));
    return adds_records || run->sides.policy_borrows ||
           issues_find(report->issues, ISSUE_BASE_BROKEN, NULL) ||
           globs_match_any(places, run_changed_files(run));
}

/* Drift that was to be gated and is unknown is no pass, unless this is the change that sets it right. */
static void note_unknown_drift(const BaselineContext *context, const char *cause, Report *report) {
    const Sides *sides = &context->run->sides;
    bool is_mended = context->head_moves_pin || !sides->plans[SIDE_HEAD]->fail_drift ||
                     (context->pin && may_bring_records(context->run, report));
    issues_printf(report->issues, is_mended ? ISSUE_SETTING_IDLE : ISSUE_SETTING_UNMATCHED,
                  "`on-drift: fail` cannot be applied: %s.", cause);
}

/* What was merged after the newest record may be the cure, or the drift itself. */
static void close_gap(const BaselineContext *context, Report *report) {
    const Plan *policy = context->run->sides.policy;
    bool is_gated = policy->fail_drift && policy->pin;
    /* One who has set no pin hears of a gap only where it may hold the cure. */
    if (!policy->pin && !has_drifted(report))
        return;
    /* Against baselines, the newest record is of the base. */
    const char *gap =
        has_drift_figure(report) && report->against == AGAINST_BASE ? start_of_gap(context) : NULL;
    if (!gap || (is_gated && measure_gap(context, gap, report)))
        return;
    issues_printf(report->issues, ISSUE_BASELINES,
                  "Drift leaves out what was merged after `%.7s`, the newest record.", gap);
    if (is_gated)
        note_unknown_drift(context, "the base could not be measured beside the newest record", report);
}

/* Names the rows that are measured from a later commit than the rest: those that drifted, up to a few. */
static void note_later_starts(const BaselineContext *context, const DriftStart *start, Report *report) {
    enum { MOST_NAMED = 3 };
    Stored stored = context_stored(context);
    g_autofree RecordedSeries **matches = baseline_match(&stored, report);
    unsigned named = 0, others = 0;
    for (size_t i = 0; i < report->comparisons->len; i++) {
        const Comparison *row = report_at(report, i);
        if (!matches[i] || isnan(row->baseline.drift))
            continue;
        unsigned from = drift_since(context->timeline, matches[i], start).from;
        if (from == start->commit)
            continue;
        if (!row->baseline.drifted || named++ >= MOST_NAMED) {
            others++;
            continue;
        }
        g_autofree char *path = row_id_path(&row->series.id);
        issues_printf(report->issues, ISSUE_BASELINES,
                      "The drift of `%s` is measured from `%.7s`, because its records lead no further back.",
                      path, timeline_commit(context->timeline, from)->id);
    }
    if (others > 0)
        issues_printf(report->issues, ISSUE_BASELINES,
                      "Some benchmarks have no records that lead back so far, and their drift starts later. "
                      "`benchgate history` shows where.");
}

static void explain_drift(const BaselineContext *context, Report *report) {
    DriftStart start = drift_start_of_change(context->timeline, context->pin);
    g_autofree char *from = drift_start_describe(context->timeline, &start);
    g_autofree char *limit = percent_format(context->run->sides.policy->drift_limit);
    issues_printf(
        report->issues, ISSUE_BASELINES,
        "Drift is the total change since %s, this one included. Its limit is %s.%s", from, limit,
        start.is_pinned ? "" : " A regression that came with a single commit does not count towards it.");
    if (has_drifted(report))
        issues_printf(
            report->issues, ISSUE_BASELINES, "%s",
            start.is_pinned
                ? "To allow the drift, move `pin` in the config to a later commit."
                : "Drift past the limit is only a warning, and earlier merges may have caused all of it. "
                  "`benchgate history` shows how it grew. To start afresh, tag a release or set `pin` in "
                  "the config.");
    if (!start.is_pinned)
        note_later_starts(context, &start, report);
}

void drift_settle(const BaselineContext *context, Report *report) {
    const Run *run = context->run;
    const Plan *policy = run->sides.policy;
    close_gap(context, report);
    if (context->timeline && has_drift_figure(report))
        explain_drift(context, report);
    if (context->is_lacking && policy->fail_drift && policy->pin) {
        issues_add(report->issues, &(Issue){ISSUE_DRIFT_UNREAD});
        return;
    }
    bool is_wanted = policy->fail_drift || (context->pin && context_has_records(context));
    /* A command of the user's own is none of the config's suites. */
    if (!is_wanted || run->suites->len == 0 || (run->options.flags && run->options.flags->command))
        return;
    g_autofree char *cause = lack_of_drift(context, report);
    if (cause && policy->fail_drift)
        note_unknown_drift(context, cause, report);
    else if (cause)
        issues_printf(report->issues, ISSUE_BASELINES, "There is no drift figure yet: %s.", cause);
}
