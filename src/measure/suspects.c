#include "measure/suspects.h"

#include "judge/judge.h"
#include "judge/layouts.h"
#include "judge/values.h"
#include "stats/summary.h"

enum { ROUNDS_TO_LINGER = 20, ROUNDS_BETWEEN_LOOKS = 10 };

bool takes_layouts(const SequentialTest *test) {
    return series_is_live(test->series) && layout_matters(test->series, &test->rules);
}

static bool keeps_out_of_lockstep(const Group *group, const SequentialTest *test) {
    return group->choice.is_only_slower && test->rules.gated && takes_layouts(test) &&
           test->rounds >= FEWEST_ROUNDS && test->infinite_rounds == 0 &&
           sequential_estimate(test) >= plain_slowdown(group->choice.limit);
}

bool suspects_show_bad_luck(const Loop *loop, const Group *group) {
    bool has_any = false;
    for (size_t i = 0; group->choice.is_only_slower && i < group->items->len; i++) {
        const WorkItem *item = &g_array_index(group->items, WorkItem, i);
        for (size_t row = item->first_row; row < item->first_row + item->row_count; row++) {
            const SequentialTest *test = &loop->tests[row];
            if (!keeps_out_of_lockstep(group, test))
                continue;
            LayoutTest across = layout_test(test->series, &test->rules);
            if (across.layouts == 0 || across.change.mean >= plain_slowdown(group->choice.limit) / 2 ||
                layouts_look_worse(&across))
                return false;
            has_any = true;
        }
    }
    return has_any;
}

/* By its plain mean or by its trimmed one, since the verdict's tests include both kinds. */
static bool is_surely_past(const SequentialTest *test, double bound, double errors) {
    g_autofree double *log_ratios = sequential_log_ratios(test);
    Trimmed trimmed = trimmed_mean_of(log_ratios, test->rounds);
    return fabs(trimmed.mean) > bound + errors * trimmed.error ||
           fabs(sequential_estimate(test)) >
               bound + errors * sqrt(variance_of(log_ratios, test->rounds) / test->rounds);
}

static bool has_surely_shifted(const SequentialTest *test) {
    return is_surely_past(test, 0, 2);
}

/* This takes in every row that the last look could call regressed or improved. */
static bool could_get_a_verdict(const SequentialTest *test) {
    return fabs(sequential_estimate(test)) > test->limit &&
           (sequential_verdict(test) != VERDICT_INCONCLUSIVE || is_surely_past(test, test->limit / 2, 1.5));
}

/* Whether luck could decide the row: it looks improved, slower by too much to be cleared, or surely slower by
 * T/2. Rows that a failure cut short are left alone unless they could fail too. */
static bool is_suspect(const Loop *loop, const SequentialTest *test) {
    if (!test->rules.gated || test->rounds < FEWEST_ROUNDS || test->infinite_rounds > 0)
        return false;
    double estimate = sequential_estimate(test);
    bool is_unsettled =
        isinf(loop->schedule.deadline) && estimate > test->limit / 2 &&
        (sequential_rules_out_regression(test) ? is_surely_past(test, test->limit / 2, 2)
                                               : estimate > test->limit || has_surely_shifted(test));
    return (is_unsettled || could_get_a_verdict(test)) && !values_are_replayed(test->series);
}

/* It is asked only now and then, since each time is a chance for noise to look like a shift. */
static bool lingers(const Loop *loop, const SequentialTest *test) {
    return test->rounds >= ROUNDS_TO_LINGER && test->rounds % ROUNDS_BETWEEN_LOOKS == 0 &&
           loop->options->sampling.layouts == 0 && takes_layouts(test) && sequential_is_open(test) &&
           sequential_estimate(test) > 0 && has_surely_shifted(test) && is_suspect(loop, test);
}

/* A long round on a layout says more than another as built. */
static bool should_not_wait(const Loop *loop, const SequentialTest *test) {
    return lingers(loop, test) || (test->rounds == FEWEST_ROUNDS && loop->options->sampling.layouts == 0 &&
                                   takes_layouts(test) && test->rules.gated && sequential_leans_worse(test));
}

/* Layouts have a budget of their own. They may use two for the first that a verdict needs, and for
 * a failure that they seem to confirm. */
static bool may_go_on(const LayoutStage *stage, const SequentialTest *test, const LayoutTest *across) {
    const Loop *loop = stage->loop;
    bool has_failed = sequential_verdict(test) == VERDICT_REGRESSED;
    /* Once a failure stands, more layouts for an unsettled row would change nothing. */
    if (loop->layout_cap < G_MAXSIZE && !has_failed && across->layouts >= 2 * LAYOUT_OFFSETS)
        return false;
    if (across->layouts < (sequential_estimate(test) > test->limit ? 2 * LAYOUT_OFFSETS : LAYOUT_OFFSETS))
        return true;
    double budgets = (loop->layout_seconds + stage->relinking->set_seconds) / loop->schedule.budget;
    if (across->layouts <
        (across->change.mean > across->limit ? ENOUGH_CYCLES * LAYOUT_OFFSETS : LAYOUTS_TO_CLEAR))
        return budgets <= 2;
    return across->layouts < MIN(loop->schedule.max_rounds, loop->layout_cap) &&
           (has_failed || across->layouts < 2 * test->rounds) &&
           budgets <= (has_failed && across->change.mean > across->limit ? 2 : 1);
}

static double rate_of(const Loop *loop, const RunnerPair *pair) {
    return judge_layouts_rate(loop->report, pair->first_row, loop->options->policy, loop->row_rate);
}

/* A few layouts in a row may have met the same spell of noise. */
static bool is_contradicted_by_few(const SequentialTest *test, const LayoutTest *across, double rate) {
    return test->rules.gated && across->layouts < LAYOUTS_TO_CLEAR && layouts_show_regression(across, rate) &&
           sequential_estimate(test) <= test->limit;
}

static bool wants_layouts(const LayoutStage *stage, const Group *group, const SequentialTest *test,
                          double rate) {
    const Loop *loop = stage->loop;
    size_t layouts = series_layouts(test->series);
    if (!takes_layouts(test))
        return false;
    if (loop->options->sampling.layouts > 0 && !stage->group)
        return test->rules.gated && layouts < loop->options->sampling.layouts &&
               (layouts < 2 * LAYOUT_OFFSETS || loop->layout_seconds < loop->schedule.budget);
    LayoutTest across = layout_test(test->series, &test->rules);
    if (stage->group && group != stage->group)
        return false;
    if (stage->group && !should_not_wait(loop, test))
        return keeps_out_of_lockstep(group, test) && layouts < LAYOUTS_TO_CLEAR &&
               !layouts_show_regression(&across, rate) && may_go_on(stage, test, &across);
    bool is_open = is_suspect(loop, test) && !layouts_are_settled(&across, sequential_estimate(test), rate);
    return (is_open || is_contradicted_by_few(test, &across, rate)) && may_go_on(stage, test, &across);
}

/* As after a first failure as built, the other rows get a little longer to show themselves. */
static void look_for_failure(const LayoutStage *stage, double rate) {
    Loop *loop = stage->loop;
    for (size_t row = stage->pair->first_row; row < stage->pair->first_row + stage->pair->row_count; row++) {
        const SequentialTest *test = &loop->tests[row];
        LayoutTest across = layout_test(test->series, &test->rules);
        if (test->rules.gated && sequential_verdict(test) == VERDICT_REGRESSED &&
            layouts_show_regression(&across, rate) && layouts_are_settled(&across, 1, rate))
            loop->layout_cap = MIN(loop->layout_cap, 2 * across.layouts);
    }
}

void suspects_choose(LayoutStage *stage) {
    const Loop *loop = stage->loop;
    double rate = rate_of(loop, stage->pair);
    if (!stage->group && loop->options->sampling.min_rounds == 0)
        look_for_failure(stage, rate);
    g_array_set_size(stage->items, 0);
    for (size_t i = 0; i < loop->items->len; i++) {
        const WorkItem *item = loop->items->pdata[i];
        const Group *group = loop_group_of(loop, i);
        bool is_wanted = false;
        for (size_t row = 0; group->pair == stage->pair && !group->is_closed && row < item->row_count; row++)
            is_wanted |= wants_layouts(stage, group, &loop->tests[item->first_row + row], rate);
        if (is_wanted)
            g_array_append_val(stage->items, i);
    }
}

void suspects_mark(Loop *loop, const RunnerPair *pair) {
    double rate = rate_of(loop, pair);
    for (size_t row = pair->first_row; row < pair->first_row + pair->row_count; row++) {
        SequentialTest *test = &loop->tests[row];
        LayoutTest across = layout_test(test->series, &test->rules);
        test->is_confirmed = layouts_decide_row(test) && layouts_show_regression(&across, rate) &&
                             (sequential_leans_worse(test) || layouts_are_settled(&across, 1, rate));
        test->is_unconfirmed = across.layouts > 0 && sequential_verdict(test) == VERDICT_REGRESSED &&
                               !layouts_show_regression(&across, rate);
    }
}

bool suspects_are_due(const Loop *loop, const Group *group) {
    bool is_due = group->choice.is_only_slower;
    for (size_t i = 0; !is_due && i < group->items->len; i++) {
        const WorkItem *item = &g_array_index(group->items, WorkItem, i);
        for (size_t row = item->first_row; !is_due && row < item->first_row + item->row_count; row++)
            is_due = should_not_wait(loop, &loop->tests[row]);
    }
    return is_due;
}
