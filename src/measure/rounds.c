/* The measuring loop. */
#include "measure/contest.h"

#include "base/quantity.h"
#include "base/text.h"
#include "judge/judge.h"
#include "measure/grouping.h"
#include "measure/schedule.h"
#include "sys/clock.h"

/* With fewer rounds than this in the budget, none can be spared for finding out whether lockstep suits. */
enum { ROUNDS_WORTH_PROBING = 8 };
enum { BASE_FAILURES_TO_GIVE_UP = 3 };

typedef struct {
    const MeasureOptions *options;
    Report *report;
    GArray *groups;        /* Group */
    GArray *choices;       /* ModeChoice, for each group */
    GPtrArray *entrants;   /* WorkItem, for each item of the schedule */
    SequentialTest *tests; /* for each row */
    Schedule schedule;
    GRand *random;
    double row_rate;
} Loop;

static void loop_clear(Loop *loop) {
    g_array_unref(loop->groups);
    g_array_unref(loop->choices);
    g_ptr_array_unref(loop->entrants);
    g_free(loop->tests);
    schedule_clear(&loop->schedule);
    g_rand_free(loop->random);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Loop, loop_clear)

static Group *group_at(const Loop *loop, size_t index) {
    return &g_array_index(loop->groups, Group, index);
}

static void update_item(Loop *loop, size_t index) {
    const WorkItem *entrant = loop->entrants->pdata[index];
    Item *item = schedule_item(&loop->schedule, index);
    ItemStatus status = item_status_of(&loop->tests[entrant->first_row], entrant->row_count,
                                       loop->options->policy, loop->options->min_rounds);
    /* A base that gives a row only at times would otherwise be run for ever. */
    status.rounds = MAX(status.rounds, item->runs > PROBE_ROUNDS ? (item->runs - PROBE_ROUNDS) / 4 : 0);
    schedule_update(&loop->schedule, index, status);
}

/* Forgets a group's samples, which belong to a mode that it has left. A flag's stay: false is false. */
static void restart_group(Loop *loop, size_t index, Mode mode) {
    const GArray *entrants = group_at(loop, index)->entrants;
    for (size_t i = 0; i < entrants->len; i++) {
        const WorkItem *entrant = &g_array_index(entrants, WorkItem, i);
        for (size_t row = entrant->first_row; row < entrant->first_row + entrant->row_count; row++) {
            Series *series = &report_at(loop->report, row)->series;
            if (sequential_verdict(&loop->tests[row]) == VERDICT_REGRESSED)
                schedule_reopen(&loop->schedule);
            for (Side side = 0; series->role != ROLE_CHECK && side < SIDE_COUNT; side++)
                g_array_set_size(series->samples[side], 0);
            series->mode = mode == MODE_LOCKSTEP ? MODE_LOCKSTEP : MODE_TURNS;
            sequential_start(&loop->tests[row], series, loop->tests[row].rules, loop->row_rate);
        }
    }
    for (size_t i = 0; i < loop->entrants->len; i++)
        if (schedule_item(&loop->schedule, i)->group == index)
            update_item(loop, i);
}

static double smallest_limit(const Loop *loop, const Group *group) {
    double limit = INFINITY;
    for (size_t i = 0; i < group->entrants->len; i++) {
        const WorkItem *entrant = &g_array_index(group->entrants, WorkItem, i);
        for (size_t row = entrant->first_row; row < entrant->first_row + entrant->row_count; row++)
            if (loop->tests[row].series->role == ROLE_MEASURE && loop->tests[row].rules.gated)
                limit = fmin(limit, log1p(loop->tests[row].rules.threshold));
    }
    return limit;
}

/* Puts the groups that are new since the last call on the schedule. */
static void schedule_groups(Loop *loop) {
    double sweep = 0;
    for (size_t i = 0; i < loop->groups->len; i++)
        sweep += group_at(loop, i)->seconds;
    size_t first_new = loop->choices->len;
    g_array_set_size(loop->choices, loop->groups->len);
    for (size_t i = first_new; i < loop->groups->len; i++) {
        Group *group = group_at(loop, i);
        bool can_probe = loop->schedule.budget >= ROUNDS_WORTH_PROBING * sweep;
        Mode mode = group->mode == MODE_AUTO && !can_probe ? MODE_TURNS : group->mode;
        mode_start(&g_array_index(loop->choices, ModeChoice, i), mode, smallest_limit(loop, group));
        for (size_t j = 0; j < group->entrants->len; j++) {
            schedule_add(&loop->schedule, i, group->seconds / group->entrants->len);
            g_ptr_array_add(loop->entrants, &g_array_index(group->entrants, WorkItem, j));
        }
    }
    for (size_t i = first_new; i < loop->groups->len; i++)
        restart_group(loop, i, g_array_index(loop->choices, ModeChoice, i).mode);
}

static void withdraw_contest(Loop *loop, const RunnerPair *contest) {
    for (size_t i = 0; i < loop->entrants->len; i++)
        if (group_at(loop, schedule_item(&loop->schedule, i)->group)->contest == contest)
            schedule_update(&loop->schedule, i, (ItemStatus){0});
}

/* The filter is to blame if the whole suite still works, and the next round will tell. */
static bool stop_selecting(Loop *loop, const RunnerPair *contest, GError **error) {
    withdraw_contest(loop, contest);
    issues_add(loop->report->issues,
               &(Issue){ISSUE_SELECTION_FAILED, {contest->runners[SIDE_HEAD]->suite->name}});
    if (!groups_add(loop->groups, contest, false, loop->options->policy, loop->report, error))
        return false;
    schedule_groups(loop);
    return true;
}

static void follow_mode(Loop *loop, size_t group, Mode before) {
    const ModeChoice *choice = &g_array_index(loop->choices, ModeChoice, group);
    if ((before == MODE_LOCKSTEP) != (choice->mode == MODE_LOCKSTEP))
        restart_group(loop, group, choice->mode);
    if (before == MODE_LOCKSTEP && choice->why_stopped)
        issues_add(loop->report->issues, &(Issue){ISSUE_LOCKSTEP_ENDED, .detail = choice->why_stopped});
}

static void take_in(Loop *loop, Heat *heat, ModeChoice *choice, bool is_suspect) {
    heat_record(heat, loop->report, heat->kind != ROUND_PROBED || choice->mode == MODE_AUTO);
    if (heat->kind == ROUND_IN_LOCKSTEP)
        mode_after_lockstep(choice, &heat->facts);
    if (heat->kind == ROUND_PROBED) {
        /* A slowdown that lockstep sees for itself is no reason to leave it. */
        if (choice->mode != MODE_LOCKSTEP || !is_suspect)
            heat_find_worst_log_ratio(heat, loop->report);
        mode_after_probe(choice, &heat->facts);
    }
}

static bool side_failed(Loop *loop, Group *group, const Heat *heat, const GError *failure, GError **error) {
    bool has_hung = heat->facts.sides[SIDE_BASE].ending == ENDED_BY_TIMEOUT;
    if (heat->failed_side == SIDE_BASE && !has_hung && ++group->base_failures < BASE_FAILURES_TO_GIVE_UP) {
        issues_add(loop->report->issues,
                   &(Issue){ISSUE_ROUND_DISCARDED, .detail = failure->message, .count = 1});
        return true;
    }
    if (heat->failed_side == SIDE_HEAD) {
        g_propagate_error(error, g_error_copy(failure));
        return false;
    }
    report_add_broken_base(loop->report, heat->contest->runners[SIDE_HEAD]->suite->name, failure);
    withdraw_contest(loop, heat->contest);
    return true;
}

static bool run_batch(Loop *loop, const GArray *batch, GError **error) {
    const Item *lead = schedule_item(&loop->schedule, g_array_index(batch, size_t, 0));
    size_t group = lead->group;
    ModeChoice *choice = &g_array_index(loop->choices, ModeChoice, group);
    /* Programs that share a lock may wait for each other for ever. */
    g_auto(Heat) heat = {group_at(loop, group)->contest, g_ptr_array_new(), mode_next(choice),
                         5 + 20 * group_at(loop, group)->seconds};
    for (size_t i = 0; i < batch->len; i++)
        g_ptr_array_add(heat.entrants, loop->entrants->pdata[g_array_index(batch, size_t, i)]);
    g_autoptr(GError) problem = NULL;
    bool has_run = heat_run(&heat, loop->random, &problem);
    if (!has_run && !run_error_details(problem)) {
        g_propagate_error(error, g_steal_pointer(&problem));
        return false;
    }

    Mode before = choice->mode;
    if (heat.kind == ROUND_IN_LOCKSTEP && (!has_run || heat_was_disturbed(&heat, loop->report)))
        mode_give_up(choice, "the two sides cannot run at once");
    else if (heat_could_blame_filter(&heat, has_run, loop->report))
        return stop_selecting(loop, heat.contest, error);
    else if (!has_run)
        return side_failed(loop, group_at(loop, group), &heat, problem, error);
    else
        take_in(loop, &heat, choice, lead->status.suspicion > 0);
    group_at(loop, group)->base_failures = 0;
    follow_mode(loop, group, before);
    for (size_t i = 0; i < batch->len; i++)
        update_item(loop, g_array_index(batch, size_t, i));
    return true;
}

static bool check_budget(const Loop *loop, GError **error) {
    double least = schedule_least_budget(&loop->schedule);
    if (least <= loop->schedule.budget)
        return true;
    g_autofree char *budget = duration_format(loop->schedule.budget), *needed = duration_setting(1.2 * least);
    return fail(error,
                "a budget of %s is too small for the three rounds that a verdict needs; give it at least %s",
                budget, needed);
}

static void show_progress(const Loop *loop) {
    size_t open = 0;
    unsigned rounds = 0;
    for (size_t i = 0; i < loop->entrants->len; i++) {
        open += schedule_item(&loop->schedule, i)->status.open;
        rounds = MAX(rounds, schedule_item(&loop->schedule, i)->status.rounds);
    }
    g_autofree char *spent = duration_format(loop->schedule.spent),
                    *budget = duration_format(loop->schedule.budget);
    g_autofree char *count = loop->entrants->len > 1
                                 ? g_strdup_printf(", %zu of %u still open", open, loop->entrants->len)
                                 : g_strdup("");
    progress_say(loop->options->progress, false, "Measuring: %u round%s%s, %s of %s%s", rounds,
                 plural(rounds), count, spent, budget,
                 isinf(loop->schedule.deadline) ? "" : "; the gate fails");
}

static void record_costs(const Loop *loop) {
    for (size_t i = 0; i < loop->entrants->len; i++) {
        const WorkItem *entrant = loop->entrants->pdata[i];
        const Item *item = schedule_item(&loop->schedule, i);
        for (size_t row = entrant->first_row; row < entrant->first_row + entrant->row_count; row++)
            report_at(loop->report, row)->series.round_seconds = item->cost;
    }
}

static bool loop_start(Loop *loop, const GArray *contests, GError **error) {
    const Plan *policy = loop->options->policy;
    const char *seed = g_getenv("BENCHGATE_SEED");
    loop->groups = groups_new();
    loop->choices = g_array_new(false, true, sizeof(ModeChoice));
    loop->entrants = g_ptr_array_new();
    loop->tests = g_new(SequentialTest, loop->report->comparisons->len);
    loop->random = seed ? g_rand_new_with_seed(g_str_hash(seed)) : g_rand_new();
    loop->row_rate = judge_row_rate(loop->report, policy);
    schedule_init(&loop->schedule, policy->budget, policy->max_rounds);
    for (size_t i = 0; i < loop->report->comparisons->len; i++)
        sequential_start(&loop->tests[i], &report_at(loop->report, i)->series,
                         judge_row_rules(loop->report, i, policy), loop->row_rate);
    for (size_t i = 0; i < contests->len; i++) {
        const RunnerPair *contest = &g_array_index(contests, RunnerPair, i);
        if (contest->runners[SIDE_BASE] &&
            !groups_add(loop->groups, contest, true, policy, loop->report, error))
            return false;
    }
    schedule_groups(loop);
    return true;
}

bool measure_rounds(const GArray *contests, const MeasureOptions *options, Report *report, GError **error) {
    g_auto(Loop) loop = {options, report};
    if (!loop_start(&loop, contests, error))
        return false;
    g_autoptr(GArray) batch = g_array_new(false, false, sizeof(size_t));
    while (schedule_next(&loop.schedule, batch)) {
        show_progress(&loop);
        double started = clock_seconds();
        if (!run_batch(&loop, batch, error))
            return false;
        schedule_record(&loop.schedule, batch, clock_seconds() - started);
        if (!check_budget(&loop, error))
            return false;
    }
    record_costs(&loop);
    return true;
}
