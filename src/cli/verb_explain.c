#include "cli/verb.h"
#include "profile/explain.h"

static Report *explain(const RunOptions *options, const char *profile) {
    g_auto(Run) run = {0};
    g_autoptr(GError) error = NULL;
    Report *report = run_open(&run, options, &error) ? run_all(&run, &(Sampling){0}, &error) : NULL;
    if (!report)
        return run_report_error(&run, error);
    explain_regressions(&run, &(ExplainOptions){.always = true, .profile = profile}, report);
    return report;
}

static int run(const Verb *verb, int argc, char **argv, GError **error) {
    g_autofree char *profile = NULL;
    const GOptionEntry own[] = {
        TEXT_FLAG("profile", &profile,
                  "A profiler to use instead of perf; it runs {command} and writes folded stacks to {output}",
                  "CMD"),
        {0},
    };
    const GOptionEntry *tables[] = {own, side_flags, GATE_FLAGS, output_flags, NULL};
    if (!verb_parse_run(verb, tables, argc, argv, error))
        return EXIT_ERROR;
    g_autoptr(Report) report = explain(&flags.run, profile);
    return output_report(report, error);
}

const Verb verb_explain = {
    "explain",
    "[-- COMMAND...]",
    "Measure, then say which functions gained the time",
    "benchgate explain --filter '*parse*' --html profile.html\n"
    "benchgate explain --profile 'py-spy record -f raw -o {output} -- {command}' -- python3 bench.py",
    run,
};
