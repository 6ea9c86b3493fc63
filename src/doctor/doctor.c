#include "doctor/doctor.h"

#include "base/file.h"
#include "base/text.h"
#include "config/config.h"
#include "git/git.h"
#include "judge/layouts.h"
#include "render/terminal.h"

enum { USUAL_ROUNDS = 20, LOAD_MICROSECONDS = 300000 };

/* The first line of /proc/stat: user, nice, system, idle, iowait, irq, softirq and steal. */
static void count_ticks(const char *stat, double *busy, double *all) {
    enum { IDLE = 3, IOWAIT = 4, FIELDS = 8 };
    char *at = strchrnul(stat, ' ');
    for (int field = 0; field < FIELDS; field++) {
        double ticks = g_ascii_strtod(at, &at);
        *all += ticks;
        *busy += field == IDLE || field == IOWAIT ? 0 : ticks;
    }
}

void doctor_check_load(const char *before, const char *after, Diagnosis *diagnosis) {
    double busy[2] = {0}, all[2] = {0};
    count_ticks(before, &busy[0], &all[0]);
    count_ticks(after, &busy[1], &all[1]);
    double share = (busy[1] - busy[0]) / fmax(all[1] - all[0], 1);
    if (share > 0.25)
        notes_add(diagnosis->remarks,
                  "The machine is busy: other work took %.0f%% of its processors. A verdict will take more "
                  "rounds, but this causes no false alarms.",
                  100 * share);
}

static void watch_load(Diagnosis *diagnosis) {
    g_autofree char *before = file_read_text("/proc/stat", LIMIT_CONFIG_BYTES, NULL);
    g_usleep(LOAD_MICROSECONDS);
    g_autofree char *after = file_read_text("/proc/stat", LIMIT_CONFIG_BYTES, NULL);
    if (before && after)
        doctor_check_load(before, after, diagnosis);
}

static bool differs_from_itself(const Comparison *row) {
    return row->blocking || (row->gated && row->verdict == VERDICT_IMPROVED && row->rounds >= USUAL_ROUNDS &&
                             fabs(row->change) > 2 * row->threshold);
}

static bool fails(const Comparison *row) {
    return row->verdict == VERDICT_FAILED && !row->blocking;
}

static bool lacks_direction(const Comparison *row) {
    return row->better == BETTER_UNKNOWN && row->series.role == ROLE_MEASURE && isfinite(row->head) &&
           !(row->caveats & CAVEAT_IGNORED);
}

static bool has_two_speeds(const Comparison *row) {
    return row->caveats & CAVEAT_TWO_SPEEDS;
}

static bool is_rounded(const Comparison *row) {
    return row->caveats & CAVEAT_ROUNDED;
}

static bool is_past_limit(const Comparison *row) {
    return row->limit.state == LIMIT_ALREADY_PAST;
}

static bool is_near_limit(const Comparison *row) {
    return row->limit.state == LIMIT_UNSURE;
}

static bool has_few_requests(const Comparison *row) {
    return row->series.role == ROLE_SPARSE_PERCENTILE;
}

static const struct {
    bool (*shows)(const Comparison *row);
    bool is_problem;
    const char *meaning, *cure;
} symptoms[] = {
    {differs_from_itself, true, "The same code differed from itself",
     "Look for state that the sides share, or for a result that depends on its folder or on the order of "
     "runs."},
    {fails, true, "A benchmark fails, so it is not gated", "Fix it or remove it."},
    {lacks_direction, false, "Nothing says which way is better, so it is not gated",
     "Add a rule with `better: lower` or `better: higher`."},
    {has_two_speeds, false, "A benchmark flips between two speeds", "That takes many more rounds to settle."},
    {is_rounded, false, "A value is printed too coarsely to reach a verdict", "Print more digits."},
    {is_past_limit, false, "A value is past its limit already",
     "It fails only if it gets worse by more than the threshold."},
    {is_near_limit, false, "A value is so close to its limit that noise could hide which side it is on",
     "Give the limit more room, or runs will be inconclusive."},
    {has_few_requests, false, "A percentile rests on too few requests, so it is not gated",
     "Run the load for longer."},
};

static void check_rows(Diagnosis *diagnosis) {
    const Report *report = diagnosis->report;
    bool has_gated = false;
    for (size_t s = 0; s < G_N_ELEMENTS(symptoms); s++) {
        const Comparison *first = NULL;
        size_t count = 0;
        for (size_t i = 0; i < report->comparisons->len; i++) {
            has_gated |= report_at(report, i)->gated && report_at(report, i)->rounds > 0;
            if (symptoms[s].shows(report_at(report, i)) && count++ == 0)
                first = report_at(report, i);
        }
        if (!first)
            continue;
        g_autofree char *path = row_id_path(&first->series.id), *name = text_printable(path, 120);
        g_autofree char *others = g_strdup_printf(" and %zu more", count - 1);
        notes_add(symptoms[s].is_problem ? diagnosis->problems : diagnosis->remarks, "%s: %s%s. %s",
                  symptoms[s].meaning, name, count > 1 ? others : "", symptoms[s].cure);
    }
    if (!has_gated)
        notes_add(diagnosis->problems, "No benchmark is gated, so no slowdown could fail.");
}

/* Of the run's issues, those about the sides being alike, or doctor's own few rounds, say nothing here. */
static void take_notes(Diagnosis *diagnosis) {
    const Report *report = diagnosis->report;
    for (size_t i = 0; i < report->issues->len; i++) {
        const Issue *issue = issue_at(report->issues, i);
        g_autofree char *sentence = issue_sentence(issue);
        bool is_expected = issue->kind == ISSUE_SAME_COMMIT || issue->kind == ISSUE_SAME_PROGRAM ||
                           issue->kind == ISSUE_ROUND_LIMIT || issue->kind == ISSUE_LAYOUT_UNCHECKED;
        bool measures_nothing = issue->kind == ISSUE_NOTHING_TO_DO || issue->kind == ISSUE_REQUESTS_FAIL ||
                                issue->kind == ISSUE_SETTING_UNMATCHED;
        if (sentence && !is_expected)
            notes_add(measures_nothing ? diagnosis->problems : diagnosis->remarks, "%s", sentence);
    }
    g_autofree char *failure = report->failure.message ? failure_text(&report->failure) : NULL;
    if (failure)
        notes_add(diagnosis->problems, "The suite does not always run: %s", failure);
}

static void check_layouts(const Plan *plan, Diagnosis *diagnosis) {
    const Report *report = diagnosis->report;
    if (!plan->layout)
        notes_add(diagnosis->remarks, "`layout` is off, so a change that only moves compiled code can fail.");
    for (size_t i = 0; i < report->comparisons->len; i++) {
        const Series *series = &report_at(report, i)->series;
        if (series->layout_doubt)
            notes_add(diagnosis->remarks,
                      "The layout check cannot be done in suite '%s': %s. A change that only moves code in "
                      "memory can fail there.",
                      *series->id.suite ? series->id.suite : series->id.name, series->layout_doubt);
    }
}

static bool has_edited_code(const char *repo) {
    g_auto(GStrv) changes = git_uncommitted_changes(repo, NULL);
    for (char **change = changes; change && *change; change++)
        if (!same(change_path(*change), CONFIG_NAME) && !g_str_has_prefix(change_path(*change), ".github/"))
            return true;
    return false;
}

static bool measure(RunOptions options, const char *repo, const char *config, const Plan *plan,
                    Diagnosis *diagnosis, GError **error) {
    bool skips_edits = !options.revisions[SIDE_HEAD] && has_edited_code(repo);
    if (!options.revisions[SIDE_HEAD])
        options.revisions[SIDE_HEAD] = "HEAD";
    options.revisions[SIDE_BASE] = options.revisions[SIDE_HEAD];
    options.config_text = config;
    options.ignores_paths = true;
    Sampling sampling = {.min_rounds = G_MAXUINT,
                         .max_rounds = options.flags->max_rounds ? 0 : USUAL_ROUNDS,
                         .layouts = LAYOUTS_TO_CLEAR,
                         .relinks_head_alone = true};
    watch_load(diagnosis);
    g_auto(Run) run = {0};
    g_autoptr(GError) problem = NULL;
    if (run_open(&run, &options, &problem))
        diagnosis->report = run_all(&run, &sampling, &problem);
    if (problem) {
        g_autofree char *failure = error_text(problem);
        return fail(error, "%s%s", failure,
                    skips_edits ? "\ndoctor measures the last commit, without your uncommitted changes" : "");
    }
    run_check_rules(&run, diagnosis->report);
    for (size_t i = 0; i < run.pairs->len; i++)
        doctor_check_build(g_array_index(run.pairs, RunnerPair, i).runners[SIDE_HEAD], diagnosis);
    run_release(&run);
    if (skips_edits)
        notes_add(diagnosis->remarks, "Uncommitted changes were not measured, except those to the config.");
    take_notes(diagnosis);
    check_rows(diagnosis);
    check_layouts(plan, diagnosis);
    advise(diagnosis, plan, options.progress);
    return true;
}

bool doctor_run(const RunOptions *options, bool measures, Diagnosis *diagnosis, GError **error) {
    diagnosis_init(diagnosis);
    g_autofree char *repo = git_toplevel(NULL, error);
    if (!repo)
        return false;
    const char *name = options->config ? options->config : CONFIG_NAME;
    g_autofree char *path = g_canonicalize_filename(name, options->config ? NULL : repo);
    bool has_config = options->config || g_file_test(path, G_FILE_TEST_EXISTS);
    if (!has_config && !plan_flags_give_suite(options->flags))
        return fail(error, "there is no %s; write one with 'benchgate init', or give a command after '--'",
                    name);
    g_autofree char *config =
        has_config ? file_read_text(path, LIMIT_CONFIG_BYTES, error) : g_strdup("budget: 30s");
    g_autoptr(Plan) plan = config ? config_parse(name, config, error) : NULL;
    PlanFlags flags = *options->flags;
    flags.max_rounds = NULL;
    if (!plan || !plan_flags_apply(&flags, plan, error))
        return false;
    if (plan->suites->len == 0)
        return fail(error, "%s lists no suites; add one, or give a command after '--'", name);
    if (!plan_flags_give_suite(&flags))
        doctor_check_workflows(repo, diagnosis);
    return !measures || measure(*options, repo, config, plan, diagnosis, error);
}
