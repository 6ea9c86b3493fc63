#include "profile/explain.h"

#include "base/text.h"
#include "judge/log_ratio.h"
#include "judge/pairing.h"
#include "measure/launch.h"
#include "profile/profiler.h"
#include "profile/rank.h"
#include "sys/cancel.h"

enum {
    MOST_PROFILES = 3,
    /* On each side; a function that holds half the time is then placed within about 1%. */
    ENOUGH_SAMPLES = 4000,
    FEWEST_SAMPLES = 30,
    MOST_PASSES = 12,
    MOST_SECONDS = 30, /* after which no further pass begins */
};

/* One benchmark to explain. */
typedef struct {
    const RunnerPair *pair;
    const Comparison *row;
    const char *profile; /* or NULL for perf */
    Stacks *sides[SIDE_COUNT];
} Case;

static void case_clear(Case *subject) {
    for (Side side = 0; side < SIDE_COUNT; side++)
        stacks_free(subject->sides[side]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Case, case_clear)

static double log_ratio_of(const Comparison *row) {
    return log_ratio_of_change(row->change, row->better);
}

static bool has_speeds(const Comparison *row) {
    return series_is_speed(&row->series) && row->better != BETTER_UNKNOWN && row->base > 0 && row->head > 0;
}

static const Runner *base_runner(const Case *subject) {
    return subject->pair->runners[SIDE_BASE];
}

static bool sample_side(Case *subject, Side side, GError **error) {
    const Runner *runner = subject->pair->runners[side];
    const Result *result = series_result(&subject->row->series, side, runner->first);
    g_autoptr(GPtrArray) selectors = result && runner_can_select(runner) ? g_ptr_array_new() : NULL;
    if (selectors)
        g_ptr_array_add(selectors, (char *)result_selector(result));
    g_auto(Launch) launch = {0};
    if (!launch_init(&launch, runner, selectors, 0, error) || !launch_prepare(&launch, runner, error))
        return false;
    if (!subject->sides[side])
        subject->sides[side] = stacks_new(runner->build->path, runner->dir);
    const Runner *base = base_runner(subject);
    double seconds = base->first_seconds / (selectors ? g_hash_table_size(base->first->benchmarks) : 1);
    Subject target = {&launch.command, fmax(seconds, 1e-3), runner->scratch};
    return subject->profile ? custom_sample(subject->profile, &target, subject->sides[side], error)
                            : perf_sample(&target, subject->sides[side], error);
}

static double fewer_samples(const Case *subject) {
    return fmin(subject->sides[SIDE_BASE]->total, subject->sides[SIDE_HEAD]->total);
}

static bool sample_both(Case *subject, double budget, GError **error) {
    double started = clock_seconds();
    for (int pass = 0; pass < MOST_PASSES; pass++) {
        if (!sample_side(subject, pass % 2, error) || !sample_side(subject, !(pass % 2), error))
            return false;
        if (fewer_samples(subject) >= ENOUGH_SAMPLES ||
            clock_seconds() - started > fmin(budget, MOST_SECONDS))
            break;
    }
    return fewer_samples(subject) >= (subject->profile ? 1e-9 : FEWEST_SAMPLES) ||
           fail(error, "There is no profile, since the benchmark used too little CPU time to sample.");
}

static const Comparison *cpu_row(const Case *subject, const Report *report) {
    for (size_t i = 0; i < subject->pair->row_count; i++) {
        const Comparison *row = report_at(report, subject->pair->first_row + i);
        if (row->series.role == ROLE_PROCESS_CPU && has_speeds(row))
            return row;
    }
    return NULL;
}

/* How much longer the head takes over what was sampled, for equal work. The rounds know that better than the
 * samples do, and where a harness runs slower code fewer times only they know it. */
static double work_ratio(Case *subject, Report *report) {
    const Runner *runner = base_runner(subject);
    const Comparison *row = subject->row, *cpu = subject->profile ? NULL : cpu_row(subject, report);
    double measured = exp(log_ratio_of(row));
    if (cpu && row->verdict == VERDICT_REGRESSED && cpu->head - cpu->base < (row->head - row->base) / 2 &&
        log_ratio_of(cpu) < log_ratio_of(row) / 2)
        issues_printf(report->issues, ISSUE_PROFILE,
                      "Most of the extra time is not CPU time: the head waits more, or does less in "
                      "parallel, and `perf` shows neither.");
    if (runner->is_timed)
        return cpu ? cpu->head / cpu->base : measured;
    bool ran_alone = runner_can_select(runner) || g_hash_table_size(runner->first->benchmarks) == 1;
    if (rank_focus(subject->sides, row->series.id.name, ran_alone))
        return measured;
    bool calibrates = runner->harness && runner->harness->calibrates;
    double sampled = subject->sides[SIDE_HEAD]->total / subject->sides[SIDE_BASE]->total;
    if (!ran_alone) {
        issues_printf(report->issues, ISSUE_PROFILE,
                      "The profile covers the whole suite. With `only`, it would cover one benchmark.");
        return sampled;
    }
    /* A time that is a good part of the process's own is of work done once, beside work that did not grow. */
    double part = same(row->series.id.unit, "s") ? row->base / runner->first_seconds : 0;
    if (calibrates || part < 0.05 || sampled < pow(measured, part / 2))
        return measured;
    return CLAMP(sampled, fmin(measured, 1 + (measured - 1) * fmin(part, 1)), fmax(measured, 1));
}

static bool has_line(const Frame *frame, G_GNUC_UNUSED const void *data) {
    return frame->line > 0;
}

static void advise_on_perf(const Case *subject, Report *report) {
    const Stacks *head = subject->sides[SIDE_HEAD];
    if (base_runner(subject)->policy->needs_gpu && !base_runner(subject)->policy->trace_gpu)
        issues_printf(report->issues, ISSUE_PROFILE,
                      "The profile is of the CPU. `trace-gpu: true` ranks the GPU's kernels.");
    else if (stacks_weight_where(head, frame_is_own, NULL) < head->total / 20)
        issues_printf(
            report->issues, ISSUE_PROFILE,
            "`perf` could name little of the project's own code. Keep its symbols. For Python, Java or .NET, "
            "give the suite a `profile` command.");
    else if (stacks_weight_where(head, has_line, NULL) == 0)
        issues_printf(report->issues, ISSUE_PROFILE,
                      "Build with `-g` for the profile to show files, lines and inlined functions. For Go, "
                      "build with `go test -c` and run that program.");
}

static bool profile_on_cpu(Case *subject, const Plan *policy, Report *report, GError **error) {
    if (!sample_both(subject, policy->budget, error))
        return false;
    double ratio = work_ratio(subject, report);
    rank_functions(subject->sides, ratio,
                   report_add_profile(report, subject->row->series.id.suite, subject->row->series.id.name));
    if (!subject->profile)
        advise_on_perf(subject, report);
    return true;
}

static bool has_profile(const Report *report, const char *suite, const char *name) {
    for (size_t i = 0; i < report->profiles->len; i++) {
        const Profile *profile = report->profiles->pdata[i];
        if (same(profile->suite, suite) && same(profile->name, name))
            return true;
    }
    return false;
}

/* False if the GPU's work does not account for the row, which is then for a profile of the CPU. */
static bool profile_on_gpu(const Case *subject, Report *report) {
    const Runner *runner = base_runner(subject);
    const Comparison *total = gpu_time_row(report, subject->row->series.id.suite);
    bool calibrates = total && total->series.role == ROLE_DETAIL;
    if (!total || (!runner->is_traced && !calibrates && log_ratio_of(total) <= log1p(total->threshold) / 2))
        return runner->is_traced;
    bool is_whole = g_hash_table_size(runner->first->benchmarks) == 1;
    if (!has_profile(report, total->series.id.suite, total->series.id.name))
        rank_kernels(report, total->series.id.suite,
                     calibrates && is_whole ? exp(log_ratio_of(subject->row)) : NAN,
                     report_add_profile(report, total->series.id.suite, total->series.id.name));
    return true;
}

/* Regressions come before any other row, the largest first. */
static int compare_cases(gconstpointer a, gconstpointer b) {
    const Comparison *rows[] = {((const Case *)a)->row, ((const Case *)b)->row};
    double keys[2];
    for (int i = 0; i < 2; i++)
        keys[i] = (rows[i]->verdict == VERDICT_REGRESSED ? 4 * LOG_RATIO_INFINITE : 0) +
                  (rows[i]->series.role == ROLE_PROCESS_CPU ? -LOG_RATIO_INFINITE : 0) +
                  fmax(log_ratio_of(rows[i]), -1);
    return (keys[0] < keys[1]) - (keys[0] > keys[1]);
}

static GArray *find_cases(const GArray *pairs, const Report *report, const ExplainOptions *options) {
    GArray *cases = g_array_new(false, false, sizeof(Case));
    for (size_t i = 0; i < pairs->len; i++) {
        const RunnerPair *pair = &g_array_index(pairs, RunnerPair, i);
        const Runner *head = pair->runners[SIDE_HEAD];
        const char *profile = head->policy->profile ? head->policy->profile : head->suite->profile;
        /* A profile would be of the load generator. */
        bool is_served = head->service || (pair->runners[SIDE_BASE] && pair->runners[SIDE_BASE]->service);
        for (size_t j = 0; pair->runners[SIDE_BASE] && !is_served && j < pair->row_count; j++) {
            const Comparison *row = report_at(report, pair->first_row + j);
            if (row->gated && (row->verdict == VERDICT_REGRESSED || options->always) &&
                (has_speeds(row) || (head->is_traced && isfinite(row->change))))
                g_array_append_val(cases, ((Case){pair, row, options->profile ? options->profile : profile}));
        }
    }
    g_array_sort(cases, compare_cases);
    return cases;
}

void explain_regressions(const Run *run, const ExplainOptions *options, Report *report) {
    const Plan *policy = run->sides.policy;
    if (!options->always && !policy->explain)
        return;
    g_autoptr(GArray) cases = find_cases(run->pairs, report, options);
    if (options->always && cases->len == 0)
        issues_printf(
            report->issues, ISSUE_PROFILE,
            "There is no profile, since no time or rate was measured on both sides, other than a server's.");
    for (size_t i = 0; i < cases->len && report->profiles->len < MOST_PROFILES; i++) {
        g_auto(Case) subject = g_array_index(cases, Case, i);
        const Series *series = &subject.row->series;
        if (i > 0 && subject.row->verdict != VERDICT_REGRESSED)
            return;
        if (has_profile(report, series->id.suite, series->id.name) || profile_on_gpu(&subject, report))
            continue;
        g_autofree char *name = text_printable(series->id.name, 100);
        progress_say(run->options.progress, true, "Profiling %s", name);
        g_autoptr(GError) problem = NULL;
        if (!profile_on_cpu(&subject, policy, report, &problem)) {
            issues_printf(report->issues, ISSUE_PROFILE, "%s",
                          cancel_check(NULL) ? problem->message : "Profiling was interrupted.");
            return;
        }
    }
}
