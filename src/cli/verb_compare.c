#include "cli/verb.h"
#include "gate/compare.h"

static int run(const Verb *verb, int argc, char **argv, GError **error) {
    const GOptionEntry *tables[] = {config_flags, reading_flags, output_flags, NULL};
    if (!verb_parse(verb, tables, argc, argv, error))
        return EXIT_ERROR;
    if (g_strv_length(flags.words) != 2 || flags.plan.command)
        return verb_misused(verb, "expected two result files or folders, the base's first", error);
    g_autoptr(Report) report = compare_files((const char *const *)flags.words, flags.run.config,
                                             flags.run.suite, &flags.plan, error);
    return report ? output_report(report, error) : EXIT_ERROR;
}

const Verb verb_compare = {
    "compare",
    "BASE HEAD",
    "Compare two result files, or two folders that hold one file for each run",
    "benchgate compare before.json after.json\n"
    "benchgate compare before/ after/ --threshold 10%",
    run,
};
