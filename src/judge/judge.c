#include "judge/judge.h"

#include "judge/paired.h"

/* The first metric of the benchmark of row `index`, if that is another row close by. */
static const Comparison *headline_of(const Report *report, size_t index) {
    enum { FARTHEST = 64 };
    size_t first = index;
    while (index - first < FARTHEST && !report_is_headline(report, first))
        first--;
    return first < index ? report_at(report, first) : NULL;
}

RowRules judge_row_rules(const Report *report, size_t index, const Plan *plan) {
    const Series *series = &report_at(report, index)->series;
    RowRules rules = rules_for_row(plan, series);
    const Comparison *wall = series->role == ROLE_PROCESS_CPU ? headline_of(report, index) : NULL;
    /* A process that mostly waits has little CPU time, whose wobbles say nothing about the whole. */
    if (wall)
        rules.floor = fmax(rules.floor,
                           rules.threshold * (wall->series.warm_up[SIDE_BASE] - series->warm_up[SIDE_BASE]));
    return rules;
}

/* Counts in m: both sides gave it a value at first, even if one failed later. */
static bool is_tested(const Series *series) {
    bool has[SIDE_COUNT];
    for (Side side = 0; side < SIDE_COUNT; side++)
        has[side] = series_count(series, side) > 0 || !isnan(series->warm_up[side]);
    return has[SIDE_BASE] && has[SIDE_HEAD] && series->role != ROLE_CHECK;
}

double judge_row_rate(const Report *report, const Plan *plan) {
    size_t rows = 0;
    for (size_t i = 0; i < report->comparisons->len; i++) {
        const Series *series = &report_at(report, i)->series;
        rows += is_tested(series) && rules_for_row(plan, series).gated;
    }
    double variants = plan->variants ? MAX(1, g_strv_length(plan->variants)) : 1;
    return plan->false_alarm_rate / (variants * MAX(1, report->shards) * MAX(1, rows));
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

static bool time_fell_to_zero(const Series *series) {
    if (series->role != ROLE_MEASURE || !same(series->id.unit, "s") || !is_tested(series))
        return false;
    return tally(series, SIDE_HEAD).others == 0 && tally(series, SIDE_BASE).zeros == 0;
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
    return time_fell_to_zero(series) ? VERDICT_FAILED : VERDICT_INCONCLUSIVE;
}

bool judge_is_broken(const Series *series, const RowRules *rules, const Plan *plan) {
    if (series->status[SIDE_BASE] != STATUS_OK || rules->ignored)
        return false;
    if (series->role == ROLE_CHECK && tally(series, SIDE_BASE).zeros > 0)
        return false;
    Verdict verdict = plain_verdict(series);
    /* A benchmark that breaks is broken even if nobody has said which way is better. */
    if (verdict == VERDICT_FAILED)
        return rules->gated || series->role == ROLE_MEASURE;
    return rules->gated && plan->fail_missing && (verdict == VERDICT_SKIPPED || verdict == VERDICT_REMOVED);
}

typedef struct {
    Report *report;
    const Plan *plan;
    double row_rate;
    RowRules *rules;
    SequentialTest **tests; /* of the paired rows */
    Pool pool;
} JudgeState;

static void gather_evidence(JudgeState *state) {
    for (size_t i = 0; i < state->report->comparisons->len; i++) {
        const Series *series = &report_at(state->report, i)->series;
        RowRules rules = state->rules[i] = judge_row_rules(state->report, i, state->plan);
        if (series->paired) {
            state->tests[i] = g_new(SequentialTest, 1);
            sequential_start(state->tests[i], series, rules, state->row_rate);
            sequential_update(state->tests[i]);
        }
        if (!rules.gated || !is_tested(series))
            continue;
        double variance =
            series->paired ? paired_variance(state->tests[i]) : unpaired_variance(series, &rules);
        pool_add(&state->pool, series, variance);
    }
}

static void test_row(const JudgeState *state, size_t index, Comparison *row) {
    if (state->tests[index]) {
        row->verdict = paired_verdict(state->tests[index], &state->pool);
        paired_describe(state->tests[index], &state->pool, row);
    } else if (row->rounds > 0) {
        unpaired_judge(&(UnpairedTest){state->rules[index], state->row_rate, state->plan->gross_change},
                       &state->pool, row);
    }
}

/* A regression is tested again with the accepted size taken off. */
static Verdict verdict_after_acceptance(const JudgeState *state, size_t index, const Comparison *row) {
    if (row->verdict != VERDICT_REGRESSED)
        return isinf(row->accepted_change) ? VERDICT_ACCEPTED : row->verdict;
    if (isinf(row->accepted_change))
        return isnan(row->change) ? VERDICT_ACCEPTED : row->verdict;
    double allowance = log_ratio_of_change(row->accepted_change, row->better);
    Comparison again = *row;
    if (state->tests[index]) {
        SequentialTest test;
        sequential_start(&test, &row->series, state->rules[index], state->row_rate);
        test.allowance = allowance;
        sequential_update(&test);
        again.verdict = paired_verdict(&test, &state->pool);
    } else {
        UnpairedTest test = {state->rules[index], state->row_rate, state->plan->gross_change, allowance};
        unpaired_judge(&test, &state->pool, &again);
    }
    if (again.verdict == VERDICT_REGRESSED)
        return VERDICT_REGRESSED;
    bool looks_worse = log_ratio_of_change(row->change, row->better) - allowance > log1p(row->threshold);
    return looks_worse ? VERDICT_INCONCLUSIVE : VERDICT_ACCEPTED;
}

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

/* Rows that are not findings of their own take their lead from the benchmark's headline. */
static void follow_headline(const Comparison *headline, Comparison *row) {
    bool has_moved = row->verdict == VERDICT_REGRESSED || row->verdict == VERDICT_IMPROVED;
    if (row->better == BETTER_UNKNOWN && has_moved)
        row->verdict = VERDICT_INCONCLUSIVE;
    if (!headline || headline->series.status[SIDE_HEAD] != STATUS_OK || isnan(headline->base))
        return;
    if (row->series.role == ROLE_DERIVED)
        row->verdict = headline->verdict;
    if (row->series.role == ROLE_PROCESS_CPU && headline->verdict == VERDICT_IMPROVED && row->change > 0 &&
        row->verdict != VERDICT_UNCHANGED) {
        row->gated = false;
        row->caveats |= CAVEAT_TRADED;
    }
}

/* A row may be unsettled only between unchanged and improved. `test` is NULL for an unpaired row. */
static bool cannot_be_worse(const SequentialTest *test, const Comparison *row) {
    if (test)
        return sequential_rules_out_regression(test);
    double worst = row->better == BETTER_HIGHER ? row->low : row->high;
    return !isnan(row->low) && log_ratio_of_change(worst, row->better) < 0;
}

static bool is_within_accepted_size(const Comparison *row) {
    double excess = log_ratio_of_change(row->change, row->better) -
                    log_ratio_of_change(row->accepted_change, row->better);
    return isfinite(row->accepted_change) && excess <= log1p(row->threshold);
}

static void judge_row(const JudgeState *state, size_t index) {
    Comparison *row = report_at(state->report, index);
    describe_row(&state->rules[index], row);
    row->verdict = plain_verdict(&row->series);
    if (row->verdict == VERDICT_INCONCLUSIVE) {
        test_row(state, index, row);
        follow_headline(headline_of(state->report, index), row);
    }
    /* The base is known to lack the benchmark only if it ran. */
    bool is_new_and_broken = row->verdict == VERDICT_FAILED &&
                             row->series.status[SIDE_BASE] == STATUS_ABSENT && row->series.paired &&
                             !issues_find(state->report->issues, ISSUE_BASE_BROKEN, &row->series.id) &&
                             !state->rules[index].ignored;
    row->blocking = (row->gated && row->verdict == VERDICT_REGRESSED) || is_new_and_broken ||
                    judge_is_broken(&row->series, &state->rules[index], state->plan);
    if (row->blocking && !isnan(row->accepted_change)) {
        row->verdict = verdict_after_acceptance(state, index, row);
        row->blocking = row->verdict != VERDICT_ACCEPTED && row->verdict != VERDICT_INCONCLUSIVE;
    }
    row->doubtful =
        row->gated && row->verdict == VERDICT_INCONCLUSIVE && !cannot_be_worse(state->tests[index], row);
    /* Where doubt fails the gate, a maintainer can accept that too. */
    if (row->doubtful && state->plan->fail_inconclusive && is_within_accepted_size(row)) {
        row->verdict = VERDICT_ACCEPTED;
        row->doubtful = false;
    }
}

void judge_report(Report *report, const Plan *plan) {
    size_t count = report->comparisons->len;
    g_autofree RowRules *rules = g_new(RowRules, count);
    g_autofree SequentialTest **tests = g_new0(SequentialTest *, count);
    JudgeState state = {report, plan, judge_row_rate(report, plan), rules, tests};
    gather_evidence(&state);
    report->threshold = plan->threshold;
    report->false_alarm_rate = plan->false_alarm_rate;
    report->fail_inconclusive = plan->fail_inconclusive;
    report->fail_drift = plan->fail_drift;
    report->rounds = 0;
    for (size_t i = 0; i < count; i++) {
        judge_row(&state, i);
        report_expect_suite(report, NULL, report_at(report, i)->series.id.suite, report->shards > 0);
        report->rounds = MAX(report->rounds, report_at(report, i)->rounds);
        g_free(tests[i]);
    }
}
