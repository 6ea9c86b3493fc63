#include "trend/baseline.h"

#include "judge/judge.h"
#include "judge/log_ratio.h"
#include "stats/distribution.h"
#include "stats/summary.h"
#include "trend/drift_start.h"
#include "trend/steps.h"

enum { SPARKLINE_POINTS = 15 };

RecordedSeries **baseline_match(const Stored *stored, const Report *report) {
    size_t count = report->comparisons->len;
    g_autofree RecordRow *rows = g_new0(RecordRow, count);
    g_autoptr(GPtrArray) former_paths = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < count; i++) {
        const Series *series = &report_at(report, i)->series;
        char *was = series_former_path(series);
        g_ptr_array_add(former_paths, was);
        rows[i] = (RecordRow){series->id, was};
    }
    return timeline_match(stored->timeline, report->variant, rows, count, stored->renames);
}

/* Adds a base sample for each recent job on `machine` since the series' last step, and gives the last one's
 * point, or NULL. */
static const RecordedValue *add_recent_jobs(const Timeline *timeline, const RecordedSeries *recorded,
                                            unsigned machine, double rate, Series *series) {
    g_autoptr(GArray) steps = g_array_new(false, false, sizeof(HistoryStep));
    steps_find(timeline, recorded, rate, steps);
    unsigned since = steps->len ? g_array_index(steps, HistoryStep, steps->len - 1).after : 0;
    size_t first = recorded->points->len;
    for (size_t jobs = 0; first > 0 && jobs < BASELINE_MOST; first--) {
        const RecordedValue *point = recorded_point(recorded, first - 1);
        if (timeline_commit(timeline, point->commit)->position < since)
            break;
        jobs += point->machine == machine;
    }
    const RecordedValue *last = NULL;
    for (size_t i = first; i < recorded->points->len; i++) {
        if (recorded_point(recorded, i)->machine != machine)
            continue;
        last = recorded_point(recorded, i);
        series_add(series, SIDE_BASE, (Sample){last->value, recorded->rounding});
    }
    return last;
}

/* A job's processes share its luck, so together they are one sample. A flag must hold in all of them. */
static Sample fold_head(const Series *series) {
    size_t count = series_count(series, SIDE_HEAD);
    if (count == 0)
        return (Sample){series->warm_up[SIDE_HEAD]};
    g_autofree double *values = g_new0(double, count);
    for (size_t i = 0; i < count; i++)
        values[i] = series_sample(series, SIDE_HEAD, i).value;
    sort_numbers(values, count);
    return (Sample){series->role == ROLE_CHECK ? values[0] : median_of(values, count),
                    series_sample(series, SIDE_HEAD, 0).rounding};
}

/* Its history goes on, since links compare like with like, but the values are of other work. */
static bool has_other_parameters(const RecordedSeries *recorded, const Series *series) {
    guint64 then = recorded->series.id.parameters, now = series->id.parameters;
    return then && now && then != now;
}

/* Replaces the samples of every row with one for each job. */
static void set_against_records(const Stored *stored, Report *report) {
    g_autofree char *class = machine_class(&report->machine);
    unsigned machine = timeline_machine_index(stored->timeline, class);
    double rate = steps_point_rate(stored->timeline, 0);
    report->against = AGAINST_BASELINE;
    g_autofree RecordedSeries **matches = baseline_match(stored, report);

    for (size_t i = 0; i < report->comparisons->len; i++) {
        Series *series = &report_at(report, i)->series;
        const RecordedSeries *recorded = matches[i];
        Sample head = fold_head(series);
        series->paired = false;
        g_array_set_size(series->samples[SIDE_HEAD], 0);
        if (series->status[SIDE_HEAD] == STATUS_OK && !isnan(head.value))
            series_add(series, SIDE_HEAD, head);
        if (!recorded || has_other_parameters(recorded, series) ||
            !add_recent_jobs(stored->timeline, recorded, machine, rate, series))
            continue;
        /* The records say what a row is, so that the head cannot turn it into another kind or rename it. */
        series->status[SIDE_BASE] = STATUS_OK;
        series->better = recorded->series.better;
        series->role = recorded->series.role;
        if (!same(recorded->series.id.name, series->id.name) ||
            !same(recorded->series.id.suite, series->id.suite)) {
            replace_string(&series->former_suite, g_strdup(recorded->series.id.suite));
            replace_string(&series->former_name, g_strdup(recorded->series.id.name));
        }
    }
    judge_report(report, stored->timeline->plan);
}

/* The row's own change, which follows the series' last point. With no base beside it, that is its change from
 * the last job on the same machine class, less what the series has moved since. */
static Drift change_of_row(const Comparison *row, const RecordedSeries *recorded, const double *levels,
                           unsigned machine) {
    const Series *series = &row->series;
    size_t jobs = series_count(series, SIDE_BASE), last = recorded->points->len - 1, point = last;
    if (series->paired || jobs == 0 || isnan(row->head))
        return drift_of_change(paired_change_of(series));
    while (point > 0 && recorded_point(recorded, point)->machine != machine)
        point--;
    double log_ratio = log_ratio_of_values(recorded_point(recorded, point)->value, row->head) -
                       log_ratio_of_values(levels[point], levels[last]);
    return (Drift){log_ratio, role_is_exact(series->role) ? fmax(row->noise, 0) : row->noise,
                   fmax(1, jobs - 1.0)};
}

/* The rows of `gap`, by their series. */
static GHashTable *index_by_recorded(const Stored *stored, const Report *gap) {
    GHashTable *index = g_hash_table_new(NULL, NULL);
    g_autofree RecordedSeries **matches = gap ? baseline_match(stored, gap) : NULL;
    for (size_t i = 0; gap && i < gap->comparisons->len; i++)
        g_hash_table_insert(index, matches[i], &report_at(gap, i)->series);
    return index;
}

/* A copy of the points up to where `gap` starts, or NULL if the series has none there. */
static GArray *points_before(const Timeline *timeline, const RecordedSeries *recorded, const Report *gap) {
    unsigned last = recorded_point_of(timeline, recorded, recorded->points->len,
                                      timeline_commit_index(timeline, gap->revisions[SIDE_BASE].commit));
    return last == NO_INDEX ? NULL : g_array_set_size(g_array_copy(recorded->points), last + 1);
}

/* The part of a row's drift that the gate has shown, or shows now, as one change's regression. */
static double drift_already_shown(const Timeline *timeline, const RecordedSeries *recorded, unsigned from,
                                  const Comparison *row, Drift own) {
    g_autoptr(GArray) steps = g_array_new(false, false, sizeof(HistoryStep));
    steps_find(timeline, recorded, steps_point_rate(timeline, STEPS_LEAST_COMMITS), steps);
    bool is_step = row->verdict == VERDICT_REGRESSED || row->verdict == VERDICT_IMPROVED;
    return drift_in_single_commits(timeline, steps, from) + (is_step ? own.log_ratio : 0);
}

void baseline_fill_trends(const Stored *stored, Report *report, const Report *gap) {
    g_autoptr(GHashTable) merged = index_by_recorded(stored, gap);
    const Timeline *timeline = stored->timeline;
    g_autofree char *class = machine_class(&report->machine);
    double rate = judge_row_rate(report, timeline->plan), limit = timeline->plan->drift_limit;
    DriftStart start = drift_start_of_change(timeline, stored->pin);
    g_autofree RecordedSeries **matches = baseline_match(stored, report);

    for (size_t i = 0; i < report->comparisons->len; i++) {
        Comparison *row = report_at(report, i);
        BaselineDelta *delta = &row->baseline;
        const RecordedSeries *recorded = matches[i];
        if (!recorded || !recorded_is_own(recorded))
            continue;
        const Series *since = gap ? g_hash_table_lookup(merged, recorded) : NULL;
        g_autoptr(GArray) earlier = since ? points_before(timeline, recorded, gap) : NULL;
        RecordedSeries shortened = {recorded->series, recorded->rounding, earlier};
        recorded = earlier ? &shortened : recorded;
        RowRules rules = judge_row_rules(report, i, timeline->plan);
        g_autofree double *levels = recorded_levels(timeline, recorded);
        Drift own = change_of_row(row, recorded, levels, timeline_machine_index(timeline, class));
        if (earlier)
            own = drift_extend(own, drift_of_change(paired_change_of(since)));
        SeriesDrift before = drift_since(timeline, recorded, &start);
        Drift drift = drift_extend(before.drift, own);
        drift_describe(drift, &delta->drift, &delta->drift_low, &delta->drift_high);
        delta->drifted = drift_is_past(drift, &rules, row->head, limit, rate);
        if (delta->drifted && !start.is_pinned) {
            double shown = drift_already_shown(timeline, recorded, before.from, row, own);
            delta->drifted =
                drift_is_past(drift_without(drift, shown, rules.better), &rules, row->head, limit, rate);
        }
        size_t count = MIN(recorded->points->len, SPARKLINE_POINTS);
        double last = levels[recorded->points->len - 1],
               head = last > 0 ? last * exp(own.log_ratio) : row->head;
        g_clear_pointer(&delta->history, g_array_unref);
        delta->history = g_array_new(false, false, sizeof(double));
        g_array_append_vals(delta->history, levels + recorded->points->len - count, count);
        if (isfinite(head))
            g_array_append_val(delta->history, head);
    }
}

void baseline_fill(const Stored *stored, Report *report, const Report *alone) {
    g_autoptr(Report) jobs = report_new();
    jobs->variant = g_strdup(report->variant);
    jobs->shards = report->shards;
    machine_copy(&jobs->machine, &report->machine);
    for (size_t i = 0; i < report->comparisons->len; i++) {
        const Series *row = &report_at(report, i)->series,
                     *source = &report_at(alone ? alone : report, i)->series;
        Series *copy = &report_add_like(jobs, row)->series;
        copy->status[SIDE_HEAD] = source->status[SIDE_HEAD];
        series_add(copy, SIDE_HEAD, fold_head(source));
    }
    set_against_records(stored, jobs);
    for (size_t i = 0; i < report->comparisons->len; i++) {
        const Comparison *found = report_at(jobs, i);
        BaselineDelta *delta = &report_at(report, i)->baseline;
        delta->records = series_count(&found->series, SIDE_BASE);
        if (delta->records == 0 || isnan(found->head))
            continue;
        bool is_exact = isnan(found->low) && !(found->caveats & CAVEAT_UNTESTED);
        bool is_tested = delta->records >= BASELINE_FEWEST;
        delta->value = found->base;
        delta->change = found->change;
        if (!is_exact && !is_tested)
            continue;
        delta->low = is_exact ? found->change : found->low;
        delta->high = is_exact ? found->change : found->high;
        /* The records have the luck of their own builds. */
        delta->verdict = report_at(report, i)->caveats & CAVEAT_MOVED ? VERDICT_INCONCLUSIVE : found->verdict;
    }
    baseline_fill_trends(stored, report, NULL);
}

/* The records cannot show a slow spell that none of their jobs met. It would slow every benchmark, so a
 * failure stands if most others are unmoved; otherwise it needs a long record or a gross change, and a
 * stricter test. */
static bool could_be_the_machine(const Report *report, const Comparison *row, const Plan *plan) {
    size_t others = 0, unmoved = 0, jobs = series_count(&row->series, SIDE_BASE);
    if (role_is_exact(row->series.role) || row->series.role == ROLE_PEAK_MEMORY || isnan(row->change))
        return false;
    for (size_t i = 0; i < report->comparisons->len; i++) {
        const Comparison *other = report_at(report, i);
        if (other->series.role != ROLE_MEASURE || !same(other->series.id.unit, row->series.id.unit) ||
            isnan(other->change) || same(other->series.id.name, row->series.id.name))
            continue;
        others++;
        unmoved += log_ratio_of_change(other->change, row->better) < log1p(row->threshold);
    }
    if (others > 0 && 2 * unmoved >= others && !(row->caveats & CAVEAT_UNTESTED))
        return false;
    double log_ratio = log_ratio_of_change(row->change, row->better),
           error = row->noise * sqrt((1 + 1.0 / jobs) / 2);
    double p = error > 0 ? student_tail((log_ratio - log1p(row->threshold)) / error, jobs - 1) : 0;
    return (jobs < BASELINE_MOST && log_ratio < log1p(plan->gross_change) - 1e-9) ||
           p > judge_row_rate(report, plan) / 10;
}

static Sample newest_record(const Series *series) {
    return series_sample(series, SIDE_BASE, series_count(series, SIDE_BASE) - 1);
}

bool baseline_fails_clearly(const Stored *stored, const Report *report) {
    const Plan *plan = stored->timeline->plan;
    bool has_failure = false;
    for (size_t i = 0; i < report->comparisons->len; i++) {
        const Comparison *row = report_at(report, i);
        has_failure |= row->blocking;
        if (!row->blocking || row->verdict != VERDICT_REGRESSED)
            continue;
        RowRules rules = judge_row_rules(report, i, plan);
        LogRatio since_last =
            log_ratio_between(newest_record(&row->series), series_sample(&row->series, SIDE_HEAD, 0), &rules);
        if (series_count(&row->series, SIDE_BASE) < BASELINE_FEWEST ||
            since_last.value <= log1p(rules.threshold) || could_be_the_machine(report, row, plan))
            return false;
    }
    return has_failure;
}

/* What a process of the head costs on average. Unlike the median, it shows a slowdown in only a few. */
static Sample mean_of_head(const Comparison *row) {
    const Series *series = &row->series;
    size_t count = series_count(series, SIDE_HEAD);
    double sum = 0, power = worse_sign(row->better);
    for (size_t i = 0; i < count; i++)
        sum += pow(series_sample(series, SIDE_HEAD, i).value, power);
    return count ? (Sample){pow(sum / count, power), series_sample(series, SIDE_HEAD, 0).rounding}
                 : (Sample){NAN};
}

static bool follows_the_machine(const Comparison *row) {
    return series_is_speed(&row->series) && !role_is_exact(row->series.role) && !isnan(row->change);
}

/* How much faster than its records the middle benchmark ran, as a log ratio; or 0. That may be the machine.
 */
static double gain_of_job(const Report *report) {
    g_autofree double *gains = g_new(double, report->comparisons->len + 1);
    size_t count = 0;
    for (size_t i = 0; i < report->comparisons->len; i++) {
        const Comparison *row = report_at(report, i);
        if (row->gated && follows_the_machine(row))
            gains[count++] = -log_ratio_of_change(row->change, row->better);
    }
    return fmax(0, median_of(gains, count));
}

/* Why the records cannot clear this row, or NULL. `mean` is that of the head's processes. */
static const char *doubt_about(const Comparison *row, const RowRules *rules, Sample mean, double gain) {
    const Series *series = &row->series;
    if (row->blocking)
        return "looks worse than its records";
    if (series->guess && !rules->ignored &&
        fabs(log_ratio_of_change(row->change, row->better)) > log1p(rules->threshold))
        return "has moved, and may have been misread";
    /* A rate may fall while the time that it seems to follow stays. */
    bool may_be_gated =
        row->gated || (series->role == ROLE_DERIVED && !rules->ignored && rules->better != BETTER_UNKNOWN);
    if (!may_be_gated || series->status[SIDE_HEAD] != STATUS_OK)
        return NULL;
    if (series_count(series, SIDE_BASE) < BASELINE_FEWEST)
        return "has too few records since it or its parameters last changed";
    if (series->role == ROLE_CHECK)
        return NULL;
    if (row->doubtful)
        return "varies too much from job to job for its records to settle it";
    /* The older records are of other code, and a speed-up since then must not cover for the head. */
    double limit = log_ratio_limit(rules, row->base);
    double since_last =
        fmax(log_ratio_between(newest_record(series), mean, rules).value,
             log_ratio_between(newest_record(series), series_sample(series, SIDE_HEAD, 0), rules).value);
    if (since_last > limit)
        return "looks worse than its newest record";
    if (follows_the_machine(row) && (gain > limit || since_last + gain > limit))
        return "ran in a job that was faster than the recorded ones, which could hide a slowdown";
    return NULL;
}

char *baseline_judge(const Stored *stored, Report *report) {
    size_t count = report->comparisons->len;
    g_autofree Sample *means = g_new(Sample, count);
    for (size_t i = 0; i < count; i++)
        means[i] = mean_of_head(report_at(report, i));
    set_against_records(stored, report);
    double gain = gain_of_job(report);
    char *reason = NULL;
    for (size_t i = 0; i < count; i++) {
        Comparison *row = report_at(report, i);
        row->baseline.records = series_count(&row->series, SIDE_BASE);
        row->baseline.value = row->base;
        RowRules rules = judge_row_rules(report, i, stored->timeline->plan);
        const char *doubt = reason ? NULL : doubt_about(row, &rules, means[i], gain);
        if (doubt) {
            g_autofree char *path = row_id_path(&row->series.id);
            reason = g_strdup_printf("`%s` %s", path, doubt);
        }
    }
    return reason;
}

static void add_baseline(GArray *baselines, const Timeline *timeline, const RecordedSeries *recorded,
                         unsigned machine, double rate) {
    const Series *row = &recorded->series;
    Series jobs;
    series_init(&jobs, &row->id, row->better, row->role);
    const RecordedValue *last = add_recent_jobs(timeline, recorded, machine, rate, &jobs);
    size_t count = series_count(&jobs, SIDE_BASE);
    g_autofree double *values = g_new0(double, count + 1);
    for (size_t i = 0; i < count; i++)
        values[i] = series_sample(&jobs, SIDE_BASE, i).value;
    if (last) {
        double value = typical_value(&jobs, SIDE_BASE);
        Baseline baseline = {row_id_copy(&row->id),
                             g_strdup(timeline->machines->pdata[machine]),
                             g_strdup(timeline_commit(timeline, last->commit)->id),
                             count,
                             value,
                             value != 0 ? sqrt(variance_of(values, count)) / fabs(value) : NAN};
        g_array_append_val(baselines, baseline);
    }
    series_clear(&jobs);
}

GArray *baselines_of_timeline(const Timeline *timeline) {
    GArray *baselines = baselines_new();
    double rate = steps_point_rate(timeline, 0);
    for (unsigned machine = 0; machine < timeline->machines->len; machine++)
        for (size_t i = 0; i < timeline->series->len; i++)
            if (recorded_is_own(timeline->series->pdata[i]))
                add_baseline(baselines, timeline, timeline->series->pdata[i], machine, rate);
    return baselines;
}
