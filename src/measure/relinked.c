/* Rounds on relinked programs, for the rows whose change may be only the luck of layout. */
#include "measure/loop.h"

#include "base/text.h"
#include "judge/layouts.h"
#include "measure/suspects.h"

enum { TRIES = 3 };

static Relinking *relinking_of(const Loop *loop, const RunnerPair *pair) {
    if (!g_hash_table_contains(loop->relinkings, pair))
        g_hash_table_insert(loop->relinkings, (gpointer)pair, g_new0(Relinking, 1));
    return g_hash_table_lookup(loop->relinkings, pair);
}

static bool can_relink(const Loop *loop, const RunnerPair *pair) {
    return pair->relinker.self && !relinking_of(loop, pair)->fault &&
           pair->relinker.has_moved(pair->relinker.self);
}

static const WorkItem *item_at(const LayoutStage *stage, size_t index) {
    return stage->loop->items->pdata[g_array_index(stage->items, size_t, index)];
}

/* The SequentialTest of each row of the chosen items that takes layouts. */
static GPtrArray *chosen_rows(const LayoutStage *stage) {
    GPtrArray *rows = g_ptr_array_new();
    for (size_t i = 0; i < stage->items->len; i++)
        for (size_t row = item_at(stage, i)->first_row, end = row + item_at(stage, i)->row_count; row < end;
             row++)
            if (takes_layouts(&stage->loop->tests[row]))
                g_ptr_array_add(rows, &stage->loop->tests[row]);
    return rows;
}

static bool run_group(LayoutStage *stage, Group *group, const GPtrArray *items, GError **error) {
    for (int tries = 0; tries < TRIES; tries++) {
        bool went_wrong[SIDE_COUNT];
        if (!batch_run_relinked(stage->loop, group, items, went_wrong, error))
            return false;
        if (!went_wrong[SIDE_BASE] && !went_wrong[SIDE_HEAD])
            return true;
        /* Where relinking is known to work, the head may have a fault of its own. */
        if (!went_wrong[SIDE_BASE] && stage->relinking->layouts > 1)
            issues_add(stage->loop->report->issues, &(Issue){ISSUE_FAILURE_UNEXPLAINED,
                                                             {stage->pair->runners[SIDE_HEAD]->suite->name},
                                                             "the head went wrong in one of its layouts"});
    }
    stage->relinking->fault = "the relinked programs did not work as the built ones do";
    return true;
}

/* Gives each row of the chosen items one round. The stage's `fault` gets why that could not be done. */
static bool run_groups(LayoutStage *stage, GError **error) {
    Loop *loop = stage->loop;
    for (size_t next = 0; next < stage->items->len && !stage->relinking->fault;) {
        Group *group = loop_group_of(loop, g_array_index(stage->items, size_t, next));
        g_autoptr(GPtrArray) items = g_ptr_array_new();
        for (; next < stage->items->len &&
               loop_group_of(loop, g_array_index(stage->items, size_t, next)) == group;
             next++)
            g_ptr_array_add(items, (gpointer)item_at(stage, next));
        if (!run_group(stage, group, items, error))
            return false;
    }
    return true;
}

static bool run_layout(LayoutStage *stage, GError **error) {
    const Relinker *relinker = &stage->pair->relinker;
    Report *report = stage->loop->report;
    double started = relinker->clock(), before = report->seconds;
    bool is_in = false, was_in = false;
    bool has_run = relinker->enter(relinker->self, stage->relinking->layouts++, &is_in, error);
    report->seconds += relinker->clock() - started;
    /* The first links are part of the build, which the budget leaves out. */
    if (stage->relinking->layouts <= LAYOUTS_TO_CLEAR)
        before = report->seconds;
    has_run = has_run && (!is_in || run_groups(stage, error));
    if (!relinker->leave(relinker->self, &was_in, has_run ? error : NULL) || !has_run)
        return false;
    if (!was_in && !stage->relinking->fault)
        stage->relinking->fault = relinker->doubt(relinker->self);
    stage->loop->layout_seconds += report->seconds - before;
    return true;
}

static Series *series_of(const LayoutStage *stage, const SequentialTest *test) {
    return loop_series(stage->loop, test - stage->loop->tests);
}

/* Layouts that could not be finished count for nothing, so a row that they had not yet cleared stands as
 * built. */
static void give_up(const LayoutStage *stage, const SequentialTest *test, size_t whole, const char *fault) {
    Series *series = series_of(stage, test);
    for (Side side = 0; side < SIDE_COUNT; side++)
        g_array_set_size(series->relinked->samples[side], whole);
    series_number_rounds(series->relinked, 0);
    LayoutTest across = layout_test(series, &test->rules);
    if (layouts_rule_out_regression(&across))
        return;
    series_drop_layouts(series);
    replace_string(&series->layout_doubt, g_strdup(fault));
}

static bool run_set(LayoutStage *stage, GError **error) {
    Loop *loop = stage->loop;
    g_autoptr(GPtrArray) rows = chosen_rows(stage);
    g_autofree size_t *had = g_new0(size_t, rows->len);
    for (size_t i = 0; i < rows->len; i++) {
        series_start_layouts(series_of(stage, rows->pdata[i]));
        had[i] = series_layouts(series_of(stage, rows->pdata[i]));
    }

    double before = loop->layout_seconds;
    for (int offset = 0; offset < LAYOUT_OFFSETS && !stage->relinking->fault; offset++) {
        progress_say(loop->options->progress, false, "The code moved; trying layout %u on %u row%s",
                     stage->relinking->layouts + 1, rows->len, plural(rows->len));
        if (!run_layout(stage, error))
            return false;
        for (size_t i = 0; i < rows->len; i++)
            series_number_rounds(series_of(stage, rows->pdata[i])->relinked, stage->relinking->layouts);
    }
    stage->relinking->set_seconds = loop->layout_seconds - before;
    const char *fault = stage->relinking->fault;
    const Relinker *relinker = &stage->pair->relinker;
    for (size_t i = 0; i < rows->len; i++) {
        if (fault)
            give_up(stage, rows->pdata[i], had[i], fault);
        else
            replace_string(&series_of(stage, rows->pdata[i])->layout_doubt,
                           g_strdup(relinker->doubt(relinker->self)));
    }
    return true;
}

static bool run_stage(Loop *loop, const RunnerPair *pair, const Group *group, GError **error) {
    g_autoptr(GArray) items = g_array_new(false, false, sizeof(size_t));
    LayoutStage stage = {loop, pair, relinking_of(loop, pair), items, group};
    for (suspects_choose(&stage); items->len > 0 && pair->relinker.has_moved(pair->relinker.self);
         suspects_choose(&stage)) {
        if (!run_set(&stage, error))
            return false;
        if (stage.relinking->fault || (group && suspects_show_bad_luck(loop, group)))
            return true;
    }
    return true;
}

bool relinked_measure(Loop *loop, const RunnerPair *pair, GError **error) {
    if (!pair->relinker.self)
        return true;
    if (!run_stage(loop, pair, NULL, error))
        return false;
    suspects_mark(loop, pair);
    return true;
}

bool relinked_measure_early(Loop *loop, const Group *group, bool *has_run, bool *is_unlucky, GError **error) {
    if (!suspects_are_due(loop, group) || !can_relink(loop, group->pair))
        return true;
    unsigned before = relinking_of(loop, group->pair)->layouts;
    if (!run_stage(loop, group->pair, group, error))
        return false;
    suspects_mark(loop, group->pair);
    *has_run = relinking_of(loop, group->pair)->layouts > before;
    *is_unlucky = *has_run && suspects_show_bad_luck(loop, group);
    return true;
}

bool relinked_replaces_rounds(const Loop *loop, size_t index) {
    const WorkItem *item = loop->items->pdata[index];
    if (!loop->options->sampling.layouts_replace_rounds ||
        !can_relink(loop, loop_group_of(loop, index)->pair))
        return false;
    bool has_gated = false;
    for (size_t row = item->first_row; row < item->first_row + item->row_count; row++) {
        const SequentialTest *test = &loop->tests[row];
        if (!test->rules.gated || !series_is_live(test->series))
            continue;
        if (!takes_layouts(test) || test->rounds < FEWEST_ROUNDS)
            return false;
        has_gated = true;
    }
    return has_gated;
}
