#include "cli/verb.h"
#include "formats/report.h"
#include "judge/outcome.h"

static int run(const Verb *verb, int argc, char **argv, GError **error) {
    if (!verb_parse(verb, (const GOptionEntry *[]){output_flags, NULL}, argc, argv, error))
        return EXIT_ERROR;
    if (!*flags.words || flags.plan.command)
        return verb_misused(verb, "expected JSON reports, or folders of them", error);
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func((GDestroyNotify)report_free);
    for (char **path = flags.words; *path; path++)
        if (!reports_read_path(*path, parts, error))
            return EXIT_ERROR;
    g_autoptr(Report) report = reports_merge(parts, NULL, error);
    return report ? output_report(report, error) : EXIT_ERROR;
}

const Verb verb_report = {
    "report",
    "REPORT...",
    "Merge the JSON reports of one or more jobs, and show the result",
    "benchgate report shard-*.json --markdown comment.md",
    run,
};
