/* Runs a config once on the working tree, before `init` writes it. */
#include "init/init.h"

#include "base/text.h"
#include "config/config.h"

#include "sys/cancel.h"

typedef struct {
    bool is_timed;
    size_t working, skipped, gated;
    const Series *broken;
} Tally;

static void count_rows(const Report *report, Tally *tally) {
    const Series *previous = NULL;
    for (size_t i = 0; i < report->comparisons->len; i++) {
        const Series *series = &report_at(report, i)->series;
        if (series->status[SIDE_HEAD] == STATUS_FAILED)
            tally->broken = series;
        tally->skipped += series->status[SIDE_HEAD] == STATUS_SKIPPED;
        if (series->status[SIDE_HEAD] != STATUS_OK)
            continue;
        tally->working += !previous || !same_benchmark(&previous->id, &series->id);
        tally->gated += report_at(report, i)->gated;
        previous = series;
    }
}

static bool try_once(const InitRequest *request, const char *config, const PlanFlags *flags, Tally *tally,
                     InitOutcome *outcome, GError **error) {
    RunOptions options = {.has_no_base = true,
                          .config_text = config,
                          .flags = flags,
                          .ignores_paths = true,
                          .progress = request->progress};
    g_auto(Run) run = {0};
    g_autoptr(GError) problem = NULL;
    g_autoptr(Report) report =
        run_open(&run, &options, &problem) ? run_all(&run, &(Sampling){.head_only = true}, &problem) : NULL;
    if (!report) {
        g_autofree char *failure = error_text(problem);
        return fail(error, "%s", failure);
    }
    const Issue *fixed_time = issues_find(report->issues, ISSUE_FIXED_TIME, NULL);
    if (fixed_time) {
        g_autofree char *sentence = issue_sentence(fixed_time);
        return fail(error, "timing it may show nothing. %s", sentence);
    }
    const Issue *idle = issues_find(report->issues, ISSUE_NOTHING_TO_DO, NULL);
    if (idle)
        return fail(error,
                    "it times a build that has nothing left to do: %s. Give a command that removes what the "
                    "build made, as in --prepare 'make clean'",
                    idle->detail);
    if (issues_find(report->issues, ISSUE_REQUESTS_FAIL, NULL))
        return fail(error, "most of its requests fail; check the address that they go to");
    for (size_t i = 0; i < run.pairs->len; i++)
        tally->is_timed |= g_array_index(run.pairs, RunnerPair, i).runners[SIDE_HEAD]->is_timed;
    count_rows(report, tally);
    if (tally->working == 0)
        return fail(error, "every benchmark failed or was skipped");
    g_autofree char *broken = tally->broken ? text_printable(tally->broken->id.name, 120) : NULL;
    if (broken)
        g_ptr_array_add(outcome->notes,
                        g_strdup_printf("Benchmark '%s' fails, and is not gated until it works.", broken));
    if (tally->skipped > 0)
        g_ptr_array_add(outcome->notes,
                        g_strdup_printf("The harness skipped %zu more of the benchmarks.", tally->skipped));
    if (tally->gated == 0)
        g_ptr_array_add(
            outcome->notes,
            g_strdup("Nothing is gated yet, since no result says which way is better. Add a rule, "
                     "as in `rules: [{match: '*', better: lower}]`."));
    outcome->benchmarks += tally->working;
    outcome->seconds += report->seconds;
    return true;
}

bool init_try_config(const InitRequest *request, const char *config, InitOutcome *outcome, GError **error) {
    return try_once(request, config, NULL, &(Tally){0}, outcome, error);
}

bool init_try_draft(const InitRequest *request, Draft **draft, InitOutcome *outcome, GError **error) {
    /* Only a command given as flags may turn out to be timed. */
    const PlanFlags *flags = request->flags->command && !request->results ? request->flags : NULL;
    g_autofree char *config = plan_to_yaml((*draft)->plan);
    Tally tally = {0};
    g_autoptr(GError) problem = NULL;
    if (!try_once(request, config, flags, &tally, outcome, &problem)) {
        if (!(*draft)->fallback || !cancel_check(NULL))
            return fail(error, "%s", problem->message);
        if (!init_try_draft(request, &(*draft)->fallback, outcome, error)) {
            g_prefix_error(error, "%s\nWith the packages that are installed here instead, ",
                           problem->message);
            return false;
        }
        g_ptr_array_add(outcome->notes,
                        g_strdup_printf("With an environment for each side, %.*s. So the suite uses what is "
                                        "installed here, and the workflow installs the same.",
                                        (int)strcspn(problem->message, "\n"), problem->message));
        g_autoptr(Draft) first = *draft;
        *draft = g_steal_pointer(&first->fallback);
        return true;
    }
    if (tally.working + tally.skipped < (*draft)->defined)
        g_ptr_array_add(
            outcome->notes,
            g_strdup_printf("The sources define %zu benchmarks, but fewer were reported, so some are skipped "
                            "silently. If they need files that git ignores, name those with --share.",
                            (*draft)->defined));
    Suite *suite = (*draft)->plan->suites->pdata[0];
    if (tally.is_timed && !suite->format) {
        suite->format = g_strdup("time");
        g_ptr_array_add(outcome->notes, g_strdup("The command prints no results in a known format, so the "
                                                 "process is timed. --pattern reads figures from any text."));
    }
    return true;
}
