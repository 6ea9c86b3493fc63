/* A runner's first, uncounted process, which settles how it is asked and read. */
#include "measure/round.h"

#include "build/isolation.h"
#include "measure/launch.h"
#include "measure/runner.h"
#include "measure/samples.h"

static void keep_first(Runner *runner, Results *results, const Usage *usage, bool is_whole) {
    results_free(runner->first);
    runner->first = results;
    runner->first_seconds = usage->wall;
    if (usage->status == 0)
        runner->harmless_false_flags = count_false_flags(results);
    runner->is_first_whole = is_whole;
    runner->repeat = runner->asks && is_whole;
    runner->format = runner->is_timed || runner->is_traced ? NULL : results->format;
}

/* Whether asking the harness would change the command at all. */
static bool asking_matters(Runner *runner) {
    g_autoptr(GPtrArray) selectors = g_ptr_array_new();
    g_ptr_array_add(selectors, "x");
    HarnessCommand invocations[2] = {0};
    for (int asks = 0; asks < 2; asks++) {
        runner->asks = asks;
        invocation_for(runner, runner->policy->only ? NULL : selectors, "x", &invocations[asks], NULL);
    }
    bool matters = !same(invocations[0].command, invocations[1].command);
    g_free(invocations[0].command);
    g_free(invocations[1].command);
    return matters;
}

static void choose_harness(Runner *runner, const Harness *harness, bool plain) {
    runner->harness = harness;
    bool reads_itself = runner->is_timed || runner->suite->pattern;
    runner->asks = harness && !plain && !reads_itself && !runner->is_traced && asking_matters(runner);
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

/* One process. A failure is tried again, unless nothing could come of that: the head has no other way to be
 * run, or the command merely prints no results and will be timed. */
static bool run_once(Runner *runner, const WarmUp *warm_up, const GPtrArray *selectors, RoundResult *result,
                     GError **error) {
    Side side = runner->build->side;
    Round round = round_of_one(runner, side, selectors);
    round_result_clear(result);
    if (!process_executor.run(NULL, &round, result, error))
        return false;
    const Execution *execution = &result->sides[side];
    if (!execution->error || execution->usage.ending != ENDED_ITSELF)
        return true;
    if ((side == SIDE_HEAD && !runner->asks && !selectors) ||
        (is_silent(execution) && may_be_timed(runner, warm_up)))
        return true;
    return round_retry(&process_executor, &round, side, result, warm_up->issues, error);
}

/* Runs with the harness's flags if it is asked, and without them if they turn out to break the command. */
static bool run_first(Runner *runner, const WarmUp *warm_up, GError **error) {
    const GPtrArray *selectors = runner_can_select(runner) ? warm_up->selectors : NULL;
    g_auto(RoundResult) result = {0};
    Execution *execution = &result.sides[runner->build->side];
    if (!run_once(runner, warm_up, selectors, &result, error))
        return false;
    g_autoptr(GError) first_error = execution->error ? g_error_copy(execution->error) : NULL;
    if (first_error && (runner->asks || selectors) && execution->usage.ending == ENDED_ITSELF) {
        bool was_asked = runner->asks;
        runner->asks = false;
        selectors = NULL;
        if (!run_once(runner, warm_up, NULL, &result, error))
            return false;
        if (was_asked && execution->results)
            issues_add(warm_up->issues,
                       &(Issue){ISSUE_FLAGS_REFUSED, {runner->suite->name}, .side = runner->build->side});
    }
    bool gave_nothing = execution->results ? is_mere_data(execution->results) : is_silent(execution);
    if (gave_nothing && may_be_timed(runner, warm_up)) {
        runner->is_timed = true;
        results_free(execution->results);
        execution->results = timing_results(runner_result_name(runner), &execution->usage);
    }
    if (!execution->results) {
        g_propagate_error(error, g_steal_pointer(&first_error));
        return false;
    }
    keep_first(runner, g_steal_pointer(&execution->results), &execution->usage, !selectors);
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
    choose_harness(runner, harness_for_format(runner->first->format), warm_up->plain);
    if (!runner->asks)
        return true;
    g_auto(RoundResult) result = {0};
    Execution *execution = &result.sides[runner->build->side];
    if (!run_once(runner, warm_up, NULL, &result, error))
        return false;
    runner->asks = execution->results && have_same_rows(execution->results, runner->first);
    if (runner->asks)
        keep_first(runner, g_steal_pointer(&execution->results), &execution->usage, true);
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
        choose_harness(runner, leader->harness, warm_up->plain || !leader->asks);
    } else {
        choose_harness(runner, harness, warm_up->plain);
    }
    if (runner->is_timed && harness && harness->calibrates)
        return fail(error,
                    "%s runs for a set time whatever the code does, so timing its process shows nothing; "
                    "remove the format 'time'",
                    harness->name);
    if (!run_first(runner, warm_up, error))
        return false;
    return runner->harness || runner->is_timed || runner->is_traced || try_asking(runner, warm_up, error);
}

bool runner_warm_up(Runner *runner, const WarmUp *warm_up, GError **error) {
    g_autofree char *foreign = NULL;
    const char *blind_spot = NULL;
    /* An editor or an indexer may open a file at the wrong moment, but hardly twice. */
    for (int attempt = 0; attempt < 2; attempt++) {
        /* With its bytecode at hand, Python would not open the source again. */
        if (attempt > 0)
            forget_module_list(runner->build);
        Watch *watch = watch_start(runner->build, warm_up->other, warm_up->share);
        bool has_run = settle(runner, warm_up, error);
        replace_string(&foreign, watch_finish(watch, &blind_spot));
        if (!has_run || (!foreign && !blind_spot))
            return has_run;
    }
    if (!foreign) {
        issues_add(warm_up->issues,
                   &(Issue){ISSUE_ISOLATION_UNCHECKED, .detail = blind_spot, .side = runner->build->side});
        return true;
    }
    return fail(
        error,
        "the %s loads '%s', which is not in its own tree, so both sides could be running the same code; "
        "use paths relative to the tree, and install each side apart, as in 'setup: python -m venv .venv && "
        ".venv/bin/pip install .'",
        side_words[runner->build->side], foreign);
}

static bool gives_more(const Results *results, const Results *earlier) {
    for (size_t i = 0; i < results->rows->len; i++)
        if (result_is_new_value(results_at(results, i), earlier))
            return true;
    return false;
}

bool runner_warm_up_again(Runner *base, GArray *issues, GError **error) {
    if (!base->is_first_whole)
        return true;
    Round round = round_of_one(base, SIDE_BASE, NULL);
    g_auto(RoundResult) result = {0};
    Execution *execution = &result.sides[SIDE_BASE];
    if (!round_run(&process_executor, &round, &result, error))
        return false;
    if (execution->error)
        issues_add(issues, &(Issue){ISSUE_ROUND_DISCARDED, .detail = execution->error->message, .count = 1});
    if (execution->error || !gives_more(execution->results, base->first))
        return true;
    g_autoptr(GPtrArray) processes = g_ptr_array_new_with_free_func((GDestroyNotify)results_free);
    g_ptr_array_add(processes, g_steal_pointer(&base->first));
    g_ptr_array_add(processes, g_steal_pointer(&execution->results));
    base->first = results_union(processes, error);
    base->incomplete = g_ptr_array_steal_index(processes, 0);
    return base->first != NULL;
}
