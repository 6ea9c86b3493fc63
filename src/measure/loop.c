/* The measuring loop: it asks the schedule what to run, and tells it where the rows stand. */
#include "measure/loop.h"

#include "base/quantity.h"
#include "base/text.h"
#include "judge/judge.h"
#include "measure/samples.h"

/* With fewer rounds than this in the budget, none can be spared for finding out whether lockstep suits. */
enum { ROUNDS_WORTH_PROBING = 8 };

static void row_id_free(gpointer id) {
    row_id_clear(id);
    g_free(id);
}

static void loop_clear(Loop *loop) {
    g_ptr_array_unref(loop->groups);
    g_ptr_array_unref(loop->items);
    g_hash_table_unref(loop->allowances);
    g_hash_table_unref(loop->late_rows);
    g_hash_table_unref(loop->relinkings);
    g_free(loop->tests);
    schedule_clear(&loop->schedule);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Loop, loop_clear)

static void take_back_failure(Loop *loop) {
    schedule_reopen(&loop->schedule);
    loop->layout_cap = G_MAXSIZE;
}

static void update_item(Loop *loop, size_t index) {
    const WorkItem *item = loop->items->pdata[index];
    unsigned runs = schedule_item(&loop->schedule, index)->runs;
    bool is_doubted = false;
    for (size_t row = item->first_row; row < item->first_row + item->row_count; row++) {
        Series *series = loop_series(loop, row);
        series_number_rounds(series, loop->batches);
        series->round_seconds = schedule_item(&loop->schedule, index)->cost;
        is_doubted |= rechecks_doubt(loop_group_of(loop, index)->rechecks, &loop->tests[row]);
        /* The rounds show whether a rate only restates its time, and what a percentile rests on. */
        if (series->role == ROLE_DERIVED || series->role == ROLE_PERCENTILE)
            loop->tests[row].rules = judge_row_rules(loop->report, row, loop->options->policy);
    }
    ItemStatus status = item_status_of(&loop->tests[item->first_row], item->row_count, loop->options->policy,
                                       loop->options->sampling.min_rounds);
    /* A base that gives a row only at times would otherwise be run for ever. */
    if (runs > PROBE_ROUNDS)
        status.rounds = MAX(status.rounds, (runs - PROBE_ROUNDS) / 4);
    if (relinked_replaces_rounds(loop, index))
        status.open = status.has_steady_count = false;
    /* A service's rows mostly move together, and its rounds are long, so one failure says enough. */
    if (status.failed && loop_group_of(loop, index)->pair->runners[SIDE_HEAD]->service)
        status.open = false;
    if (is_doubted) {
        status.open = status.is_unsure = status.is_doubted = true;
        status.may_overrun |= status.failed;
        status.failed = false;
    }
    schedule_update(&loop->schedule, index, status);
}

static void update_group(Loop *loop, const Group *group) {
    for (size_t i = 0; i < loop->items->len; i++)
        if (loop_group_of(loop, i) == group)
            update_item(loop, i);
}

/* Starts a group's tests afresh, in the mode that it has now. */
static void restart_group(Loop *loop, const Group *group) {
    Mode mode = group->choice.mode == MODE_LOCKSTEP ? MODE_LOCKSTEP : MODE_TURNS;
    for (size_t i = 0; i < group->items->len; i++) {
        const WorkItem *item = &g_array_index(group->items, WorkItem, i);
        for (size_t row = item->first_row; row < item->first_row + item->row_count; row++) {
            if (sequential_verdict(&loop->tests[row]) == VERDICT_REGRESSED || loop->tests[row].is_confirmed)
                take_back_failure(loop);
            samples_restart(loop_series(loop, row), mode);
            sequential_start(&loop->tests[row], loop_series(loop, row), loop->tests[row].rules,
                             loop->row_rate);
        }
    }
    update_group(loop, group);
}

/* Puts the groups from index `first` on the schedule. */
static void schedule_groups(Loop *loop, size_t first) {
    double sweep = 0;
    for (size_t i = 0; i < loop->groups->len; i++)
        sweep += ((const Group *)loop->groups->pdata[i])->seconds;
    bool can_probe = loop->schedule.budget >= ROUNDS_WORTH_PROBING * sweep;
    for (size_t i = first; i < loop->groups->len; i++) {
        Group *group = loop->groups->pdata[i];
        group_start_mode(loop, group, !can_probe);
        for (size_t j = 0; j < group->items->len; j++) {
            size_t item = schedule_add(&loop->schedule, i, group->seconds / group->items->len);
            schedule_item(&loop->schedule, item)->allowance = loop_allowance_of(loop, group->pair);
            g_ptr_array_add(loop->items, &g_array_index(group->items, WorkItem, j));
        }
    }
    for (size_t i = first; i < loop->groups->len; i++)
        restart_group(loop, loop->groups->pdata[i]);
}

static void close_items(Loop *loop, const RunnerPair *pair) {
    for (size_t i = 0; i < loop->items->len; i++)
        if (loop_group_of(loop, i)->pair == pair) {
            loop_group_of(loop, i)->is_closed = true;
            schedule_update(&loop->schedule, i, (ItemStatus){0});
        }
}

/* The filter is to blame if the whole suite still works, and the next round will tell. */
static bool stop_selecting(Loop *loop, const RunnerPair *pair, GError **error) {
    close_items(loop, pair);
    issues_add(loop->report->issues,
               &(Issue){ISSUE_SELECTION_FAILED, {pair->runners[SIDE_HEAD]->suite->name}});
    size_t first = loop->groups->len;
    if (!groups_add(loop, pair, false, error))
        return false;
    schedule_groups(loop, first);
    return true;
}

static bool try_layouts_early(Loop *loop, Group *group, GError **error) {
    bool has_run = false, is_unlucky = false;
    if (!group->is_closed && !relinked_measure_early(loop, group, &has_run, &is_unlucky, error))
        return false;
    if (is_unlucky) {
        mode_after_bad_luck(&group->choice);
        restart_group(loop, group);
    } else if (has_run) {
        update_group(loop, group);
    }
    return true;
}

/* `indexes` are those of schedule_next. */
static bool run_items(Loop *loop, const GArray *indexes, GError **error) {
    size_t lead = g_array_index(indexes, size_t, 0);
    Group *group = loop_group_of(loop, lead);
    g_autoptr(GPtrArray) items = g_ptr_array_new();
    for (size_t i = 0; i < indexes->len; i++)
        g_ptr_array_add(items, loop->items->pdata[g_array_index(indexes, size_t, i)]);
    bool was_in_lockstep = group->choice.mode == MODE_LOCKSTEP;
    bool is_suspect = schedule_item(&loop->schedule, lead)->status.suspicion > 0;
    BatchEnding ending;
    loop->batches++;
    if (!batch_run(loop, group, items, is_suspect, &ending, error))
        return false;
    if (ending == BATCH_FILTER_FAILED)
        return stop_selecting(loop, group->pair, error);
    if (ending == BATCH_BASE_BROKEN) {
        close_items(loop, group->pair);
        return true;
    }
    if (was_in_lockstep != (group->choice.mode == MODE_LOCKSTEP))
        restart_group(loop, group);
    if (was_in_lockstep && group->choice.why_stopped)
        issues_add(loop->report->issues, &(Issue){ISSUE_LOCKSTEP_ENDED, .detail = group->choice.why_stopped});
    for (size_t i = 0; i < indexes->len; i++)
        update_item(loop, g_array_index(indexes, size_t, i));
    return true;
}

static bool check_budget(const Loop *loop, const RunnerPair *pair, GError **error) {
    size_t index = loop_allowance_of(loop, pair);
    double least = schedule_least_budget(&loop->schedule, index),
           given = schedule_allowance(&loop->schedule, index)->budget;
    if (least <= given)
        return true;
    g_autofree char *budget = duration_format(given), *needed = duration_setting(1.2 * least);
    g_autofree char *subject = runner_describe(pair->runners[SIDE_HEAD]);
    return fail(error,
                "a budget of %s%s%s is too small for the three rounds that a verdict needs; set the budget "
                "to at least %s, or to five times that so that a change can pass",
                budget, index ? " for " : "", index ? subject : "", needed);
}

static void show_progress(const Loop *loop) {
    size_t open = 0;
    unsigned rounds = 0;
    for (size_t i = 0; i < loop->items->len; i++) {
        open += schedule_item(&loop->schedule, i)->status.open;
        rounds = MAX(rounds, schedule_item(&loop->schedule, i)->status.rounds);
    }
    g_autofree char *spent = duration_format(loop->schedule.spent);
    g_autofree char *budget = duration_format(loop->schedule.budget);
    g_autofree char *count = loop->items->len > 1
                                 ? g_strdup_printf(", %zu of %u still open", open, loop->items->len)
                                 : g_strdup("");
    progress_say(loop->options->progress, false, "Measuring: %u round%s%s, %s of %s%s", rounds,
                 plural(rounds), count, spent, budget,
                 isinf(loop->schedule.deadline) ? "" : "; found a failure");
}

/* Until the schedule ends, or a first failure calls for its layouts. */
static bool run_as_built(Loop *loop, GArray *indexes, GError **error) {
    bool was_cut_short = isfinite(loop->schedule.deadline);
    while ((was_cut_short || isinf(loop->schedule.deadline)) && schedule_next(&loop->schedule, indexes)) {
        if (loop->options->progress)
            show_progress(loop);
        double before = loop->report->seconds;
        if (!run_items(loop, indexes, error))
            return false;
        schedule_record(&loop->schedule, indexes, loop->report->seconds - before);
        Group *group = loop_group_of(loop, g_array_index(indexes, size_t, 0));
        if (!check_budget(loop, group->pair, error) || !try_layouts_early(loop, group, error))
            return false;
    }
    return true;
}

/* After layouts. If no failure is left standing, the rows that one cut short go on. */
static void resume(Loop *loop) {
    bool has_failure = false;

    for (size_t i = 0; i < loop->items->len; i++) {
        if (!loop_group_of(loop, i)->is_closed)
            update_item(loop, i);
        has_failure |= schedule_item(&loop->schedule, i)->status.failed;
    }
    if (!has_failure)
        take_back_failure(loop);
}

static bool run_rounds(Loop *loop, const GArray *pairs, GError **error) {
    g_autoptr(GArray) indexes = g_array_new(false, false, sizeof(size_t));
    for (bool is_due = true; is_due;) {
        if (!run_as_built(loop, indexes, error))
            return false;
        bool was_cut_short = isfinite(loop->schedule.deadline);
        double before = loop->report->seconds;
        for (size_t i = 0; i < pairs->len; i++)
            if (!relinked_measure(loop, &g_array_index(pairs, RunnerPair, i), error))
                return false;
        loop->schedule.deadline -= loop->report->seconds - before;
        loop->schedule.brief_deadline -= loop->report->seconds - before;
        resume(loop);
        is_due = schedule_next(&loop->schedule, indexes) || (was_cut_short && isinf(loop->schedule.deadline));
    }
    return true;
}

/* A row that its rounds have cleared cannot pass while what its processes did says otherwise. */
static void note_doubt(const Loop *loop, size_t index) {
    const WorkItem *item = loop->items->pdata[index];
    const Group *group = loop_group_of(loop, index);
    for (size_t row = item->first_row; row < item->first_row + item->row_count; row++)
        if (series_is_live(loop_series(loop, row)) && !row_is_settled(&loop->tests[row]))
            return;
    RowId id = loop_series(loop, item->first_row)->id;
    if (schedule_item(&loop->schedule, index)->status.is_doubted &&
        !loop_series(loop, item->first_row)->is_disputed)
        issues_add(loop->report->issues, &(Issue){ISSUE_RECHECK_UNSETTLED, id, .count = 1});
    if (group->choice.mode == MODE_TURNS && free_cores_hide_a_loss(&group->free_cores, group->choice.limit))
        issues_add(loop->report->issues, &(Issue){ISSUE_NO_FREE_CORES, {id.suite}});
}

/* Nor can a row fail by lockstep while its rounds in turns speak against that. */
static void note_disputes(const Loop *loop, size_t index) {
    const WorkItem *item = loop->items->pdata[index];
    for (size_t row = item->first_row; row < item->first_row + item->row_count; row++) {
        Series *series = loop_series(loop, row);
        series->is_disputed = rechecks_dispute(loop_group_of(loop, index)->rechecks, &loop->tests[row]);
        if (series->is_disputed && isinf(loop->schedule.deadline))
            issues_add(loop->report->issues, &(Issue){ISSUE_RECHECK_UNSETTLED, series->id, .count = 1});
    }
}

static bool compare_sides(Loop *loop, const GArray *pairs, GError **error) {
    const Plan *policy = loop->options->policy;
    loop->row_rate = judge_row_rate(loop->report, policy);
    for (size_t i = 0; i < loop->report->comparisons->len; i++)
        sequential_start(&loop->tests[i], loop_series(loop, i), judge_row_rules(loop->report, i, policy),
                         loop->row_rate);
    for (size_t i = 0; i < pairs->len; i++) {
        const RunnerPair *pair = &g_array_index(pairs, RunnerPair, i);
        if (pair->runners[SIDE_BASE] && !groups_add(loop, pair, true, error))
            return false;
    }
    schedule_groups(loop, 0);
    if (!run_rounds(loop, pairs, error))
        return false;
    for (size_t i = 0; i < loop->items->len; i++) {
        if (loop_group_of(loop, i)->is_closed)
            continue;
        note_disputes(loop, i);
        if (isinf(loop->schedule.deadline))
            note_doubt(loop, i);
    }
    return true;
}

/* A budget that the caller gives is for all suites. */
static void start_schedule(Loop *loop, const GArray *pairs) {
    const Sampling *sampling = &loop->options->sampling;
    const Plan *policy = loop->options->policy;
    schedule_init(&loop->schedule, sampling->budget > 0 ? sampling->budget : policy->budget,
                  sampling->max_rounds ? sampling->max_rounds : policy->max_rounds);
    bool is_shared = pairs->len == 0;
    for (size_t i = 0; i < pairs->len; i++) {
        const Suite *suite = g_array_index(pairs, RunnerPair, i).runners[SIDE_HEAD]->policy;
        if (sampling->budget > 0 || suite->budget == 0)
            is_shared = true;
        else if (!g_hash_table_contains(loop->allowances, suite))
            g_hash_table_insert(loop->allowances, (gpointer)suite,
                                GSIZE_TO_POINTER(schedule_add_allowance(&loop->schedule, suite->budget)));
    }
    loop->schedule.budget -= is_shared ? 0 : policy->budget;
}

bool measure_rows(const GArray *pairs, const MeasureOptions *options, Report *report, GError **error) {
    const Sampling *sampling = &options->sampling;
    g_auto(Loop) loop = {
        .options = options,
        .report = report,
        .groups = g_ptr_array_new_with_free_func((GDestroyNotify)group_free),
        .items = g_ptr_array_new(),
        .tests = g_new(SequentialTest, report->comparisons->len),
        .allowances = g_hash_table_new(NULL, NULL),
        .late_rows = g_hash_table_new_full(row_id_hash, row_id_equal, row_id_free, NULL),
        .relinkings = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .layout_cap = G_MAXSIZE,
    };
    start_schedule(&loop, pairs);
    if (sampling->head_only)
        return head_alone_run(&loop, pairs, sampling->min_rounds, error);
    return compare_sides(&loop, pairs, error) && head_alone_finish(&loop, pairs, error);
}
