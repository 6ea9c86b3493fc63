#include "measure/warm_up.h"

#include "build/installed.h"
#include "build/watch.h"
#include "measure/invocation.h"
#include "measure/launch.h"

static void keep_first(Runner *runner, Results *results, const Usage *usage, bool is_whole) {
    results_free(runner->first);
    runner->first = results;
    runner->first_seconds = usage->wall;
    if (usage->status == 0)
        runner->harmless_false_flags = count_false_flags(results);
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

/* Runs with the harness's flags if it is asked, and without them if they turn out to break the command. */
static bool run_first(Runner *runner, const WarmUp *warm_up, GError **error) {
    const GPtrArray *selectors = runner_can_select(runner) ? warm_up->selectors : NULL;
    g_autoptr(GError) problem = NULL;
    Usage usage = {0};
    Results *results = runner_run(runner, selectors, &usage, &problem);
    bool is_silent = g_error_matches(problem, RUN_ERROR, RUN_ERROR_NO_RESULTS);
    if (!results && (runner->asks || selectors) && run_error_details(problem) &&
        usage.ending == ENDED_ITSELF) {
        g_autoptr(GError) plain_problem = NULL;
        runner->asks = false;
        results = runner_run(runner, selectors = NULL, &usage, &plain_problem);
        is_silent = g_error_matches(plain_problem, RUN_ERROR, RUN_ERROR_NO_RESULTS);
    }
    if (may_be_timed(runner, warm_up) && (results ? is_mere_data(results) : is_silent)) {
        runner->is_timed = true;
        results_free(results);
        results = timing_results(runner_result_name(runner), &usage);
    }
    if (!results) {

        g_propagate_error(error, g_steal_pointer(&problem));
        return false;
    }
    keep_first(runner, results, &usage, !selectors);
    return true;
}

/* A script or a make target shows its harness only by what it prints, and may pass flags on to it. */
static void try_asking(Runner *runner, const WarmUp *warm_up) {
    choose_harness(runner, harness_for_format(runner->first->format), warm_up->plain);
    if (!runner->asks)
        return;
    Usage usage = {0};
    Results *results = runner_run(runner, NULL, &usage, NULL);
    runner->asks = results && results->rows->len == runner->first->rows->len;
    for (size_t i = 0; runner->asks && i < results->rows->len; i++)
        runner->asks =
            results_find(runner->first, results_at(results, i)->name, results_at(results, i)->metric) != NULL;
    if (runner->asks)
        keep_first(runner, results, &usage, true);
    else
        results_free(results);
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
    if (!runner->harness && !runner->is_timed && !runner->is_traced)
        try_asking(runner, warm_up);
    return true;
}

bool runner_warm_up(Runner *runner, const WarmUp *warm_up, GError **error) {
    g_autofree char *foreign = NULL;
    /* An editor or an indexer may open a file at the wrong moment, but hardly twice. */
    for (int attempt = 0; attempt < 2; attempt++) {
        /* With its bytecode at hand, Python would not open the source again. */
        if (attempt > 0)
            forget_module_list(runner->tree);
        Watch *watch = watch_start(runner->tree, warm_up->other, warm_up->share);
        bool has_run = settle(runner, warm_up, error);
        replace_string(&foreign, watch_finish(watch));
        if (!has_run || !foreign)
            return has_run;
    }
    return fail(
        error,
        "the %s loads '%s', which is not in its own tree, so both sides could be running the same code; "
        "use paths relative to the tree, and install each side apart, as in 'setup: python -m venv .venv && "
        ".venv/bin/pip install .'",
        side_words[runner->tree->side], foreign);
}
