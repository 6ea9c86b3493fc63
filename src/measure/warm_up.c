/* A runner's first, uncounted process, which settles how it is asked and read, and is watched. */
#include "measure/round.h"

#include "measure/executor.h"
#include "measure/idle_builds.h"
#include "measure/launch.h"
#include "measure/runner.h"
#include "measure/samples.h"

/* A stop for the tracer costs the command about as much as it costs the tracer. What is left is an estimate,
 * for planning the rounds and for telling when one is far off. */
static void discount_tracing(Runner *runner, const Usage *usage) {
    runner->first_seconds = fmax(usage->wall / 4, usage->wall - 2 * usage->tracer_cpu);
    if (runner->is_timed)
        results_at(runner->first, 0)->cpu_time = fmax(usage->cpu / 3, usage->cpu - usage->tracer_cpu);
}

static void keep_first(Runner *runner, Execution *execution, bool is_whole) {
    results_free(runner->first);
    trace_free(runner->first_trace);
    runner->first = g_steal_pointer(&execution->results);
    runner->first_trace = g_steal_pointer(&execution->trace);
    runner->first_status = execution->usage.status;
    runner->first_usage = execution->usage;
    discount_tracing(runner, &execution->usage);
    if (execution->usage.status == 0)
        runner->harmless_false_flags = count_false_flags(runner->first);
    runner->is_first_whole = is_whole;
    runner->repeat = runner->asking == ASK_ALL && is_whole;
    runner->format = runner->is_timed || runner->is_traced || runner->sized ? NULL : runner->first->format;
}

/* The command as it would be, for telling whether a way of asking changes it. */
static char *command_when(Runner *runner, Asking asking) {
    g_autoptr(GPtrArray) selectors = g_ptr_array_new();
    g_ptr_array_add(selectors, "x");
    HarnessCommand invocation = {0};
    Asking before = runner->asking;
    runner->asking = asking;
    invocation_for(runner, runner->policy->only ? NULL : selectors, "x", &invocation, NULL);
    runner->asking = before;
    return invocation.command;
}

/* The least way of asking that gives the same command as `most`. */
static void ask_at_most(Runner *runner, Asking most) {
    for (runner->asking = most; runner->asking > ASK_NOTHING; runner->asking--) {
        g_autofree char *command = command_when(runner, runner->asking);
        g_autofree char *lesser = command_when(runner, runner->asking - 1);
        if (!same(command, lesser))
            return;
    }
}

static void choose_harness(Runner *runner, const Harness *harness, Asking most) {
    runner->harness = harness;
    bool reads_itself = runner->is_timed || runner->suite->pattern;
    ask_at_most(runner, harness && !reads_itself && !runner->is_traced ? most : ASK_NOTHING);
}

/* Only a command given after `--`, with no word on how to read it, and only on the side that goes first. */
static bool may_be_timed(const Runner *runner, const WarmUp *warm_up) {
    return !*runner->suite->name && !runner->is_timed && !runner->format && !runner->suite->pattern &&
           !warm_up->leader && !(runner->harness && runner->harness->calibrates);
}

/* Plenty of programs print JSON or CSV that is no measurement of anything. */
static bool is_mere_data(const Results *results) {
    for (size_t i = 0; i < results->rows->len; i++) {
        const Result *row = results_at(results, i);
        bool is_size = same(row->unit, "B") && row->role != ROLE_PEAK_MEMORY;
        if (row->better != BETTER_UNKNOWN && row->role != ROLE_CHECK && !is_size)
            return false;
    }
    return same(results->format, "json") || same(results->format, "csv");
}

static bool is_silent(const Execution *execution) {
    return g_error_matches(execution->error, RUN_ERROR, RUN_ERROR_NO_RESULTS);
}

/* An Executor's function for the runner in `self`, which keeps count of its processes and of what they use.
 */
static bool run_watched(void *self, const Round *round, RoundResult *result, GError **error) {
    Runner *runner = self;
    if (!process_executor.run(NULL, round, result, error))
        return false;
    runner->processes++;
    if (result->sides[round->first].trace)
        footprint_add(runner->footprint, result->sides[round->first].trace);
    return true;
}

/* One process. A failure is tried again, unless nothing could come of that: the head has no other way to be
 * run, or the command merely prints no results and will be timed. */
static bool run_once(Runner *runner, const WarmUp *warm_up, const GPtrArray *selectors, RoundResult *result,
                     GError **error) {
    Side side = runner->build->side;
    Round round = round_of_one(runner, side, selectors);
    round.kind = ROUND_PROBED;
    round_result_clear(result);
    if (!run_watched(runner, &round, result, error))
        return false;
    const Execution *execution = &result->sides[side];
    if (!execution->error || execution->usage.ending != ENDED_ITSELF)
        return true;
    if ((side == SIDE_HEAD && runner->asking == ASK_NOTHING && !selectors) ||
        (is_silent(execution) && may_be_timed(runner, warm_up)))
        return true;
    return round_retry(&(Executor){run_watched, runner}, &round, side, result, warm_up->issues, error);
}

/* No harness refuses a flag by crashing. */
static bool could_be_refusal(const Execution *execution) {
    return execution->error && execution->usage.ending == ENDED_ITSELF &&
           !has_crashed(execution->usage.status, NULL);
}

/* Runs with the harness's flags if it is asked. If they break the command, it drops the selection, then the
 * flags that shorten the run, and last of all those that make the output readable. */
static bool run_first(Runner *runner, const WarmUp *warm_up, GError **error) {
    const GPtrArray *selectors =
        runner_can_select(runner) && !runs_several_programs(runner) ? warm_up->selectors : NULL;
    g_auto(RoundResult) result = {0};
    Execution *execution = &result.sides[runner->build->side];
    if (!run_once(runner, warm_up, selectors, &result, error))
        return false;
    g_autoptr(GError) first_error = execution->error ? g_error_copy(execution->error) : NULL;
    Asking first_asking = runner->asking;
    while (could_be_refusal(execution) && (selectors || runner->asking > ASK_NOTHING)) {
        if (!selectors)
            ask_at_most(runner, runner->asking - 1);
        selectors = NULL;
        if (!run_once(runner, warm_up, NULL, &result, error))
            return false;
    }
    if (runner->asking != first_asking && execution->results)
        issues_add(warm_up->issues,
                   &(Issue){ISSUE_FLAGS_REFUSED, {runner->suite->name}, .side = runner->build->side});
    bool gave_nothing = execution->results ? is_mere_data(execution->results) : is_silent(execution);
    if (gave_nothing && may_be_timed(runner, warm_up)) {
        runner->is_timed = true;
        if (execution->fixed_time)
            issues_add(warm_up->issues, &(Issue){ISSUE_FIXED_TIME, .detail = execution->fixed_time});
        /* The server's figures have to be among the rows. */
        if (runner->service)
            return run_first(runner, warm_up, error);
        results_free(execution->results);
        execution->results = timing_results(runner_result_name(runner), &execution->usage);
    }
    if (!execution->results) {
        g_propagate_error(error, g_steal_pointer(&first_error));
        return false;
    }
    keep_first(runner, execution, !selectors);
    return true;
}

static bool have_same_rows(const Results *a, const Results *b) {
    for (size_t i = 0; i < a->rows->len; i++)
        if (!results_find(b, results_at(a, i)->name, results_at(a, i)->metric))
            return false;
    return a->rows->len == b->rows->len;
}

/* A script or a make target shows its harness only by what it prints, and may pass flags on to it. */
static bool try_asking(Runner *runner, const WarmUp *warm_up, GError **error) {
    choose_harness(runner, harness_for_format(runner->first->format), warm_up->most);
    if (runner->asking == ASK_NOTHING)
        return true;
    g_auto(RoundResult) result = {0};
    Execution *execution = &result.sides[runner->build->side];
    if (!run_once(runner, warm_up, NULL, &result, error))
        return false;
    if (execution->results && have_same_rows(execution->results, runner->first))
        keep_first(runner, execution, true);
    else
        runner->asking = ASK_NOTHING;
    return true;
}

/* Asks the script before it has shown its harness. The runner keeps that harness only if it was right. */
static bool try_installed_harness(Runner *runner, const WarmUp *warm_up, GError **error) {
    const Harness *harness = harness_installed_in(runner->dir);
    choose_harness(runner, harness ? harness : harness_installed_in(runner->build->path), warm_up->most);
    g_auto(RoundResult) result = {0};
    Execution *execution = &result.sides[runner->build->side];
    if (runner->asking == ASK_ALL && !run_once(runner, warm_up, NULL, &result, error))
        return false;
    if (execution->results && harness_for_format(execution->results->format) == runner->harness)
        keep_first(runner, execution, true);
    else
        choose_harness(runner, NULL, ASK_NOTHING);
    return true;
}

static bool settle(Runner *runner, const WarmUp *warm_up, GError **error) {
    const Runner *leader = warm_up->leader;
    const Harness *harness = harness_for_command(runner->suite->run);
    runner->harmless_false_flags = leader ? leader->harmless_false_flags : 0;
    if (!harness && runner->format)
        harness = harness_for_format(runner->format);
    if (leader && same(leader->suite->run, runner->suite->run)) {
        runner->is_timed |= leader->is_timed && !*runner->suite->name;
        choose_harness(runner, leader->harness, MIN(warm_up->most, leader->asking));
    } else {
        choose_harness(runner, harness, warm_up->most);
    }
    if (runner->is_timed && harness && harness->calibrates)
        return fail(error,
                    "%s runs for a set time whatever the code does, so timing its process shows nothing; "
                    "remove the format 'time'",
                    harness->name);
    if (!harness && !leader && !runner->format) {
        if (!try_installed_harness(runner, warm_up, error))
            return false;
        if (runner->harness)
            return true;
    }
    if (!run_first(runner, warm_up, error))
        return false;
    return runner->harness || runner->is_timed || runner->is_traced || try_asking(runner, warm_up, error);
}

/* The first process of a build has work to do, so only a second shows what the rounds would time. */
static bool check_build_has_work(Runner *runner, const WarmUp *warm_up, GError **error) {
    if (!warm_up_builds(runner))
        return true;
    struct timespec started = file_clock();
    g_auto(RoundResult) result = {0};
    Execution *second = &result.sides[runner->build->side];
    if (!run_once(runner, warm_up, NULL, &result, error))
        return false;
    if (second->error) {
        g_propagate_error(error, g_steal_pointer(&second->error));
        return false;
    }
    const char *sign = idle_build_sign(runner, second, started);
    RowId suite = {runner->suite->name};
    if (sign && !issues_find(warm_up->issues, ISSUE_NOTHING_TO_DO, &suite))
        issues_add(warm_up->issues, &(Issue){ISSUE_NOTHING_TO_DO, suite, sign, runner->build->side});
    return true;
}

static bool take_sizes(Runner *runner, GError **error) {
    Round round = round_of_one(runner, runner->build->side, NULL);
    g_auto(RoundResult) result = {0};
    Execution *execution = &result.sides[round.first];
    if (!run_watched(runner, &round, &result, error))
        return false;
    if (execution->error) {
        g_propagate_error(error, g_steal_pointer(&execution->error));
        return false;
    }
    keep_first(runner, execution, true);
    return true;
}

bool runner_warm_up(Runner *runner, const WarmUp *warm_up, GError **error) {
    runner->footprint = footprint_new();
    if (runner->sized)
        return take_sizes(runner, error);
    runner->watch = WATCH_ALL;
    bool is_warm = clock_install(runner, error) && settle(runner, warm_up, error) &&
                   check_build_has_work(runner, warm_up, error);
    runner->watch = WATCH_NOTHING;
    return is_warm;
}

static bool gives_more(const Results *results, const Results *earlier) {
    for (size_t i = 0; i < results->rows->len; i++)
        if (result_is_new_value(results_at(results, i), earlier))
            return true;
    return false;
}

/* A failure is the error on the head, and an issue on the base. */
static bool run_again(Runner *runner, const GPtrArray *selectors, RoundResult *result, GArray *issues,
                      GError **error) {
    Side side = runner->build->side;
    Round round = round_of_one(runner, side, selectors);
    if (!round_run(&process_executor, &round, result, error))
        return false;
    runner->processes++;
    Execution *execution = &result->sides[side];
    if (execution->error && side == SIDE_HEAD) {
        g_propagate_error(error, g_steal_pointer(&execution->error));
        return false;
    }
    if (execution->error)
        issues_add(issues, &(Issue){ISSUE_ROUND_DISCARDED, .detail = execution->error->message, .count = 1});
    return true;
}

bool runner_run_idly(Runner *runner, GError **error) {
    Round round = round_of_one(runner, runner->build->side, NULL);
    g_auto(RoundResult) result = {0};
    runner->processes++;
    return process_executor.run(NULL, &round, &result, error);
}

bool runner_warm_up_again(Runner *base, GArray *issues, GError **error) {
    if (!base->is_first_whole)
        return true;
    g_auto(RoundResult) result = {0};
    Execution *execution = &result.sides[SIDE_BASE];
    if (!run_again(base, NULL, &result, issues, error))
        return false;
    if (execution->error || !gives_more(execution->results, base->first))
        return true;
    g_autoptr(GPtrArray) processes = g_ptr_array_new_with_free_func((GDestroyNotify)results_free);
    g_ptr_array_add(processes, g_steal_pointer(&base->first));
    g_ptr_array_add(processes, g_steal_pointer(&execution->results));
    base->first = results_union(processes, error);
    base->incomplete = g_ptr_array_steal_index(processes, 0);
    return base->first != NULL;
}

/* What the head gives in such a process is not counted, so a failed or missing row would be lost. */
static void note_lost_failure(const Runner *head, const Results *results, GArray *issues) {
    if (has_new_failure(results, head->first) || (head->is_first_whole && gives_more(head->first, results)))
        issues_add(issues, &(Issue){ISSUE_FAILURE_UNEXPLAINED,
                                    {head->suite->name},
                                    "one of the head's benchmarks or true/false checks failed or was missing "
                                    "in a later warm-up"});
}

bool runners_level(Runner *const runners[SIDE_COUNT], const GPtrArray *selectors, GArray *issues,
                   GError **error) {
    for (Side side = 0; side < SIDE_COUNT; side++)
        while (runners[side]->processes < runners[!side]->processes) {
            g_auto(RoundResult) result = {0};
            if (!run_again(runners[side], runners[side]->is_first_whole ? NULL : selectors, &result, issues,
                           error))
                return false;
            if (side == SIDE_HEAD)
                note_lost_failure(runners[side], result.sides[side].results, issues);
        }
    return true;
}
