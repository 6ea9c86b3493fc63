#include "cli/verb.h"
#include "gate/compare.h"

static int run(const Verb *verb, int argc, char **argv, GError **error) {
    g_auto(GateFlags) flags = {0};
    g_auto(Outputs) outputs = {0};
    g_auto(Arguments) arguments = {0};
    g_autofree GOptionEntry *reading = reading_flags(&flags), *files = outputs_flags(&outputs);
    if (!verb_parse(verb, (const GOptionEntry *[]){reading, files, NULL}, argc, argv, &arguments, error))
        return EXIT_ERROR;
    if (g_strv_length(arguments.words) != 2 || arguments.command) {
        verb_misused(verb, error, "expected two result files or folders, the base's first");
        return EXIT_ERROR;
    }
    g_autoptr(Report) report =
        compare_files((const char *const *)arguments.words, flags.config, flags.suite, &flags.plan, error);
    return report ? outputs_deliver(&outputs, report, error) : EXIT_ERROR;
}

const Verb verb_compare = {
    "compare",
    "BASE HEAD",
    "Compare two result files, or two folders in which each file is one process",
    "benchgate compare before.json after.json\n"
    "benchgate compare before/ after/ --threshold 10%",
    run,
};
