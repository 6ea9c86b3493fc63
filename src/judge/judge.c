#include "judge/judge.h"

#include "base/quantity.h"
#include "judge/accepted.h"
#include "judge/differences.h"
#include "judge/doubts.h"
#include "judge/layouts.h"
#include "judge/limits.h"
#include "judge/paired.h"
#include "judge/requests.h"
#include "judge/suites.h"
#include "judge/values.h"

/* The first metric of the benchmark of row `index`, if that is another row close by. */
static const Comparison *headline_of(const Report *report, size_t index) {
    enum { FARTHEST = 64 };
    size_t first = index;
    while (index - first < FARTHEST && !report_is_headline(report, first))
        first--;
    return first < index ? report_at(report, first) : NULL;
}

/* A harness divides by whichever of its clocks it likes, so any time of the benchmark will do. */
static bool restates_a_time(const Report *report, size_t index) {
    const Series *rate = &report_at(report, index)->series;
    const Comparison *headline = headline_of(report, index);
    bool has_time = false;
    for (size_t i = index; headline && report_at(report, i) != headline;) {
        const Series *time = &report_at(report, --i)->series;
        has_time |= same(time->id.unit, "s");
        if (same(time->id.unit, "s") && rate_follows_time(rate, time))
            return true;
    }
    return !has_time;
}

RowRules judge_row_rules(const Report *report, size_t index, const Plan *plan) {
    const Series *series = &report_at(report, index)->series;
    RowRules rules = rules_for_row(plan, series);
    const Comparison *wall = series->role == ROLE_PROCESS_CPU ? headline_of(report, index) : NULL;
    /* A process that mostly waits has little CPU time, whose wobbles say nothing about the whole. */
    if (wall)
        rules.floor = fmax(rules.floor,
                           rules.threshold * (wall->series.warm_up[SIDE_BASE] - series->warm_up[SIDE_BASE]));
    if (series->role == ROLE_DERIVED && rules.better == BETTER_HIGHER && !rules.ignored)
        rules.gated = !restates_a_time(report, index);
    return rules;
}

/* Counts in m: both sides gave it a value at first, even if one failed later. */
static bool is_tested(const Series *series) {
    bool has[SIDE_COUNT];
    for (Side side = 0; side < SIDE_COUNT; side++)
        has[side] = series_count(series, side) > 0 || !isnan(series->warm_up[side]);
    return has[SIDE_BASE] && has[SIDE_HEAD] && series->role != ROLE_CHECK;
}

/* How the false-alarm rate of one report is divided. */
typedef struct {
    double row, suite;
} Rates;

static Rates divide_rate(const Report *report, const Plan *plan) {
    static const double suites_share = 0.1;
    size_t rows = 0, suites = 0, in_suite = 0;
    const char *suite = NULL;
    for (size_t i = 0; i < report->comparisons->len; i++) {
        const Series *series = &report_at(report, i)->series;
        RowRules rules = judge_row_rules(report, i, plan);
        /* A percentile may come to be gated in the rounds, and a size is no test. */
        bool may_be_gated = rules.gated || series->role == ROLE_SPARSE_PERCENTILE;
        if (!role_is_size(series->role))
            rows += (is_tested(series) && may_be_gated) + (rules.max != NULL) + (rules.min != NULL);
        in_suite = same(series->id.suite, suite) ? in_suite : 0;
        suite = series->id.suite;
        if (is_tested(series) && suite_test_takes(series, &rules))
            suites += ++in_suite == 2;
    }
    double variants = plan->variants ? MAX(1, g_strv_length(plan->variants)) : 1;
    double rate = plan->false_alarm_rate / (variants * MAX(1, report->shards));
    return (Rates){rate * (suites ? 1 - suites_share : 1) / MAX(1, rows),
                   rate * suites_share / MAX(1, suites)};
}

double judge_row_rate(const Report *report, const Plan *plan) {
    return divide_rate(report, plan).row;
}

double judge_layouts_rate(const Report *report, size_t index, const Plan *plan, double row_rate) {
    const char *suite = report_at(report, index)->series.id.suite;
    double rows = 0, relinked = 0;
    while (index > 0 && same(report_at(report, index - 1)->series.id.suite, suite))
        index--;
    for (; index < report->comparisons->len && same(report_at(report, index)->series.id.suite, suite);
         index++) {
        const Series *series = &report_at(report, index)->series;
        RowRules rules = judge_row_rules(report, index, plan);
        bool counts = rules.gated && series_is_live(series) && layout_matters(series, &rules);
        rows += counts;
        relinked += counts && series_layouts(series) > 0;
    }
    return row_rate * fmax(rows, 1) / fmax(relinked, 1);
}

/* How many of a side's values, the warm-up included, are false, zero or less, and how many are not. */
typedef struct {
    size_t zeros, others;
} Tally;

static Tally tally(const Series *series, Side side) {
    Tally counts = {series->warm_up[side] <= 0, series->warm_up[side] > 0};
    for (size_t i = 0; i < series_count(series, side); i++)
        ++*(series_sample(series, side, i).value <= 0 ? &counts.zeros : &counts.others);
    return counts;
}

static Verdict check_verdict(const Series *series) {
    Tally base = tally(series, SIDE_BASE), head = tally(series, SIDE_HEAD);
    bool head_holds = series->status[SIDE_HEAD] == STATUS_OK && head.zeros == 0;
    if (base.zeros == 0)
        return head_holds ? VERDICT_UNCHANGED : VERDICT_FAILED;
    if (series->status[SIDE_HEAD] != STATUS_OK)
        return VERDICT_REMOVED;
    return head_holds && base.others == 0 ? VERDICT_IMPROVED : VERDICT_UNCHANGED;
}

/* The verdict of a row that needs no test, or inconclusive. */
static Verdict plain_verdict(const Series *series) {
    Status base = series->status[SIDE_BASE], head = series->status[SIDE_HEAD];
    if (base == STATUS_OK && series->role == ROLE_CHECK && head != STATUS_SKIPPED)
        return check_verdict(series);
    if (head == STATUS_FAILED)
        return VERDICT_FAILED;
    if (head == STATUS_SKIPPED)
        return VERDICT_SKIPPED;
    if (head == STATUS_ABSENT)
        return VERDICT_REMOVED;
    if (base != STATUS_OK)
        return VERDICT_ADDED;
    /* The head has mended what the base gave as -1. */
    if (time_is_negative(series, SIDE_BASE) && side_is_constant(series, SIDE_BASE) &&
        typical_value(series, SIDE_HEAD) > 0 && !time_may_be_zero(series))
        return VERDICT_ADDED;
    return time_fell_to_zero(series) ? VERDICT_FAILED : VERDICT_INCONCLUSIVE;
}

bool judge_is_broken(const Series *series, const RowRules *rules, const Plan *plan) {
    if (series->status[SIDE_BASE] != STATUS_OK || rules->ignored || series->role == ROLE_FILE_SIZE)
        return false;
    if (series->role == ROLE_CHECK && tally(series, SIDE_BASE).zeros > 0)
        return false;
    Verdict verdict = plain_verdict(series);
    /* A benchmark that breaks is broken even if nobody has said which way is better. */
    if (verdict == VERDICT_FAILED)
        return rules->gated || series->role == ROLE_MEASURE;
    return rules->gated && plan->fail_missing && (verdict == VERDICT_SKIPPED || verdict == VERDICT_REMOVED);
}

/* What the judge works out for one row. */
typedef struct {
    RowRules rules;
    SequentialTest *test;   /* of a paired row, or NULL */
    Series *moved;          /* as series_after_acceptance gives it, or NULL */
    SequentialTest *beyond; /* of that */
    double layouts_rate;
} Evidence;

typedef struct {
    Report *report;
    const Plan *plan;
    Rates rates;
    Evidence *rows;
    Pool pool;
    GHashTable *varying_suites;  /* the names of those in which some time or rate is not replayed */
    GHashTable *measured_suites; /* and of those that gate a time or rate above zero */
} JudgeState;

static void describe_row(const RowRules *rules, Comparison *row) {
    const Series *series = &row->series;
    comparison_reset(row);
    row->gated = rules->gated;
    row->better = rules->better;
    row->threshold = rules->threshold;
    row->caveats = (rules->ignored ? CAVEAT_IGNORED : 0) | (series->former_name ? CAVEAT_RENAMED : 0) |
                   (series->may_be_mispaired && rules->gated ? CAVEAT_DUPLICATE_NAME : 0);
    row->rounds = series_rounds(series);
    row->base = series->status[SIDE_BASE] == STATUS_OK ? typical_value(series, SIDE_BASE) : NAN;
    row->head = series->status[SIDE_HEAD] == STATUS_OK ? typical_value(series, SIDE_HEAD) : NAN;
    if (series->role != ROLE_CHECK && row->base != 0 && isfinite(row->head / row->base))
        row->change = row->head / row->base - 1;
}

static SequentialTest *run_test(const JudgeState *state, const Series *series, RowRules rules) {
    if (!series->paired)
        return NULL;
    SequentialTest *test = g_new(SequentialTest, 1);
    sequential_start(test, series, rules, state->rates.row);
    sequential_update(test);
    return test;
}

/* The rate is one for a whole suite, and takes a pass over its rows. */
static double find_layouts_rate(const JudgeState *state, size_t index) {
    const Series *series = &report_at(state->report, index)->series;
    if (index > 0 && same(report_at(state->report, index - 1)->series.id.suite, series->id.suite) &&
        state->rows[index - 1].layouts_rate > 0)
        return state->rows[index - 1].layouts_rate;
    return series->relinked ? judge_layouts_rate(state->report, index, state->plan, state->rates.row) : 0;
}

static void gather_evidence(JudgeState *state, size_t index) {
    Comparison *row = report_at(state->report, index);
    const Series *series = &row->series;
    Evidence *evidence = &state->rows[index];
    RowRules rules = evidence->rules = judge_row_rules(state->report, index, state->plan);
    describe_row(&rules, row);
    evidence->test = run_test(state, series, rules);
    evidence->layouts_rate = find_layouts_rate(state, index);
    Series moved;
    if (series_after_acceptance(row, &rules, &moved)) {
        evidence->moved = g_memdup2(&moved, sizeof moved);
        evidence->beyond = run_test(state, evidence->moved, rules);
    }
    if (series_is_speed(series) && series_is_live(series) && !values_are_replayed(series) &&
        !series_is_constant(series))
        g_hash_table_add(state->varying_suites, (char *)series->id.suite);
    if (rules.gated && series_is_speed(series) && row->head > 0)
        g_hash_table_add(state->measured_suites, (char *)series->id.suite);
    if (rules.gated && is_tested(series))
        pool_add(&state->pool, series, &rules,
                 series->paired ? paired_variance(evidence->test) : unpaired_variance(series, &rules));
}

/* A time that is the same on both sides, beside others that vary, is a setting or a cache that knows that
 * nothing changed. */
static bool is_replayed(const JudgeState *state, const Comparison *row, const RowRules *rules) {
    return !rules->exact && values_are_replayed(&row->series) &&
           (row->base != row->head || !g_hash_table_contains(state->varying_suites, row->series.id.suite));
}

static void discard_figures(Comparison *row, Caveat why) {
    row->caveats = (row->caveats & ~CAVEAT_FEW_ROUNDS) | why;
    row->low = row->high = row->settle_seconds = row->slow_share = NAN;
}

/* `test` is of the row's series. One observation a side can show only a gross change. */
static void test_row(const JudgeState *state, const RowRules *rules, const SequentialTest *test,
                     Comparison *row) {
    if (row->series.paired) {
        row->verdict = paired_verdict(test, &state->pool);
        paired_describe(test, &state->pool, row);
    } else if (row->rounds > 0) {
        unpaired_judge(&(UnpairedTest){*rules, state->rates.row, state->plan->gross_change}, &state->pool,
                       row);
    }
    if (!is_replayed(state, row, rules))
        return;
    discard_figures(row, CAVEAT_REPLAYED);
    if (fabs(log(row->head / row->base)) < log1p(state->plan->gross_change))
        row->verdict = VERDICT_INCONCLUSIVE;
}

/* A benchmark may have a time that is rightly zero, such as that of a phase it skips, beside another. */
static bool measures_nothing(const Report *report, size_t index) {
    Span rows = report_benchmark_of(report, index);
    for (size_t i = rows.first; i < rows.end; i++) {
        const Comparison *row = report_at(report, i);
        if (row->gated && series_is_speed(&row->series) && !values_are_zero(&row->series) &&
            !time_is_negative(&row->series, SIDE_HEAD))
            return false;
    }
    return true;
}

static bool is_new_and_negative(const Report *report, size_t index) {
    const Comparison *row = report_at(report, index);
    return row->gated && row->series.status[SIDE_BASE] == STATUS_ABSENT &&
           time_is_negative(&row->series, SIDE_HEAD) && !time_may_be_zero(&row->series) &&
           measures_nothing(report, index);
}

static void weigh_zeros(const JudgeState *state, size_t index, Comparison *row) {
    const RowRules *rules = &state->rows[index].rules;
    if (!row->gated || rules->exact || rules->floor > 0 || row->verdict == VERDICT_REGRESSED)
        return;
    const Series *series = &row->series;
    if (!time_is_zero_at_times(series) &&
        !(values_are_zero(series) && measures_nothing(state->report, index)))
        return;
    if (!time_may_be_zero(series) || !g_hash_table_contains(state->measured_suites, series->id.suite)) {
        row->verdict = VERDICT_INCONCLUSIVE;
        discard_figures(row, CAVEAT_ZERO);
    }
}

/* A row that may have got worse if its reader guessed wrong. */
static void weigh_guess(Comparison *row) {
    const Series *series = &row->series;
    if (row->gated && row->verdict == VERDICT_IMPROVED && point_may_group_thousands(series))
        row->caveats |= CAVEAT_GUESS_MOVED;
    if (!series->guess || row->gated || row->caveats & CAVEAT_IGNORED)
        return;
    bool has_no_direction = row->better == BETTER_UNKNOWN;
    bool may_be_worse = row->verdict == VERDICT_REGRESSED ||
                        (series->role == ROLE_CHECK && row->verdict == VERDICT_FAILED) ||
                        (has_no_direction && row->verdict == VERDICT_IMPROVED);
    if (series->role == ROLE_DETAIL ? may_be_worse && !has_no_direction
                                    : may_be_worse || (has_no_direction && row->verdict == VERDICT_REMOVED))
        row->caveats |= CAVEAT_GUESS_MOVED;
}

/* Rows that are not findings of their own take their lead from the benchmark's headline. */
static void follow_headline(const Comparison *headline, Comparison *row) {
    bool has_moved = row->verdict == VERDICT_REGRESSED || row->verdict == VERDICT_IMPROVED;
    if (row->better == BETTER_UNKNOWN && has_moved)
        row->verdict = VERDICT_INCONCLUSIVE;
    if (!headline || headline->series.status[SIDE_HEAD] != STATUS_OK || isnan(headline->base))
        return;
    if (row_is_restatement(row))
        row->verdict = headline->verdict;
    if (row->series.role == ROLE_PROCESS_CPU && headline->verdict == VERDICT_IMPROVED && row->change > 0 &&
        row->verdict != VERDICT_UNCHANGED) {
        row->gated = false;
        row->caveats |= CAVEAT_TRADED;
    }
}

/* Whether the headline's time rose no more than the work that the harness says an iteration does. The rate is
 * then gated in its place. */
static bool does_more_work(const JudgeState *state, size_t index) {
    const Comparison *time = report_at(state->report, index);
    if (!same(time->series.id.unit, "s") || time->series.role != ROLE_MEASURE)
        return false;
    Span rows = report_benchmark_of(state->report, index);
    for (size_t rate = rows.first; rate < rows.end; rate++) {
        const Comparison *row = report_at(state->report, rate);
        for (size_t i = rows.first; row->series.role == ROLE_DERIVED && row->gated && i < rate; i++) {
            double ratio = work_ratio(&row->series, &report_at(state->report, i)->series);
            if (ratio > 1 + time->threshold / 2 && (1 + time->change) / ratio <= 1 + time->threshold)
                return true;
        }
    }
    return false;
}

/* Unlike things can be shown side by side, but neither fail nor be called better. row_doubts says why. */
static bool is_unlike(const JudgeState *state, size_t index, Comparison *row) {
    if (row->verdict == VERDICT_REGRESSED && does_more_work(state, index))
        row->caveats |= CAVEAT_MORE_WORK;
    bool has_moved = row->verdict == VERDICT_REGRESSED || row->verdict == VERDICT_IMPROVED;
    return row->caveats & CAVEAT_MORE_WORK ||
           (has_moved && series_is_speed(&row->series) && differences_are_of_hardware(&row->series));
}

/* An inconclusive row may be unsettled only between unchanged and improved. */
static bool could_be_worse(const SequentialTest *test, const Comparison *row) {
    if (row->caveats & (CAVEAT_REPLAYED | CAVEAT_ZERO))
        return true;
    if (row->series.paired)
        return paired_could_be_worse(test);
    double worst = row->better == BETTER_HIGHER ? row->low : row->high;
    return isnan(row->low) || log_ratio_of_change(worst, row->better) >= 0;
}

/* The row is judged again with the accepted size taken off. Doubt is accepted only where it fails the gate.
 */
static void apply_acceptance(const JudgeState *state, const Evidence *evidence, Comparison *row) {
    if (verdict_lacks_a_side(row->verdict)) {
        if (row->blocking && is_accepted_as_broken(row)) {
            row->verdict = VERDICT_ACCEPTED;
            row->blocking = false;
        }
        return;
    }
    if (!evidence->moved || !(row->blocking || (row->doubtful && state->plan->fail_inconclusive)))
        return;
    Comparison again = {*evidence->moved};
    describe_row(&evidence->rules, &again);
    test_row(state, &evidence->rules, evidence->beyond, &again);
    /* The layouts ended once they showed any regression, so they may be too few for another test. */
    LayoutTest across = layout_test(evidence->moved, &evidence->rules);
    double excess =
        across.layouts > 0
            ? across.change.mean
            : log_ratio_between((Sample){again.base}, (Sample){again.head}, &evidence->rules).value;
    if (again.verdict == VERDICT_REGRESSED && (across.layouts == 0 || excess > across.limit))
        return;
    if (layouts_show_regression(&across, evidence->layouts_rate) && layouts_decide_row(evidence->beyond))
        return;
    row->blocking = false;
    row->doubtful = excess > log1p(row->threshold) + 1e-12 ||
                    (again.verdict == VERDICT_REGRESSED && !layouts_look_no_worse(&across));
    row->verdict = row->doubtful ? VERDICT_INCONCLUSIVE : VERDICT_ACCEPTED;
}

static void judge_row(const JudgeState *state, size_t index) {
    Comparison *row = report_at(state->report, index);
    const Evidence *evidence = &state->rows[index];
    row->verdict = plain_verdict(&row->series);
    if (row->verdict == VERDICT_ADDED && is_new_and_negative(state->report, index))
        row->verdict = VERDICT_FAILED;
    bool is_testable = row->verdict == VERDICT_INCONCLUSIVE;
    bool is_worse_in_layouts = false, is_comparable = true;
    if (is_testable) {
        test_row(state, &evidence->rules, evidence->test, row);
        is_worse_in_layouts = layouts_weigh(&evidence->rules, evidence->layouts_rate,
                                            evidence->test && layouts_decide_row(evidence->test), row);
        weigh_zeros(state, index, row);
        is_comparable = !is_unlike(state, index, row);
        if (!is_comparable || (row->series.is_disputed && row->verdict == VERDICT_REGRESSED))
            row->verdict = VERDICT_INCONCLUSIVE;
    }
    weigh_guess(row);
    if (is_testable)
        follow_headline(headline_of(state->report, index), row);
    /* The base is known to lack the benchmark only if it ran. */
    bool is_new_and_broken = row->verdict == VERDICT_FAILED &&
                             row->series.status[SIDE_BASE] == STATUS_ABSENT && row->series.paired &&
                             !issues_find(state->report->issues, ISSUE_BASE_BROKEN, &row->series.id) &&
                             !issues_find(state->report->issues, ISSUE_BASE_PARTLY_BROKEN, &row->series.id) &&
                             !evidence->rules.ignored;
    row->blocking = (row->gated && row->verdict == VERDICT_REGRESSED) || is_new_and_broken ||
                    judge_is_broken(&row->series, &evidence->rules, state->plan);
    row->doubtful = is_comparable && row->gated && row->verdict == VERDICT_INCONCLUSIVE &&
                    (is_worse_in_layouts || could_be_worse(evidence->test, row));
    apply_acceptance(state, evidence, row);
    limit_weigh(&evidence->rules, (LimitTest){state->rates.row, state->plan->gross_change}, row);
    if (row->doubtful && state->plan->fail_inconclusive && is_accepted_as_unsettled(row)) {
        row->verdict = VERDICT_ACCEPTED;
        row->doubtful = false;
    }
}

/* Judges the suite whose rows start at `first`, and returns where they end. A row that fails says enough. */
static size_t judge_suite(const JudgeState *state, size_t first) {
    Report *report = state->report;
    RowId suite = {report_at(report, first)->series.id.suite};
    g_autoptr(GPtrArray) tests = g_ptr_array_new();
    bool has_failure = false;
    size_t end = first;
    for (; end < report->comparisons->len && same(report_at(report, end)->series.id.suite, suite.suite);
         end++) {
        const Comparison *row = report_at(report, end);
        Evidence *evidence = &state->rows[end];
        has_failure |= row->blocking && row->verdict == VERDICT_REGRESSED;
        if (suite_test_takes(&row->series, &evidence->rules) && !verdict_lacks_a_side(row->verdict) &&
            !row->series.is_disputed && !(row->caveats & (CAVEAT_REPLAYED | CAVEAT_ZERO)))
            g_ptr_array_add(tests, evidence->moved ? evidence->beyond : evidence->test);
    }
    if (!has_failure && suite_is_slower(tests, state->rates.suite)) {
        g_autofree char *size = percent_change_format(suite_slowdown(report, &suite));
        issues_add(report->issues, &(Issue){ISSUE_SUITE_SLOWER, suite, size + (*size == '+')});
    }
    requests_withhold_gains(report, (Span){first, end});
    report_expect_suite(report, NULL, suite.suite, report->shards > 0);
    return end;
}

void judge_report(Report *report, const Plan *plan) {
    size_t count = report->comparisons->len;
    g_autofree Evidence *rows = g_new0(Evidence, count);
    g_autoptr(GHashTable) varying_suites = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) measured_suites = g_hash_table_new(g_str_hash, g_str_equal);
    JudgeState state = {report,
                        plan,
                        divide_rate(report, plan),
                        rows,
                        .varying_suites = varying_suites,
                        .measured_suites = measured_suites};
    for (size_t i = 0; !plan->layout && i < count; i++)
        series_drop_layouts(&report_at(report, i)->series);
    for (size_t i = 0; i < count; i++)
        gather_evidence(&state, i);
    report->threshold = plan->threshold;
    report->false_alarm_rate = plan->false_alarm_rate;
    report->fail_inconclusive = plan->fail_inconclusive;
    /* Anyone who can push a tag moves the start of drift that has no pin, so that only warns. */
    report->fail_drift = plan->fail_drift && plan->pin;
    report->rounds = 0;
    for (size_t i = 0; i < count; i++) {
        judge_row(&state, i);
        report->rounds = MAX(report->rounds, report_at(report, i)->rounds);
    }
    for (size_t i = 0; i < count; i++) {
        unsigned accepted = report_at(report, i)->accepted.doubts,
                 doubts = accepted ? row_doubts(report, i) : 0;
        if (doubts && !(doubts & ~accepted))
            report_at(report, i)->caveats |= CAVEAT_DOUBT_ACCEPTED;
    }
    issues_remove(report->issues, ISSUE_SUITE_SLOWER);
    for (size_t first = 0; first < count;)
        first = judge_suite(&state, first);
    for (size_t i = 0; i < count; i++) {
        if (rows[i].moved)
            series_clear(rows[i].moved);
        g_free(rows[i].moved);
        g_free(rows[i].test);
        g_free(rows[i].beyond);
    }
}
