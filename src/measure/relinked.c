/* Rounds on relinked programs, for the rows whose change may be only the luck of layout. */
#include "measure/loop.h"

#include "base/text.h"
#include "judge/layouts.h"
#include "judge/values.h"
#include "measure/samples.h"
#include "stats/summary.h"

enum { ROUNDS_TO_LINGER = 20, ROUNDS_BETWEEN_LOOKS = 10, TRIES_FOR_BASE = 3 };

/* One suite's turn. */
typedef struct {
    Loop *loop;
    const RunnerPair *pair;
    Relinking *relinking;
    GArray *items;      /* indexes of those that the present set of layouts is for */
    const Group *group; /* whose rows get their layouts early; NULL once the rounds as built have ended */
} Stage;

static Relinking *relinking_of(const Loop *loop, const RunnerPair *pair) {
    if (!g_hash_table_contains(loop->relinkings, pair))
        g_hash_table_insert(loop->relinkings, (gpointer)pair, g_new0(Relinking, 1));
    return g_hash_table_lookup(loop->relinkings, pair);
}

static bool can_relink(const Loop *loop, const RunnerPair *pair) {
    return pair->relinker.self && !relinking_of(loop, pair)->fault &&
           pair->relinker.has_moved(pair->relinker.self);
}

static bool takes_layouts(const SequentialTest *test) {
    return series_is_live(test->series) && layout_matters(test->series, &test->rules);
}

static bool keeps_out_of_lockstep(const Group *group, const SequentialTest *test) {
    return group->choice.is_only_slower && test->rules.gated && takes_layouts(test) &&
           test->rounds >= FEWEST_ROUNDS && test->infinite_rounds == 0 &&
           sequential_estimate(test) >= mode_plain_slowdown(&group->choice);
}

static bool shows_bad_luck(const Loop *loop, const Group *group) {
    bool has_any = false;
    for (size_t i = 0; group->choice.is_only_slower && i < group->items->len; i++) {
        const WorkItem *item = &g_array_index(group->items, WorkItem, i);
        for (size_t row = item->first_row; row < item->first_row + item->row_count; row++) {
            const SequentialTest *test = &loop->tests[row];
            if (!keeps_out_of_lockstep(group, test))
                continue;
            LayoutTest across = layout_test(test->series, &test->rules);
            if (across.layouts == 0 || across.change.mean >= fmin(mode_plain_slowdown(&group->choice),
                                                                  sequential_estimate(test) / 2))
                return false;
            has_any = true;
        }
    }
    return has_any;
}

/* By its plain mean or by its trimmed one, since the verdict's tests include both kinds. */
static bool has_surely_shifted(const SequentialTest *test) {
    g_autofree double *log_ratios = sequential_log_ratios(test);
    Trimmed trimmed = trimmed_mean_of(log_ratios, test->rounds);
    return fabs(trimmed.mean) > 2 * trimmed.error ||
           fabs(sequential_estimate(test)) > 2 * sqrt(variance_of(log_ratios, test->rounds) / test->rounds);
}

/* Whether luck could decide the row: it looks improved, or slower by too much to be cleared. Rows that a
 * failure cut short are left alone unless they could fail too. */
static bool is_suspect(const Loop *loop, const SequentialTest *test) {
    if (!test->rules.gated || test->rounds < FEWEST_ROUNDS || test->infinite_rounds > 0)
        return false;
    double estimate = sequential_estimate(test);
    bool is_cut_short = isfinite(loop->schedule.deadline);
    bool is_unsettled = !is_cut_short && estimate > test->limit / 2 && !sequential_rules_out_regression(test);
    if ((fabs(estimate) <= test->limit && !is_unsettled) || values_are_replayed(test->series))
        return false;
    return sequential_verdict(test) != VERDICT_INCONCLUSIVE || has_surely_shifted(test) ||
           (!is_cut_short && estimate > test->limit);
}

/* It is asked only now and then, since each time is a chance for noise to look like a shift. */
static bool lingers(const Loop *loop, const SequentialTest *test) {
    return test->rounds >= ROUNDS_TO_LINGER && test->rounds % ROUNDS_BETWEEN_LOOKS == 0 &&
           loop->options->sampling.layouts == 0 && takes_layouts(test) && sequential_is_open(test) &&
           sequential_estimate(test) > 0 && has_surely_shifted(test) && is_suspect(loop, test);
}

/* Layouts have a budget of their own. They may use two for the first that a row needs to be cleared, and for
 * a failure that they seem to confirm. */
static bool may_go_on(const Stage *stage, const SequentialTest *test, const LayoutTest *across) {
    const Loop *loop = stage->loop;
    if (across->layouts < (sequential_estimate(test) > test->limit ? 2 * LAYOUT_OFFSETS : LAYOUT_OFFSETS))
        return true;
    double budgets = (loop->layout_seconds + stage->relinking->set_seconds) / loop->schedule.budget;
    if (across->layouts < LAYOUTS_TO_CLEAR)
        return budgets <= 2;
    bool has_failed = sequential_verdict(test) == VERDICT_REGRESSED;
    return across->layouts < MIN(loop->schedule.max_rounds, loop->layout_cap) &&
           (has_failed || across->layouts < 2 * test->rounds) &&
           budgets <= (has_failed && across->change.mean > across->limit ? 2 : 1);
}

static double rate_of(const Loop *loop, const RunnerPair *pair) {
    return layouts_rate(loop->report, pair->first_row, loop->options->policy, loop->row_rate);
}

static bool wants_layouts(const Stage *stage, const Group *group, const SequentialTest *test, double rate) {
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
    if (stage->group && !lingers(loop, test))
        return keeps_out_of_lockstep(group, test) && layouts < LAYOUTS_TO_CLEAR &&
               !layouts_show_regression(&across, rate) && may_go_on(stage, test, &across);
    return is_suspect(loop, test) && !layouts_are_settled(&across, sequential_estimate(test), rate) &&
           may_go_on(stage, test, &across);
}

static const WorkItem *item_at(const Stage *stage, size_t index) {
    return stage->loop->items->pdata[g_array_index(stage->items, size_t, index)];
}

/* As after a first failure as built, the other rows get a little longer to show themselves. */
static void look_for_failure(const Stage *stage, double rate) {
    Loop *loop = stage->loop;
    for (size_t row = stage->pair->first_row; row < stage->pair->first_row + stage->pair->row_count; row++) {
        const SequentialTest *test = &loop->tests[row];
        LayoutTest across = layout_test(test->series, &test->rules);
        if (test->rules.gated && sequential_verdict(test) == VERDICT_REGRESSED &&
            layouts_show_regression(&across, rate) && layouts_are_settled(&across, 1, rate))
            loop->layout_cap = MIN(loop->layout_cap, 2 * across.layouts);
    }
}

static void choose_items(Stage *stage) {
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

/* The Series of the chosen items that take layouts. */
static GPtrArray *chosen_rows(const Stage *stage) {
    GPtrArray *rows = g_ptr_array_new();
    for (size_t i = 0; i < stage->items->len; i++)
        for (size_t row = item_at(stage, i)->first_row, end = row + item_at(stage, i)->row_count; row < end;
             row++)
            if (takes_layouts(&stage->loop->tests[row]))
                g_ptr_array_add(rows, loop_series(stage->loop, row));
    return rows;
}

/* Gives each row of the chosen items one round. `fault` gets why that could not be done. */
static bool run_groups(Stage *stage, const char **fault, GError **error) {
    Loop *loop = stage->loop;
    for (size_t next = 0; next < stage->items->len && !*fault;) {
        Group *group = loop_group_of(loop, g_array_index(stage->items, size_t, next));
        g_autoptr(GPtrArray) items = g_ptr_array_new();
        for (; next < stage->items->len &&
               loop_group_of(loop, g_array_index(stage->items, size_t, next)) == group;
             next++)
            g_ptr_array_add(items, (gpointer)item_at(stage, next));
        bool went_wrong[SIDE_COUNT] = {true};
        for (int tries = 0; went_wrong[SIDE_BASE] && tries < TRIES_FOR_BASE; tries++)
            if (!batch_run_relinked(loop, group, items, went_wrong, error))
                return false;
        if (went_wrong[SIDE_BASE] || went_wrong[SIDE_HEAD])
            *fault = "the relinked programs did not work as the built ones do";
        /* Where relinking is known to work, the head may have a fault of its own. */
        if (!went_wrong[SIDE_BASE] && went_wrong[SIDE_HEAD] && stage->relinking->layouts > 1)
            issues_add(loop->report->issues, &(Issue){ISSUE_FAILURE_UNEXPLAINED,
                                                      {stage->pair->runners[SIDE_HEAD]->suite->name},
                                                      "the head went wrong in one of its layouts"});
    }
    return true;
}

static bool run_layout(Stage *stage, const char **fault, GError **error) {
    const Relinker *relinker = &stage->pair->relinker;
    Report *report = stage->loop->report;
    double started = relinker->clock(), before = report->seconds;
    bool is_in = false, was_in = false;
    bool has_run = relinker->enter(relinker->self, stage->relinking->layouts++, &is_in, error);
    report->seconds += relinker->clock() - started;
    /* The first links are part of the build, which the budget leaves out. */
    if (stage->relinking->layouts <= LAYOUTS_TO_CLEAR)
        before = report->seconds;
    has_run = has_run && (!is_in || run_groups(stage, fault, error));
    if (!relinker->leave(relinker->self, &was_in, has_run ? error : NULL) || !has_run)
        return false;
    if (!was_in && !*fault)
        *fault = relinker->doubt(relinker->self);
    stage->loop->layout_seconds += report->seconds - before;
    return true;
}

/* Layouts that could not be finished count for nothing, and those rows stand as they were built. */
static bool run_set(Stage *stage, GError **error) {
    Loop *loop = stage->loop;
    g_autoptr(GPtrArray) rows = chosen_rows(stage);
    for (size_t i = 0; i < rows->len; i++)
        series_start_layouts(rows->pdata[i]);
    const char *fault = stage->relinking->fault;
    double before = loop->layout_seconds;
    for (int offset = 0; offset < LAYOUT_OFFSETS && !fault; offset++) {
        progress_say(loop->options->progress, false, "The code moved; trying layout %u on %u row%s",
                     stage->relinking->layouts + 1, rows->len, plural(rows->len));
        if (!run_layout(stage, &fault, error))
            return false;
        for (size_t i = 0; i < rows->len; i++)
            series_number_rounds(((Series *)rows->pdata[i])->relinked, stage->relinking->layouts);
    }
    stage->relinking->set_seconds = loop->layout_seconds - before;
    stage->relinking->fault = fault;
    const Relinker *relinker = &stage->pair->relinker;
    for (size_t i = 0; i < rows->len; i++) {
        Series *series = rows->pdata[i];
        replace_string(&series->layout_doubt, g_strdup(fault ? fault : relinker->doubt(relinker->self)));
        if (fault)
            series_drop_layouts(series);
    }
    return true;
}

static bool run_stage(Loop *loop, const RunnerPair *pair, const Group *group, GError **error) {
    g_autoptr(GArray) items = g_array_new(false, false, sizeof(size_t));
    Stage stage = {loop, pair, relinking_of(loop, pair), items, group};
    for (choose_items(&stage); items->len > 0 && pair->relinker.has_moved(pair->relinker.self);
         choose_items(&stage)) {
        if (!run_set(&stage, error))
            return false;
        if (stage.relinking->fault || (group && shows_bad_luck(loop, group)))
            return true;
    }
    return true;
}

bool relinked_measure(Loop *loop, const RunnerPair *pair, GError **error) {
    if (!pair->relinker.self)
        return true;
    if (!run_stage(loop, pair, NULL, error))
        return false;
    double rate = rate_of(loop, pair);
    for (size_t row = pair->first_row; row < pair->first_row + pair->row_count; row++) {
        SequentialTest *test = &loop->tests[row];
        LayoutTest across = layout_test(test->series, &test->rules);
        test->is_unconfirmed = across.layouts > 0 && sequential_verdict(test) == VERDICT_REGRESSED &&
                               !layouts_show_regression(&across, rate);
    }
    return true;
}

bool relinked_measure_early(Loop *loop, const Group *group, bool *has_run, bool *is_unlucky, GError **error) {
    bool is_due = group->choice.is_only_slower;
    for (size_t i = 0; !is_due && i < group->items->len; i++) {
        const WorkItem *item = &g_array_index(group->items, WorkItem, i);
        for (size_t row = item->first_row; !is_due && row < item->first_row + item->row_count; row++)
            is_due = lingers(loop, &loop->tests[row]);
    }
    if (!is_due || !can_relink(loop, group->pair))
        return true;
    unsigned before = relinking_of(loop, group->pair)->layouts;
    if (!run_stage(loop, group->pair, group, error))
        return false;
    *has_run = relinking_of(loop, group->pair)->layouts > before;
    *is_unlucky = *has_run && shows_bad_luck(loop, group);
    return true;
}

bool relinked_replaces_rounds(const Loop *loop, size_t index) {
    const WorkItem *item = loop->items->pdata[index];
    bool is_replaced =
        loop->options->sampling.layouts_replace_rounds && can_relink(loop, loop_group_of(loop, index)->pair);
    for (size_t row = item->first_row; is_replaced && row < item->first_row + item->row_count; row++) {
        const SequentialTest *test = &loop->tests[row];
        if (test->rules.gated && series_is_live(test->series))
            is_replaced = takes_layouts(test) && test->rounds >= FEWEST_ROUNDS;
    }
    return is_replaced;
}
