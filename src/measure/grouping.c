#include "measure/grouping.h"

#include "judge/pairing.h"
#include "judge/rules.h"
#include "measure/launch.h"
#include "measure/schedule.h"

/* One argument may hold 128 kB, and escaping can double a name. */
enum { MOST_SELECTOR_BYTES = 30000 };

static void group_clear(gpointer data) {
    g_array_unref(((Group *)data)->entrants);
}

GArray *groups_new(void) {
    GArray *groups = g_array_new(false, false, sizeof(Group));
    g_array_set_clear_func(groups, group_clear);
    return groups;
}

/* One entrant for each benchmark that both sides give. */
static GArray *list_entrants(const RunnerPair *contest, const Report *report) {
    GArray *entrants = g_array_new(false, false, sizeof(WorkItem));
    for (size_t next = contest->first_row, end = next + contest->row_count; next < end;) {
        const char *name = report_at(report, next)->series.id.name;
        WorkItem entrant = {.first_row = next, .benchmarks = 1};
        for (; next < end && same(report_at(report, next)->series.id.name, name); next++) {
            const Series *series = &report_at(report, next)->series;
            for (Side side = 0; series_is_live(series) && !entrant.selectors[SIDE_HEAD] && side < SIDE_COUNT;
                 side++) {
                const Result *result = series_result(series, side, contest->runners[side]->first);
                entrant.selectors[side] = result_selector(result);
            }
        }
        entrant.row_count = next - entrant.first_row;
        if (entrant.selectors[SIDE_HEAD])
            g_array_append_val(entrants, entrant);
    }
    return entrants;
}

/* Every noisy figure that is gated must have a CPU time to stand in for it. */
static bool suits_lockstep(const WorkItem *entrant, const RunnerPair *contest, const Plan *policy,
                           const Report *report) {
    bool has_clock = false;
    for (size_t i = 0; i < entrant->row_count; i++) {
        const Series *series = &report_at(report, entrant->first_row + i)->series;
        if (!series_is_live(series) || series->role != ROLE_MEASURE)
            continue;
        bool is_clocked =
            series_result(series, SIDE_BASE, contest->runners[SIDE_BASE]->first)->cpu_time > 0 &&
            series_result(series, SIDE_HEAD, contest->runners[SIDE_HEAD]->first)->cpu_time > 0;
        RowRules rules = rules_for_row(policy, series);
        if (!is_clocked && rules.gated && !rules.exact)
            return false;
        has_clock |= is_clocked;
    }
    return has_clock;
}

static Mode mode_for(const WorkItem *entrant, const RunnerPair *contest, const Plan *policy, Report *report) {
    const Runner *head = contest->runners[SIDE_HEAD];
    Mode wanted = head->policy->mode != MODE_AUTO ? head->policy->mode : policy->mode;
    bool shares_a_file = head->suite->results && g_path_is_absolute(head->suite->results);
    bool uses_gpu = head->policy->needs_gpu || head->policy->trace_gpu;
    if (wanted == MODE_TURNS ||
        (!shares_a_file && !uses_gpu && suits_lockstep(entrant, contest, policy, report)))
        return wanted;
    if (wanted == MODE_LOCKSTEP)
        issues_add(report->issues, &(Issue){ISSUE_LOCKSTEP_UNSUITED});
    return MODE_TURNS;
}

static double warm_up_seconds(const RunnerPair *contest) {
    return contest->runners[SIDE_BASE]->first_seconds + contest->runners[SIDE_HEAD]->first_seconds;
}

/* How many benchmarks to run together; 0 if the filter does not work. */
static size_t try_filter(const RunnerPair *contest, const GArray *entrants, const Report *report,
                         GError **error) {
    const WorkItem *entrant = &g_array_index(entrants, WorkItem, entrants->len / 2);
    const Runner *head = contest->runners[SIDE_HEAD];
    g_autoptr(GPtrArray) selectors = g_ptr_array_new();
    g_ptr_array_add(selectors, (char *)entrant->selectors[SIDE_HEAD]);
    g_autoptr(GError) problem = NULL;
    Usage usage = {0};
    g_autoptr(Results) results = runner_run(head, selectors, &usage, &problem);
    if (error_is(problem, ERROR_CANCELLED))
        g_propagate_error(error, g_steal_pointer(&problem));
    size_t all = g_hash_table_size(head->first->benchmarks);
    if (!results || !results_of(results, report_at(report, entrant->first_row)->series.id.name) ||
        (all > 1 && g_hash_table_size(results->benchmarks) >= all))
        return 0;
    return group_size(all, fmin(head->first_seconds, contest->runners[SIDE_BASE]->first_seconds), usage.wall);
}

static Group *start_group(GArray *groups, const RunnerPair *contest, Mode mode) {
    g_array_append_val(groups, ((Group){contest, g_array_new(false, false, sizeof(WorkItem)), mode}));
    return &g_array_index(groups, Group, groups->len - 1);
}

static void add_small_groups(GArray *groups, const RunnerPair *contest, const GArray *entrants, size_t size,
                             const Plan *policy, Report *report) {
    double each =
        warm_up_seconds(contest) / g_hash_table_size(contest->runners[SIDE_HEAD]->first->benchmarks);
    for (Mode mode = MODE_AUTO; mode <= MODE_LOCKSTEP; mode++) {
        Group *group = NULL;
        size_t bytes = 0;
        for (size_t i = 0; i < entrants->len; i++) {
            const WorkItem *entrant = &g_array_index(entrants, WorkItem, i);
            if (mode_for(entrant, contest, policy, report) != mode)
                continue;
            if (!group || group->entrants->len >= size || bytes > MOST_SELECTOR_BYTES) {
                group = start_group(groups, contest, mode);
                bytes = 0;
            }
            g_array_append_vals(group->entrants, entrant, 1);
            group->seconds += each;
            bytes += MAX(strlen(entrant->selectors[SIDE_BASE]), strlen(entrant->selectors[SIDE_HEAD])) + 4;
        }
    }
}

bool groups_add(GArray *groups, const RunnerPair *contest, bool may_select, const Plan *policy,
                Report *report, GError **error) {
    g_autoptr(GArray) entrants = list_entrants(contest, report);
    if (entrants->len == 0)
        return true;
    g_autoptr(GError) problem = NULL;
    bool is_worth_it = may_select && (entrants->len > 1 || contest->is_filtered) &&
                       runner_can_select(contest->runners[SIDE_BASE]) &&
                       runner_can_select(contest->runners[SIDE_HEAD]);
    size_t size = is_worth_it ? try_filter(contest, entrants, report, &problem) : 0;
    if (problem) {
        g_propagate_error(error, g_steal_pointer(&problem));
        return false;
    }
    if (size > 0) {
        add_small_groups(groups, contest, entrants, size, policy, report);
        return true;
    }
    if (is_worth_it && contest->runners[SIDE_HEAD]->policy->only)
        issues_add(report->issues,
                   &(Issue){ISSUE_SELECTION_FAILED, {contest->runners[SIDE_HEAD]->suite->name}});
    WorkItem whole = {contest->first_row, contest->row_count,
                      .benchmarks = g_hash_table_size(contest->runners[SIDE_HEAD]->first->benchmarks)};
    Group *group = start_group(groups, contest, mode_for(&whole, contest, policy, report));
    g_array_append_val(group->entrants, whole);
    group->seconds = warm_up_seconds(contest);
    return true;
}
